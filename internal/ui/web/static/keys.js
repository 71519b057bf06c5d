// The keyboard's shortcuts, which the dialog #keys lists.
import { open } from "./dialogs.js";

/** @type {Record<string, () => void>} */
const shortcuts = {
  n: () => open("new-bead"),
  "?": () => open("keys"),
  "/": search,
  j: () => step(1),
  k: () => step(-1),
};

export function watchKeys() {
  let previous = "";
  document.addEventListener("keydown", (event) => {
    if (!(event.target instanceof Element)) return;
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified && event.key === "Enter") event.target.closest("form")?.requestSubmit();
    if (modified || event.target.closest("input, textarea, select, dialog[open]")) return;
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

function search() {
  const field = document.getElementById("search");
  if (field) field.focus();
  else location.assign("/board#search");
}

/** @param {number} by */
function step(by) {
  const items = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-item], summary")]);
  const at = items.findIndex((item) => item === document.activeElement);
  items[Math.max(at + by, 0)]?.focus();
}
