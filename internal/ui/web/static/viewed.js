// Remembers in this browser which files of a diff have been viewed. A mark lasts until the file's change is another.
import { all, around } from "./dom.js";

export function watchViewed() {
  document.addEventListener("loaded", ({ target }) => {
    const viewed = remembered();
    for (const file of all(".file", /** @type {Element} */ (target))) {
      if (viewed.has(file.dataset.digest ?? "")) show(file, true);
    }
  });
  document.addEventListener("change", (event) => {
    const file = around(event, "[data-viewed]") && around(event, ".file");
    if (file) mark(file, box(file).checked);
  });
}

/** Marks the file that has the focus, or else the first that is not viewed, and moves on to the next. */
export function viewAndGoOn() {
  const left = all(".file").filter((file) => !box(file).checked);
  const at = Math.max(left.findIndex((file) => file.contains(document.activeElement)), 0);
  if (left.length === 0) return;
  mark(left[at], true);
  const next = left[at + 1]?.querySelector("summary");
  next?.focus();
  next?.parentElement?.scrollIntoView();
}

/**
 * @param {HTMLElement} file
 * @param {boolean} isViewed
 */
function mark(file, isViewed) {
  const [viewed, digest] = [remembered(), file.dataset.digest ?? ""];
  if (isViewed) viewed.add(digest);
  else viewed.delete(digest);
  localStorage.setItem(storageKey(), [...viewed].join(" "));
  show(file, isViewed);
  file.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLElement} file
 * @param {boolean} isViewed
 */
function show(file, isViewed) {
  box(file).checked = isViewed;
  file.toggleAttribute("open", !isViewed);
}

/** @param {HTMLElement} file */
function box(file) {
  return /** @type {HTMLInputElement} */ (file.querySelector("[data-viewed]"));
}

function remembered() {
  return new Set(localStorage.getItem(storageKey())?.split(" "));
}

function storageKey() {
  return `viewed ${document.getElementById("changes")?.dataset.bead}`;
}
