// Opens dialogs, and fetches what a dialog or a fold shows when it is opened.

export function watchDialogs() {
  document.addEventListener("click", (event) => {
    const control = event.target instanceof Element && event.target.closest("[data-open], [data-close], a[data-view]");
    if (!(control instanceof HTMLElement)) return;
    event.preventDefault();
    if (control instanceof HTMLAnchorElement) view(control.href);
    else if (control.dataset.open) open(control.dataset.open);
    else control.closest("dialog")?.close();
  });
  // A toggle does not bubble, so it is caught on its way down.
  document.addEventListener("toggle", fillOpenFolds, true);
  fillOpenFolds();
}

/** @param {string} id */
export function open(id) {
  const dialog = document.getElementById(id);
  if (dialog instanceof HTMLDialogElement && !dialog.open) dialog.showModal();
}

/** @param {string} address */
async function view(address) {
  const viewer = document.getElementById("viewer");
  if (!viewer) return;
  if (!viewer.hasAttribute("open")) viewer.textContent = "Loading…";
  open("viewer");
  await load(viewer, address);
  /** @type {HTMLElement | null} */ (viewer.querySelector("[aria-current], [data-close]"))?.focus();
}

/** Fetches the content of each open fold that has none yet. One that fails is tried again at the next call. */
export function fillOpenFolds() {
  for (const fold of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details[open][data-src]"))) {
    const address = fold.dataset.src;
    if (!address || !fold.lastElementChild) continue;
    delete fold.dataset.src;
    load(fold.lastElementChild, address).then((loaded) => loaded || (fold.dataset.src = address));
  }
}

/**
 * @param {Element} into
 * @param {string} address of a fragment that the server has rendered and escaped
 */
async function load(into, address) {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error((await response.json()).error);
    into.innerHTML = await response.text();
    return true;
  } catch (error) {
    into.replaceChildren(refusal(error));
    return false;
  }
}

/** @param {unknown} error */
export function refusal(error) {
  const why = error instanceof Error && !(error instanceof TypeError) ? error.message : "The server does not answer.";
  return Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: why });
}
