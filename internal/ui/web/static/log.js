// Adds a run's lines to its page as they come.
import { follow } from "./live.js";

/** Older lines leave the page, and the link to earlier lines leads to them. */
const mostLines = 2000;

export function followLog() {
  const log = document.getElementById("log");
  if (!log) return;
  log.scrollTop = log.scrollHeight;
  if (!log.dataset.stream) return;
  /** @type {string[]} */
  const arrived = [];
  follow({ url: log.dataset.stream, after: log.dataset.after ?? "0" }, "line", (/** @type {{html: string}} */ line) => {
    // Lines come in bursts, and each burst is laid out once.
    if (arrived.push(line.html) === 1) setTimeout(() => append(log, arrived.splice(0)));
  });
}

/**
 * Keeps to the end, unless the reader has scrolled away from it.
 * @param {HTMLElement} log
 * @param {string[]} lines
 */
function append(log, lines) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  log.insertAdjacentHTML("beforeend", lines.join(""));
  if (log.childElementCount > mostLines) trim(log);
  if (atEnd) log.scrollTop = log.scrollHeight;
}

/** @param {HTMLElement} log */
function trim(log) {
  for (const line of [...log.children].slice(0, -mostLines)) line.remove();
  const earlier = document.getElementById("earlier");
  earlier?.setAttribute("href", `?before=${log.firstElementChild?.getAttribute("data-line")}`);
  earlier?.removeAttribute("hidden");
}
