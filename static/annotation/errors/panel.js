/** One system's output with its tags, and beneath it the text on which its missing words are marked. */

import { button, html, labelled, sentenceView } from "../dom.js";
import { onWordDrag } from "../input.js";
import { nameOf } from "./tags.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./tags.js").Sheet} Sheet */
/** @typedef {import("./tags.js").Side} Side */
/** @typedef {import("./tags.js").Span} Span */
/** @typedef {import("./tags.js").Tag} Tag */

/**
 * @typedef {object} Listener
 * @property {(side: Side, from: number, to: number, extend: boolean) => void} select
 * @property {(tag: Tag) => void} accept
 * @property {(tag: Tag) => void} remove
 * @property {(tag: Tag) => (() => void) | undefined} copier What puts the tag on the other output too.
 * @property {() => void} toggleClean
 * @property {() => void} switchText
 */

const SIDES = /** @type {const} */ (["output", "reference", "source"]);

export class Panel {
  #views;
  #texts;
  #listener;
  #clean;
  #list = html("ul", { class: "tags" });

  /**
   * @param {string} title
   * @param {Record<Side, Sentence>} texts
   * @param {Listener} listener
   */
  constructor(title, texts, listener) {
    this.#texts = texts;
    this.#listener = listener;
    /** @param {Side} side */
    const view = (side) => {
      const { element, words } = sentenceView(texts[side], side === "output" ? "sentence" : "sentence lower");
      onWordDrag(element, (from, to, _, shift) => listener.select(side, from, to, shift));
      return {
        words,
        element: side === "output" ? element : labelled(side, element),
      };
    };
    this.#views = { output: view("output"), reference: view("reference"), source: view("source") };
    this.#clean = button("No errors", "0", listener.toggleClean);
    if (texts.reference.tokens.length) {
      this.#views.reference.element.firstChild?.after(button("Mark on the source", "R", listener.switchText));
      this.#views.source.element.firstChild?.after(button("Mark on the reference", "R", listener.switchText));
    }
    const head = html("header", {}, html("h2", { class: "label" }, title), this.#clean);
    const sentences = SIDES.map((side) => this.#views[side].element);
    this.element = html("section", { class: "output", "aria-label": title }, head, ...sentences, this.#list);
  }

  /**
   * @param {Sheet} sheet
   * @param {Tag[]} offered
   */
  show({ clean, tags }, offered) {
    this.#clean.setAttribute("aria-pressed", String(clean));
    for (const side of SIDES) {
      this.#views[side].words.forEach((word, index) => {
        /** @param {Tag} tag */
        const covers = (tag) => tag.side === side && tag.start <= index && index < tag.end;
        const starting = tags.flatMap((tag, place) =>
          covers(tag) && tag.start === index ? [place + 1] : [],
        );
        word.dataset.depth = String(Math.min(tags.filter(covers).length, 3));
        word.dataset.numbers = starting.join(",");
        word.classList.toggle("offered", offered.some(covers));
      });
    }
    const rows = tags.map((tag, place) => this.#row(tag, String(place + 1)));
    this.#list.replaceChildren(...rows, ...offered.map((tag) => this.#row(tag, "")));
  }

  /**
   * @param {Span | null} span The selection, if it lies in this panel.
   * @param {Side} lower The text beneath the output.
   */
  select(span, lower) {
    this.element.classList.toggle("active", span !== null);
    for (const side of SIDES) {
      this.#views[side].element.hidden = side !== "output" && side !== lower;
      this.#views[side].words.forEach((word, index) => {
        word.classList.toggle("selected", span?.side === side && span.start <= index && index < span.end);
      });
    }
  }

  /**
   * The nearest word on the line above or below this one, in either text, if there is such a line.
   * @param {Side} side
   * @param {number} index
   * @param {number} step 1 for below, -1 for above.
   */
  neighbour(side, index, step) {
    const words = SIDES.filter((side) => !this.#views[side].element.hidden).flatMap((side) =>
      this.#views[side].words.map((word, index) => ({ side, index, box: word.getBoundingClientRect() })),
    );
    const from = (this.#views[side].words[index] ?? this.#views[side].element).getBoundingClientRect();
    /** @param {DOMRect} box */
    const distance = (box) =>
      1000 * Math.abs(box.top - from.top) + Math.abs(box.left + box.right - from.left - from.right);
    const beyond = words.filter(({ box }) => step * (box.top - from.top) > from.height / 2);
    return beyond.sort((one, other) => distance(one.box) - distance(other.box)).at(0);
  }

  /**
   * @param {Tag} tag
   * @param {string} number Empty for a suggestion.
   */
  #row(tag, number) {
    const words = html("bdi", {}, this.#texts[tag.side].tokens.slice(tag.start, tag.end).join(" "));
    const label = html("span", {}, words, " ", html("span", { class: "category" }, nameOf(tag)));
    const copy = number && this.#listener.copier(tag);
    return html(
      "li",
      { class: number ? "" : "offered" },
      html("span", { class: "count" }, number || "?"),
      button(label, "", () => this.#listener.select(tag.side, tag.start, tag.end - 1, false)),
      copy ? button("Both", "=", copy) : "",
      number ? "" : button("Accept", "", () => this.#listener.accept(tag)),
      button(number ? "Remove" : "Dismiss", "", () => this.#listener.remove(tag)),
    );
  }
}
