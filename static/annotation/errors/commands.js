/**
 * What a judge can do to a segment's answer.
 *
 * A tag exists as soon as its category is chosen, with the scheme's first severity, so none waits unsaved.
 * The one exception is a missing word among several outputs, which must be told whose it is.
 */

import { button } from "../dom.js";
import { LETTERS } from "./board.js";
import { nameOf, sameSpan } from "./tags.js";

/** @typedef {import("../types.js").Category} Category */
/** @typedef {import("./tags.js").Placed} Placed */
/** @typedef {import("./tags.js").Span} Span */
/** @typedef {import("./tags.js").Tag} Tag */

/** @param {Placed[]} placed */
const panelsOf = (placed) => placed.map(({ panel }) => panel);

/** @param {Span} span */
const isShared = ({ side }) => side === "source" || side === "reference";

/**
 * @param {Category} category
 * @param {Span} span
 */
function fits({ missing, of_source }, span) {
  if (of_source) return span.side === "source";
  return missing ? span.side !== "output" : !isShared(span);
}

export class Commands {
  /** @type {{tag: Tag, old?: Tag} | null} The missing words that wait for their output. */
  #asked = null;
  #focus;
  #scheme;
  #board;
  #sheets;
  #host;

  /**
   * @param {import("./focus.js").Segment} segment
   * @param {import("./focus.js").Focus} focus
   */
  constructor({ scheme, board, sheets, host }, focus) {
    this.#focus = focus;
    this.#scheme = scheme;
    this.#board = board;
    this.#sheets = sheets;
    this.#host = host;
  }

  /**
   * Tag the selection, or change the category of the tag that was picked.
   * @param {Category} category
   */
  choose(category) {
    const [focus, sheets] = [this.#focus, this.#sheets];
    const picked = focus.mode === "picked" ? focus.subject : [];
    const old = picked.at(0)?.tag;
    const span = old ?? focus.selection?.span;
    if (!span || !fits(category, span)) return this.#sayWhere(category);
    const twins = sheets.tags.filter(({ tag }) => sameSpan(tag, span) && tag.category === category.path);
    const model = old ?? sheets.under(twins, span, focus.panel).at(0)?.tag;
    const tag = { ...span, category: category.path, severity: model?.severity ?? this.#firstSeverity };
    if (category.of_source || sheets.panels.length === 1) this.#give(sheets.panels, tag, old);
    else if (old && !sheets.isOfSource(old)) this.#give(panelsOf(picked), tag, old);
    else if (isShared(span)) this.#askWhose(tag, old);
    else this.#give([focus.panel], tag);
  }

  /** @param {number[]} panels The outputs that lack the words asked about. */
  answerWith(panels) {
    this.#focus.setMode("words");
    if (this.#asked) this.#give(panels, this.#asked.tag, this.#asked.old);
  }

  /** @param {string} severity In a scheme without categories, it tags the selection too. */
  rate(severity) {
    const focus = this.#focus;
    const [subject, span] = [focus.subject, focus.selection?.span];
    if (!this.#scheme.groups.length && span) this.#give([focus.panel], { ...span, category: "", severity });
    else if (subject.length) this.#give(panelsOf(subject), { ...subject[0].tag, severity });
    else return this.#host.say(span ? "Choose a category first." : "Select some words first.");
    this.done();
  }

  /**
   * Hold a tag, so that a category or a severity changes it. A suggestion is only selected.
   * @param {Placed[]} placed
   * @param {boolean} byPointer
   */
  pick(placed, byPointer) {
    if (!placed.length) return;
    const isTag = this.#sheets.tags.some(({ tag }) => tag === placed[0].tag);
    this.#focus.held = placed;
    if (byPointer) this.#focus.controls?.engage();
    this.#focus.selectTag(placed[0], isTag ? "picked" : "words");
  }

  /**
   * Gives whether there was a suggestion that could be accepted as it stands.
   * @param {Placed[]} placed
   */
  accept(placed) {
    if (!placed.length) return false;
    const [{ tag }] = placed;
    const whole = Boolean(tag.category) || !this.#scheme.groups.length;
    this.pick(placed, !whole);
    if (whole) this.#give(panelsOf(placed), { ...tag, severity: tag.severity || this.#firstSeverity });
    else this.#host.say("Choose its category.");
    return whole;
  }

  /** @param {Placed[]} placed Tags to remove, or suggestions to dismiss. */
  remove(placed) {
    if (!placed.length) return;
    this.#host.change(this.#sheets.without(placed));
    this.done();
  }

  /** @param {Placed[]} placed The tag to give to the other outputs too. */
  copy([placed]) {
    const copies = placed ? this.#sheets.copiesOf(placed) : [];
    if (copies.length) this.#host.change(this.#sheets.withCopies(copies));
    this.#focus.setMode("words");
  }

  /** @param {number} panel */
  toggleClean(panel) {
    if (this.#sheets.errorsOf(panel).length) {
      return this.#host.say("This translation has tags. Remove them before you choose “No errors”.");
    }
    const { clean } = this.#sheets.answer.outputs[panel];
    this.#host.change(this.#sheets.with(panel, { clean: !clean }));
    if (!clean && panel + 1 < this.#sheets.panels.length) this.#focus.goTo(panel + 1);
    else this.done();
  }

  /**
   * @param {number} panel
   * @param {number | null} score
   */
  score(panel, score) {
    this.#focus.panel = panel;
    this.#focus.selection = null;
    this.#focus.setMode("scoring");
    this.#host.change(this.#sheets.with(panel, { score }));
  }

  /** Let go of the tag. A pointer is done with its selection too, and the keys go on from theirs. */
  done() {
    if (this.#focus.controls?.engaged && this.#scheme.scale) this.#focus.selection = null;
    this.#focus.controls?.disengage();
    this.#focus.setMode("words");
  }

  get #firstSeverity() {
    return this.#scheme.severities[0] ?? "";
  }

  /** @param {Category} category */
  #sayWhere({ label, missing, of_source }) {
    const given = of_source || this.#board.given.length < 2 ? "the source" : "the source or the reference";
    this.#host.say(`For “${label}”, first select words of ${missing ? given : "the translation"}.`);
  }

  /**
   * @param {Tag} tag
   * @param {Tag} [old] The tag that it will replace.
   */
  #askWhose(tag, old) {
    const { panels } = this.#sheets;
    this.#asked = { tag, old };
    this.#host.say("");
    this.#focus.setMode("asking");
    this.#focus.controls?.toolbar.ask([
      "Missing from which translation?",
      ...panels.map((panel) => button(LETTERS[panel], "", () => this.answerWith([panel]))),
      button(panels.length > 2 ? "All" : "Both", "=", () => this.answerWith(panels)),
      button("Cancel", "Esc", () => this.#focus.setMode("words")),
    ]);
  }

  /**
   * @param {number[]} panels
   * @param {Tag} tag
   * @param {Tag} [old]
   */
  #give(panels, tag, old) {
    this.#focus.held = panels.map((panel) => ({ panel, tag }));
    this.#host.change(this.#sheets.tagged(panels, tag, old));
    this.#focus.setMode(this.#focus.mode === "picked" ? "picked" : "tagged");
    if (!this.#scheme.severities.length) this.#focus.controls?.disengage();
    this.#host.say(`Tagged: ${nameOf({ ...tag, by: "" })}`);
  }
}
