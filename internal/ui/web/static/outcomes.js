// Words the answers of the changes that can succeed in more than one way.

/** @type {Record<string, (answer: any) => string>} */
export const outcomes = {
  /** @param {{paused: boolean, running: boolean}} yard */
  paused({ paused, running }) {
    if (running) return paused ? "Paused the yard" : "Resumed the yard";
    return paused ? "The yard is stopped, and will start paused" : "The pause is lifted, but the yard is stopped. ry start starts it";
  },

  /** @param {{bead: string, removed: boolean, skipped: string}[]} workspaces */
  cleaned(workspaces) {
    const kept = workspaces.filter((w) => !w.removed);
    const removed = workspaces.length - kept.length;
    const reasons = kept.slice(0, 3).map((w) => `Kept ${w.bead}: ${w.skipped}`);
    if (kept.length > reasons.length) reasons.push(`Kept ${kept.length - reasons.length} more`);
    return [removed ? `Removed ${several(removed, "workspace")}` : "Removed nothing", ...reasons].join(". ");
  },

  /** @param {unknown[]} beads */
  published(beads) {
    return beads.length ? `Published ${several(beads.length, "bead")}` : "There was no draft to publish";
  },
};

/**
 * @param {number} n
 * @param {string} noun
 */
function several(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}
