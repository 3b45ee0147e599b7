/**
 * Changes on their way to the server. Each is written to the browser's storage before it is sent, and
 * stays there until the server has it. A change holds a task's whole state, so a newer one replaces it.
 * The server knows a change by its writer and sequence, so any tab may send it, any number of times.
 */

import { call, persist } from "./api.js";

/** @typedef {import("./types.js").Change} Change */
/** @typedef {import("./types.js").Task} Task */

/**
 * @typedef {object} Listener
 * @property {(trouble: "offline" | "signed-out" | null) => void} status
 * @property {(change: Change, status: number, data: any) => Promise<void>} replied
 */

export class Outbox {
  /** Identifies this page load. `randomUUID` would need HTTPS, which a lab's network may lack. */
  #writer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #sequence = 0;
  /** @type {Map<string, Change>} */
  #waiting = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #name;
  #url;
  #listener;
  /** False if the browser refused to store a change. */
  durable = true;

  /**
   * Takes over what earlier page loads left unsent.
   * @param {string} name
   * @param {string} url
   * @param {Listener} listener
   */
  constructor(name, url, listener) {
    this.#name = `${name}:`;
    this.#url = url;
    this.#listener = listener;
    for (const [key, text] of Object.entries(localStorage)) {
      if (key.startsWith(this.#name)) this.#waiting.set(key, JSON.parse(text));
    }
  }

  get size() {
    return this.#waiting.size;
  }

  /** @param {number} task */
  holds(task) {
    return this.#waiting.has(this.#key(task));
  }

  /** @param {Task} task */
  put({ id, revision, answer, state, flagged, comment, seconds }) {
    const identity = { task: id, writer: this.#writer, sequence: ++this.#sequence };
    const change = { ...identity, revision, answer, state, flagged, comment, seconds };
    const key = this.#key(id);
    this.#waiting.set(key, change);
    try {
      localStorage.setItem(key, JSON.stringify(change));
    } catch {
      this.durable = false;
    }
    this.flush();
  }

  /**
   * Forget this page's unsent change to a task.
   * @param {number} task
   */
  discard(task) {
    this.#waiting.delete(this.#key(task));
    localStorage.removeItem(this.#key(task));
  }

  /** Resolves when the server has every change. */
  async flush() {
    while (this.#sending || this.size) {
      this.#sending ??= this.#sendOne().finally(() => (this.#sending = null));
      await this.#sending;
    }
  }

  /** @param {number} task */
  #key(task) {
    return `${this.#name}${task}:${this.#writer}`;
  }

  async #sendOne() {
    const attempt = async () => {
      const [key, change] = /** @type {[string, Change]} */ (this.#waiting.entries().next().value);
      return { key, change, ...(await call("PUT", `${this.#url}${change.task}/`, change)) };
    };
    const { key, change, status, data } = await persist(attempt, this.#listener.status);
    await this.#listener.replied(change, status, data);
    if (this.#waiting.get(key) === change) this.#waiting.delete(key);
    if (localStorage.getItem(key) === JSON.stringify(change)) localStorage.removeItem(key);
    this.#listener.status(null);
  }
}
