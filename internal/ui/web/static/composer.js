// Opens the form for a line comment: at a line that is clicked, or at a range that is dragged over or clicked with Shift.
import { endOfThread, pathOn } from "./comments.js";
import { all, around, field, fromTemplate } from "./dom.js";

const commentable = "[data-commit] .line:not(.hunk)";

/**
 * The line at which a range starts.
 * @type {HTMLElement | null}
 */
let anchor = null;
let dragging = false;

export function watchComposers() {
  document.addEventListener("mousedown", press);
  document.addEventListener("mouseover", (event) => dragging && choose(rangeTo(around(event, commentable))));
  document.addEventListener("mouseup", release);
  document.addEventListener("click", (event) => {
    const [file, comment] = [around(event, ".file"), around(event, ".comment")];
    if (file && around(event, "[data-comment]")) composeInFile(file);
    else if (comment && around(event, "[data-edit]")) edit(comment);
    else if (around(event, "[data-discard]")) close(event);
  });
  document.addEventListener("sent", close);
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeEmpty());
}

/** @param {MouseEvent} event */
function press(event) {
  const line = around(event, commentable);
  if (!line || event.button !== 0) return;
  if (!event.shiftKey) anchor = line;
  // A drag that starts in the code selects text, as it does anywhere else.
  dragging = event.shiftKey || !around(event, "code");
  if (dragging) event.preventDefault();
}

/** @param {MouseEvent} event */
function release(event) {
  const line = around(event, commentable);
  const clicked = line === anchor && event.button === 0 && getSelection()?.isCollapsed;
  if (line && (dragging || clicked)) compose(rangeTo(line));
  else if (dragging) choose([]);
  dragging = false;
}

/**
 * Lists the lines from the anchor to another line, if they are in one file.
 * @param {HTMLElement | null} line
 */
function rangeTo(line) {
  const file = line?.closest(".file");
  if (!line || !file) return [];
  const lines = all(".line:not(.hunk)", file);
  const ends = [lines.indexOf(anchor && file.contains(anchor) ? anchor : line), lines.indexOf(line)];
  return lines.slice(Math.min(...ends), Math.max(...ends) + 1);
}

/** @param {HTMLElement[]} lines */
function choose(lines) {
  for (const line of all(".line.chosen")) line.classList.remove("chosen");
  for (const line of lines) line.classList.add("chosen");
}

/**
 * A range is counted on the new side, unless it has only removed lines.
 * @param {HTMLElement[]} lines
 */
function compose(lines) {
  if (lines[0].closest("[data-since]")) lines = inNewFile(lines);
  if (lines.length === 0) return;
  const side = lines.some((line) => line.dataset.new) ? "new" : "old";
  const counted = lines.filter((line) => line.dataset[side]);
  const [first, last] = [counted[0], counted[counted.length - 1]];
  const form = newComposer(/** @type {HTMLElement} */ (last.closest(".file")), side, first.dataset[side], last.dataset[side]);
  choose(counted);
  endOfThread(last).after(form);
  field(form, "text").focus();
}

/**
 * Since a review, a removed line is in neither side of the whole change. So the nearest line of the new file stands in for
 * such lines: the one that took their place, or else the one before them.
 * @param {HTMLElement[]} lines
 */
function inNewFile(lines) {
  if (lines.some((line) => line.dataset.new)) return lines;
  const file = all(".line", /** @type {HTMLElement} */ (lines[0].closest(".file")));
  const at = file.indexOf(lines[0]);
  const nearest = [...file.slice(at), ...file.slice(0, at).reverse()].find((line) => line.dataset.new);
  return nearest ? [nearest] : [];
}

/**
 * Opens the form with no lines chosen, which needs no pointer.
 * @param {HTMLElement} file
 */
function composeInFile(file) {
  const form = newComposer(file, file.querySelector("summary .is-deleted") ? "old" : "new");
  file.setAttribute("open", "");
  file.firstElementChild?.after(form);
  field(form, "line").focus();
}

/**
 * @param {HTMLElement} file
 * @param {"new" | "old"} side
 */
function newComposer(file, side, first = "", last = "") {
  closeEmpty();
  const form = fromTemplate("new-comment");
  const path = pathOn(side, file);
  const shown = file.closest("[data-commit]")?.getAttribute("data-commit") ?? "";
  for (const [name, value] of Object.entries({ path, side, shown, line: first, end_line: last })) field(form, name).value = value;
  field(form, "text").ariaLabel = `The comment on ${path}${first && `:${first}`}`;
  return form;
}

/** @param {HTMLElement} comment */
function edit(comment) {
  const form = fromTemplate("edit-comment");
  form.dataset.api = `/api/comments/${comment.dataset.id}/edit`;
  const text = field(form, "text");
  text.defaultValue = comment.dataset.text ?? "";
  comment.after(form);
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

/** @param {Event} event */
function close(event) {
  const form = around(event, ".composer");
  if (!form) return;
  form.remove();
  choose([]);
}

function closeEmpty() {
  for (const form of all(".composer")) if (!isEdited(form)) form.remove();
  choose([]);
}

/** Finds a comment that has been typed, and that a verdict would leave behind. */
export function unsavedComment() {
  return all(".composer").find(isEdited);
}

/** @param {HTMLElement} composer */
function isEdited(composer) {
  const text = field(composer, "text");
  return text.value !== text.defaultValue;
}
