/** Linking words. One cursor, a cell or a block of cells, shows in the sentences, the lines and the matrix. */

import { between, button, clamp, html } from "../dom.js";
import { onWordDrag, stepAlong } from "../input.js";
import {
  keyOf,
  nextStrength,
  NO_WORD,
  SIDE_NAMES,
  SIDES,
  strengthOf,
  toggleUntranslated,
  undecided,
  withStrength,
} from "./answer.js";
import { Board } from "./board.js";
import { flagNotice, highlight, PairView } from "./pair.js";
import { ProposalDialog, proposalLines } from "./proposing.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Cell} Cell */
/** @typedef {import("./board.js").Mark} Mark */

const VIEWS = ["both", "matrix", "lines"];
const VIEW = "links-view";

export class LinksEditor {
  /** @type {Answer} */
  #answer = { links: [], null_source: [], null_target: [], dismissed: [] };
  /** @type {Cell} */
  #cursor = [0, 0];
  /** @type {Cell} The block's other corner. */
  #anchor = [0, 0];
  /** Whether the person has chosen the cursor's source word. Until then, a click on a target word links nothing. */
  #sourceChosen = false;
  /** @type {0 | 1} The side of the word that was chosen last, which is the likely one to correct. */
  #lastSide = 0;
  /** @type {ProposalDialog | undefined} */
  #dialog;
  #shown = false;
  /** @type {Cell[]} */
  #offered;
  /** @type {Sentence[]} */
  #sentences;
  #host;
  #pair;
  #board;
  #words;
  #reading = html("span", { class: "reading", "aria-live": "polite" });
  #proposals = html("ul", { class: "proposals" });
  #turnDown = button("Turn down", "Del", () => this.press("Delete", false));
  #acceptOne = button("Accept", "S", () => this.press("s", false));
  #nextOne = button("Next suggestion", "D", () => this.press("d", false));
  #acceptAll = button("Accept all", "A", () => this.press("a", false));
  #suggestionTools = html(
    "span",
    { class: "actions", role: "group", "aria-label": "Suggestions" },
    this.#acceptOne,
    this.#turnDown,
    this.#nextOne,
    this.#acceptAll,
  );

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    const { source, target, suggestions, flags = [], traced } = host.content;
    this.#host = host;
    this.#sentences = [source, target];
    this.#offered = suggestions;
    this.#pair = new PairView(host.content);
    this.#board = new Board(source, target, { cells: this.#dragCells, words: this.#dragWords });
    this.#words = SIDES.map((side) => [this.#pair.views[side].words, ...this.#board.words[side]]);
    for (const side of SIDES) {
      onWordDrag(this.#pair.views[side].element, this.#dragWords(side));
      for (const words of this.#board.words[side]) highlight(host.content, side, words);
    }
    const legend = ["sure", "possible", suggestions.length && "suggested", traced && "traced"].filter(
      Boolean,
    );
    this.element = html(
      "div",
      { class: "links", "data-view": localStorage.getItem(VIEW) ?? VIEWS[0] },
      ...flags.map(flagNotice),
      this.#pair.element,
      this.#proposals,
      html(
        "div",
        { class: "tools" },
        this.#reading,
        ...legend.map((kind) =>
          html("span", { class: `legend ${kind}` }, kind[0].toUpperCase() + kind.slice(1)),
        ),
        this.#suggestionTools,
        html(
          "span",
          { class: "actions" },
          button("Correct text", "E", () => this.#propose()),
          button("View", "V", () => this.#switchView()),
        ),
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
    // Once shown they stay, or the board would move under the pointer.
    this.#suggestionTools.hidden = !pending.length && (!this.#shown || this.#suggestionTools.hidden);
    this.#nextOne.disabled = this.#acceptAll.disabled = !pending.length;
    this.#proposals.replaceChildren(...proposalLines(answer, this.#sentences, this.#host.change));
    if (!this.#shown) this.#startAt(pending);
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
      a: () => this.#acceptAll.disabled || this.#host.change(this.#allAccepted(this.#answer)),
      d: () => this.#nextSuggestion(),
      e: () => this.#propose(),
      v: () => this.#switchView(),
    };
    if (down || across) this.#lastSide = down ? 0 : 1;
    if (down || across) this.#move([this.#cursor[0] + down, this.#cursor[1] + across], shift);
    else actions[key]?.();
    return Boolean(down || across || key in actions);
  }

  problem() {
    return "";
  }

  /** @param {Answer} answer */
  confirm(answer) {
    if (answer.unrelated) return null;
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

  /**
   * Put the cursor where the work is: at the corrected or traced words, or else at the first suggestion.
   * @param {Cell[]} pending
   */
  #startAt(pending) {
    const { corrected, traced } = this.#host.content;
    const [source, target] = SIDE_NAMES.map((side) => (corrected ?? traced)?.[side]?.[0]);
    const cells = [...pending, ...this.#answer.links];
    const near = cells.find((cell) => (source === undefined ? cell[1] === target : cell[0] === source));
    const start = (corrected ?? traced) ? near : pending[0];
    this.#cursor = this.#anchor = [start?.[0] ?? source ?? 0, start?.[1] ?? target ?? 0];
    this.#shown = true;
    requestAnimationFrame(() => this.#revealCursor()); // the editor is not on the page yet
  }

  #propose() {
    /** @param {0 | 1} side */
    const selection = (side) => {
      const words = this.#selected(side);
      return { side, start: words[0] ?? 0, end: (words.at(-1) ?? 0) + 1 };
    };
    this.#dialog ??= new ProposalDialog(this.#sentences, () => this.#answer, selection, this.#host);
    this.element.append(this.#dialog.element);
    this.#dialog.open(selection(this.#lastSide));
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
    this.#sourceChosen = true;
    this.#showCursor();
    this.#revealCursor();
  }

  #revealCursor() {
    this.#board.reveal(this.#cursor);
    for (const side of SIDES) this.#pair.reveal(side, this.#cursor[side]);
  }

  /** @type {(from: Cell, to: Cell, released: boolean) => void} */
  #dragCells = (from, to, released) => {
    this.#sourceChosen = true;
    this.#select(from, to);
    if (!released) return;
    this.#cycle();
    for (const side of SIDES) this.#pair.reveal(side, to[side]);
  };

  /**
   * Source words are picked; target words are linked to the picked ones.
   * @type {(side: 0 | 1) => (from: number, to: number, released: boolean) => void}
   */
  #dragWords = (side) => (from, to, released) => {
    this.#lastSide = side;
    if (side === 0) {
      this.#sourceChosen = true;
      // The cursor goes to the word's suggestion, so that one more tap turns that down.
      const suggestion = undecided(this.#answer, this.#offered).find((cell) => cell[0] === to);
      const target = suggestion?.[1] ?? this.#cursor[1];
      this.#select([from, target], [to, target]);
      const partner = suggestion ?? this.#answer.links.find((cell) => cell[0] === to);
      if (released && partner) this.#pair.reveal(1, partner[1]);
      return;
    }
    this.#select([this.#anchor[0], from], [this.#cursor[0], to]);
    if (released && this.#sourceChosen) this.#cycle();
    else if (released) this.#host.say("Choose a source word first, then its translation.");
  };

  /**
   * @param {Cell} anchor
   * @param {Cell} cursor
   */
  #select(anchor, cursor) {
    this.#anchor = anchor;
    this.#cursor = cursor;
    this.#showCursor();
  }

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
    this.#acceptOne.disabled = this.#turnDown.disabled = !suggested;
    this.element.classList.toggle("unchosen", !this.#sourceChosen);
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
