/** Linking words. One cursor, a cell or a block of cells, shows in the sentences, the lines and the matrix. */

import { between, button, clamp, html, labelled, sentenceView } from "../dom.js";
import { onWordDrag, stepAlong } from "../input.js";
import {
  keyOf,
  nextStrength,
  NO_WORD,
  strengthOf,
  toggleUntranslated,
  undecided,
  withStrength,
} from "./answer.js";
import { Board } from "./board.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Cell} Cell */
/** @typedef {import("./board.js").Mark} Mark */

const SIDES = /** @type {const} */ ([0, 1]);
const VIEWS = ["both", "matrix", "lines"];
const VIEW = "links-view";
const LONG_SENTENCE = 45;

export class LinksEditor {
  /** @type {Answer} */
  #answer = { links: [], null_source: [], null_target: [], dismissed: [] };
  /** @type {Cell} */
  #cursor = [0, 0];
  /** @type {Cell} The block's other corner. */
  #anchor = [0, 0];
  /** @type {Cell[]} */
  #offered;
  /** @type {Sentence[]} */
  #sentences;
  #host;
  #board;
  #words;
  #reading = html("span", { class: "reading", "aria-live": "polite" });
  #accept = button("Accept suggestions", "A", () => this.press("a", false));

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    const { source, target, suggestions } = host.content;
    this.#host = host;
    this.#sentences = [source, target];
    this.#offered = suggestions;
    const views = this.#sentences.map((sentence) => sentenceView(sentence));
    this.#board = new Board(source, target, { cells: this.#dragCells, words: this.#dragWords });
    this.#words = SIDES.map((side) => [views[side].words, ...this.#board.words[side]]);
    for (const side of SIDES) onWordDrag(views[side].element, this.#dragWords(side));
    const long = Math.max(source.tokens.length, target.tokens.length) > LONG_SENTENCE;
    const legend = ["sure", "possible", ...(suggestions.length ? ["suggested"] : [])];
    this.element = html(
      "div",
      { class: "links", "data-view": localStorage.getItem(VIEW) ?? VIEWS[0] },
      html(
        "div",
        { class: long ? "pair long" : "pair", tabindex: 0, role: "group", "aria-label": "Sentences" },
        labelled("Source", views[0].element),
        labelled("Target", views[1].element),
      ),
      html(
        "div",
        { class: "tools" },
        this.#reading,
        ...legend.map((kind) =>
          html("span", { class: `legend ${kind}` }, kind[0].toUpperCase() + kind.slice(1)),
        ),
        this.#accept,
        button("View", "V", () => this.#switchView()),
      ),
      this.#board.element,
    );
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#answer = answer;
    const pending = undecided(answer, this.#offered);
    /** @type {(kind: Mark["kind"], cell: Cell) => Mark} */
    const mark = (kind, cell) => ({ kind, cell });
    this.#board.draw([
      ...pending.map((cell) => mark("suggested", cell)),
      ...answer.links.map(([source, target, sure]) => mark(sure ? "sure" : "possible", [source, target])),
      ...answer.null_source.map((word) => mark("untranslated", [word, NO_WORD])),
      ...answer.null_target.map((word) => mark("untranslated", [NO_WORD, word])),
    ]);
    for (const side of SIDES) {
      this.#paint(
        side,
        "linked",
        answer.links.map((link) => link[side]),
      );

      this.#paint(side, "untranslated", side ? answer.null_target : answer.null_source);
    }
    this.#accept.hidden = !pending.length;
    this.#showCursor();
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    const down = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[key] ?? 0;
    const across = stepAlong(key, this.#sentences[1].direction);
    /** @type {Record<string, () => void>} */
    const actions = {
      " ": () => this.#cycle(),
      s: () => this.#decide("sure"),
      p: () => this.#decide("possible"),
      Delete: () => this.#decide("none"),
      Backspace: () => this.#decide("none"),
      x: () => this.#leaveUntranslated(0),
      t: () => this.#leaveUntranslated(1),
      a: () => this.#accept.hidden || this.#host.change(this.#allAccepted(this.#answer)),
      d: () => this.#nextSuggestion(),
      v: () => this.#switchView(),
    };
    if (down || across) this.#move([this.#cursor[0] + down, this.#cursor[1] + across], shift);
    else actions[key]?.();
    return Boolean(down || across || key in actions);
  }

  problem() {
    return "";
  }

  /** @param {Answer} answer */
  confirm(answer) {
    const count = undecided(answer, this.#offered).length;
    if (count) {
      const question = `Undecided suggestions: ${count}. Press Enter or Done again to accept them as Sure.`;
      return { question, answer: this.#allAccepted(answer) };
    }
    const blank = !answer.links.length && !answer.null_source.length && !answer.null_target.length;
    return blank
      ? { question: "Nothing is linked. Press Enter or Done again if that is right.", answer }
      : null;
  }

  /** @param {Answer} answer */
  #allAccepted(answer) {
    return withStrength(answer, undecided(answer, this.#offered), "sure", this.#offered);
  }

  /**
   * The selected words of one side.
   * @param {0 | 1} side
   */
  #selected(side) {
    return between(this.#anchor[side], this.#cursor[side]).filter((word) => word !== NO_WORD);
  }

  /** @returns {Cell[]} */
  #block() {
    const targets = this.#selected(1);
    return this.#selected(0).flatMap((source) =>
      targets.map((target) => /** @type {Cell} */ ([source, target])),
    );
  }

  #cycle() {
    const cells = this.#block();
    const side = SIDES.find((side) => this.#selected(side).length);
    if (cells.length) {
      this.#host.change(withStrength(this.#answer, cells, nextStrength(this.#answer, cells), this.#offered));
    } else if (side !== undefined)
      this.#host.change(toggleUntranslated(this.#answer, side, this.#selected(side)));
  }

  /**
   * Set the block, and go where the next link is likely: the next suggestion, or along the diagonal.
   * @param {import("./answer.js").Strength} strength
   */
  #decide(strength) {
    const cells = this.#block();
    if (!cells.length) return;
    const before = undecided(this.#answer, this.#offered).length;
    this.#host.change(withStrength(this.#answer, cells, strength, this.#offered));
    const after = undecided(this.#answer, this.#offered).length;
    const [source, target] = cells[cells.length - 1];
    if (after && after < before) this.#nextSuggestion();
    else if (strength !== "none") this.#move([source + 1, this.#firstFreeTarget(target + 1)], false);
  }

  /** @param {number} from */
  #firstFreeTarget(from) {
    const taken = new Set([...this.#answer.links.map((link) => link[1]), ...this.#answer.null_target]);
    const free = this.#sentences[1].tokens.findIndex((_, word) => word >= from && !taken.has(word));
    return free < 0 ? from : free;
  }

  /** @param {0 | 1} side */
  #leaveUntranslated(side) {
    const words = this.#selected(side);
    if (!words.length) return;
    this.#host.change(toggleUntranslated(this.#answer, side, words));
    const next = words[words.length - 1] + 1;
    this.#move(side ? [this.#cursor[0], next] : [next, this.#cursor[1]], false);
  }

  #nextSuggestion() {
    const [row, column] = this.#cursor;
    const pending = undecided(this.#answer, this.#offered);
    const next = pending.find(([source, target]) => source > row || (source === row && target > column));
    if (pending.length) this.#move(next ?? pending[0], false);
  }

  #switchView() {
    const view = VIEWS[(VIEWS.indexOf(this.element.dataset.view ?? "") + 1) % VIEWS.length];
    this.element.dataset.view = view;
    localStorage.setItem(VIEW, view);
  }

  /**
   * @param {Cell} cell
   * @param {boolean} extend
   */
  #move(cell, extend) {
    const [source, target] = SIDES.map((side) =>
      clamp(cell[side], 0, this.#sentences[side].tokens.length - 1),
    );
    this.#cursor = [source, target];
    if (!extend) this.#anchor = this.#cursor;
    this.#showCursor();
    this.#board.reveal(this.#cursor);
  }

  /** @type {(from: Cell, to: Cell, released: boolean) => void} */
  #dragCells = (from, to, released) => {
    this.#anchor = from;
    this.#cursor = to;
    this.#showCursor();
    if (released) this.#cycle();
  };

  /**
   * Source words are picked; target words are linked to the picked ones.
   * @type {(side: 0 | 1) => (from: number, to: number, released: boolean) => void}
   */
  #dragWords = (side) => (from, to, released) => {
    if (side) this.#dragCells([this.#anchor[0], from], [this.#cursor[0], to], released);
    else this.#dragCells([from, this.#cursor[1]], [to, this.#cursor[1]], false);
  };

  #showCursor() {
    const [sources, targets] = SIDES.map((side) => between(this.#anchor[side], this.#cursor[side]));
    this.#board.select(sources, targets);
    this.#paint(0, "selected", sources);
    this.#paint(1, "selected", targets);
    const pending = undecided(this.#answer, this.#offered);
    const partners = [...this.#answer.links, ...pending].filter((link) => sources.includes(link[0]));
    this.#paint(
      1,
      "partner",
      partners.map((link) => link[1]),
    );
    const [source, target] = SIDES.map((side) => {
      const words = this.#selected(side).map((word) => this.#sentences[side].tokens[word]);
      return html("bdi", {}, words.join(" ") || "∅");
    });
    const suggested = pending.some((cell) => keyOf(cell) === keyOf(this.#cursor));
    const names = { sure: "Sure", possible: "Possible", none: suggested ? "suggested" : "no link" };
    this.#reading.replaceChildren(
      source,
      " – ",
      target,
      `: ${names[strengthOf(this.#answer, this.#cursor)]}`,
    );
  }

  /**
   * Give a class to these words of one side, and to no others, in every view.
   * @param {0 | 1} side
   * @param {string} className
   * @param {number[]} indices
   */
  #paint(side, className, indices) {
    const chosen = new Set(indices);
    for (const words of this.#words[side]) {
      words.forEach((word, index) => word.classList.toggle(className, chosen.has(index)));
    }
  }
}
