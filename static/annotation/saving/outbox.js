/**
 * Changes on their way to the server. Each is written to the browser's storage before it is sent, and
 * stays there until the server has applied it or the person has dismissed its refusal. A change holds a
 * task's whole state, so a newer one replaces it. The server knows a change by its writer and sequence,
 * so any tab may send it, any number of times.
 *
 * A change is stored under `<the connection's name>:<task>:<writer>`. Browsers hold changes across upgrades,
 * so that key and the change's fields must stay readable.
 */

import { persist } from "./api.js";

/** @typedef {import("./api.js").Reply} Reply */
/** @typedef {import("../types.js").Change} Change */
/** @typedef {import("../types.js").Refusal} Refusal */
/** @typedef {import("../types.js").Task} Task */

/**
 * @typedef {object} Listener
 * @property {(trouble: import("./api.js").Trouble | null) => void} status
 * @property {(change: Change, data: any) => void} [applied]
 * @property {(change: Change, data: any) => Promise<void>} [refused] Sending waits for it.
 */

/** Refusals that meet every change to a campaign, until a researcher lifts them. */
const CAMPAIGN_REFUSALS = ["closed", "removed"];
const GONE = {
  code: "gone",
  detail: "The server no longer has this item for you. It was deleted or restored, or you were removed.",
};

/**
 * Whether a refused change may yet be applied. One without a fingerprint must not wait for its task's id
 * to come back, since the id may then stand for other text.
 * @param {Change} change
 */
function mayPass({ refusal, fingerprint }) {
  const code = refusal?.code ?? "";
  return [...CAMPAIGN_REFUSALS, "conflict"].includes(code) || (code === GONE.code && Boolean(fingerprint));
}

/**
 * @param {Reply} reply
 * @returns {Refusal}
 */
function refusalIn({ status, data }) {
  if (status === 404) return GONE;
  return { code: data.code ?? "faulty", detail: data.detail ?? Object.values(data).join(" ") };
}

export class Outbox {
  /** Identifies this page load. `randomUUID` would need HTTPS, which a lab's network may lack. */
  #writer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #sequence = 0;
  /** @type {Map<string, Change>} Those that wait, and those that were refused. */
  #changes = new Map();
  /** @type {Set<string>} The keys of the changes to send, in order. */
  #due = new Set();
  /** @type {Promise<void> | null} */
  #sending = null;
  #connection;
  #tasksUrl;
  #listener;
  /** False if the browser refused to store a change. */
  durable = true;

  /**
   * Takes over what earlier page loads left unsent.
   * @param {import("./api.js").Connection} connection
   * @param {string | null} tasksUrl Null if the campaign is gone.
   * @param {Listener} listener
   */
  constructor(connection, tasksUrl, listener) {
    this.#connection = connection;
    this.#tasksUrl = tasksUrl;
    this.#listener = listener;
    for (const [key, text] of Object.entries(localStorage)) {
      if (!key.startsWith(`${connection.name}:`)) continue;
      const change = JSON.parse(text);
      this.#changes.set(key, change);
      if (!change.refusal) this.#due.add(key);
    }
  }

  /** The changes that the server has not answered yet. */
  get waiting() {
    return [...this.#changes.values()].filter((change) => !change.refusal);
  }

  get refused() {
    return [...this.#changes.values()].filter((change) => change.refusal);
  }

  /**
   * The change to this task that the server lacks, and may still take.
   * @param {Task} task
   */
  unsent({ id, fingerprint }) {
    return [...this.#changes.values()].findLast(
      (change) =>
        change.task === id &&
        (change.fingerprint ?? fingerprint) === fingerprint &&
        (!change.refusal || mayPass(change)),
    );
  }

  /**
   * Whether no later change has taken this one's place.
   * @param {Change} change
   */
  isLatest(change) {
    return this.#changes.get(this.#key(change))?.sequence === change.sequence;
  }

  /** @param {Task} task */
  put({ id, number, fingerprint, revision, answer, state, flagged, comment, seconds }) {
    for (const earlier of this.refused) {
      if (earlier.task === id && earlier.refusal?.code !== "conflict") this.discard(earlier);
    }
    const identity = { task: id, number, fingerprint, writer: this.#writer, sequence: ++this.#sequence };
    const change = { ...identity, revision, answer, state, flagged, comment, seconds };
    this.#changes.set(this.#key(change), change);
    this.#store(change);
    this.#due.add(this.#key(change));
    this.flush();
  }

  /**
   * Forget a change, unless a later one has taken its place.
   * @param {Change} change
   */
  discard(change) {
    const key = this.#key(change);
    if (this.#isStored(change)) localStorage.removeItem(key);
    if (!this.isLatest(change)) return;
    this.#changes.delete(key);
    this.#due.delete(key);
  }

  /** Resolves when the server has answered every change. */
  async flush() {
    while (this.#sending || this.#due.size) {
      this.#sending ??= this.#sendOne().finally(() => (this.#sending = null));
      await this.#sending;
    }
  }

  /** As `flush`, but also with the refused changes whose cause may have passed. */
  async flushAndRetry() {
    await this.flush();
    for (const change of this.refused.filter(mayPass)) {
      if (!this.isLatest(change)) continue;
      this.#due.add(this.#key(change));
      await this.flush();
      if (CAMPAIGN_REFUSALS.includes(this.#changes.get(this.#key(change))?.refusal?.code ?? "")) return;
    }
  }

  /** @param {Change} change */
  #key({ task, writer }) {
    return `${this.#connection.name}:${task}:${writer}`;
  }

  /** @param {Change} change */
  #store(change) {
    try {
      localStorage.setItem(this.#key(change), JSON.stringify(change));
    } catch {
      this.durable = false;
    }
  }

  /**
   * Another tab may have sent the change meanwhile, or replaced it.
   * @param {Change} change
   */
  #isStored(change) {
    return JSON.parse(localStorage.getItem(this.#key(change)) ?? "{}").sequence === change.sequence;
  }

  async #sendOne() {
    const [key] = this.#due;
    const attempt = async () => {
      const change = this.#changes.get(key);
      if (!change || !this.#tasksUrl) return { change, status: 404, data: {} };
      return { change, ...(await this.#connection.call("PUT", `${this.#tasksUrl}${change.task}/`, change)) };
    };
    const { change, ...reply } = await persist(attempt, this.#listener.status);
    if (change && reply.status === 200) {
      this.discard(change);
      this.#listener.applied?.(change, reply.data);
    } else if (change && this.isLatest(change)) {
      // Only the latest change is refused, so that the history has it before anybody is asked to give it up.
      const refused = { ...change, refusal: refusalIn(reply) };
      this.#changes.set(key, refused);
      this.#due.delete(key);
      if (this.#isStored(change)) this.#store(refused);
      this.#listener.status(null);
      await this.#listener.refused?.(refused, reply.data);
    }
    this.#listener.status(null);
  }
}
