// The keyboard's shortcuts, which the dialog #keys lists.
import { open } from "./dialogs.js";
import { all } from "./dom.js";
import { viewAndGoOn } from "./viewed.js";

/** @type {Record<string, () => void>} */
const shortcuts = {
  n: () => open("new-bead"),
  "?": () => open("keys"),
  "/": search,
  r: nextReview,
  v: viewAndGoOn,
  j: () => step(1),
  k: () => step(-1),
};

export function watchKeys() {
  let previous = "";
  document.addEventListener("keydown", (event) => {
    if (!(event.target instanceof Element)) return;
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified && event.key === "Enter") event.target.closest("form")?.requestSubmit();
    if (modified || event.target.closest("input:not([type=checkbox]), textarea, select, dialog[open]")) return;
    const act = previous === "g" ? () => go(event.key) : shortcuts[event.key];
    previous = event.key;
    if (!act) return;
    event.preventDefault();
    act();
  });
}

/** @param {string} key */
function go(key) {
  const link = document.querySelector(`a[data-key="${CSS.escape(key)}"]`);
  if (link instanceof HTMLAnchorElement) link.click();
}

function nextReview() {
  const [, shown = ""] = location.pathname.match(/^\/beads\/([^/]+)$/) ?? [];
  location.assign(`/review?after=${shown}`);
}

function search() {
  const field = document.getElementById("search");
  if (field) field.focus();
  else location.assign("/board#search");
}

/** @param {number} by */
function step(by) {
  const items = all("[data-item], summary").filter((item) => item.checkVisibility());
  const at = items.findIndex((item) => item === document.activeElement);
  items[Math.max(at + by, 0)]?.focus();
}
