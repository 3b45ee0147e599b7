/** The work page: one task at a time, in the editor of the campaign's kind. */

import { Desk } from "./desk.js";
import { byId, dialogById, html } from "./dom.js";
import { ErrorsEditor } from "./errors/editor.js";
import {
  askAboutConflict,
  commentBox,
  control,
  placeGuidelines,
  say,
  showStatus,
  showTask,
} from "./frame.js";
import { keyName } from "./input.js";
import { JudgmentsEditor } from "./judgments.js";
import { DisputesEditor } from "./links/disputes.js";
import { LinksEditor } from "./links/editor.js";

/** @typedef {import("./types.js").Task} Task */

const EDITORS = {
  links: LinksEditor,
  disputes: DisputesEditor,
  judgments: JudgmentsEditor,
  errors: ErrorsEditor,
};
/** A longer pause between two actions is a break, and counts as this long. */
const LONGEST_PAUSE_SECONDS = 90;
const POLL_MS = 5000;
const COMMENT_DELAY_MS = 400;
const ADVANCING = '.verdicts, [data-action="finish"], [data-action="skip"]';

/** @type {import("./types.js").Page} */
const page = JSON.parse(byId("page").textContent ?? "");
const stage = byId("stage");
const desk = new Desk(page, {
  status: () => showStatus(desk),
  shows: (task) => task === current?.task,
  changed: (task) => task === current?.task && open(task),
  conflict: askAboutConflict,
});

/** @type {{task: Task, content: unknown, editor: import("./types.js").Editor, asked: boolean} | null} */
let current = null;
/** @type {number | null} Where "back" leads when no task is shown. */
let last = null;
let lastAction = performance.now();
let commentTimer = 0;

function countTime() {
  const now = performance.now();
  if (current) current.task.seconds += Math.min((now - lastAction) / 1000, LONGEST_PAUSE_SECONDS);
  lastAction = now;
}

function refresh() {
  current?.editor.show(current.task.answer);
  showTask(current?.task ?? null);
  control("back").disabled = (current ? current.task.previous : last) === null;
}

/** @param {Task | undefined} task */
function open(task) {
  if (!task) return;
  if (task.content !== current?.content) {
    const editor = new EDITORS[page.editor]({
      content: task.content,
      scheme: page.scheme,
      change,
      finish,
      say,
    });
    current = { task, content: task.content, editor, asked: false };
    lastAction = performance.now();
    stage.replaceChildren(editor.element);
    stage.scrollTop = 0;
    stage.focus();
    history.replaceState(null, "", task.state === "open" ? location.pathname : `?task=${task.id}`);
  }
  refresh();
}

/** Show the next unfinished task. With none at hand, wait for one. */
async function advance() {
  if (desk.upcoming) {
    open(desk.upcoming);
    await desk.refill();
    showTask(current?.task ?? null);
    return;
  }
  last = current?.task.id ?? last;
  current = null;
  const message = html("p", { class: "rest" }, "Fetching the next item…");
  stage.replaceChildren(message);
  history.replaceState(null, "", location.pathname);
  refresh();
  while (message.isConnected) {
    await desk.refill();
    message.textContent = desk.progress.message;
    if (message.isConnected) open(desk.upcoming);
    if (message.isConnected) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** @param {Partial<import("./types.js").Work>} work */
function edit(work) {
  if (!current) return;
  countTime();
  current.asked = false;
  desk.edit(current.task, work);
  refresh();
}

/**
 * A finished task stays finished while its answer is whole.
 * @param {any} answer
 */
function change(answer) {
  say("");
  edit({
    answer,
    state: current?.task.state === "done" && !current.editor.problem(answer) ? "done" : "open",
  });
}

/** @param {any} answer */
function finish(answer) {
  if (!current) return;
  const { task, editor, asked } = current;
  const problem = editor.problem(answer);
  const doubt = editor.confirm?.(answer);
  if (problem || (doubt && !asked)) {
    current.asked = !problem;
    say(problem || (doubt?.question ?? ""));
    return;
  }
  const awaitsFeedback = task.practice && task.state !== "done";
  const final = doubt?.answer ?? answer;
  if (task.state !== "done" || final !== task.answer) edit({ answer: final, state: "done" });
  say("");
  if (!awaitsFeedback) advance();
}

/** @param {number | null} id */
async function visit(id) {
  say("");
  if (id !== null) open(await desk.task(id));
}

/** @type {Record<string, () => unknown>} */
const ACTIONS = {
  finish: () => finish(current?.task.answer),
  back: () => visit(current ? current.task.previous : last),
  forward: () => current && (current.task.next === null ? advance() : visit(current.task.next)),
  skip() {
    if (!current) return;
    say(`Skipped item ${current.task.number}. Z brings it back.`);
    edit({ state: "skipped" });
    advance();
  },
  flag: () => edit({ flagged: !current?.task.flagged }),
  comment() {
    commentBox.hidden = !current;
    commentBox.focus();
  },
  undo: () => (say(""), open(desk.undo())),
  redo: () => (say(""), open(desk.redo())),
  guidelines: () => placeGuidelines(true),
  help: () => dialogById("help").showModal(),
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

document.addEventListener("keydown", (event) => {
  const key = keyName(event);
  if (isNative(event, key)) return;
  countTime();
  // A held key may move the cursor, but never answers item after item.
  const held = event.repeat && (page.editor === "judgments" || !key.startsWith("Arrow"));
  const action = ACTIONS[key === "z" && event.shiftKey ? "redo" : KEYS[key]];
  const command = event.ctrlKey || event.metaKey;
  if (held ? key !== "Tab" : !command && current?.editor.press(key, event.shiftKey)) event.preventDefault();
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
      stage.focus({ preventScroll: true });
    }
  },
  { capture: true },
);

document.addEventListener("click", (event) => {
  const pressed = /** @type {Element} */ (event.target).closest("button");
  // Otherwise the next Enter or Space would press the same button again.
  if (event.detail > 0 && pressed && !pressed.closest("dialog")) stage.focus({ preventScroll: true });
  ACTIONS[pressed?.dataset.action ?? ""]?.();
});

function saveComment() {
  clearTimeout(commentTimer);
  if (current && commentBox.value !== current.task.comment)
    desk.save(current.task, { comment: commentBox.value });
}

commentBox.addEventListener("input", () => {
  clearTimeout(commentTimer);
  commentTimer = setTimeout(saveComment, COMMENT_DELAY_MS);
});
commentBox.addEventListener("blur", saveComment);
commentBox.addEventListener("keydown", (event) => {
  if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
  event.preventDefault();
  stage.focus();
  refresh();
});
addEventListener("beforeunload", (event) => {
  saveComment();
  if (desk.outbox.size && !desk.outbox.durable) event.preventDefault();
});

placeGuidelines(false);
await desk.refill();
last = page.last;
await (page.task === null ? advance() : visit(page.task));
