/** What surrounds the editor: the state of saving, progress, feedback and guidelines. */

import { byId, html, PHONE, set } from "./dom.js";
import { refusalLines } from "./saving/refusals.js";

/** @typedef {import("./saving/desk.js").Desk} Desk */
/** @typedef {import("./types.js").Task} Task */

const STATES = { open: "", abandoned: "", done: "Finished", skipped: "Skipped" };
const GUIDELINES_HIDDEN = "guidelines-hidden";
const TABLET = matchMedia("(width < 1000px)");

export const commentBox = /** @type {HTMLTextAreaElement} */ (byId("comment"));

/** @param {string} action */
export function control(action) {
  return /** @type {HTMLButtonElement} */ (document.querySelector(`[data-action="${action}"]`));
}

/** @param {string} text */
export function say(text) {
  byId("notice").textContent = text;
}

/** @param {Desk} desk */
function savingState({ outbox, trouble }) {
  if (outbox.refused.length) return ["refused", "Not saved"];
  if (!outbox.waiting.length) return ["saved", "Saved"];
  if (!trouble) return ["saving", "Saving…"];
  return ["waiting", outbox.durable ? "Kept on this device" : "Not saved: keep this page open"];
}

/** @param {Desk} desk */
function showRefusals(desk) {
  const box = byId("refusal");
  const refused = desk.outbox.refused.filter(({ refusal }) => refusal?.code !== "conflict");
  // An alert is read aloud whenever it is redrawn.
  const shown = JSON.stringify(refused.map(({ task, sequence, refusal }) => [task, sequence, refusal?.code]));
  if (box.dataset.shown === shown) return;
  box.dataset.shown = shown;
  box.hidden = !refused.length;
  box.replaceChildren(...refusalLines(refused, (changes) => desk.dismiss(changes)));
}

/**
 * @param {Desk} desk
 * @param {Task | null} task
 */
export function showStatus(desk, task) {
  const [state, text] = savingState(desk);
  set(byId("saving"), { "data-state": state }).textContent = text;
  const refused = task !== null && desk.isRefused(task);
  byId("state").textContent = refused ? "Not saved" : task ? STATES[task.state] : "";
  byId("state").classList.toggle("bad", refused);
  byId("offline").hidden = desk.trouble !== "offline";
  byId("signed-out").hidden = desk.trouble !== "signed-out";
  showRefusals(desk);
  const { done, left } = desk.progress;
  set(byId("progress"), { value: done, max: done + left || 1 });
  byId("progress-text").textContent = `${done.toLocaleString()} done, ${left.toLocaleString()} left`;
  control("undo").disabled = !desk.canUndo;
  control("redo").disabled = !desk.canRedo;
}

/** @param {Task | null} task */
export function showTask(task) {
  byId("place").textContent = task ? `${task.practice ? "Practice item" : "Item"} ${task.number}` : "";
  for (const action of ["skip", "flag", "comment", "finish"]) control(action).disabled = !task;
  control("forward").disabled = !task || (task.next === null && task.state === "open");
  control("flag").setAttribute("aria-pressed", String(task?.flagged ?? false));
  if (document.activeElement !== commentBox) {
    commentBox.value = task?.comment ?? "";
    commentBox.hidden = !commentBox.value;
  }
  const notices = task?.notices.join(" ") ?? "";
  byId("notices").hidden = !notices;
  if (byId("notices").textContent !== notices) byId("notices").textContent = notices; // a change is read aloud
  showFeedback(task?.feedback ?? null);
}

/** @param {import("./types.js").Feedback | null} feedback */
function showFeedback(feedback) {
  const box = byId("feedback");
  box.hidden = !feedback;
  if (!feedback) return;
  set(box, { "data-passed": String(feedback.passed) }).replaceChildren(
    html("strong", {}, feedback.passed ? "Well done." : "Not quite."),
    " Press Enter or Done to go on.",
    html("ul", { tabindex: 0 }, ...feedback.notes.map((note) => html("li", {}, note))),
  );
}

/**
 * Show or hide the guidelines, as this person last left them. Until they choose, the guidelines show where
 * there is room beside the text, and on a tablet above it until the first item is finished.
 * @param {boolean} hasBegun
 */
export function placeGuidelines(hasBegun) {
  const choice = localStorage.getItem(GUIDELINES_HIDDEN);
  const hidden = choice === null ? PHONE.matches || (TABLET.matches && hasBegun) : choice === "true";
  byId("guidelines").hidden = hidden;
  control("guidelines").setAttribute("aria-expanded", String(!hidden));
}

export function toggleGuidelines() {
  localStorage.setItem(GUIDELINES_HIDDEN, String(!byId("guidelines").hidden));
  placeGuidelines(true);
}

/** On a phone, the rarer commands wait behind one button. */
export function toggleMoreCommands() {
  const more = control("more");
  more.setAttribute("aria-expanded", String(more.getAttribute("aria-expanded") !== "true"));
}
