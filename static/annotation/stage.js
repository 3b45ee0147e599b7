/** The tasks on the screen: one, or a document's segments together, of which one is active. */

import { html, set } from "./dom.js";
import { isTask } from "./saving/desk.js";
import { contextView } from "./text/segment.js";

/** @typedef {import("./types.js").Context} Context */
/** @typedef {import("./types.js").Editor} Editor */
/** @typedef {import("./types.js").Task} Task */
/** @typedef {{element: HTMLElement, state: HTMLElement, editor: Editor, content: unknown}} Row */

const SCROLL_MARGIN = 12;
const MARKS = { open: "", abandoned: "", done: "✓ Finished", skipped: "Skipped" };

export class Stage {
  /** @type {Map<Task, Row>} */
  #rows = new Map();
  /** @type {Task | null} */
  #task = null;
  #dock = html("div", { class: "dock" });
  #listener;

  /**
   * @param {HTMLElement} element
   * @param {object} listener
   * @param {(task: Task) => Editor} listener.editorFor
   * @param {(task: Task) => boolean} listener.activate
   */
  constructor(element, listener) {
    this.element = element;
    this.#listener = listener;
  }

  /** The active task. */
  get task() {
    return this.#task;
  }

  get editor() {
    return this.#task && this.editorOf(this.#task);
  }

  /** @param {Task} task */
  editorOf(task) {
    return this.#rows.get(task)?.editor ?? null;
  }

  /** @param {Task} task */
  shows(task) {
    return this.#rows.has(task);
  }

  /**
   * Make a task the active one, after laying out its segments if they are not on the screen yet.
   * @param {Task} task
   * @param {(Task | Context)[]} segments
   * @param {boolean} reveal Whether to scroll to it.
   */
  open(task, segments, reveal) {
    const laidOut = this.#rows.get(task)?.content === task.content;
    if (laidOut && task === this.#task) return;
    if (laidOut) this.#mark(false);
    else this.#layOut(segments);
    this.#task = task;
    this.#mark(true);
    if (!laidOut || reveal) this.element.focus({ preventScroll: true });
    if (!laidOut) this.element.scrollTop = 0;
    if ((reveal || !laidOut) && segments.length > 1) this.#reveal(task);
  }

  /** @param {HTMLElement} message To show in place of any task. */
  clear(message) {
    this.#rows.clear();
    this.#task = null;
    this.element.replaceChildren(message);
  }

  /**
   * Show a task's present answer and state, if it is on the screen.
   * @param {Task} task
   */
  refresh(task) {
    const row = this.#rows.get(task);
    if (!row) return;
    row.editor.show(task.answer);
    row.element.dataset.state = task.state;
    row.state.textContent = [MARKS[task.state], task.flagged && "Flagged"].filter(Boolean).join(" · ");
  }

  /** @param {(Task | Context)[]} segments */
  #layOut(segments) {
    this.#rows.clear();
    const tasks = segments.filter(isTask);
    /** @param {Task} task */
    const placeOf = (task) => (tasks.length > 1 ? `${tasks.indexOf(task) + 1} / ${tasks.length}` : "");
    const rows = segments.map((one) => (isTask(one) ? this.#row(one, placeOf(one)) : contextView(one)));
    const list = html("div", { class: segments.length > 1 ? "segments document" : "segments" }, ...rows);
    if (tasks.length > 1) {
      const skip = html(
        "button",
        { type: "button", "data-action": "skipRest" },
        "Skip the rest of this document",
      );
      list.append(html("p", { class: "end" }, skip));
    }
    this.element.replaceChildren(list, this.#dock);
  }

  /**
   * @param {Task} task
   * @param {string} place In its document, if it has one.
   */
  #row(task, place) {
    const editor = this.#listener.editorFor(task);
    const state = html("span", { class: "state" });
    const head = place ? [html("header", {}, html("span", {}, place), state)] : [];
    const element = html("div", { class: "segment" }, ...head, editor.element);
    // At the capturing stage, so that a click which leads on to the next segment does not come back here.
    element.addEventListener("click", () => this.#listener.activate(task), { capture: true });
    this.#rows.set(task, { element, state, editor, content: task.content });
    this.refresh(task);
    return element;
  }

  /** @param {boolean} active */
  #mark(active) {
    const row = this.#task && this.#rows.get(this.#task);
    if (!row) return;
    set(row.element, { "aria-current": String(active) });
    // Scrolling to a segment needs its true height, and that of the one above. Others' heights are guessed.
    for (const near of [row.element, row.element.previousElementSibling]) near?.classList.add("measured");
    if (active) this.#dock.replaceChildren(row.editor.enter?.() ?? "");
    else row.editor.leave?.();
  }

  /**
   * Scroll so that the segment is in view, with the end of the one before it where there is room.
   * @param {Task} task
   */
  #reveal(task) {
    const row = this.#rows.get(task)?.element.getBoundingClientRect();
    if (!row) return;
    const view = this.element.getBoundingClientRect();
    const room = view.height - this.#dock.offsetHeight;
    if (row.top >= view.top && row.bottom <= view.top + room) return;
    this.element.scrollTop += row.top - view.top - Math.max(0, Math.min(room / 5, room - row.height));
  }
}

/**
 * Scroll the stage just so far that an element is hidden neither by the dock nor by a pinned source.
 * If it is too tall for that, its top shows.
 * @param {Element | undefined} element
 */
export function keepInView(element) {
  const stage = element?.closest("#stage");
  if (!element || !stage) return;
  const [box, view] = [element.getBoundingClientRect(), stage.getBoundingClientRect()];
  const source = element.closest(".texts")?.querySelector(".source");
  const pinned = source && !source.contains(element) && getComputedStyle(source).position === "sticky";
  const roomAbove = box.top - view.top - (pinned ? source.clientHeight : 0) - SCROLL_MARGIN;
  const lackBelow =
    box.bottom + SCROLL_MARGIN - view.bottom + (stage.querySelector(".dock")?.clientHeight ?? 0);
  stage.scrollTop += Math.min(roomAbove, Math.max(0, lackBelow));
}
