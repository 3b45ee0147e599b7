/** The two sentences above an editor, and the flags that others raised on them. */

import { html, labelled, sentenceView } from "../dom.js";
import { SIDE_NAMES, SIDES } from "./answer.js";

const LONG_SENTENCE = 45;
const HIGHLIGHTS = { traced: "A traced word", corrected: "A corrected word" };

/** Each sentence scrolls by itself, so that a long one never pushes the other out of view. */
export class PairView {
  /** @param {any} content */
  constructor(content) {
    this.views = SIDE_NAMES.map((side) => sentenceView(content[side]));
    const long = this.views.some(({ words }) => words.length > LONG_SENTENCE);
    const sentences = ["Source", "Target"].map((label, side) => {
      const box = { class: "scroller", tabindex: 0, role: "group", "aria-label": label };
      return labelled(label, html("div", box, this.views[side].element));
    });
    this.element = html("div", { class: long ? "pair long" : "pair" }, ...sentences);
    for (const side of SIDES) highlight(content, side, this.views[side].words);
  }

  /**
   * Scroll a sentence just so far that a word and its neighbouring lines show.
   * @param {0 | 1} side
   * @param {number} index
   */
  reveal(side, index) {
    const { element, words } = this.views[side];
    const scroller = element.parentElement;
    if (!scroller || !words[index]) return;
    const [box, word] = [scroller, words[index]].map((part) => part.getBoundingClientRect());
    const margin = Math.max(0, Math.min(word.height / 2, (box.height - word.height) / 2));
    scroller.scrollTop +=
      Math.min(0, word.top - margin - box.top) || Math.max(0, word.bottom + margin - box.bottom);
  }
}

/**
 * Mark the words that were traced to this pair, and those that were just corrected.
 * @param {any} content
 * @param {0 | 1} side
 * @param {HTMLElement[]} words
 */
export function highlight(content, side, words) {
  for (const [name, title] of Object.entries(HIGHLIGHTS)) {
    for (const index of content[name]?.[SIDE_NAMES[side]] ?? []) {
      words[index].classList.add(name);
      words[index].title = title;
    }
  }
}

/** @param {{by: string, comment: string}} flag */
export function flagNotice({ by, comment }) {
  const said = comment ? [": ", html("bdi", {}, comment)] : [];
  const advice = html("small", {}, " Finishing settles it. To keep the pair out of the gold, flag it too.");
  const lines = [html("bdi", {}, by), " flagged this pair", ...said, html("br"), advice];
  return html("p", { class: "notice warning" }, ...lines);
}
