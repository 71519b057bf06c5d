// Sends forms to the JSON API. data-api names the route, data-done what to say
// afterwards, and data-then the address to which the result's id is added.
import { refusal } from "./dialogs.js";
import { refresh } from "./live.js";

/** @type {WeakSet<HTMLFormElement>} */
const sending = new WeakSet();

export function watchForms() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    if (form.dataset.api) send(form, form.dataset.api);
  });
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof Element && target.closest("form[data-filter]");
    if (form instanceof HTMLFormElement) filter(form);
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
  try {
    const response = await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values(form)) });
    const result = await response.json();
    if (!response.ok) throw new Error(result.error);
    form.reset();
    form.closest("dialog")?.close();
    if (form.dataset.then) return location.assign(form.dataset.then + result.id);
    toast(form.dataset.done ?? "Done");
    refresh();
  } catch (error) {
    // A form that has room keeps the reason until the next try.
    if (form.matches(".stack")) form.append(refusal(error));
    else toast(refusal(error).textContent);
  } finally {
    sending.delete(form);
  }
}

/** @param {HTMLFormElement} form */
function values(form) {
  /** @type {Record<string, string | number | boolean | string[]>} */
  const body = {};
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    if (field.type === "checkbox") body[field.name] = field.checked;
    else if (field.value === "") continue;
    else if (field.dataset.as === "number") body[field.name] = Number(field.value);
    else if (field.dataset.as === "list") body[field.name] = field.value.split(/[\s,]+/).filter(Boolean);
    else body[field.name] = field.value;
  }
  return body;
}

/** @param {string} text */
function toast(text) {
  const note = Object.assign(document.createElement("p"), { textContent: text });
  document.getElementById("toasts")?.append(note);
  setTimeout(() => note.remove(), 3000 + 50 * text.length);
}

/**
 * Puts a form's values into the address, and shows what is there.
 * @param {HTMLFormElement} form
 */
function filter(form) {
  const query = new URLSearchParams(Object.entries(values(form)).map(([name, value]) => [name, String(value)]));
  history.replaceState(null, "", `?${query}`);
  refresh();
}
