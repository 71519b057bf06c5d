// Renders the page again whenever the yard changes.
import { fillOpenFolds } from "./dialogs.js";
import { morph } from "./morph.js";

/** Heartbeats, test output and the clock change without an event. */
const idleRefreshMs = 10_000;

let stale = false;
let refreshing = false;

export function keepFresh() {
  const events = { url: "/api/events", after: document.body.dataset.seq ?? "0" };
  follow(events, "change", refresh);
  setInterval(() => document.hidden || refresh(), idleRefreshMs);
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
    opened.onopen = () => showOffline(false);
    opened.onerror = () => {
      showOffline(true);
      // The browser tries again by itself, except after a refusal.
      if (opened.readyState === EventSource.CLOSED) setTimeout(connect, 3000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

/** @param {boolean} offline */
function showOffline(offline) {
  document.getElementById("offline")?.toggleAttribute("hidden", !offline);
}

/** Fetches the page again. A burst of calls shares a fetch, and a slow server is asked less often. */
export async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const started = performance.now();
    await render().catch(() => showOffline(true));
    const rest = Math.min(Math.max(4 * (performance.now() - started), 200), 2000);
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
  refreshing = false;
}

async function render() {
  const address = location.href;
  const response = await fetch(address);
  showOffline(!response.ok);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, fresh] = [document.getElementById("live"), page.getElementById("live")];
  if (!shown || !fresh || address !== location.href) return;
  morph(shown, fresh);
  fillOpenFolds();
  document.title = page.title;
}
