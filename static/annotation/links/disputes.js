/** Adjudicating links: only the cells on which the annotators differ, with what each of them said. */

import { button, clamp, html } from "../dom.js";
import { SIDES, strengthOf, undecided, withStrength } from "./answer.js";
import { LinksEditor } from "./editor.js";
import { flagNotice, PairView } from "./pair.js";

/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Cell} Cell */
/** @typedef {import("./answer.js").Strength} Strength */
/** @typedef {{cell: Cell, votes: Strength[]}} Dispute */

const STRENGTHS = /** @type {const} */ (["sure", "possible", "none"]);
const NAMES = { sure: "Sure", possible: "Possible", none: "No link" };
const SHOWN_KEYS = { sure: "S", possible: "P", none: "X" };

/** What the adjudication page shows: the disputes, or all the links of a pair that a researcher has taken over. */
export class DisputesEditor {
  /** @param {import("../types.js").Host} host */
  constructor(host) {
    /** @type {import("../types.js").Editor} */
    const editor = host.content.editor === "links" ? new LinksEditor(host) : new DisputeTable(host);
    this.element = editor.element;
    this.show = editor.show.bind(editor);
    this.press = editor.press.bind(editor);
    this.problem = editor.problem.bind(editor);
    this.confirm = editor.confirm?.bind(editor);
  }
}

class DisputeTable {
  /** @type {Answer} */
  #answer = { links: [], null_source: [], null_target: [], dismissed: [] };
  #at = 0;
  #host;
  /** @type {Cell[]} */
  #cells;
  #pair;
  /** @type {HTMLElement[]} */
  #rows;

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    /** @type {{disputes: Dispute[], people: string[], flags: {by: string, comment: string}[]}} */
    const { disputes, people, flags } = host.content;
    this.#host = host;
    this.#cells = disputes.map(({ cell }) => cell);
    this.#pair = new PairView(host.content);
    this.#rows = disputes.map((dispute, index) => this.#row(dispute, index));
    const heads = ["Source", "Target", ...people, "Decision"].map((name) =>
      html("th", { scope: "col" }, name),
    );
    const table = html(
      "table",
      {},
      html("thead", {}, html("tr", {}, ...heads)),
      html("tbody", {}, ...this.#rows),
    );
    this.element = html(
      "div",
      { class: "links" },
      this.#pair.element,
      html("div", { class: "disputes" }, ...flags.map(flagNotice), table),
    );
    requestAnimationFrame(() => this.#revealWords()); // the editor is not on the page yet
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#answer = answer;
    this.#rows.forEach((row, index) => {
      const cell = this.#cells[index];
      const decision = undecided(answer, [cell]).length ? null : strengthOf(answer, cell);
      row.setAttribute("aria-current", String(index === this.#at));
      row.querySelectorAll("button").forEach((choice, place) => {
        choice.setAttribute("aria-pressed", String(STRENGTHS[place] === decision));
      });
    });
    this.#pair.views.forEach(({ words }, side) => {
      words.forEach((word, index) =>
        word.classList.toggle("selected", index === this.#cells[this.#at]?.[side]),
      );
    });
  }

  /** @param {string} key */
  press(key) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const strength = STRENGTHS.find((name) => SHOWN_KEYS[name].toLowerCase() === key);
    if (step) this.#move(this.#at + step);
    if (strength && this.#cells.length) this.#decide(this.#at, strength);
    return Boolean(step || strength);
  }

  /** @param {Answer} answer */
  problem(answer) {
    const count = undecided(answer, this.#cells).length;
    return count ? `Cells still to decide: ${count}.` : "";
  }

  /**
   * @param {Dispute} dispute
   * @param {number} index
   */
  #row({ cell, votes }, index) {
    const words = this.#pair.views.map((view, side) =>
      html("bdi", {}, view.words[cell[side]].textContent ?? ""),
    );
    const choices = STRENGTHS.map((name) =>
      button(NAMES[name], SHOWN_KEYS[name], () => this.#decide(index, name)),
    );
    const row = html(
      "tr",
      {},
      ...words.map((word) => html("td", { class: "text" }, word)),
      ...votes.map((vote) => html("td", {}, html("span", { class: `legend ${vote}` }, NAMES[vote]))),
      html("td", { class: "choices" }, ...choices),
    );
    // On the click, since scrolling at the touch would move the button from under the finger.
    row.addEventListener("click", () => this.#move(index), { capture: true });
    return row;
  }

  /**
   * @param {number} index
   * @param {Strength} strength
   */
  #decide(index, strength) {
    this.#host.change(withStrength(this.#answer, [this.#cells[index]], strength, this.#cells));
    this.#move(index + 1);
  }

  /** @param {number} index */
  #move(index) {
    this.#at = clamp(index, 0, this.#cells.length - 1);
    this.show(this.#answer);
    this.#rows[this.#at]?.scrollIntoView({ block: "nearest" });
    this.#revealWords();
  }

  #revealWords() {
    for (const side of SIDES) this.#pair.reveal(side, this.#cells[this.#at]?.[side]);
  }
}
