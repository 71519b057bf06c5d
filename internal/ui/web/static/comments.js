// Shows each line comment under its line. The diff and the comments are loaded apart, so that neither reloads the other.
import { all } from "./dom.js";

export function watchComments() {
  document.addEventListener("loaded", placeComments);
}

/** Copies the comments whose files are in the diff. The others stay in their list below it. */
export function placeComments() {
  for (const copy of all(".comment.placed")) copy.remove();
  const files = all("[data-own] .file");
  for (const comment of all(".unplaced .comment")) {
    const { path, side, line } = comment.dataset;
    const file = files.find((f) => pathOn(side, f) === path);
    // A folded file that has not been read yet has no lines to put it under.
    const shown = file && !file.querySelector(":scope > [data-src]");
    comment.hidden = false;
    if (!shown) continue;
    const copy = /** @type {HTMLElement} */ (comment.cloneNode(true));
    copy.classList.add("placed");
    comment.hidden = true;
    // Since a review, the old side is that review's commit, in which no comment counts its lines.
    const row = side === "old" && file.closest("[data-since]") ? null : file.querySelector(`.line[data-${side}="${line}"]`);
    if (row) endOfThread(row).after(copy);
    else file.append(copy);
  }
}

/**
 * Finds the last comment under a line, or else the line.
 * @param {Element} line
 */
export function endOfThread(line) {
  let last = line;
  while (last.nextElementSibling?.matches(".comment")) last = last.nextElementSibling;
  return last;
}

/**
 * A file that was renamed has another path on each side of the change.
 * @param {string | undefined} side
 * @param {HTMLElement} file
 */
export function pathOn(side, file) {
  return (side === "old" ? file.dataset.oldPath : file.dataset.path) ?? "";
}
