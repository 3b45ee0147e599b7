/** The rules of one segment's answer: which tags there are, and what each change makes of them. */

import { onSameWords, sameError, sameSpan, touches, withSheets, withTag } from "./tags.js";

/** @typedef {import("./tags.js").Answer} Answer */
/** @typedef {import("./tags.js").Placed} Placed */
/** @typedef {import("./tags.js").Span} Span */
/** @typedef {import("./tags.js").Tag} Tag */

export class Sheets {
  /** @type {Answer} As last shown. The methods that change something give a new one. */
  answer = { outputs: [] };
  #scheme;
  #suggestions;
  #views;

  /**
   * @param {import("../types.js").Scheme} scheme
   * @param {Tag[][]} suggestions For each output.
   * @param {import("../text/view.js").TextView[]} views Likewise.
   */
  constructor(scheme, suggestions, views) {
    this.#scheme = scheme;
    this.#suggestions = suggestions;
    this.#views = views;
    this.panels = [...views.keys()];
  }

  /** @returns {Placed[]} */
  get tags() {
    return this.answer.outputs.flatMap(({ tags }, panel) => tags.map((tag) => ({ panel, tag })));
  }

  /**
   * The suggestions that are neither accepted nor dismissed.
   * @returns {Placed[]}
   */
  get offered() {
    return this.answer.outputs.flatMap(({ clean, tags, dismissed }, panel) => {
      /** @param {Tag} tag */
      const decided = (tag) =>
        dismissed.some((other) => sameError(tag, other) && tag.severity === other.severity) ||
        tags.some((other) => (tag.category ? sameError(tag, other) : sameSpan(tag, other)));
      return clean
        ? []
        : this.#suggestions[panel].filter((tag) => !decided(tag)).map((tag) => ({ panel, tag }));
    });
  }

  /**
   * Whether a tag is a fault of the source. Every output bears such a tag alike.
   * @param {Tag} tag
   */
  isOfSource({ category }) {
    return this.#scheme.groups.some((group) =>
      group.some(({ path, of_source }) => of_source && path === category),
    );
  }

  /**
   * The tags that an output has earned itself.
   * @param {number} panel
   */
  errorsOf(panel) {
    return this.answer.outputs[panel].tags.filter((tag) => !this.isOfSource(tag));
  }

  /**
   * Of these, the error that a selection means: the last on just its words, or else the last that it touches.
   * On the source, several outputs may have it.
   * @param {Placed[]} among
   * @param {Span} span
   * @param {number} panel The output that is selected, unless the selection lies in the source or reference.
   */
  under(among, span, panel) {
    const shared = span.side === "source" || span.side === "reference";
    const touched = among.filter((one) => (shared || one.panel === panel) && touches(one.tag, span));
    const meant = touched.findLast(({ tag }) => sameSpan(tag, span)) ?? touched.at(-1);
    return meant ? touched.filter(({ tag }) => sameError(tag, meant.tag)) : [];
  }

  /**
   * Give outputs a tag, in place of `old` if that is given.
   * @param {number[]} panels
   * @param {Tag} tag
   * @param {Tag} old
   */
  tagged(panels, tag, old = tag) {
    const ofSource = this.isOfSource(tag);
    const before =
      sameError(old, tag) || !this.isOfSource(old) ? this.answer : this.without([{ panel: 0, tag: old }]);
    return withSheets(before, ofSource ? this.panels : panels, ({ clean, tags, dismissed }, panel) => ({
      clean: clean && ofSource,
      tags: withTag(tags, tag, old),
      dismissed: sameError(old, tag) ? dismissed : [...dismissed, ...this.#suggestedAs(panel, old)],
    }));
  }

  /**
   * Remove one error's tags, or dismiss its suggestions.
   * @param {Placed[]} placed
   */
  without(placed) {
    const [{ tag }] = placed;
    const panels = this.isOfSource(tag) ? this.panels : placed.map(({ panel }) => panel);
    return withSheets(this.answer, panels, ({ tags, dismissed }, panel) => ({
      tags: tags.filter((other) => !sameError(other, tag)),
      dismissed: [
        ...dismissed,
        ...(this.#suggestions[panel].includes(tag) ? [tag] : this.#suggestedAs(panel, tag)),
      ],
    }));
  }

  /**
   * Systems often make the same error. Gives the tag on each other output that has its words and lacks it.
   * @param {Placed} placed
   * @returns {Placed[]}
   */
  copiesOf({ panel: own, tag }) {
    return this.panels.flatMap((panel) => {
      const copy = tag.side === "output" ? onSameWords(tag, this.#views[own], this.#views[panel]) : tag;
      const lacks = copy && !this.answer.outputs[panel].tags.some((other) => sameError(other, copy));
      return panel !== own && lacks ? [{ panel, tag: copy }] : [];
    });
  }

  /** @param {Placed[]} copies At most one for each output. */
  withCopies(copies) {
    const tags = new Map(copies.map(({ panel, tag }) => [panel, tag]));
    return withSheets(this.answer, [...tags.keys()], (sheet, panel) => ({
      clean: false,
      tags: [...sheet.tags, /** @type {Tag} */ (tags.get(panel))],
    }));
  }

  /**
   * @param {number} panel
   * @param {Partial<import("./tags.js").Sheet>} changes
   */
  with(panel, changes) {
    return withSheets(this.answer, [panel], () => changes);
  }

  /**
   * @param {number} panel
   * @param {Tag} tag
   */
  #suggestedAs(panel, tag) {
    return this.#suggestions[panel].filter((other) =>
      other.category ? sameError(other, tag) : sameSpan(other, tag),
    );
  }
}
