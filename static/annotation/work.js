/** The work page: one task or one document at a time, in the editor of the campaign's kind. */

import { byId, dialogById, html } from "./dom.js";
import {
  commentBox,
  control,
  placeGuidelines,
  say,
  showStatus,
  showTask,
  toggleGuidelines,
  toggleMoreCommands,
} from "./frame.js";
import { keyName } from "./input.js";
import { Desk, isTask } from "./saving/desk.js";
import { Stage } from "./stage.js";

/** @typedef {import("./types.js").Task} Task */

/** Only the page's own editor is loaded, while its first tasks are on their way. */
const EDITORS = {
  links: async () => (await import("./links/editor.js")).LinksEditor,
  disputes: async () => (await import("./links/disputes.js")).DisputesEditor,
  judgments: async () => (await import("./judgments.js")).JudgmentsEditor,
  errors: async () => (await import("./errors/editor.js")).ErrorsEditor,
};
/** A longer pause between two actions is a break, and counts as this long. */
const LONGEST_PAUSE_SECONDS = 90;
const POLL_MS = 5000;
const COMMENT_DELAY_MS = 400;
/** An item that takes longer to arrive is not opened, since the person no longer expects it. */
const PATIENCE_MS = 3000;
const ADVANCING = '.verdicts, [data-action="finish"], [data-action^="skip"]';
const NOT_LOADED = {
  offline: "That item is not on this device, and the server cannot be reached.",
  "signed-out": "That item is not on this device, and your sign-in has ended.",
  gone: "The server no longer has that item.",
};

/** @type {import("./types.js").Page} */
const page = JSON.parse(byId("page").textContent ?? "");
/** @type {Stage} */
const stage = new Stage(byId("stage"), {
  editorFor: (task) =>
    new Editor({
      content: task.content,
      scheme: page.scheme,
      activate: () => activate(task),
      change: (answer) => activate(task) && change(answer),
      finish: (answer) => activate(task) && finish(answer),
      say,
    }),
  activate,
});
/** @type {Desk} */
const desk = new Desk(page, {
  status: () => showStatus(desk, stage.task),
  shows: (task) => stage.shows(task),
  changed: (task) => (task === stage.task ? open(task, false) : stage.refresh(task)),
  lost,
  interrupt: saveComment,
});

/** @type {number | null} Where "back" leads when no task is shown. */
let last = null;
/** Whether the editor's question about finishing has been put. */
let asked = false;
/** Whether the person has changed the active task's answer since it became the active one. */
let answered = false;
/** Counts keys and clicks, so that a late reply can tell that the person has moved on. */
let actions = 0;
let lastAction = performance.now();
/** Whether the comment box holds typing that is not saved yet. */
let typed = false;
let commentTimer = 0;

function countTime() {
  const now = performance.now();
  if (stage.task) stage.task.seconds += Math.min((now - lastAction) / 1000, LONGEST_PAUSE_SECONDS);
  lastAction = now;
}

function refresh() {
  const { task } = stage;
  if (task) stage.refresh(task);
  showTask(task);
  showStatus(desk, task);
  control("back").disabled = (task ? task.previous : last) === null;
}

/**
 * @param {Task | undefined} task
 * @param {boolean} reveal Whether to scroll to it.
 */
function open(task, reveal = true) {
  if (!task) return;
  if (task !== stage.task) {
    saveComment();
    commentBox.blur();
    asked = answered = false;
    // A segment that is clicked has been read meanwhile, so that time is its own.
    if (reveal) lastAction = performance.now();
    history.replaceState(null, "", task.state === "open" ? location.pathname : `?task=${task.id}`);
  }
  stage.open(task, desk.segmentsAround(task), reveal);
  refresh();
}

/** Whether the editor lets the person go on to something else. If not, it says why. */
function settled() {
  const question = stage.editor?.unsettled?.();
  if (question) say(question);
  return !question;
}

/**
 * In a document, a segment that has just been given a whole answer is finished by going on to another.
 * One that was only looked at is not: an adjudication starts with a whole answer.
 * @param {Task} next
 */
function finishInPassing(next) {
  const { task, editor } = stage;
  if (task === next || !stage.shows(next) || task?.state !== "open" || task.practice) return;
  if (!answered || editor?.problem(task.answer)) return;
  desk.edit(task, { state: "done" });
  refresh();
}

/**
 * Make a segment on the screen the active one, where it stands. Gives whether it now is.
 * @param {Task} task
 */
function activate(task) {
  if (task === stage.task) return true;
  if (!stage.shows(task) || !settled()) return false;
  say("");
  finishInPassing(task);
  open(task, false);
  return true;
}

/** Show the next unfinished task. With none at hand, wait for one. */
async function advance() {
  const upcoming = desk.upcoming(stage.task ?? undefined);
  placeGuidelines(desk.progress.done > 0);
  if (!upcoming) return waitForTask();
  if (upcoming.document && stage.task && !stage.shows(upcoming)) say("A new document begins.");
  open(upcoming);
  if (desk.runsLow) await desk.refill();
  showTask(stage.task);
}

async function waitForTask() {
  saveComment();
  last = stage.task?.id ?? last;
  const message = html("p", { class: "rest" }, "Fetching the next item…");
  stage.clear(message);
  history.replaceState(null, "", location.pathname);
  refresh();
  while (message.isConnected) {
    await desk.refill();
    // Setting the same text again would end a selection, such as that of a completion code.
    if (message.textContent !== desk.progress.message) message.textContent = desk.progress.message;
    if (message.isConnected) open(desk.upcoming());
    if (message.isConnected) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/**
 * @param {Task} task One that the server no longer has as this page shows it.
 * @param {Task} [successor]
 */
function lost(task, successor) {
  if (!stage.shows(task)) return;
  waitForTask();
  if (successor) say("The text of this item has changed on the server. Please read it again.");
}

/** @param {Partial<import("./types.js").Work>} work */
function edit(work) {
  if (!stage.task) return;
  countTime();
  asked = false;
  desk.edit(stage.task, work);
  refresh();
}

/**
 * A finished task stays finished while its answer is whole.
 * @param {any} answer
 */
function change(answer) {
  answered = true;
  say("");
  edit({ answer, state: stage.task?.state === "done" && !stage.editor?.problem(answer) ? "done" : "open" });
}

/** @param {any} answer */
function finish(answer) {
  const { task, editor } = stage;
  if (!task || !editor) return;
  const problem = editor.problem(answer);
  const doubt = editor.confirm?.(answer);
  if (problem || (doubt && !asked)) {
    asked = !problem;
    say(problem || (doubt?.question ?? ""));
    return;
  }
  const awaitsFeedback = task.practice && task.state !== "done";
  const final = doubt?.answer ?? answer;
  if (task.state !== "done" || final !== task.answer) edit({ answer: final, state: "done" });
  say("");
  if (!awaitsFeedback) advance();
}

/**
 * Open a task now or not at all: one that opened later would take keys that were meant for another.
 * @param {number | null} id
 */
async function visit(id) {
  say("");
  if (id === null) return;
  const [actionsBefore, start] = [actions, performance.now()];
  const task = desk.known(id) ?? (await desk.load(id));
  if (actions !== actionsBefore) return;
  if (typeof task === "string") say(NOT_LOADED[task]);
  else if (performance.now() - start > PATIENCE_MS) say(`Item ${task.number} has arrived. Ask for it again.`);
  else {
    finishInPassing(task);
    open(task);
  }
}

/** @type {Record<string, () => unknown>} */
const ACTIONS = {
  finish: () => settled() && finish(stage.task?.answer),
  back: () => settled() && visit(stage.task ? stage.task.previous : last),
  forward: () => settled() && stage.task && (stage.task.next === null ? advance() : visit(stage.task.next)),
  skip() {
    if (!stage.task || !settled()) return;
    say(`Skipped item ${stage.task.number}. Undo brings it back.`);
    edit({ state: "skipped" });
    advance();
  },
  skipRest() {
    if (!stage.task || !settled()) return;
    const isWhole = answered && !stage.editor?.problem(stage.task.answer);
    if (isWhole && stage.task.state === "open") edit({ state: "done" });
    const rest = desk
      .segmentsAround(stage.task)
      .filter(isTask)
      .filter(({ state }) => state === "open");
    for (const task of rest) desk.edit(task, { state: "skipped" });
    advance();
  },
  flag: () => edit({ flagged: !stage.task?.flagged }),
  comment() {
    commentBox.hidden = !stage.task;
    commentBox.focus();
  },
  undo: () => settled() && (say(""), open(desk.undo())),
  redo: () => settled() && (say(""), open(desk.redo())),
  guidelines: toggleGuidelines,
  help: () => dialogById("help").showModal(),
  more: toggleMoreCommands,
};

/** @type {Record<string, string>} */
const KEYS = {
  Enter: "finish",
  b: "back",
  n: "forward",
  k: "skip",
  f: "flag",
  c: "comment",
  z: "undo",
  y: "redo",
  g: "guidelines",
  "?": "help",
};

/**
 * Whether the key is the browser's: it types, presses a focused control, or scrolls the guidelines.
 * @param {KeyboardEvent} event
 * @param {string} key
 */
function isNative(event, key) {
  const target = /** @type {Element} */ (event.target);
  if (event.altKey || target === commentBox || document.querySelector("dialog[open]")) return true;
  if (event.ctrlKey || event.metaKey) return key !== "z" && key !== "y";
  if (key.startsWith("Arrow")) return target.closest("#guidelines, #feedback") !== null;
  return (key === "Enter" || key === " ") && target.closest("a, button, summary") !== null;
}

for (const type of ["keydown", "pointerdown"]) addEventListener(type, () => actions++, { capture: true });

document.addEventListener("keydown", (event) => {
  const key = keyName(event);
  if (isNative(event, key)) return;
  countTime();
  // A held key may move the cursor, but never answers item after item.
  const held = event.repeat && (page.editor === "judgments" || !key.startsWith("Arrow"));
  const action = ACTIONS[key === "z" && event.shiftKey ? "redo" : KEYS[key]];
  const command = event.ctrlKey || event.metaKey;
  if (held ? key !== "Tab" : !command && stage.editor?.press(key, event.shiftKey)) event.preventDefault();
  else if (action) {
    event.preventDefault();
    action();
  }
});

// The second half of a double click would answer or skip the next item unseen.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && /** @type {Element} */ (event.target).closest(ADVANCING)) {
      event.stopPropagation();
      stage.element.focus({ preventScroll: true });
    }
  },
  { capture: true },
);

document.addEventListener("click", (event) => {
  const pressed = /** @type {Element} */ (event.target).closest("button");
  // Otherwise the next Enter or Space would press the same button again.
  if (event.detail > 0 && pressed && !pressed.closest("dialog")) stage.element.focus({ preventScroll: true });
  ACTIONS[pressed?.dataset.action ?? ""]?.();
});

function saveComment() {
  clearTimeout(commentTimer);
  const { task } = stage;
  if (task && typed && commentBox.value !== task.comment) desk.save(task, { comment: commentBox.value });
  typed = false;
}

commentBox.addEventListener("input", () => {
  typed = true;
  clearTimeout(commentTimer);
  commentTimer = setTimeout(saveComment, COMMENT_DELAY_MS);
});
commentBox.addEventListener("blur", saveComment);
commentBox.addEventListener("keydown", (event) => {
  if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
  event.preventDefault();
  stage.element.focus();
  refresh();
});
addEventListener("beforeunload", (event) => {
  saveComment();
  if (desk.outbox.waiting.length && !desk.outbox.durable) event.preventDefault();
});

placeGuidelines(false);
const [Editor] = await Promise.all([EDITORS[page.editor](), desk.refill()]);
last = page.last;
const wanted = page.task === null ? null : await desk.load(page.task);
if (wanted && typeof wanted !== "string") open(wanted);
else advance();
if (!desk.progress.done && byId("guidelines").hidden) say("Please read the Guidelines first.");
