/** Where the judge is in a segment, and what their next key or click is taken for. It changes no answer. */

import { keepInView } from "../stage.js";
import { onNextLine, Selection } from "./selection.js";
import { nameOf, sameError } from "./tags.js";

/** @typedef {import("./tags.js").Placed} Placed */

/**
 * - "words": selecting words, and tagging them.
 * - "letters": narrowing the selection.
 * - "tagged": as "words", but a severity or a command applies to the tag just given.
 * - "picked": changing the tag that was picked, its category too.
 * - "asking": saying which output lacks the selected words.
 * - "scoring": giving the active output its score.
 * @typedef {"words" | "letters" | "tagged" | "picked" | "asking" | "scoring"} Mode
 */

/**
 * @typedef {object} Segment
 * @property {import("../types.js").Scheme} scheme
 * @property {import("./panel.js").Panel[]} panels
 * @property {import("./board.js").Board} board
 * @property {import("./sheets.js").Sheets} sheets
 * @property {import("../types.js").Host} host
 */

export class Focus {
  /** @type {Mode} */
  mode = "words";
  /** The active output. */
  panel = 0;
  /** @type {Selection | null} */
  selection = null;
  /** @type {Placed[]} The tag that was just given or picked, on each output that has it. */
  held = [];
  /** @type {import("./controls.js").Controls | null} Only the active segment has them. */
  controls = null;
  /** @type {number | null} The letter that was tapped first, while a second tap would extend from it. */
  #firstLetter = null;
  #segment;

  /** @param {Segment} segment */
  constructor(segment) {
    this.#segment = segment;
  }

  get isHolding() {
    return this.mode === "tagged" || this.mode === "picked";
  }

  /** The tag that a severity or a command applies to, on each output that has it. */
  get subject() {
    const { tags } = this.#segment.sheets;
    if (!this.isHolding) return this.#selectedAmong(tags);
    return tags.filter((one) =>
      this.held.some(({ panel, tag }) => panel === one.panel && sameError(tag, one.tag)),
    );
  }

  /** The suggestion that the selection touches, on each output that has it. */
  get suggestion() {
    return this.#selectedAmong(this.#segment.sheets.offered);
  }

  get removable() {
    return this.subject.length ? this.subject : this.suggestion;
  }

  /** The text that the arrow keys move in. */
  get text() {
    return this.selection?.text ?? this.#segment.board.outputs[this.panel];
  }

  /** @param {import("./controls.js").Controls | null} controls Null when another segment becomes active. */
  reset(controls) {
    this.controls?.disengage();
    this.controls = controls;
    this.panel = 0;
    this.selection = controls && this.#startOf(0);
    this.setMode("words");
  }

  /**
   * @param {Selection | null} selection
   * @param {Mode} mode
   */
  select(selection, mode = "words") {
    this.#place(selection);
    this.setMode(mode);
    const { slider } = this.#segment.panels[this.panel];
    keepInView(mode === "scoring" ? slider?.element : selection?.cursorElement);
  }

  /**
   * @param {Placed} placed
   * @param {Mode} mode
   */
  selectTag({ panel, tag }, mode) {
    this.panel = panel;
    this.select(Selection.ofSpan(this.#segment.board.textOf(panel, tag), tag), mode);
  }

  /** @param {Mode} mode */
  setMode(mode) {
    if (mode !== "scoring" || this.mode !== "scoring") this.#segment.panels[this.panel].slider?.restart();
    this.mode = mode;
    this.controls?.picker.reset();
    if (mode !== "asking") this.controls?.toolbar.ask(null);
    if (mode === "scoring") this.controls?.disengage();
    this.draw();
  }

  /**
   * Select with a pointer.
   * @param {Selection} selection
   * @param {boolean} released Until then nothing may scroll or open under the pointer.
   */
  point(selection, released) {
    this.#place(selection);
    if (!released) return this.setMode("words");
    this.controls?.engage();
    // Without categories, a click on a marked word can only mean its tag.
    const { words, letters } = selection;
    const meansTag = !this.#segment.scheme.groups.length && !letters && words.anchor === words.cursor;
    const { offered, tags } = this.#segment.sheets;
    const [marked] = meansTag ? this.#selectedAmong([...offered, ...tags]) : [];
    if (marked) this.selectTag(marked, "words");
    else this.select(selection);
  }

  /**
   * @param {number} step Along the text. An infinite one goes to an end.
   * @param {boolean} extend
   */
  move(step, extend) {
    const byLetters = this.mode === "letters";
    const first = Number.isFinite(step) ? -step * Infinity : step; // with nothing selected, → starts at the start
    const moved = this.selection?.moved(step, extend, byLetters) ?? new Selection(this.text, first);
    this.select(moved, byLetters ? "letters" : "words");
  }

  /** @param {number} step 1 for down, -1 for up. */
  changeLine(step) {
    const { board, scheme } = this.#segment;
    if (!board.selectable.length) return;
    const next = this.selection
      ? onNextLine(this.selection, this.#column, step)
      : new Selection(this.text, 0);
    if (next) this.select(next);
    else if (step > 0 && scheme.scale) this.select(null, "scoring");
  }

  /** From the output to the source, to the reference, and back. */
  nextText() {
    const texts = this.#column;
    if (texts.length > 1) this.select(new Selection(texts[(texts.indexOf(this.text) + 1) % texts.length], 0));
  }

  /** @param {number} panel */
  goTo(panel) {
    this.panel = panel;
    this.controls?.disengage();
    this.select(this.#startOf(panel));
    keepInView(this.#segment.panels[panel].element);
  }

  /** Enter leads through each output's text and score. Gives false once every output has one. */
  goToMissingScore() {
    const { sheets, panels, host } = this.#segment;
    const unscored = sheets.panels.filter((panel) => sheets.answer.outputs[panel].score == null);
    if (unscored.includes(this.panel)) {
      this.select(null, "scoring");
      host.say(`${panels[this.panel].title}: type its score, then Enter.`);
    } else if (unscored.length) this.goTo(unscored.find((panel) => panel > this.panel) ?? unscored[0]);
    return unscored.length > 0;
  }

  nextSuggestion() {
    const { offered } = this.#segment.sheets;
    const [here] = this.#selectedAmong(offered).slice(-1);
    const next = offered[(offered.indexOf(here) + 1) % offered.length];
    if (!next) return;
    this.selectTag(next, "words");
    this.#segment.host.say(`Suggested: ${nameOf(next.tag)}`);
  }

  toggleLetters() {
    const { selection } = this;
    if (!selection?.scope) return;
    const { anchor, cursor } = selection.words;
    this.#firstLetter = null;
    if (this.mode === "letters") this.select(new Selection(selection.text, anchor, cursor));
    else this.select(selection.letters ? selection : selection.narrowed(selection.scope.anchor), "letters");
  }

  /** @param {number} letter */
  tapLetter(letter) {
    this.select(this.selection?.narrowed(this.#firstLetter ?? letter, letter) ?? null, "letters");
    this.#firstLetter = this.#firstLetter === null ? letter : null;
  }

  /** Put the tools away. With a scale, the selection goes too, so that digits are the score again. */
  close() {
    this.controls?.disengage();
    if (this.mode === "letters") this.toggleLetters();
    else this.select(this.#segment.scheme.scale ? null : this.selection);
  }

  draw() {
    const { board, sheets, panels } = this.#segment;
    const { selection, subject, mode } = this;
    board.paint(sheets, selection);
    board.list(sheets, mode === "picked" ? subject : []);
    panels.forEach(({ element, slider }, panel) => {
      element.classList.toggle("active", this.controls !== null && panel === this.panel);
      slider?.element.classList.toggle("scoring", mode === "scoring" && panel === this.panel);
    });
    const span = selection?.span;
    const score = `score ${sheets.answer.outputs[this.panel]?.score ?? "not given"}`;
    this.controls?.show({
      selection,
      words: span ? board.wordsOf(this.panel, span) : "",
      place: `${panels[this.panel].title}, ${mode === "scoring" ? score : (span?.side ?? "")}`,
      tag: subject[0]?.tag ?? null,
      picked: mode === "picked",
      spelling: mode === "letters",
      canRemove: this.removable.length > 0,
    });
  }

  /** The texts that the keys pass through on the way down to the active output. */
  get #column() {
    return this.#segment.board.selectable.filter(({ panel }) => panel < 0 || panel === this.panel);
  }

  /** @param {Selection | null} selection */
  #place(selection) {
    this.selection = selection;
    if (selection && selection.text.panel >= 0) this.panel = selection.text.panel;
  }

  /** @param {Placed[]} placed */
  #selectedAmong(placed) {
    const span = this.selection?.span;
    return span ? this.#segment.sheets.under(placed, span, this.panel) : [];
  }

  /**
   * Where the keys start in an output. With a scale nothing is selected, so that digits are its score.
   * @param {number} panel
   */
  #startOf(panel) {
    const { scheme, board } = this.#segment;
    return scheme.scale ? null : new Selection(board.outputs[panel], 0);
  }
}
