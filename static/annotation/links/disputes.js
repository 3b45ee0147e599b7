/** Adjudicating links: only the cells on which the annotators differ, with what each of them said. */

import { button, clamp, html, labelled, sentenceView } from "../dom.js";
import { strengthOf, undecided, withStrength } from "./answer.js";

/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Cell} Cell */
/** @typedef {import("./answer.js").Strength} Strength */
/** @typedef {{cell: Cell, votes: Strength[]}} Dispute */

const STRENGTHS = /** @type {const} */ (["sure", "possible", "none"]);
const NAMES = { sure: "Sure", possible: "Possible", none: "No link" };
const SHOWN_KEYS = { sure: "S", possible: "P", none: "X" };

/** @param {{by: string, comment: string}} flag */
function flagNotice({ by, comment }) {
  const said = comment ? [": ", html("bdi", {}, comment)] : [];
  const advice = html("small", {}, " Finishing settles it. To keep the pair out of the gold, flag it too.");
  return html("p", { class: "notice warning" }, html("bdi", {}, by), " flagged this pair", ...said, html("br"), advice);
}

export class DisputesEditor {
  /** @type {Answer} */
  #answer = { links: [], null_source: [], null_target: [], dismissed: [] };
  #at = 0;
  #host;
  /** @type {Cell[]} */
  #cells;
  #views;
  /** @type {HTMLElement[]} */
  #rows;

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    /** @type {{disputes: Dispute[], people: string[], flags: {by: string, comment: string}[]}} */
    const { disputes, people, flags } = host.content;
    this.#host = host;
    this.#cells = disputes.map(({ cell }) => cell);
    this.#views = [host.content.source, host.content.target].map((sentence) => sentenceView(sentence));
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
    const pair = [labelled("Source", this.#views[0].element), labelled("Target", this.#views[1].element)];
    this.element = html(
      "div",
      { class: "links" },
      html("div", { class: "pair", tabindex: 0, role: "group", "aria-label": "Sentences" }, ...pair),
      html("div", { class: "disputes" }, ...flags.map(flagNotice), table),
    );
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
    this.#views.forEach(({ words }, side) => {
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
    const words = this.#views.map((view, side) => html("bdi", {}, view.words[cell[side]].textContent ?? ""));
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
    row.addEventListener("pointerdown", () => this.#move(index));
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
  }
}
