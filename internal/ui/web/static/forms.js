// Sends forms to the JSON API. data-api names the route. Afterwards the page says data-done, or what the function in
// data-outcome makes of the answer, or else goes to the address data-then with the answer's id.
import { unsavedComment } from "./composer.js";
import { refusal } from "./dialogs.js";
import { all, around } from "./dom.js";
import { refresh } from "./live.js";
import { outcomes } from "./outcomes.js";

/** @type {WeakSet<HTMLFormElement>} */
const sending = new WeakSet();

/**
 * The key of each form's last try, until an answer to it has come. The server makes one change for each key.
 * @type {WeakMap<HTMLFormElement, string>}
 */
const unanswered = new WeakMap();

export function watchForms() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    const unsaved = "verdict" in form.dataset ? unsavedComment() : null;
    if (unsaved) {
      fail(form, "A line comment is still open. Save it or discard it first.");
      unsaved.scrollIntoView({ block: "center" });
    } else if (form.dataset.api) send(form, form.dataset.api);
  });
  document.addEventListener("input", (event) => {
    const form = around(event, "form[data-filter]");
    if (form) filter(form);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} route
 */
async function send(form, route) {
  if (sending.has(form)) return;
  sending.add(form);
  form.querySelector(".refusal")?.remove();
  const key = unanswered.get(form) ?? crypto.randomUUID();
  unanswered.set(form, key);
  try {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
    const response = await fetch(route, { method: "POST", headers, body: JSON.stringify(values(form)) });
    const result = await response.json();
    unanswered.delete(form);
    if (response.ok) succeed(form, result);
    else fail(form, result.error);
  } catch {
    fail(form, "No answer came, so this may or may not have been done. It is safe to send it again.");
  } finally {
    sending.delete(form);
  }
  refresh();
}

/**
 * @param {HTMLFormElement} form
 * @param {any} result
 */
function succeed(form, result) {
  form.reset();
  form.closest("dialog")?.close();
  const { then, outcome, done } = form.dataset;
  form.dispatchEvent(new Event("sent", { bubbles: true }));
  if (then) location.assign(then + result.id);
  else toast(outcome ? outcomes[outcome](result) : (done ?? "Done"));
}

/**
 * A form that has room keeps the reason until the next try. So does one in a dialog, which would cover a toast.
 * @param {HTMLFormElement} form
 * @param {string} why
 */
function fail(form, why) {
  if (!form.isConnected || !form.matches(".stack, dialog[open] form")) return toast(why);
  const reason = form.appendChild(refusal(why));
  reason.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form */
function values(form) {
  /** @type {Record<string, string | number | boolean | string[]>} */
  const body = {};
  for (const { name, value, type, checked, dataset } of /** @type {HTMLInputElement[]} */ (all("[name]", form))) {
    const listed = body[name];
    if (type === "checkbox" && dataset.as !== "list") body[name] = checked;
    else if (value === "" || (type === "checkbox" && !checked)) continue;
    else if (dataset.as === "number") body[name] = Number(value);
    else if (dataset.as === "list") body[name] = [...(Array.isArray(listed) ? listed : []), ...value.split(/[\s,]+/).filter(Boolean)];
    else body[name] = value;
  }
  return body;
}

/**
 * Only the latest stays, since several would cover the page's buttons.
 * @param {string} text
 */
function toast(text) {
  const note = Object.assign(document.createElement("p"), { textContent: text });
  document.getElementById("toasts")?.replaceChildren(note);
  setTimeout(() => note.remove(), 3000 + 50 * text.length);
}

/**
 * Puts a form's values into the address, which keeps its other parameters, and shows what is there from the first row on.
 * @param {HTMLElement} form
 */
function filter(form) {
  const query = new URLSearchParams(location.search);
  query.delete("before");
  for (const { name, value } of /** @type {HTMLInputElement[]} */ (all("[name]", form))) {
    if (value === "") query.delete(name);
    else query.set(name, value);
  }
  history.replaceState(null, "", `?${query}`);
  refresh();
}
