/** A person's tasks as this page knows them: loading, changing, undoing, and settling conflicts. */

import { call, persist } from "./api.js";
import { Outbox } from "./outbox.js";

/** @typedef {import("./types.js").Change} Change */
/** @typedef {import("./types.js").Task} Task */
/** @typedef {import("./types.js").Work} Work */
/** @typedef {{task: Task, work: Partial<Work>}} Step */

/**
 * @typedef {object} Screen
 * @property {() => void} status The state of saving, or the progress, has changed.
 * @property {(task: Task) => boolean} shows
 * @property {(task: Task) => void} changed The server has changed a task.
 * @property {(task: Task) => Promise<boolean>} conflict Asks whether this page's version should win.
 */

export class Desk {
  /** @type {Map<number, Task>} */
  #tasks = new Map();
  /** @type {number[]} The tasks that the server holds open for this person. */
  #hand = [];
  /** @type {Step[]} */
  #undo = [];
  /** @type {Step[]} */
  #redo = [];
  #page;
  #screen;
  /** @type {"offline" | "signed-out" | null} */
  trouble = null;
  /** Why the server did not apply the last change. */
  refusal = "";
  progress = { done: 0, left: 0, message: "" };

  /**
   * @param {import("./types.js").Page} page
   * @param {Screen} screen
   */
  constructor(page, screen) {
    this.#page = page;
    this.#screen = screen;
    this.outbox = new Outbox(page.outbox, page.tasksUrl, { status: this.#report, replied: this.#replied });
  }

  /** The first unfinished task, if one is loaded. */
  get upcoming() {
    return this.#hand.map((id) => this.#tasks.get(id)).find((task) => task?.state === "open");
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  /** Send what waits, then take tasks from the pool. */
  async refill() {
    await this.outbox.flush();
    const { data } = await persist(() => call("POST", this.#page.drawUrl, {}), this.#report);
    /** @type {import("./types.js").Hand} */
    const { tasks, ...progress } = data;
    this.#hand = tasks.map((task) => this.#keep(task).id);
    this.progress = progress;
    this.#screen.status();
  }

  /** @param {number} id */
  async task(id) {
    const load = () => call("GET", `${this.#page.tasksUrl}${id}/`);
    return this.#tasks.get(id) ?? this.#keep((await persist(load, this.#report)).data);
  }

  /**
   * @param {Task} task
   * @param {Partial<Work>} work
   */
  save(task, work) {
    Object.assign(task, work);
    if (task.state === "abandoned") task.state = "open";
    this.outbox.put(task);
    this.#screen.status();
  }

  /**
   * Save a change that can be undone.
   * @param {Task} task
   * @param {Partial<Work>} work
   */
  edit(task, work) {
    this.#undo.push(stepBack(task));
    this.#redo = [];
    this.save(task, work);
  }

  /** Gives the task that changed. */
  undo() {
    return this.#replay(this.#undo, this.#redo);
  }

  redo() {
    return this.#replay(this.#redo, this.#undo);
  }

  /**
   * @param {Step[]} from
   * @param {Step[]} to
   */
  #replay(from, to) {
    const step = from.pop();
    if (!step) return undefined;
    to.push(stepBack(step.task));
    this.save(step.task, step.work);
    return step.task;
  }

  /**
   * A known task takes the server's state, unless this page's is newer or the person is looking at it.
   * @param {Task} task
   */
  #keep(task) {
    const previous = task.previous === null ? undefined : this.#tasks.get(task.previous);
    if (previous) previous.next = task.id;
    const known = this.#tasks.get(task.id) ?? task;
    const newer = known.revision > task.revision || this.outbox.holds(task.id);
    if (!newer && !this.#screen.shows(known)) Object.assign(known, task);
    this.#tasks.set(task.id, known);
    return known;
  }

  /** @param {"offline" | "signed-out" | null} trouble */
  #report = (trouble) => {
    this.trouble = trouble;
    this.#screen.status();
  };

  /**
   * @param {Change} change
   * @param {number} status
   * @param {any} data
   */
  #replied = async (change, status, data) => {
    const task = this.#tasks.get(change.task);
    this.refusal =
      status === 200 || data.code === "conflict" ? "" : (data.detail ?? Object.values(data).join(" "));
    if (data.code === "conflict") await this.#settle(change, data.task);
    if (!task || status !== 200) return;
    task.revision = data.revision;
    task.feedback = data.feedback;
    if (task.practice) this.#screen.changed(task);
  };

  /**
   * @param {Change} change
   * @param {Task} theirs
   */
  async #settle({ answer, state, flagged, comment }, theirs) {
    const task = this.#tasks.get(theirs.id) ?? this.#keep({ ...theirs, answer, state, flagged, comment });
    if (await this.#screen.conflict(theirs)) {
      Object.assign(task, { revision: theirs.revision, content: theirs.content });
      this.save(task, {});
    } else {
      this.outbox.discard(task.id);
      this.#undo.push(stepBack(task));
      Object.assign(task, theirs);
    }
    this.#screen.changed(task);
  }
}

/**
 * The step that restores a task to what it is now. Comments have the text box's own undo.
 * @param {Task} task
 */
function stepBack(task) {
  return { task, work: { answer: task.answer, state: task.state, flagged: task.flagged } };
}
