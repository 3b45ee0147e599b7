/** Tagging errors: select words in one of the panels, then choose a category. */

import { clamp, html, labelled, sentenceView } from "../dom.js";
import { stepAlong } from "../input.js";
import { Panel } from "./panel.js";
import { Picker } from "./picker.js";
import { nameOf, onSameWords, same } from "./tags.js";

/** @typedef {import("../types.js").Category} Category */
/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./tags.js").Sheet} Sheet */
/** @typedef {import("./tags.js").Side} Side */
/** @typedef {import("./tags.js").Tag} Tag */
/** @typedef {{outputs: Sheet[]}} Answer */

const LONG_SENTENCE = 28;
const TITLES = ["Left translation", "Right translation"];

export class ErrorsEditor {
  /** @type {Answer} */
  #answer = { outputs: [] };
  /** @type {{panel: number, side: Side, anchor: number, cursor: number}} */
  #at = { panel: 0, side: "output", anchor: 0, cursor: 0 };
  /** @type {Side} The text beneath each output. */
  #lower;
  /** @type {Record<Side, Sentence>[]} */
  #texts;
  /** @type {Tag[][]} */
  #suggestions;
  #host;
  #panels;
  #picker;
  #reading = html("span", { class: "hidden-label", "aria-live": "polite" });

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    /** @type {{source: Sentence, reference: Sentence | null, outputs: Sentence[], suggestions: Tag[][]}} */
    const { source, reference, outputs, suggestions } = host.content;
    this.#host = host;
    this.#suggestions = suggestions;
    this.#lower = reference ? "reference" : "source";
    this.#texts = outputs.map((output) => ({
      output,
      source,
      reference: reference ?? { ...output, tokens: [] },
    }));
    this.#panels = this.#texts.map(
      (texts, panel) => new Panel(this.#title(panel), texts, this.#listenerOf(panel)),
    );
    this.#picker = new Picker(host.scheme, {
      allow: (category) => this.#allow(category),
      choose: ({ path }, severity) => this.#add(this.#at.panel, { ...this.#span, category: path, severity }),
    });
    const texts = html(
      "div",
      { class: "texts" },
      labelled("Source", sentenceView(source).element),
      html("div", { class: "outputs" }, ...this.#panels.map((panel) => panel.element)),
    );
    const long = outputs.some(({ tokens }) => tokens.length > LONG_SENTENCE);
    this.element = html(
      "div",
      { class: long ? "errors long" : "errors" },
      texts,
      this.#picker.element,
      this.#reading,
    );
    for (const root of [document.body, texts]) this.#picker.markTakenKeys(root);
  }

  /** @param {Answer} answer */
  show(answer) {
    this.#answer = answer;
    this.#panels.forEach((panel, index) => panel.show(answer.outputs[index], this.#offered(index)));
    this.#showSelection();
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    if (this.#picker.press(key, shift)) return true;
    const { panel, side, cursor } = this.#at;
    const step = stepAlong(key, this.#texts[panel][side].direction);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.#changeLine(1),
      ArrowUp: () => this.#changeLine(-1),
      " ": () => this.#select((panel + 1) % this.#panels.length, "output", 0, 0),
      r: () => this.#switchText(),
      0: () => this.#toggleClean(panel),
      a: () => this.#decide(this.#offered(panel), (tag) => this.#add(panel, tag)),
      "=": () => this.#decide(this.#answer.outputs[panel].tags, (tag) => this.#copier(panel, tag)?.()),
      d: () => this.#nextSuggestion(),
      Delete: () => this.#removeSelected(),
      Backspace: () => this.#removeSelected(),
    };
    if (step) this.#select(panel, side, shift ? this.#at.anchor : cursor + step, cursor + step);
    else actions[key]?.();
    return Boolean(step || key in actions);
  }

  /** @param {Answer} answer */
  problem(answer) {
    const panel = answer.outputs.findIndex(({ clean, tags }) => !clean && !tags.length);
    return panel < 0 ? "" : `${this.#title(panel)}: tag its errors, or choose “No errors”.`;
  }

  get #span() {
    const { side, anchor, cursor } = this.#at;
    return { side, start: Math.min(anchor, cursor), end: Math.max(anchor, cursor) + 1 };
  }

  /** @param {number} panel */
  #title(panel) {
    return this.#texts.length > 1 ? TITLES[panel] : "Translation";
  }

  /**
   * @param {number} panel
   * @returns {import("./panel.js").Listener}
   */
  #listenerOf(panel) {
    return {
      select: (side, from, to, extend) => {
        const sameText = panel === this.#at.panel && side === this.#at.side;
        this.#select(panel, side, extend && sameText ? this.#at.anchor : from, to);
      },
      accept: (tag) => this.#add(panel, tag),
      remove: (tag) => this.#remove(panel, tag),
      copier: (tag) => this.#copier(panel, tag),
      toggleClean: () => this.#toggleClean(panel),
      switchText: () => this.#switchText(),
    };
  }

  /**
   * The suggestions that are neither accepted nor dismissed.
   * @param {number} panel
   */
  #offered(panel) {
    const { clean, tags, dismissed } = this.#answer.outputs[panel];
    const decided = [...tags, ...dismissed];
    return clean ? [] : this.#suggestions[panel].filter((tag) => !decided.some((other) => same(tag, other)));
  }

  /**
   * @param {number} panel
   * @param {Partial<Sheet>} changes
   */
  #update(panel, changes) {
    const outputs = this.#answer.outputs.map((sheet, index) =>
      index === panel ? { ...sheet, ...changes } : sheet,
    );
    this.#host.change({ outputs });
  }

  /** @param {Category} category */
  #allow({ missing, label }) {
    const { panel, side } = this.#at;
    if (missing === (side !== "output")) return this.#texts[panel][side].tokens.length > 0;
    const place = missing ? `the ${this.#lower}, beneath the translation` : "the translation";
    this.#host.say(`For “${label}”, first select words of ${place}.`);
    return false;
  }

  /**
   * @param {number} panel
   * @param {Tag} tag
   */
  #add(panel, { side, start, end, category, severity }) {
    const tag = { side, start, end, category, severity };
    const others = this.#answer.outputs[panel].tags.filter((other) => !same(tag, other));
    this.#update(panel, { clean: false, tags: [...others, tag] });
    this.#host.say(`Tagged: ${nameOf(tag)}`);
  }

  /**
   * @param {number} panel
   * @param {Tag} tag
   */
  #remove(panel, tag) {
    const { tags, dismissed } = this.#answer.outputs[panel];
    const suggested = this.#suggestions[panel].filter((other) => same(tag, other));
    this.#update(panel, {
      tags: tags.filter((other) => other !== tag),
      dismissed: [...dismissed, ...suggested],
    });
  }

  /**
   * Two systems often make the same error. Nothing, if the other lacks the words or has the tag.
   * @param {number} panel
   * @param {Tag} tag
   */
  #copier(panel, tag) {
    const other = 1 - panel;
    const copy =
      this.#texts[other] && onSameWords(tag, this.#texts[panel][tag.side], this.#texts[other][tag.side]);
    if (!copy || this.#answer.outputs[other].tags.some((given) => same(given, copy))) return undefined;
    return () => this.#add(other, copy);
  }

  #removeSelected() {
    const { panel } = this.#at;
    this.#decide([...this.#offered(panel), ...this.#answer.outputs[panel].tags], (tag) =>
      this.#remove(panel, tag),
    );
  }

  /**
   * Act on the last of these tags that the selection touches. After a suggestion, go to the next one.
   * @param {Tag[]} tags
   * @param {(tag: Tag) => void} act
   */
  #decide(tags, act) {
    const { side, start, end } = this.#span;
    const touched = tags.filter((tag) => tag.side === side && tag.start < end && start < tag.end);
    const tag = touched.filter((tag) => tag.start === start && tag.end === end).pop() ?? touched.pop();
    if (!tag) return;
    act(tag);
    if (this.#suggestions[this.#at.panel].includes(tag)) this.#nextSuggestion();
  }

  /** @param {number} panel */
  #toggleClean(panel) {
    const { clean, tags } = this.#answer.outputs[panel];
    if (tags.length) {
      this.#host.say("This translation has tags. Remove them before you choose “No errors”.");
      return;
    }
    this.#update(panel, { clean: !clean });
    if (!clean && panel + 1 < this.#panels.length) this.#select(panel + 1, "output", 0, 0);
  }

  #nextSuggestion() {
    const all = this.#panels.flatMap((_, panel) => this.#suggestions[panel].map((tag) => ({ panel, tag })));
    const { side, start } = this.#span;
    const here = all.findIndex(
      ({ panel, tag }) => panel === this.#at.panel && tag.side === side && tag.start === start,
    );
    const onward = [...all.slice(here + 1), ...all.slice(0, here + 1)];
    const next = onward.find(({ panel, tag }) => this.#offered(panel).includes(tag));
    if (!next) return;
    this.#select(next.panel, next.tag.side, next.tag.start, next.tag.end - 1);
    this.#host.say(`Suggested: ${nameOf(next.tag)}`);
  }

  #switchText() {
    const { panel, side } = this.#at;
    this.#lower = this.#lower === "source" && this.#texts[0].reference.tokens.length ? "reference" : "source";
    if (side === "output") this.#showSelection();
    else this.#select(panel, this.#lower, 0, 0);
  }

  /** @param {number} step */
  #changeLine(step) {
    const { panel, side, cursor } = this.#at;
    const word = this.#panels[panel].neighbour(side, cursor, step);
    if (word) this.#select(panel, word.side, word.index, word.index);
  }

  /**
   * @param {number} panel
   * @param {Side} side
   * @param {number} anchor
   * @param {number} cursor
   */
  #select(panel, side, anchor, cursor) {
    const last = this.#texts[panel][side].tokens.length - 1;
    this.#at = { panel, side, anchor: clamp(anchor, 0, last), cursor: clamp(cursor, 0, last) };
    if (side !== "output") this.#lower = side;
    this.#picker.reset();
    this.#showSelection();
    this.element
      .querySelector(`.selected[data-index="${this.#at.cursor}"]`)
      ?.scrollIntoView({ block: "nearest" });
  }

  #showSelection() {
    const span = this.#span;
    this.#panels.forEach((panel, index) => panel.select(index === this.#at.panel ? span : null, this.#lower));
    const words = this.#texts[this.#at.panel][span.side].tokens.slice(span.start, span.end).join(" ");
    this.#reading.textContent = `${words}, ${this.#title(this.#at.panel)}, ${span.side}`;
  }
}
