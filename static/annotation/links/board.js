/**
 * The lines and the matrix. They share the column of source words, so a word's lines and its row of
 * cells start at the same place. Drawings are in units of one cell; row and column 0 are "no translation".
 */

import { html, isolated, set, svg } from "../dom.js";
import { onDrag, onWordDrag } from "../input.js";
import { NO_WORD } from "./answer.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./answer.js").Cell} Cell */
/** @typedef {{cell: Cell, kind: "sure" | "possible" | "suggested" | "untranslated"}} Mark */

const LINES_WIDTH = 3;
/** A word with more letters is set on two small lines, since a cut word cannot be linked with confidence. */
const LONGEST_LINE = 16;

/**
 * @param {string} token
 * @param {string} direction
 */
function wordLabel(token, direction) {
  const segments = token.length > LONGEST_LINE ? new Intl.Segmenter().segment(token) : [];
  const letters = Array.from(segments, ({ segment }) => segment);
  if (letters.length <= LONGEST_LINE) return isolated(token, direction);
  const middle = Math.ceil(letters.length / 2);
  const halves = [letters.slice(0, middle), letters.slice(middle)].map((half) => half.join(""));
  return html("bdi", { class: "two-lines" }, halves[0], html("br"), halves[1]);
}

/**
 * @param {Sentence} sentence
 * @param {string} className
 */
function wordList({ tokens, language, direction }, className) {
  const words = ["∅", ...tokens].map((token, row) => {
    const title = row ? token : "No translation";
    return html("div", { class: "word", "data-index": row + NO_WORD, title }, wordLabel(token, direction));
  });
  return { element: html("div", { class: className, lang: language }, ...words), words: words.slice(1) };
}

/** @param {Mark} mark */
function cellShape({ cell: [source, target], kind }) {
  const at = { class: kind, transform: `translate(${target - NO_WORD} ${source - NO_WORD})` };
  if (kind === "untranslated") return svg("path", { ...at, d: "M.3 .3L.7 .7M.7 .3L.3 .7" });
  if (kind === "possible") return svg("circle", { ...at, cx: 0.5, cy: 0.5, r: 0.27 });
  return svg("rect", { ...at, x: 0.16, y: 0.16, width: 0.68, height: 0.68, rx: 0.12 });
}

/**
 * @param {Cell} cell
 * @param {string} className
 * @param {number} slide How far the column of target words has moved down.
 */
function line([source, target], className, slide) {
  const [left, right, middle] = [target + slide + 1.5, source + 1.5, LINES_WIDTH / 2];
  return svg("path", {
    class: className,
    d: `M0 ${left}C${middle} ${left} ${middle} ${right} ${LINES_WIDTH} ${right}`,
  });
}

export class Board {
  #cells = svg("g");
  #curves = svg("g");
  #hover = svg("path", { class: "guide" });
  /** @type {Mark[]} */
  #links = [];
  /** @type {Cell} */
  #aim = [0, 0];
  #row = svg("rect", { class: "guide", x: 0 });
  #column = svg("rect", { class: "guide", y: 0 });
  #cursor = svg("rect", { class: "cursor", rx: 0.1 });
  /** @type {HTMLElement[]} */
  #pointed = [];
  #matrix;
  #columns;
  #rows;
  #mirrored;
  #left;
  #top;
  #beside;

  /**
   * @param {Sentence} source
   * @param {Sentence} target
   * @param {object} pointer
   * @param {(from: Cell, to: Cell, released: boolean) => void} pointer.cells
   * @param {(side: 0 | 1) => Parameters<typeof onWordDrag>[1]} pointer.words
   */
  constructor(source, target, pointer) {
    this.#rows = source.tokens.length + 1;
    this.#columns = target.tokens.length + 1;
    this.#mirrored = target.direction === "rtl";
    const [rows, heads, beside] = [
      wordList(source, "rows"),
      wordList(target, "heads"),
      wordList(target, "beside"),
    ];
    /** The elements of each source word, and of each target word. */
    this.words = [[rows.words], [heads.words, beside.words]];
    const height = Math.max(this.#rows, this.#columns);
    const lines = svg("svg", { class: "lines", viewBox: `0 0 ${LINES_WIDTH} ${height}` });
    lines.append(this.#curves);
    const cells = svg("svg", { viewBox: `0 0 ${this.#columns} ${this.#rows}` });
    cells.append(this.#grid(), this.#hover, this.#row, this.#column, this.#cells, this.#cursor);
    this.#matrix = html("div", { class: "matrix" }, cells);
    this.#left = html("div", { class: "left" }, beside.element, lines, rows.element);
    this.#top = heads.element;
    this.#beside = beside.element;
    const parts = [
      html(
        "div",
        { class: "corner label", lang: "en" },
        html("span", {}, "Target"),
        html("span", {}, "Source"),
      ),
      heads.element,
      this.#left,
      this.#matrix,
    ];
    const label = { role: "group", "aria-label": "Lines and matrix", tabindex: 0 };
    this.element = html("div", { class: "board", dir: target.direction, ...label }, ...parts);
    this.element.style.setProperty("--rows", String(this.#rows));
    this.element.style.setProperty("--columns", String(this.#columns));
    onDrag(this.#matrix, (event) => this.#cellAt(event), pointer.cells);
    this.#matrix.addEventListener("pointermove", (event) => this.#point(this.#cellAt(event)));
    this.#matrix.addEventListener("pointerleave", () => this.#point(null));
    this.element.addEventListener("scroll", () => this.#drawLines());
    onWordDrag(rows.element, pointer.words(0));
    onWordDrag(heads.element, pointer.words(1));
    onWordDrag(beside.element, pointer.words(1));
  }

  /** @param {Mark[]} marks */
  draw(marks) {
    this.#cells.replaceChildren(...marks.map(cellShape));
    this.#links = marks.filter(({ kind }) => kind !== "untranslated");
    this.#drawLines();
  }

  /**
   * @param {number[]} sources
   * @param {number[]} targets
   */
  select(sources, targets) {
    const across = { x: targets[0] - NO_WORD, width: targets.length };
    const down = { y: sources[0] - NO_WORD, height: sources.length };
    set(this.#row, { ...down, width: this.#columns });
    set(this.#column, { ...across, height: this.#rows });
    set(this.#cursor, { ...across, ...down });
    this.#aim = [sources[0], targets[0]];
    this.#drawLines();
  }

  /**
   * Scroll the cursor clear of the words that stay in place.
   * @param {Cell} cell
   */
  reveal([source]) {
    const [frame, left, top] = [this.element, this.#left, this.#top].map((part) =>
      part.getBoundingClientRect(),
    );
    if (!top.height) {
      this.words[0][0][source]?.scrollIntoView({ block: "nearest" });
      return;
    }
    const cursor = this.#cursor.getBoundingClientRect();
    const margin = 2.5 * (top.width / this.#columns);
    const [start, end] = this.#mirrored ? [frame.left, left.left] : [left.right, frame.right];
    this.element.scrollBy(
      Math.min(0, cursor.left - margin - start) || Math.max(0, cursor.right + margin - end),
      Math.min(0, cursor.top - margin - top.bottom) || Math.max(0, cursor.bottom + margin - frame.bottom),
    );
  }

  /** The target words slide as the board scrolls, so that the ends of unequal sentences stay side by side. */
  #drawLines() {
    const slide = this.element.scrollTop * (1 - this.#columns / this.#rows);
    const cells = (slide * this.#columns) / (this.#beside.offsetHeight || Infinity);
    this.#beside.style.translate = `0 ${slide}px`;
    const lines = this.#links.map(({ cell, kind }) => line(cell, kind, cells));
    this.#curves.replaceChildren(line(this.#aim, "aim", cells), ...lines);
  }

  /**
   * Shade the row and the column that lead from the mouse to its two words.
   * @param {Cell | null} cell
   */
  #point(cell) {
    const [row, column] = cell?.map((word) => word - NO_WORD) ?? [];
    set(this.#hover, { d: cell ? `M0 ${row}h${column + 1}v1H0zM${column} 0h1v${row}h-1z` : "" });
    for (const word of this.#pointed) word.classList.remove("pointed");
    this.#pointed = cell
      ? this.words.flatMap((lists, side) => lists.flatMap((words) => words[cell[side]] ?? []))
      : [];
    for (const word of this.#pointed) word.classList.add("pointed");
  }

  #grid() {
    const across = Array.from({ length: this.#rows + 1 }, (_, row) => `M0 ${row}H${this.#columns}`);
    const down = Array.from({ length: this.#columns + 1 }, (_, column) => `M${column} 0V${this.#rows}`);
    return svg("path", { class: "grid", d: [...across, ...down].join("") });
  }

  /**
   * @param {PointerEvent} event
   * @returns {Cell | null}
   */
  #cellAt({ clientX, clientY }) {
    const box = this.#matrix.getBoundingClientRect();
    const size = box.width / this.#columns;
    const row = Math.floor((clientY - box.top) / size);
    const column = Math.floor((this.#mirrored ? box.right - clientX : clientX - box.left) / size);
    const inside = row >= 0 && row < this.#rows && column >= 0 && column < this.#columns;
    return inside ? [row + NO_WORD, column + NO_WORD] : null;
  }
}
