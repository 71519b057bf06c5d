// Brings a part of the page up to date in place, so that focus, scrolling, typed text and open folds stay.

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
export function morph(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  // What a person is filling in stays as they saw it, the version that they approve included.
  if (shown.matches("[data-keep], dialog[open]")) return;
  // A fold stays as the reader left it, except at the moment when it comes to need their attention.
  if (fresh.hasAttribute("data-due") && !shown.hasAttribute("data-due")) shown.setAttribute("open", "");
  copyAttributes(shown, fresh);
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = findMatch(next, child);
    if (!match) {
      shown.insertBefore(child, next);
      continue;
    }
    // Removing what lies between, and not moving the match, keeps its focus.
    removeUntil(next, match);
    morph(match, child);
    next = match.nextSibling;
  }
  removeUntil(next, null);
}

/**
 * Finds the node to update, from `first` on. Only an id is worth a search that would drop other ids.
 * @param {ChildNode | null} first
 * @param {Node} wanted
 */
function findMatch(first, wanted) {
  for (let node = first; node; node = node.nextSibling) {
    if (node.nodeName === wanted.nodeName && idOf(node) === idOf(wanted)) return node;
    if (idOf(node) && !idOf(wanted)) break;
  }
  return null;
}

/** @param {Node} node */
function idOf(node) {
  return (node instanceof Element && node.getAttribute("id")) || "";
}

/**
 * @param {ChildNode | null} node
 * @param {Node | null} end
 */
function removeUntil(node, end) {
  while (node && node !== end) {
    const after = node.nextSibling;
    if (!(node instanceof Element && node.matches(".refusal"))) node.remove();
    node = after;
  }
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}
