/** The dialog that shows two versions of an item, and asks which should count. */

import { byId, dialogById, html } from "../dom.js";

/** @typedef {import("../types.js").Work} Work */
/** @typedef {{work: Work, lines: string[]}} Version The lines are its answer in words. */

const STATES = { open: "Unfinished", abandoned: "Unfinished", done: "Finished", skipped: "Skipped" };

/** @param {Version} version */
function factsOf({ work, lines }) {
  const notes = [work.flagged ? "Flagged" : "", work.comment && `Comment: \u2068${work.comment}\u2069`];
  return [STATES[work.state], ...lines, ...notes.filter(Boolean)];
}

/**
 * What the other version lacks comes first, in bold.
 * @param {HTMLElement} list
 * @param {string[]} facts
 * @param {string[]} others
 */
function fill(list, facts, others) {
  const own = facts.filter((fact) => !others.includes(fact)).map((fact) => html("b", {}, fact));
  const shared = facts.filter((fact) => others.includes(fact));
  list.replaceChildren(...[...own, ...shared].map((fact) => html("li", {}, fact)));
}

/**
 * Resolves to whether this page's version should win. Escape leaves the other one standing.
 * @param {number} number The item's.
 * @param {Version} theirs
 * @param {Version} mine
 * @returns {Promise<boolean>}
 */
export function askAboutConflict(number, theirs, mine) {
  const dialog = dialogById("conflict");
  byId("conflict-item").textContent = String(number);
  fill(byId("conflict-theirs"), factsOf(theirs), factsOf(mine));
  fill(byId("conflict-mine"), factsOf(mine), factsOf(theirs));
  byId("conflict-reopens").hidden = theirs.work.state !== "done" || mine.work.state === "done";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "mine"), { once: true });
  });
}
