/**
 * A sentence's raw text, on which words and letters can be found, marked and lit.
 *
 * Every offset here counts code points, as the server does, and never a browser's UTF-16 units. A letter is
 * what a reader takes for one: a base with its combining marks, or a whole emoji.
 */

import { html } from "../dom.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {{from: number, to: number}} Extent Code points of the raw text. `to` is exclusive. */
/** @typedef {{start: number, end: number, start_char?: number | null, end_char?: number | null}} TokenSpan */
/** @typedef {Extent & {classes: string[], number?: string}} Mark */
/** @typedef {Extent & {element: HTMLElement, painted: string}} Piece A word, or what stands between two. */

const GRAPHEMES = new Intl.Segmenter(undefined, { granularity: "grapheme" });
/** In looking for the nearest word, a pixel up or down counts as this many sideways. */
const LINE_WEIGHT = 1000;

/**
 * @param {Extent} one
 * @param {Extent} other
 */
export function overlap(one, other) {
  return one.from < other.to && other.from < one.to;
}

/**
 * The index of the entry whose boxes lie nearest to a point: on its line, if any is.
 * @param {Iterable<DOMRect>[]} entries
 * @param {number} x
 * @param {number} y
 */
function nearest(entries, x, y) {
  /** @param {DOMRect} box */
  const distance = (box) =>
    LINE_WEIGHT * Math.max(0, box.top - y, y - box.bottom) + Math.max(0, box.left - x, x - box.right);
  const distances = entries.map((boxes) => Math.min(...[...boxes].map(distance)));
  return distances.indexOf(Math.min(...distances));
}

export class TextView {
  /** @type {{characters: string[], letters: Extent[], words: Piece[], pieces: Piece[]} | null} */
  #parts = null;

  /** @param {Sentence} sentence */
  constructor(sentence) {
    this.sentence = sentence;
    this.element = html("p", { class: "sentence", lang: sentence.language, dir: sentence.direction });
    this.element.append(
      sentence.raw.trim() ? sentence.raw : html("span", { class: "nothing", lang: "en" }, "(empty)"),
    );
  }

  /** What a selection snaps to: tokens, joined where they share a letter. */
  get words() {
    return this.#split().words;
  }

  get letters() {
    return this.#split().letters;
  }

  /** @param {Extent} extent */
  textOf({ from, to }) {
    return this.#split().characters.slice(from, to).join("");
  }

  /**
   * @param {TokenSpan} span
   * @returns {Extent}
   */
  extentOf({ start, end, start_char, end_char }) {
    const { ranges } = this.sentence;
    return { from: start_char ?? ranges[start][0], to: end_char ?? ranges[end - 1][1] };
  }

  /**
   * The tokens that an extent touches, narrowed to characters if it holds only part of them.
   * @param {Extent} extent
   * @returns {TokenSpan | null}
   */
  spanOf(extent) {
    const { ranges } = this.sentence;
    /** @param {[number, number]} token */
    const touched = ([from, to]) => from < to && overlap({ from, to }, extent);
    const [start, last] = [ranges.findIndex(touched), ranges.findLastIndex(touched)];
    if (start < 0) return null;
    const [from, to] = [ranges[start][0], ranges[last][1]];
    const narrowed = { start_char: Math.max(from, extent.from), end_char: Math.min(to, extent.to) };
    return { start, end: last + 1, ...((extent.from > from || extent.to < to) && narrowed) };
  }

  /**
   * The index of the word nearest to a point of the window, or -1 if there are no words.
   * @param {number} x
   * @param {number} y
   */
  wordAt(x, y) {
    return nearest(
      this.words.map(({ element }) => element.getClientRects()),
      x,
      y,
    );
  }

  /**
   * The index of the letter of a word that is nearest to a point of the window.
   * @param {number} word
   * @param {number} x
   * @param {number} y
   */
  letterAt(word, x, y) {
    const letters = this.letters.filter((letter) => overlap(letter, this.words[word]));
    const boxes = letters.map((letter) => this.#rangeIn(this.words[word], letter).getClientRects());
    return this.letters.indexOf(letters[nearest(boxes, x, y)]);
  }

  /** @param {Mark[]} marks All that the text should now bear. */
  paint(marks) {
    if (!marks.length && !this.#parts) return;
    for (const piece of this.#split().pieces) {
      const own = marks.filter((mark) => overlap(mark, piece));
      const painted = own.length ? JSON.stringify(own) : "";
      if (painted !== piece.painted) this.#paintPiece(piece, own);
      piece.painted = painted;
    }
  }

  /** @param {number[]} tokens Those to light, in place of any that were lit. */
  light(tokens) {
    if (!tokens.length && !this.#parts) return;
    const extents = tokens.map((token) => this.extentOf({ start: token, end: token + 1 }));
    for (const word of this.words) {
      word.element.toggleAttribute(
        "data-lit",
        extents.some((extent) => overlap(extent, word)),
      );
    }
  }

  /** A document has thousands of words, so a text is split into elements only once that is needed. */
  #split() {
    if (this.#parts) return this.#parts;
    const characters = [...this.sentence.raw];
    const letters = lettersOf(this.sentence.raw);
    /** @type {Piece[]} */
    const pieces = [];
    /** @type {(from: number, to: number, attributes: import("../dom.js").Attributes) => Piece} */
    const addPiece = (from, to, attributes) => {
      const element = html("span", attributes, characters.slice(from, to).join(""));
      const piece = { from, to, element, painted: "" };
      if (from < to) pieces.push(piece);
      return piece;
    };
    const words = wordsOf(this.sentence.ranges, letters).map(({ from, to }, index) => {
      addPiece(pieces.at(-1)?.to ?? 0, from, {});
      return addPiece(from, to, { class: "word", "data-index": index });
    });
    addPiece(pieces.at(-1)?.to ?? 0, characters.length, {});
    if (words.length) this.element.replaceChildren(...pieces.map(({ element }) => element));
    return (this.#parts = { characters, letters, words, pieces });
  }

  /**
   * The piece's own element stays, since a finger may be resting on it.
   * @param {Piece} piece
   * @param {Mark[]} marks
   */
  #paintPiece(piece, marks) {
    const inner = marks
      .flatMap(({ from, to }) => [from, to])
      .filter((at) => piece.from < at && at < piece.to);
    const cuts = [...new Set([piece.from, ...inner, piece.to])].sort((one, other) => one - other);
    const runs = cuts.slice(1).map((to, index) => {
      const run = { from: cuts[index], to };
      const own = marks.filter((mark) => overlap(mark, run));
      if (!own.length) return this.textOf(run);
      const numbers = own.flatMap(({ from, number }) => (number && from === run.from ? number : []));
      const classes = [...new Set(own.flatMap((mark) => mark.classes))].join(" ");
      const label = numbers.length ? { "data-numbers": numbers.join(",") } : undefined;
      return html("span", { class: classes, ...label }, this.textOf(run));
    });
    piece.element.replaceChildren(...runs);
  }

  /**
   * @param {Piece} piece
   * @param {Extent} extent Within the piece.
   */
  #rangeIn(piece, extent) {
    const range = document.createRange();
    const nodes = document.createTreeWalker(piece.element, NodeFilter.SHOW_TEXT);
    for (let from = piece.from, node = nodes.nextNode(); node; node = nodes.nextNode()) {
      const to = from + [...(node.nodeValue ?? "")].length;
      if (from <= extent.from && extent.from < to)
        range.setStart(node, this.textOf({ from, to: extent.from }).length);
      if (from < extent.to && extent.to <= to)
        range.setEnd(node, this.textOf({ from, to: extent.to }).length);
      from = to;
    }
    return range;
  }
}

/**
 * @param {string} raw
 * @returns {Extent[]}
 */
function lettersOf(raw) {
  let to = 0;
  return Array.from(GRAPHEMES.segment(raw), ({ segment }) => ({ from: to, to: (to += [...segment].length) }));
}

/**
 * Tokens widened to whole letters. A tokeniser may cut through an emoji, and then its parts are one word.
 * @param {[number, number][]} ranges
 * @param {Extent[]} letters
 */
function wordsOf(ranges, letters) {
  const letterOf = letters.flatMap((letter) => Array(letter.to - letter.from).fill(letter));
  /** @type {Extent[]} */
  const words = [];
  for (const [start, end] of ranges.filter(([start, end]) => start < end)) {
    const word = { from: letterOf[start].from, to: letterOf[end - 1].to };
    const previous = words.at(-1);
    if (previous && word.from < previous.to) previous.to = Math.max(previous.to, word.to);
    else words.push(word);
  }
  return words;
}
