/** What surrounds the editor: the state of saving, progress, feedback, guidelines and dialogs. */

import { byId, dialogById, html, set } from "./dom.js";

/** @typedef {import("./desk.js").Desk} Desk */
/** @typedef {import("./types.js").Task} Task */

const STATES = { open: "", abandoned: "", done: "Finished", skipped: "Skipped" };
const GUIDELINES_HIDDEN = "guidelines-hidden";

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
function savingState({ outbox, trouble, refusal }) {
  if (refusal) return ["refused", "Not saved"];
  if (!outbox.size) return ["saved", "Saved"];
  if (!trouble) return ["saving", "Saving…"];
  return ["waiting", outbox.durable ? "Kept on this device" : "Not saved: keep this page open"];
}

/** @param {Desk} desk */
export function showStatus(desk) {
  const [state, text] = savingState(desk);
  set(byId("saving"), { "data-state": state }).textContent = text;
  byId("offline").hidden = desk.trouble !== "offline";
  byId("signed-out").hidden = desk.trouble !== "signed-out";
  byId("refusal").hidden = !desk.refusal;
  byId("refusal").textContent = desk.refusal;
  const { done, left } = desk.progress;
  set(byId("progress"), { value: done, max: done + left || 1 });
  byId("progress-text").textContent = `${done.toLocaleString()} done, ${left.toLocaleString()} left`;
  control("undo").disabled = !desk.canUndo;
  control("redo").disabled = !desk.canRedo;
}

/** @param {Task | null} task */
export function showTask(task) {
  byId("place").textContent = task ? `${task.practice ? "Practice item" : "Item"} ${task.number}` : "";
  byId("state").textContent = task ? STATES[task.state] : "";
  for (const action of ["skip", "flag", "comment", "finish"]) control(action).disabled = !task;
  control("forward").disabled = !task || (task.next === null && task.state === "open");
  control("flag").setAttribute("aria-pressed", String(task?.flagged ?? false));
  if (document.activeElement !== commentBox) {
    commentBox.value = task?.comment ?? "";
    commentBox.hidden = !commentBox.value;
  }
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
 * Show or hide the guidelines, as this person last left them unless `toggle` is set.
 * @param {boolean} toggle
 */
export function placeGuidelines(toggle) {
  const hidden = (localStorage.getItem(GUIDELINES_HIDDEN) === "true") !== toggle;
  byId("guidelines").hidden = hidden;
  control("guidelines").setAttribute("aria-expanded", String(!hidden));
  if (toggle) localStorage.setItem(GUIDELINES_HIDDEN, String(hidden));
}

/**
 * Resolves to whether this page's version should win. Escape leaves the other one standing.
 * @param {Task} theirs
 * @returns {Promise<boolean>}
 */
export function askAboutConflict(theirs) {
  const dialog = dialogById("conflict");
  byId("conflict-item").textContent = String(theirs.number);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "mine"), { once: true });
  });
}
