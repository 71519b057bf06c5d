// Renders the page again whenever the yard changes.
import { placeComments } from "./comments.js";
import { fillOpenFolds } from "./dialogs.js";
import { morph } from "./morph.js";
import { keepTypedText } from "./typed.js";

/** Heartbeats, test output and the clock change without an event. */
const idleRefreshMs = 10_000;
/** So does the planner's output, for which a page asks more often by holding data-busy. */
const busyRefreshMs = 1000;
/** The yard's processes end a moment after their last event, and only then does it count as stopped. */
const settleMs = 2000;

/** @type {"online" | "offline" | "signed-out"} */
let connection = "online";
let stale = false;
let refreshing = false;

export function keepFresh() {
  const events = { url: "/api/events", after: document.body.dataset.seq ?? "0" };
  let settling = 0;
  follow(events, "change", () => {
    refresh();
    clearTimeout(settling);
    settling = setTimeout(refresh, settleMs);
  });
  setInterval(() => document.hidden || refresh(), idleRefreshMs);
  setInterval(() => !document.hidden && document.querySelector("[data-busy]") && refresh(), busyRefreshMs);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  // An open dialog is left as it was shown, so it catches up once it is closed.
  document.addEventListener("close", refresh, true);
}

/**
 * Listens to a stream while the tab is visible: a browser has only six connections for all tabs of one server.
 * @param {{url: string, after: string}} place
 * @param {string} name
 * @param {(data: any) => void} onEvent
 */
export function follow(place, name, onEvent) {
  /** @type {EventSource | undefined} */
  let source;
  let ended = false;
  const connect = () => {
    source?.close();
    if (document.hidden || ended) return;
    const opened = (source = new EventSource(`${place.url}?after=${place.after}`));
    opened.addEventListener(name, (event) => {
      place.after = event.lastEventId;
      onEvent(JSON.parse(event.data));
    });
    opened.addEventListener("end", () => {
      ended = true;
      opened.close();
    });
    opened.onopen = () => connection === "online" || refresh();
    opened.onerror = () => {
      // A stream does not say why it failed. A fetch of the page does.
      refresh();
      // The browser tries again by itself, except after a refusal.
      if (opened.readyState === EventSource.CLOSED) setTimeout(connect, 3000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

/**
 * Without a connection the page does not know whether the yard runs, and its styles say so.
 * @param {typeof connection} now
 */
function showConnection(now) {
  connection = now;
  document.body.classList.toggle("offline", now !== "online");
  for (const id of ["offline", "signed-out"]) document.getElementById(id)?.toggleAttribute("hidden", id !== now);
}

/** Fetches the page again. A burst of calls shares a fetch, and a slow server is asked less often. */
export async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const started = performance.now();
    await render().catch(() => showConnection("offline"));
    const rest = Math.min(Math.max(4 * (performance.now() - started), 200), 2000);
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
  refreshing = false;
}

async function render() {
  const address = location.href;
  const response = await fetch(address);
  if (!response.ok) return showConnection(response.status === 401 ? "signed-out" : "offline");
  showConnection("online");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, fresh] = [document.getElementById("live"), page.getElementById("live")];
  if (!shown || !fresh || address !== location.href) return;
  keepTypedText(() => morph(shown, fresh));
  // When the last comment goes, no list is loaded that would take its copy away.
  if (!document.querySelector(".unplaced")) placeComments();
  fillOpenFolds();
  document.title = page.title;
}
