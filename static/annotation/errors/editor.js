/**
 * Judging one segment under a scheme: select words, tag them, and score each output.
 *
 * A tag exists as soon as its category is chosen, with the scheme's first severity, so none waits unsaved.
 * The one exception is a missing word among several outputs, which must be told whose it is.
 */

import { button, html } from "../dom.js";
import { stepAlong } from "../input.js";
import { keepInView } from "../stage.js";
import { Board, LETTERS } from "./board.js";
import { Controls } from "./controls.js";
import { Panel } from "./panel.js";
import { onSelecting } from "./pointing.js";
import { onNextLine, Selection } from "./selection.js";
import { Sheets } from "./sheets.js";
import { nameOf, sameError, sameSpan } from "./tags.js";

/** @typedef {import("../types.js").Category} Category */
/** @typedef {import("./tags.js").Answer} Answer */
/** @typedef {import("./tags.js").Placed} Placed */
/** @typedef {import("./tags.js").Tag} Tag */

/**
 * What the next key or click is taken for.
 * - "words": selecting words, and tagging them.
 * - "letters": narrowing the selection.
 * - "tagged": as "words", but Enter only confirms the severity of the tag just given.
 * - "picked": changing the tag that was picked, its category too.
 * - "asking": saying which output lacks the selected words.
 * - "scoring": giving the active output its score.
 * @typedef {"words" | "letters" | "tagged" | "picked" | "asking" | "scoring"} Mode
 */

export class ErrorsEditor {
  /** @type {Mode} */
  #mode = "words";
  /** The active output. */
  #panel = 0;
  /** @type {Selection | null} */
  #selection = null;
  /** @type {Placed[]} The tag that was just given or picked, on each output that has it; or the one asked about. */
  #held = [];
  /** @type {Controls | null} Only the active segment has them. */
  #controls = null;
  #host;
  #scheme;
  #panels;
  #board;
  #sheets;

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    const { scheme, content } = host;
    /** @type {import("../types.js").Sentence[]} */
    const outputs = content.outputs;
    this.#host = host;
    this.#scheme = scheme;
    this.#panels = outputs.map((output, panel) => {
      const title = outputs.length > 1 ? `Translation ${LETTERS[panel]}` : "Translation";
      return new Panel(output, title, scheme, {
        toggleClean: this.#clicked(() => this.#toggleClean(panel)),
        selectMark: this.#clicked(() =>
          this.#point(new Selection(this.#board.outputs[panel], Infinity), true),
        ),
        score: this.#clicked((score) => this.#score(panel, score)),
      });
    });
    this.#sheets = new Sheets(
      scheme,
      content.suggestions,
      this.#panels.map(({ view }) => view),
    );
    this.#board = new Board(content, this.#panels, scheme, {
      pick: this.#clicked((placed) => this.#pick([placed], true)),
      accept: this.#clicked((placed) => this.#accept([placed])),
      remove: this.#clicked((placed) => this.#remove([placed])),
      copy: this.#clicked((placed) => this.#copy([placed])),
    });
    const select = this.#clicked((selection, released) => this.#point(selection, released));
    for (const text of [...this.#given, ...(this.#hasSpans ? this.#board.outputs : [])]) {
      onSelecting(text, { current: () => (this.#controls?.engaged ? this.#selection : null), select });
      text.view.element.classList.add("selectable");
    }
    this.element = html("div", { class: "errors" }, this.#board.element);
  }

  enter() {
    this.#controls = new Controls(this.#scheme, this.element, {
      choose: (category) => this.#settled() && this.#choose(category),
      rate: (severity) => this.#settled() && this.#rate(severity),
      remove: () => this.#settled() && this.#remove(this.#removable),
      toggleLetters: () => this.#settled() && this.#toggleLetters(),
      tapLetter: (letter) => this.#tapLetter(letter),
      close: () => this.#close(),
    });
    this.#panel = 0;
    this.#mode = "words";
    this.#selection = this.#startOf(0);
    this.#draw();
    return this.#controls.element;
  }

  leave() {
    this.#controls?.disengage();
    this.#controls = this.#selection = null;
    this.#mode = "words";
    this.#draw();
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#sheets.answer = answer;
    this.#panels.forEach((panel, index) => panel.show(answer.outputs[index]));
    this.#draw();
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    const picker = this.#controls?.picker;
    if (!picker || key === "Shift" || key === "Tab") return false;
    if (this.#mode === "asking") return this.#pressAnswer(key);
    if (picker.isOpen) return picker.press(key, shift);
    return this.#pressScore(key, shift) || this.#pressTag(key, shift) || this.#pressCommand(key, shift);
  }

  /** @param {Answer} answer */
  problem(answer) {
    const { scale } = this.#scheme;
    const panel = answer.outputs.findIndex(({ clean, tags, score }) =>
      scale ? score == null : !clean && tags.every((tag) => this.#sheets.isOfSource(tag)),
    );
    const lack = scale ? "give it a score" : "tag its errors, or choose “No errors”";
    return panel < 0 ? "" : `${this.#panels[panel].title}: ${lack}.`;
  }

  unsettled() {
    return this.#mode === "asking" ? "First say which translation lacks these words, or cancel." : "";
  }

  get #hasSpans() {
    return this.#scheme.groups.length > 0 || this.#scheme.severities.length > 0;
  }

  /** The source and the reference, if the scheme marks anything on them. */
  get #given() {
    return this.#scheme.groups.flat().some(({ missing }) => missing) ? this.#board.given : [];
  }

  /** The tag that a severity or a command applies to, on each output that has it. */
  get #subject() {
    const { tags } = this.#sheets;
    if (this.#mode === "tagged" || this.#mode === "picked") {
      return tags.filter((one) =>
        this.#held.some(({ panel, tag }) => panel === one.panel && sameError(tag, one.tag)),
      );
    }
    return this.#selected(tags);
  }

  get #removable() {
    return this.#subject.length ? this.#subject : this.#selected(this.#sheets.offered);
  }

  /** @param {Placed[]} among */
  #selected(among) {
    const span = this.#selection?.span;
    return span ? this.#sheets.under(among, span, this.#panel) : [];
  }

  /**
   * Where the keys start in an output. With a scale nothing is selected, so that digits are its score.
   * @param {number} panel
   */
  #startOf(panel) {
    return this.#scheme.scale ? null : new Selection(this.#board.outputs[panel], 0);
  }

  #settled() {
    if (this.unsettled()) this.#host.say(this.unsettled());
    return !this.unsettled();
  }

  /**
   * A click first makes its segment the active one.
   * @param {(...values: any[]) => void} action
   * @returns {(...values: any[]) => void}
   */
  #clicked(action) {
    return (...values) => this.#host.activate() && this.#settled() && action(...values);
  }

  // Keys

  /** @param {string} key */
  #pressAnswer(key) {
    const panel = LETTERS.toLowerCase().slice(0, this.#panels.length).split("").indexOf(key);
    if (panel >= 0) this.#answerWith([panel]);
    else if (key === "=") this.#answerWith(this.#sheets.panels);
    else if (key === "Escape") this.#setMode("words");
    else this.#settled();
    return true;
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressScore(key, shift) {
    const { slider } = this.#panels[this.#panel];
    if (!slider) return false;
    if (key === "Enter") return !(this.#mode === "tagged" && this.#confirms) && this.#goToMissingScore();
    const scoring = this.#mode === "scoring" || !this.#hasSpans || (!this.#selection && /^[\d-]$/.test(key));
    return scoring && slider.press(key, shift);
  }

  /** Whether a tag is given by its category, and Enter then takes the first severity. */
  get #confirms() {
    return this.#scheme.groups.length > 0 && this.#scheme.severities.length > 0;
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressTag(key, shift) {
    const severity = this.#scheme.severities[Number(key) - 1];
    const holding = this.#mode === "tagged" || this.#mode === "picked";
    if (!(severity && holding) && this.#controls?.picker.press(key, shift)) return true;
    if (severity) this.#rate(severity);
    else if (key === "Enter" && holding && this.#confirms) this.#close();
    else return false;
    return true;
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressCommand(key, shift) {
    const text = this.#selection?.text ?? this.#board.outputs[this.#panel];
    const step = stepAlong(key, text.view.sentence.direction);
    /** @type {Record<string, () => void>} */
    const commands = {
      ArrowDown: () => this.#changeLine(1),
      ArrowUp: () => this.#changeLine(-1),
      " ": () => this.#goTo((this.#panel + (shift ? this.#panels.length - 1 : 1)) % this.#panels.length),
      ".": () => this.#toggleLetters(),
      r: () => this.#nextGivenText(),
      0: () => this.#scheme.scale || this.#toggleClean(this.#panel),
      e: () => this.#pick(this.#subject, false),
      a: () => this.#accept(this.#selected(this.#sheets.offered)) && this.#nextSuggestion(),
      d: () => this.#nextSuggestion(),
      "=": () => this.#copy(this.#subject),
      Delete: () => this.#removeSelected(),
      Backspace: () => this.#removeSelected(),
      Escape: () => this.#close(),
    };
    if (step) {
      const byLetters = this.#mode === "letters";
      const moved =
        this.#selection?.moved(step, shift, byLetters) ??
        new Selection(text, (step > 0 && key !== "End") || key === "Home" ? 0 : Infinity);
      this.#select(moved, byLetters ? "letters" : "words");
    } else commands[key]?.();
    return Boolean(step || key in commands);
  }

  // Moving

  /**
   * @param {Selection | null} selection
   * @param {Mode} mode
   */
  #select(selection, mode = "words") {
    this.#selection = selection;
    if (selection && selection.text.panel >= 0) this.#panel = selection.text.panel;
    this.#setMode(mode);
    keepInView(mode === "scoring" ? this.#panels[this.#panel].slider?.element : selection?.cursorElement);
  }

  /** @param {Mode} mode */
  #setMode(mode) {
    if (mode !== "scoring" || this.#mode !== "scoring") this.#panels[this.#panel].slider?.restart();
    this.#mode = mode;
    this.#controls?.picker.reset();
    if (mode !== "asking") this.#controls?.toolbar.ask(null);
    if (mode === "scoring") this.#controls?.disengage();
    this.#draw();
  }

  /**
   * @param {Selection} selection
   * @param {boolean} released Until then nothing may scroll or open under the pointer.
   */
  #point(selection, released) {
    this.#selection = selection;
    if (selection.text.panel >= 0) this.#panel = selection.text.panel;
    if (!released) return this.#setMode("words");
    // Without categories, a click on a marked word can only mean its tag.
    const { span, words } = selection;
    const clicked = !this.#scheme.groups.length && !selection.letters && words.anchor === words.cursor;
    const under =
      clicked && span
        ? this.#sheets.under([...this.#sheets.offered, ...this.#sheets.tags], span, this.#panel)
        : [];
    this.#controls?.engage();
    this.#select(under.length ? Selection.ofSpan(selection.text, under[0].tag) : selection);
  }

  /** @param {number} panel */
  #goTo(panel) {
    this.#panel = panel;
    this.#controls?.disengage();
    this.#panels[panel].slider?.restart();
    this.#select(this.#startOf(panel));
    keepInView(this.#panels[panel].element);
  }

  /** Enter leads through each output's text and score. Gives false once every output has one. */
  #goToMissingScore() {
    const unscored = this.#sheets.panels.filter((panel) => this.#sheets.answer.outputs[panel].score == null);
    if (!unscored.length) return false;
    if (!unscored.includes(this.#panel))
      this.#goTo(unscored.find((panel) => panel > this.#panel) ?? unscored[0]);
    else {
      this.#select(null, "scoring");
      this.#host.say(`${this.#panels[this.#panel].title}: type its score, then Enter.`);
    }
    return true;
  }

  /** @param {number} step */
  #changeLine(step) {
    if (!this.#hasSpans) return;
    const output = this.#board.outputs[this.#panel];
    const next = this.#selection
      ? onNextLine(this.#selection, [...this.#given, output], step)
      : new Selection(output, 0);
    if (next) this.#select(next);
    else if (step > 0 && this.#scheme.scale) this.#select(null, "scoring");
  }

  #nextGivenText() {
    const texts = [...this.#given, this.#board.outputs[this.#panel]];
    const place = texts.findIndex((text) => text === this.#selection?.text);
    if (texts.length > 1) this.#select(new Selection(texts[(place + 1) % texts.length], 0));
  }

  #nextSuggestion() {
    const { offered } = this.#sheets;
    const [here] = this.#selected(offered);
    const next = offered[(offered.indexOf(here) + 1) % offered.length];
    if (!next) return;
    this.#panel = next.panel;
    this.#select(Selection.ofSpan(this.#board.textOf(next.panel, next.tag), next.tag));
    this.#host.say(`Suggested: ${nameOf(next.tag)}`);
  }

  #toggleLetters() {
    const selection = this.#selection;
    if (!selection?.scope) return;
    const { anchor, cursor } = selection.words;
    if (this.#mode === "letters") this.#select(new Selection(selection.text, anchor, cursor));
    else this.#select(selection.letters ? selection : selection.narrowed(selection.scope.anchor), "letters");
    this.#firstLetter = null;
  }

  /** @type {number | null} The letter that was tapped first, while a second tap would extend from it. */
  #firstLetter = null;

  /** @param {number} letter */
  #tapLetter(letter) {
    this.#select(this.#selection?.narrowed(this.#firstLetter ?? letter, letter) ?? null, "letters");
    this.#firstLetter = this.#firstLetter === null ? letter : null;
  }

  /** Put the tools away. */
  #close() {
    this.#controls?.disengage();
    if (this.#mode === "letters") this.#toggleLetters();
    else this.#select(this.#scheme.scale && this.#mode !== "tagged" ? null : this.#selection);
  }

  // Changing the answer

  /** @param {Category} category */
  #choose({ path, label, missing, of_source }) {
    const [old] = this.#mode === "picked" ? this.#subject : [];
    const span = old?.tag ?? this.#selection?.span;
    const onGiven = span?.side === "source" || span?.side === "reference";
    const fits = of_source
      ? span?.side === "source"
      : missing
        ? onGiven || span?.side === "missing"
        : !onGiven;
    if (!span || !fits) {
      const given = of_source || this.#board.given.length < 2 ? "the source" : "the source or the reference";
      return this.#host.say(`For “${label}”, first select words of ${missing ? given : "the translation"}.`);
    }
    const same = this.#selected(
      this.#sheets.tags.filter(({ tag }) => sameSpan(tag, span) && tag.category === path),
    );
    const severity = (old ?? same[0])?.tag.severity ?? this.#scheme.severities[0] ?? "";
    const tag = { ...span, category: path, severity };
    if (of_source || this.#panels.length === 1) this.#give(this.#sheets.panels, tag, old?.tag);
    else if (old && !this.#sheets.isOfSource(old.tag))
      this.#give(
        this.#subject.map(({ panel }) => panel),
        tag,
        old.tag,
      );
    else if (onGiven) this.#askWhose(tag, old?.tag);
    else this.#give([this.#panel], tag);
  }

  /**
   * @param {Tag} tag
   * @param {Tag} [old] The tag that it will replace.
   */
  #askWhose(tag, old) {
    this.#held = [tag, ...(old ? [old] : [])].map((one) => ({ panel: -1, tag: one }));
    this.#host.say("");
    this.#setMode("asking");
    this.#controls?.toolbar.ask([
      "Missing from which translation?",
      ...this.#sheets.panels.map((panel) => button(LETTERS[panel], "", () => this.#answerWith([panel]))),
      button(this.#panels.length > 2 ? "All" : "Both", "=", () => this.#answerWith(this.#sheets.panels)),
      button("Cancel", "Esc", () => this.#setMode("words")),
    ]);
  }

  /** @param {number[]} panels */
  #answerWith(panels) {
    const [asked, old] = this.#held;
    this.#setMode("words");
    this.#give(panels, asked.tag, old?.tag);
  }

  /**
   * @param {number[]} panels
   * @param {Tag} tag
   * @param {Tag} [old]
   */
  #give(panels, tag, old) {
    this.#held = panels.map((panel) => ({ panel, tag }));
    this.#host.change(this.#sheets.tagged(panels, tag, old));
    this.#setMode(this.#mode === "picked" ? "picked" : "tagged");
    this.#host.say(`Tagged: ${nameOf({ ...tag, by: "" })}`);
  }

  /** @param {string} severity Without categories, it tags the selection too. */
  #rate(severity) {
    const [subject, span] = [this.#subject, this.#selection?.span];
    if (!this.#scheme.groups.length && span) this.#give([this.#panel], { ...span, category: "", severity });
    else if (subject.length)
      this.#give(
        subject.map(({ panel }) => panel),
        { ...subject[0].tag, severity },
      );
    else return this.#host.say(span ? "Choose a category first." : "Select some words first.");
    const { scale } = this.#scheme;
    const pointed = this.#controls?.engaged;
    this.#controls?.disengage();
    this.#select(scale && pointed ? null : this.#selection);
  }

  /**
   * Hold a tag or a suggestion, so that a category or a severity changes it.
   * @param {Placed[]} placed
   * @param {boolean} byPointer
   */
  #pick(placed, byPointer) {
    if (!placed.length) return;
    const [{ panel, tag }] = placed;
    const given = this.#sheets.answer.outputs[panel].tags.includes(tag);
    this.#held = placed;
    this.#panel = panel;
    if (byPointer) this.#controls?.engage();
    this.#select(Selection.ofSpan(this.#board.textOf(panel, tag), tag), given ? "picked" : "words");
  }

  /**
   * Gives whether there was a suggestion that could be accepted as it stands.
   * @param {Placed[]} placed
   */
  #accept(placed) {
    if (!placed.length) return false;
    const [{ tag }] = placed;
    const whole = Boolean(tag.category) || !this.#scheme.groups.length;
    const severity = tag.severity || (this.#scheme.severities[0] ?? "");
    this.#pick(placed, !whole);
    if (whole)
      this.#give(
        placed.map(({ panel }) => panel),
        { ...tag, severity },
      );
    else this.#host.say("Choose its category.");
    return whole;
  }

  /** @param {Placed[]} placed */
  #remove(placed) {
    if (!placed.length) return;
    this.#host.change(this.#sheets.without(placed));
    this.#controls?.disengage();
    this.#setMode("words");
  }

  #removeSelected() {
    const dismissing = !this.#subject.length && this.#removable.length > 0;
    this.#remove(this.#removable);
    if (dismissing) this.#nextSuggestion();
  }

  /** @param {Placed[]} placed */
  #copy([placed]) {
    const copies = placed ? this.#sheets.copiesOf(placed) : [];
    if (copies.length) this.#host.change(this.#sheets.withCopies(copies));
    this.#setMode("words");
  }

  /** @param {number} panel */
  #toggleClean(panel) {
    if (this.#sheets.errorsOf(panel).length) {
      return this.#host.say("This translation has tags. Remove them before you choose “No errors”.");
    }
    const { clean } = this.#sheets.answer.outputs[panel];
    this.#host.change(this.#sheets.with(panel, { clean: !clean }));
    this.#controls?.disengage();
    if (!clean && panel + 1 < this.#panels.length) this.#goTo(panel + 1);
    else this.#setMode("words");
  }

  /**
   * @param {number} panel
   * @param {number | null} score
   */
  #score(panel, score) {
    this.#panel = panel;
    this.#selection = null;
    this.#setMode("scoring");
    this.#host.change(this.#sheets.with(panel, { score }));
  }

  #draw() {
    const active = this.#controls !== null;
    const [selection, subject] = [this.#selection, this.#subject];
    this.#board.paint(this.#sheets, selection);
    this.#board.list(this.#sheets, this.#mode === "picked" ? subject : []);
    this.#panels.forEach(({ element, slider }, panel) => {
      element.classList.toggle("active", active && panel === this.#panel);
      slider?.element.classList.toggle("scoring", this.#mode === "scoring" && panel === this.#panel);
    });
    const span = selection?.span;
    this.#controls?.show({
      selection,
      words: span ? this.#board.wordsOf(this.#panel, span) : "",
      place: `${this.#panels[this.#panel].title}, ${this.#mode === "scoring" ? `score ${this.#sheets.answer.outputs[this.#panel].score ?? "not given"}` : (span?.side ?? "")}`,
      tag: subject[0]?.tag ?? null,
      picked: this.#mode === "picked",
      spelling: this.#mode === "letters",
      canRemove: this.#removable.length > 0,
    });
  }
}
