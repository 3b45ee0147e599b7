/** A segment's texts as the judge sees them, with their marks and the lists of their tags. */

import { button, html, labelled, set } from "../dom.js";
import { Lighting } from "../text/lighting.js";
import { textsView } from "../text/segment.js";
import { TextView } from "../text/view.js";
import { nameOf, sameError } from "./tags.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./selection.js").Text} Text */
/** @typedef {import("./sheets.js").Sheets} Sheets */
/** @typedef {import("./tags.js").Placed} Placed */
/** @typedef {import("./tags.js").Span} Span */

/**
 * @typedef {object} Listener
 * @property {(placed: Placed) => void} pick
 * @property {(placed: Placed) => void} accept
 * @property {(placed: Placed) => void} remove
 * @property {(placed: Placed) => void} copy
 */

export const LETTERS = "ABCD";

export class Board {
  #sourceList = html("ul", { class: "tags" });
  #panels;
  #scheme;
  #listener;
  #lighting;

  /**
   * @param {any} content
   * @param {import("./panel.js").Panel[]} panels
   * @param {import("../types.js").Scheme} scheme
   * @param {Listener} listener
   */
  constructor({ source, reference, links }, panels, scheme, listener) {
    this.#panels = panels;
    this.#scheme = scheme;
    this.#listener = listener;
    /** @type {(side: Text["side"], sentence: import("../types.js").Sentence) => Text} */
    const shared = (side, sentence) => ({ view: new TextView(sentence), side, panel: -1, mark: null });
    /** @type {Text[]} The source, and the reference if it is shown. */
    this.given = [shared("source", source), ...(reference ? [shared("reference", reference)] : [])];
    /** @type {Text[]} */
    this.outputs = panels.map(({ view, mark }, panel) => ({ view, side: "output", panel, mark }));
    const marksGiven = scheme.groups.flat().some(({ missing }) => missing);
    const marksOutputs = scheme.groups.length > 0 || scheme.severities.length > 0;
    /** The texts on which the scheme marks anything. */
    this.selectable = [...(marksGiven ? this.given : []), ...(marksOutputs ? this.outputs : [])];
    const given = this.given.map(({ side, view }) => labelled(side, view.element));
    given[0].append(this.#sourceList);
    this.element = textsView(
      source,
      given,
      panels.map(({ element }) => element),
    );
    this.#lighting = links
      ? new Lighting(
          this.given[0].view,
          panels.map(({ view }) => view),
          links,
        )
      : null;
  }

  /**
   * @param {number} panel
   * @param {Span} span
   */
  textOf(panel, { side }) {
    return this.given.find((text) => text.side === side) ?? this.outputs[panel];
  }

  /**
   * @param {number} panel
   * @param {Span} span
   */
  wordsOf(panel, span) {
    const { view } = this.textOf(panel, span);
    return span.side === "missing" ? "[MISSING]" : view.textOf(view.extentOf(span));
  }

  /**
   * @param {Sheets} sheets
   * @param {Selection | null} selection
   */
  paint(sheets, selection) {
    const marks = [
      ...sheets.tags.map((placed) => {
        const classes = ["tagged", this.#scheme.grave.includes(placed.tag.severity) ? "grave" : "light"];
        return { ...placed, classes, number: this.#numberOf(sheets, placed, placed.tag.side !== "output") };
      }),
      ...sheets.offered.map((placed) => ({ ...placed, classes: ["offered"], number: "" })),
    ];
    for (const text of [...this.given, ...this.outputs]) {
      const own = marks.filter(({ panel, tag }) => this.textOf(panel, tag) === text);
      const onWords = own.filter(({ tag }) => tag.side !== "missing");
      const selected = selection?.text === text ? selection : null;
      text.view.paint([
        ...onWords.map(({ tag, classes, number }) => ({ ...text.view.extentOf(tag), classes, number })),
        ...(selected?.extent ? [{ ...selected.extent, classes: ["selected"] }] : []),
      ]);
      const onMark = own.filter((mark) => !onWords.includes(mark)).flatMap(({ classes }) => classes);
      if (text.mark)
        text.mark.className = ["omission", ...onMark, selected?.onMark ? "selected" : ""].join(" ");
    }
    const span = selection?.span;
    this.#lighting?.hold(span ? [selection.text.view, span] : null);
  }

  /**
   * @param {Sheets} sheets
   * @param {Placed[]} picked
   */
  list(sheets, picked) {
    const faults = sheets.tags.filter(({ tag }) => sheets.isOfSource(tag));
    const distinct = faults.filter((one) => faults.find(({ tag }) => sameError(tag, one.tag)) === one);
    /** @param {Placed} placed */
    const row = (placed) => {
      const isPicked = picked.some(({ panel, tag }) => panel === placed.panel && sameError(tag, placed.tag));
      return this.#tagRow(sheets, placed, isPicked);
    };
    this.#sourceList.replaceChildren(...distinct.map(row));
    this.#panels.forEach(({ list }, panel) => {
      const offered = sheets.offered.filter((one) => one.panel === panel);
      const rows = sheets.errorsOf(panel).map((tag) => row({ panel, tag }));
      list.replaceChildren(...rows, ...offered.map((placed) => this.#suggestionRow(placed)));
    });
  }

  /**
   * What ties a mark to its row. A fault of the source has none.
   * @param {Sheets} sheets
   * @param {Placed} placed
   * @param {boolean} withLetter
   */
  #numberOf(sheets, { panel, tag }, withLetter) {
    const place = sheets.errorsOf(panel).indexOf(tag) + 1;
    return place ? `${withLetter && this.#panels.length > 1 ? LETTERS[panel] : ""}${place}` : "";
  }

  /** @param {Placed} placed */
  #label(placed) {
    const words = html("bdi", {}, this.wordsOf(placed.panel, placed.tag));
    const label = html("span", {}, words, " ", html("span", { class: "category" }, nameOf(placed.tag)));
    return set(
      button(label, "", () => this.#listener.pick(placed)),
      { class: "name" },
    );
  }

  /**
   * @param {Sheets} sheets
   * @param {Placed} placed
   * @param {boolean} isPicked
   */
  #tagRow(sheets, placed, isPicked) {
    const copies = sheets.copiesOf(placed);
    const others =
      this.#panels.length > 2 ? `Also ${copies.map(({ panel }) => LETTERS[panel]).join(" ")}` : "Both";
    return html(
      "li",
      { class: isPicked ? "picked" : "" },
      html("span", { class: "count" }, this.#numberOf(sheets, placed, false)),
      set(this.#label(placed), { title: "Change this tag" }),
      copies.length ? button(others, "=", () => this.#listener.copy(placed)) : "",
      set(
        button("✕", "", () => this.#listener.remove(placed)),
        { "aria-label": "Remove" },
      ),
    );
  }

  /** @param {Placed} placed */
  #suggestionRow(placed) {
    return html(
      "li",
      { class: "suggestion" },
      html("span", { class: "count" }, "?"),
      this.#label(placed),
      button("Accept", "", () => this.#listener.accept(placed)),
      button("Dismiss", "", () => this.#listener.remove(placed)),
    );
  }
}
