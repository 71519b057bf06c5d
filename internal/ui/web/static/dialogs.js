// Opens dialogs, and fetches what a dialog or a fold shows when it is opened.
import { all, around, field, fromTemplate } from "./dom.js";

export function watchDialogs() {
  document.addEventListener("click", (event) => {
    const control = around(event, "[data-open], [data-close], a[data-view]");
    if (!control) return;
    event.preventDefault();
    if (control instanceof HTMLAnchorElement) view(control.href);
    else if (control.dataset.open) open(control.dataset.open, control.dataset.fill);
    else if (control.closest("dialog")) control.closest("dialog")?.close();
    else control.closest(".card")?.remove();
  });
  // A toggle does not bubble, so it is caught on its way down.
  document.addEventListener("toggle", fillOpenFolds, true);
  fillOpenFolds();
}

/**
 * @param {string} id
 * @param {string} fill values for its fields, written as a query
 */
export function open(id, fill = "") {
  const dialog = document.getElementById(id);
  if (!(dialog instanceof HTMLDialogElement) || dialog.open) return;
  dialog.querySelector(".refusal")?.remove();
  for (const [name, value] of new URLSearchParams(fill)) {
    const input = field(dialog, name);
    if (input.type === "checkbox") input.checked = value !== "";
    else input.value = value;
  }
  dialog.showModal();
}

/** @param {string} address */
async function view(address) {
  const viewer = document.getElementById("viewer");
  if (!viewer) return;
  if (!viewer.hasAttribute("open")) viewer.replaceChildren(viewerNotice("Loading…"));
  open("viewer");
  if (!(await load(viewer, address))) viewer.prepend(viewerNotice("This could not be shown"));
  (all("[autofocus], [aria-current]", viewer)[0] ?? all("[data-close]", viewer)[0])?.focus();
}

/**
 * A phone has no Escape key, so the viewer has a heading with a close button whatever else it holds.
 * @param {string} text
 */
function viewerNotice(text) {
  const header = fromTemplate("viewer-notice");
  header.firstElementChild?.append(text);
  return header;
}

/** Fetches the parts of each open fold that have no content yet. One that fails is tried again at the next call. */
export function fillOpenFolds() {
  for (const part of all("details[open] > [data-src]")) {
    const address = part.dataset.src ?? "";
    delete part.dataset.src;
    load(part, address).then((loaded) => loaded || (part.dataset.src = address));
  }
}

/**
 * The element gets the event "loaded" once it is filled.
 * @param {Element} into
 * @param {string} address of a fragment that the server has rendered and escaped
 */
async function load(into, address) {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error((await response.json()).error);
    into.innerHTML = await response.text();
  } catch (error) {
    into.replaceChildren(refusal(error instanceof Error && !(error instanceof TypeError) ? error.message : "The server does not answer."));
    return false;
  }
  into.dispatchEvent(new Event("loaded", { bubbles: true }));
  return true;
}

/** @param {string} why */
export function refusal(why) {
  return Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: why });
}
