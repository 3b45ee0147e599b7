/** A person's tasks as this page knows them: loading, changing, undoing, and settling conflicts. */

import { Connection, persist, Unreachable } from "./api.js";
import { askAboutConflict } from "./conflict.js";
import { Outbox } from "./outbox.js";

/** @typedef {import("../types.js").Change} Change */
/** @typedef {import("../types.js").Context} Context */
/** @typedef {import("../types.js").DocumentRecord} DocumentRecord */
/** @typedef {import("../types.js").Task} Task */
/** @typedef {import("../types.js").Work} Work */
/** @typedef {{task: Task, work: Partial<Work>}} Step */

/**
 * @typedef {object} Screen
 * @property {() => void} status The state of saving, or the progress, has changed.
 * @property {(task: Task) => boolean} shows
 * @property {(task: Task) => void} changed The server has changed a task.
 * @property {(task: Task, successor?: Task) => void} lost The server no longer has the task, or not with this text.
 * @property {() => void} interrupt Saves what is being typed.
 */

/** With fewer open tasks than this, the server deals more. */
const FULL_HAND = 2;
const CAMPAIGN_GONE = "This campaign no longer exists, or you are no longer part of its project.";

export class Desk {
  /** @type {Map<number, Task>} */
  #tasks = new Map();
  /** @type {Map<number, (number | Context)[]>} Each document's segments: a task's id, or text to read only. */
  #documents = new Map();
  /** @type {number[]} The tasks that the server holds open for this person. */
  #hand = [];
  /** The server's count, when it dealt the hand. */
  #dealt = { done: 0, left: 0, message: "" };
  /** @type {Step[]} */
  #undo = [];
  /** @type {Step[]} */
  #redo = [];
  #page;
  #screen;
  #connection;
  /** @type {import("./api.js").Trouble | null} */
  trouble = null;

  /**
   * @param {import("../types.js").Page} page
   * @param {Screen} screen
   */
  constructor(page, screen) {
    this.#page = page;
    this.#screen = screen;
    this.#connection = new Connection(page.outbox);
    const listener = { status: this.#report, applied: this.#applied, refused: this.#refused };
    this.outbox = new Outbox(this.#connection, page.tasksUrl, listener);
  }

  get progress() {
    const { done, left, message } = this.#dealt;
    /** @param {string} state */
    const count = (state) => this.#held.filter((task) => task.state === state).length;
    return { done: done + count("done"), left: left - count("done") - count("skipped"), message };
  }

  /** Whether it is time to ask for more tasks. */
  get runsLow() {
    return this.#held.filter(isOpen).length < FULL_HAND;
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  get #held() {
    return this.#hand.flatMap((id) => this.#tasks.get(id) ?? []);
  }

  /**
   * The unfinished task to go on with, if one is loaded. A document is finished before it is left.
   * @param {Task} [after]
   */
  upcoming(after) {
    const siblings = after ? this.segmentsAround(after).filter(isTask) : [];
    const place = after ? siblings.indexOf(after) : 0;
    return [...siblings.slice(place + 1), ...siblings, ...this.#held].find(isOpen);
  }

  /**
   * All that is shown together with a task, in order.
   * @param {Task} task
   * @returns {(Task | Context)[]}
   */
  segmentsAround(task) {
    const segments = this.#documents.get(task.document ?? NaN);
    if (!segments?.includes(task.id)) return [task];
    return segments.flatMap((one) => (typeof one === "number" ? (this.#tasks.get(one) ?? []) : one));
  }

  /** Send what waits, then take tasks from the pool. */
  async refill() {
    await this.outbox.flushAndRetry();
    const draw = () => this.#connection.call("POST", this.#page.drawUrl, {});
    const { status, data } = await persist(draw, this.#report);
    /** @type {import("../types.js").Hand} */
    const { campaign_key, tasks, documents = [], done, left, message } = data;
    // After a restore, the campaign's id may be another campaign's.
    const found = status === 200 && campaign_key === this.#connection.campaignKey;
    if (found) documents.forEach(this.#keepDocument);
    this.#hand = found ? tasks.map((task) => this.#keep(task).id) : [];
    this.#dealt = found ? { done, left, message } : { done: 0, left: 0, message: CAMPAIGN_GONE };
    this.#screen.status();
  }

  /** @param {number} id */
  known(id) {
    return this.#tasks.get(id);
  }

  /**
   * Ask once for a task and its document. Gives the task, or why it cannot be had.
   * @param {number} id
   * @returns {Promise<Task | import("./api.js").Trouble | "gone">}
   */
  async load(id) {
    try {
      const { status, data } = await this.#connection.call("GET", `${this.#page.tasksUrl}${id}/`);
      if (status !== 200) return "gone";
      if (data.document) {
        const around = await this.#connection.call("GET", `${this.#page.tasksUrl}${id}/document/`);
        if (around.status === 200) this.#keepDocument(around.data);
      }
      return this.#keep(data);
    } catch (error) {
      if (error instanceof Unreachable) return error.reason;
      throw error;
    }
  }

  /**
   * Whether the server has refused the latest change to a task.
   * @param {Task} task
   */
  isRefused({ id, fingerprint }) {
    return this.outbox.refused.some(
      (change) => change.task === id && (change.fingerprint ?? fingerprint) === fingerprint,
    );
  }

  /**
   * Give refused changes up, and show their tasks as the server has them.
   * @param {Change[]} changes
   */
  async dismiss(changes) {
    for (const change of changes) this.outbox.discard(change);
    this.#screen.status();
    for (const { task: id } of changes.filter((change) => this.#tasks.has(change.task))) {
      const load = () => this.#connection.call("GET", `${this.#page.tasksUrl}${id}/`);
      const { status, data } = await persist(load, this.#report);
      if (status === 200 && !this.outbox.unsent(data)) this.#adopt(data);
    }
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

  /** @param {DocumentRecord} record */
  #keepDocument = ({ id, segments, tasks }) => {
    this.#documents.set(id, segments);
    for (const task of tasks) this.#keep(task);
  };

  /**
   * A known task takes the server's state, unless this page's is newer or the person is looking at it.
   * @param {Task} task
   */
  #keep(task) {
    const previous = this.#tasks.get(task.previous ?? NaN);
    if (previous) previous.next = task.id;
    const known = this.#tasks.get(task.id);
    const unsent = this.outbox.unsent(task);
    if (known?.fingerprint !== task.fingerprint) {
      this.#tasks.set(task.id, Object.assign(task, unsent && workIn(unsent)));
      if (known) this.#lose(known, task);
      return task;
    }
    if (!unsent && known.revision <= task.revision && !this.#screen.shows(known)) Object.assign(known, task);
    return known;
  }

  /**
   * Take the server's version of a task, whatever this page has.
   * @param {Task} stored
   */
  #adopt(stored) {
    this.#screen.changed(overwrite(this.#keep(stored), stored));
  }

  /**
   * @param {Task} task
   * @param {Task} [successor] What the server now has under its id.
   */
  #lose(task, successor) {
    if (!successor) this.#tasks.delete(task.id);
    this.#undo = this.#undo.filter((step) => step.task !== task);
    this.#redo = this.#redo.filter((step) => step.task !== task);
    this.#screen.lost(task, successor);
  }

  /** @param {import("./api.js").Trouble | null} trouble */
  #report = (trouble) => {
    this.trouble = trouble;
    this.#screen.status();
  };

  /**
   * @param {Change} change
   * @param {{revision: number, feedback: Task["feedback"], task?: Task}} reply With the task, if its text was corrected.
   */
  #applied = (change, { revision, feedback, task: corrected }) => {
    const task = this.#tasks.get(change.task);
    if (!task) return;
    Object.assign(task, { revision, feedback });
    if (task.practice) this.#screen.changed(task);
    // A later change on the old text is carried over too, and its reply brings the task again.
    if (corrected && !this.outbox.unsent(task)) this.#adopt(corrected);
  };

  /**
   * @param {Change} change
   * @param {any} reply
   */
  #refused = async (change, reply) => {
    const task = this.#tasks.get(change.task);
    const code = change.refusal?.code;
    if (code === "conflict") await this.#settle(change, reply.task, reply.versions);
    else if (task && code === "gone") this.#lose(task);
    else if (task && reply.task && !this.outbox.unsent(reply.task)) this.#adopt(reply.task);
  };

  /**
   * @param {Change} change
   * @param {Task} theirs
   * @param {{stored: string[], sent: string[], whole: boolean}} versions
   */
  async #settle(change, theirs, { stored, sent, whole }) {
    this.#screen.interrupt();
    if (!this.outbox.isLatest(change)) return; // the later one meets the same conflict
    const mine = workIn(change);
    if (theirs.state === "done" && mine.state === "open" && whole) mine.state = "done";
    const keepMine = await askAboutConflict(
      theirs.number,
      { work: theirs, lines: stored },
      { work: mine, lines: sent },
    );
    this.outbox.discard(change);
    const task = overwrite(this.#keep({ ...theirs }), theirs);
    this.#undo.push({ task, work: keepMine ? workIn(theirs) : mine });
    if (keepMine) this.save(task, mine);
    this.#screen.changed(task);
  }
}

/**
 * @param {Task | Context} segment
 * @returns {segment is Task}
 */
export function isTask(segment) {
  return "id" in segment;
}

/**
 * Give a task the server's version. Content that is the same stays the same object, and so stays laid out.
 * @param {Task} task
 * @param {Task} stored
 */
function overwrite(task, stored) {
  const same = JSON.stringify(task.content) === JSON.stringify(stored.content);
  return Object.assign(task, stored, same && { content: task.content });
}

/** @param {Task} task */
function isOpen(task) {
  return task.state === "open";
}

/**
 * @param {Work} holder
 * @returns {Work}
 */
function workIn({ answer, state, flagged, comment }) {
  return { answer, state, flagged, comment };
}

/**
 * The step that restores a task to what it is now. Comments have the text box's own undo.
 * @param {Task} task
 */
function stepBack(task) {
  return { task, work: { answer: task.answer, state: task.state, flagged: task.flagged } };
}
