// Keeps what a person has typed when an update takes its form away, as the landing of a bead does.
import { all, fromTemplate } from "./dom.js";

/** @param {() => void} update */
export function keepTypedText(update) {
  const typed = /** @type {HTMLTextAreaElement[]} */ (all("#live textarea")).filter((field) => field.value !== field.defaultValue && field.value.trim());
  const focused = document.activeElement;
  update();
  for (const field of typed.filter((field) => !field.isConnected)) {
    const home = heirOf(field) ?? rescueCard(field);
    home.value = field.value;
    if (field !== focused) continue;
    home.focus();
    home.setSelectionRange(field.selectionStart, field.selectionEnd);
  }
}

/**
 * Finds the empty field that takes another's place: one with the same id, or the one that data-heir names.
 * @param {HTMLTextAreaElement} field
 */
function heirOf(field) {
  const heir = document.getElementById(field.id) ?? document.getElementById(field.dataset.heir ?? "");
  if (!(heir instanceof HTMLTextAreaElement) || heir.value) return null;
  heir.closest("details")?.setAttribute("open", "");
  return heir;
}

/** @param {HTMLTextAreaElement} field */
function rescueCard(field) {
  const card = fromTemplate("rescued-text");
  card.querySelector("label span")?.append(`${field.ariaLabel ?? "Your text"} has lost its place on this page`);
  document.getElementById("rescued")?.append(card);
  return /** @type {HTMLTextAreaElement} */ (card.querySelector("textarea"));
}
