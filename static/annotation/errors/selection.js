/** What is selected in one text: whole words, some of their letters, or the omission mark after it. */

import { clamp } from "../dom.js";
import { overlap } from "../text/view.js";
import { OMISSION_MARK } from "./tags.js";

/** @typedef {import("../text/view.js").Extent} Extent */
/** @typedef {import("./tags.js").Span} Span */
/** @typedef {{anchor: number, cursor: number}} Ends The cursor is the end that moves. Both are included. */

/**
 * @typedef {object} Text One of a segment's texts.
 * @property {import("../text/view.js").TextView} view
 * @property {"output" | "source" | "reference"} side
 * @property {number} panel Which output it is, or -1.
 * @property {HTMLElement | null} mark Its omission mark, which counts as a word after the last.
 */

/**
 * @param {Extent[]} parts
 * @param {Ends} ends
 * @returns {Extent}
 */
function extentOver(parts, { anchor, cursor }) {
  return { from: parts[Math.min(anchor, cursor)].from, to: parts[Math.max(anchor, cursor)].to };
}

/**
 * @param {Extent[]} parts
 * @param {Extent} extent
 * @returns {Ends}
 */
function endsOver(parts, extent) {
  /** @param {Extent} part */
  const inside = (part) => overlap(part, extent);
  return { anchor: parts.findIndex(inside), cursor: parts.findLastIndex(inside) };
}

export class Selection {
  /**
   * @param {Text} text
   * @param {number} anchor A word.
   * @param {number} cursor
   * @param {Ends | null} letters Among all the text's letters, if the selection is narrowed.
   */
  constructor(text, anchor, cursor = anchor, letters = null) {
    const count = text.view.words.length;
    this.text = text;
    this.onMark = text.mark !== null && (count === 0 || Math.min(anchor, cursor) >= count);
    const last = this.onMark ? count : count - 1;
    this.words = { anchor: clamp(anchor, 0, last), cursor: clamp(cursor, 0, last) };
    this.letters = letters;
  }

  /**
   * @param {Text} text
   * @param {Span} span
   */
  static ofSpan(text, span) {
    const { view } = text;
    if (span.side === "missing") return new Selection(text, Infinity);
    const extent = view.extentOf(span);
    const { anchor, cursor } = endsOver(view.words, extent);
    return new Selection(
      text,
      anchor,
      cursor,
      span.start_char == null ? null : endsOver(view.letters, extent),
    );
  }

  /** The selected characters. Null on the omission mark, and in an empty text. */
  get extent() {
    const { view } = this.text;
    if (this.onMark || !view.words.length) return null;
    return this.letters ? extentOver(view.letters, this.letters) : extentOver(view.words, this.words);
  }

  /**
   * What a tag would cover. Null if that is nothing, or only spaces.
   * @returns {Span | null}
   */
  get span() {
    if (this.onMark) return OMISSION_MARK;
    const tokens = this.extent && this.text.view.spanOf(this.extent);
    return tokens && { side: this.text.side, ...tokens };
  }

  /**
   * The first and the last letter of the selected words, between which the selection can be narrowed.
   * @returns {Ends | null}
   */
  get scope() {
    const { view } = this.text;
    return this.extent && endsOver(view.letters, extentOver(view.words, this.words));
  }

  get cursorElement() {
    const { view, mark } = this.text;
    return (this.onMark ? mark : view.words[this.words.cursor]?.element) ?? view.element;
  }

  /**
   * @param {number} anchor A letter.
   * @param {number} cursor
   */
  narrowed(anchor, cursor = anchor) {
    const { scope } = this;
    if (!scope) return this;
    const [first, last] = [scope.anchor, scope.cursor];
    const letters = { anchor: clamp(anchor, first, last), cursor: clamp(cursor, first, last) };
    return new Selection(this.text, this.words.anchor, this.words.cursor, letters);
  }

  /**
   * @param {number} step
   * @param {boolean} extend
   * @param {boolean} byLetters
   */
  moved(step, extend, byLetters) {
    const ends = byLetters ? this.letters : null;
    if (ends) return this.narrowed(extend ? ends.anchor : ends.cursor + step, ends.cursor + step);
    const { anchor, cursor } = this.words;
    return new Selection(this.text, extend ? anchor : cursor + step, cursor + step);
  }
}

/**
 * The nearest word on the line above or below the cursor, in any of these texts, if there is such a line.
 * @param {Selection} selection
 * @param {Text[]} texts
 * @param {number} step 1 for below, -1 for above.
 */
export function onNextLine(selection, texts, step) {
  const from = selection.cursorElement.getBoundingClientRect();
  /** @param {DOMRect} box */
  const distance = (box) =>
    1000 * Math.abs(box.top - from.top) + Math.abs(box.left + box.right - from.left - from.right);
  // The texts come in the order in which the keys pass through them, wherever the layout puts them.
  const [own, next] = [selection.text, texts[texts.indexOf(selection.text) + step]];
  const beyond = own.view.words
    .map(({ element }, word) => ({ word, box: element.getBoundingClientRect() }))
    .filter(({ box }) => step * (box.top - from.top) > from.height / 2)
    .sort((one, other) => distance(one.box) - distance(other.box));
  if (beyond.length) return new Selection(own, beyond[0].word);
  return next && new Selection(next, 0);
}
