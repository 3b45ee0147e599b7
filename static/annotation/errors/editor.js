/** Judging one segment under a scheme: selecting words, tagging them, and scoring each output. */

import { html } from "../dom.js";
import { stepAlong } from "../input.js";
import { Board, LETTERS } from "./board.js";
import { Commands } from "./commands.js";
import { Controls } from "./controls.js";
import { Focus } from "./focus.js";
import { Panel } from "./panel.js";
import { onSelecting } from "./pointing.js";
import { Selection } from "./selection.js";
import { Sheets } from "./sheets.js";

/** @typedef {import("./tags.js").Answer} Answer */

export class ErrorsEditor {
  #segment;
  #focus;
  #commands;

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    const { scheme, content } = host;
    /** @type {import("../types.js").Sentence[]} */
    const outputs = content.outputs;
    /** @type {Panel[]} */
    const panels = outputs.map((output, panel) => {
      const title = outputs.length > 1 ? `Translation ${LETTERS[panel]}` : "Translation";
      return new Panel(output, title, scheme, {
        toggleClean: this.#clicked(() => this.#commands.toggleClean(panel)),
        selectMark: this.#clicked(() =>
          this.#focus.point(new Selection(board.outputs[panel], Infinity), true),
        ),
        score: this.#clicked((score) => this.#commands.score(panel, score)),
      });
    });
    const board = new Board(content, panels, scheme, {
      pick: this.#clicked((placed) => this.#commands.pick([placed], true)),
      accept: this.#clicked((placed) => this.#commands.accept([placed])),
      remove: this.#clicked((placed) => this.#commands.remove([placed])),
      copy: this.#clicked((placed) => this.#commands.copy([placed])),
    });
    const sheets = new Sheets(
      scheme,
      content.suggestions,
      panels.map(({ view }) => view),
    );
    this.#segment = { scheme, panels, board, sheets, host };
    const focus = (this.#focus = new Focus(this.#segment));
    this.#commands = new Commands(this.#segment, focus);
    for (const text of board.selectable) {
      onSelecting(text, {
        current: () => (focus.controls?.engaged ? focus.selection : null),
        select: this.#clicked((selection, released) => focus.point(selection, released)),
      });
    }
    this.element = html("div", { class: "errors" }, board.element);
  }

  enter() {
    const controls = new Controls(this.#segment.scheme, this.element, {
      choose: this.#clicked((category) => this.#commands.choose(category)),
      rate: this.#clicked((severity) => this.#commands.rate(severity)),
      remove: this.#clicked(() => this.#commands.remove(this.#focus.removable)),
      toggleLetters: this.#clicked(() => this.#focus.toggleLetters()),
      tapLetter: this.#clicked((letter) => this.#focus.tapLetter(letter)),
      close: () => this.#focus.close(),
    });
    this.#focus.reset(controls);
    return controls.element;
  }

  leave() {
    this.#focus.reset(null);
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#segment.sheets.answer = answer;
    this.#segment.panels.forEach((panel, index) => panel.show(answer.outputs[index]));
    this.#focus.draw();
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    const picker = this.#focus.controls?.picker;
    if (!picker || key === "Shift" || key === "Tab") return false;
    if (this.#focus.mode === "asking") return this.#pressAnswer(key);
    if (picker.isOpen) return picker.press(key, shift);
    return this.#pressScore(key, shift) || this.#pressTag(key, shift) || this.#pressCommand(key, shift);
  }

  /** @param {Answer} answer */
  problem(answer) {
    const { scheme, sheets, panels } = this.#segment;
    const panel = answer.outputs.findIndex(({ clean, tags, score }) =>
      scheme.scale ? score == null : !clean && tags.every((tag) => sheets.isOfSource(tag)),
    );
    const lack = scheme.scale ? "give it a score" : "tag its errors, or choose “No errors”";
    return panel < 0 ? "" : `${panels[panel].title}: ${lack}.`;
  }

  unsettled() {
    return this.#focus.mode === "asking" ? "First say which translation lacks these words, or cancel." : "";
  }

  /**
   * A click first makes its segment the active one, and does nothing while a question is open.
   * @param {(...values: any[]) => unknown} action
   * @returns {(...values: any[]) => void}
   */
  #clicked(action) {
    return (...values) => {
      const { host } = this.#segment;
      if (this.unsettled()) host.say(this.unsettled());
      else if (host.activate()) action(...values);
    };
  }

  /** Straight after a category, Enter only keeps the first severity. */
  get #awaitsSeverity() {
    const { groups, severities } = this.#segment.scheme;
    return this.#focus.isHolding && groups.length > 0 && severities.length > 0;
  }

  /** @param {string} key */
  #pressAnswer(key) {
    const { sheets, host } = this.#segment;
    const named = sheets.panels.filter((panel) => key === "=" || key === LETTERS[panel].toLowerCase());
    if (named.length) this.#commands.answerWith(named);
    else if (key === "Escape") this.#focus.setMode("words");
    else host.say(this.unsettled());
    return true;
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressScore(key, shift) {
    const { panels, board } = this.#segment;
    const { mode, selection, panel } = this.#focus;
    const { slider } = panels[panel];
    if (!slider) return false;
    if (key === "Enter") return !this.#awaitsSeverity && this.#focus.goToMissingScore();
    const scoring = mode === "scoring" || !board.selectable.length || (!selection && /^[\d-]$/.test(key));
    return scoring && slider.press(key, shift);
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressTag(key, shift) {
    const { scheme, host } = this.#segment;
    const severity = scheme.severities[Number(key) - 1];
    // A scheme may use a digit for a category too.
    if (!(severity && this.#focus.isHolding) && this.#focus.controls?.picker.press(key, shift)) return true;
    if (severity) this.#commands.rate(severity);
    else if (key === "Enter" && this.#awaitsSeverity) this.#commands.done();
    else if (scheme.scale && /^\d$/.test(key)) host.say("For the score, press Enter first.");
    else return false;
    return true;
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  #pressCommand(key, shift) {
    const [focus, commands, count] = [this.#focus, this.#commands, this.#segment.panels.length];
    const remove = () => {
      const dismissing = !focus.subject.length && focus.suggestion.length > 0;
      commands.remove(focus.removable);
      if (dismissing) focus.nextSuggestion();
    };
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowDown: () => focus.changeLine(1),
      ArrowUp: () => focus.changeLine(-1),
      " ": () => focus.goTo((focus.panel + (shift ? count - 1 : 1)) % count),
      ".": () => focus.toggleLetters(),
      r: () => focus.nextText(),
      0: () => commands.toggleClean(focus.panel),
      e: () => commands.pick(focus.subject, false),
      a: () => commands.accept(focus.suggestion) && focus.nextSuggestion(),
      d: () => focus.nextSuggestion(),
      "=": () => commands.copy(focus.subject),
      Delete: remove,
      Backspace: remove,
      Escape: () => focus.close(),
    };
    const step = stepAlong(key, focus.text.view.sentence.direction);
    if (step) focus.move(step, shift);
    else actions[key]?.();
    return Boolean(step || key in actions);
  }
}
