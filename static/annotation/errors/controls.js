/** The active segment's tools: the toolbar, the categories and the scale's anchors. */

import { html } from "../dom.js";
import { Picker } from "./picker.js";
import { nameOf } from "./tags.js";
import { Toolbar } from "./toolbar.js";

/** @typedef {import("./selection.js").Selection} Selection */

/** The second half of a double click comes sooner, and nearer to the first. */
const DOUBLE_CLICK = { milliseconds: 400, pixels: 12 };
const MARGIN = 8;

export class Controls {
  /** Whether a pointer has asked for the tools. They then open on a phone, or float beside the selection. */
  engaged = false;
  #scheme;
  #segment;
  #reading = html("span", { class: "hidden-label", "aria-live": "polite" });

  /**
   * @param {import("../types.js").Scheme} scheme
   * @param {HTMLElement} segment
   * @param {import("./toolbar.js").Listener & {choose: (category: import("../types.js").Category) => void}} listener
   */
  constructor(scheme, segment, listener) {
    this.#scheme = scheme;
    this.#segment = segment;
    this.toolbar = new Toolbar(scheme.severities, listener);
    this.toolbar.element.hidden = !scheme.groups.length && !scheme.severities.length;
    this.picker = new Picker(scheme.groups, listener.choose);
    const anchors = (scheme.scale?.anchors ?? []).map(({ value, label }) =>
      html("li", {}, html("b", {}, String(value)), " ", label),
    );
    this.element = html(
      "div",
      { class: "controls" },
      this.toolbar.element,
      this.picker.element,
      anchors.length ? html("ul", { class: "anchors", "aria-label": "The scale" }, ...anchors) : "",
      this.#reading,
    );
    for (const root of [document.body, this.element]) this.picker.markTakenKeys(root);
    this.toolbar.element.addEventListener("click", swallowSecondClick, { capture: true });
    this.picker.element.addEventListener("click", swallowSecondClick, { capture: true });
  }

  /** A few severities fit beside the selection, and a tree of categories does not. */
  get #floats() {
    return this.engaged && !this.#scheme.groups.length;
  }

  engage() {
    this.engaged = true;
    this.element.classList.add("engaged");
    if (!this.#floats) return;
    this.toolbar.element.classList.add("floating");
    this.#segment.append(this.toolbar.element);
  }

  disengage() {
    if (!this.engaged) return;
    this.engaged = false;
    this.element.classList.remove("engaged");
    this.toolbar.element.classList.remove("floating");
    this.element.prepend(this.toolbar.element);
  }

  /**
   * @param {object} state
   * @param {Selection | null} state.selection
   * @param {string} state.words The selected ones.
   * @param {string} state.place Where the keys are, for a screen reader.
   * @param {import("./tags.js").Tag | null} state.tag The one that the buttons would change.
   * @param {boolean} state.picked Whether a category would change it too.
   * @param {boolean} state.spelling
   * @param {boolean} state.canRemove
   */
  show({ selection, words, place, tag, picked, spelling, canRemove }) {
    const hint = this.#scheme.scale ? "Select words to mark an error, or type a score" : "";
    const subject = words
      ? [picked ? "Change " : "", html("bdi", {}, words), tag ? ` ${nameOf(tag)}` : ""]
      : [hint];
    const canRate = this.#scheme.groups.length ? tag !== null : Boolean(words);
    this.toolbar.show({ subject, severity: tag?.severity ?? null, canRate, canRemove, selection, spelling });
    const reading = [words, place].filter(Boolean).join(", ");
    if (this.#reading.textContent !== reading) this.#reading.textContent = reading;
    if (this.#floats && selection) this.#float(selection);
  }

  /**
   * Put the toolbar above the selection, so that it hides only what has been read. Near the top, beneath it.
   * @param {Selection} selection
   */
  #float({ text, words, cursorElement, onMark }) {
    const bar = this.toolbar.element;
    const ends = onMark
      ? [cursorElement]
      : [words.anchor, words.cursor].map((word) => text.view.words[word].element);
    const boxes = ends.map((end) => end.getBoundingClientRect());
    const [frame, pointed] = [this.#segment.getBoundingClientRect(), cursorElement.getBoundingClientRect()];
    const above = Math.min(...boxes.map(({ top }) => top)) - bar.offsetHeight - MARGIN / 2;
    const hidden = above < (this.#segment.closest("#stage")?.getBoundingClientRect().top ?? 0);
    const top = hidden ? Math.max(...boxes.map(({ bottom }) => bottom)) + MARGIN / 2 : above;
    const left = Math.max(0, Math.min(pointed.left - frame.left - MARGIN, frame.width - bar.offsetWidth));
    Object.assign(bar.style, { top: `${top - frame.top}px`, left: `${left}px` });
  }
}

/**
 * The tools may close or move at a click. The second half of a double click must not hit what is then there.
 * @param {MouseEvent} first
 */
function swallowSecondClick(first) {
  if (!first.detail || /** @type {Element} */ (first.target).closest(".letters")) return;
  /** @param {MouseEvent} event */
  const swallow = (event) => {
    if (Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > DOUBLE_CLICK.pixels)
      return;
    event.stopPropagation();
    event.preventDefault();
  };
  const signal = AbortSignal.timeout(DOUBLE_CLICK.milliseconds);
  for (const type of /** @type {const} */ (["pointerdown", "click"])) {
    addEventListener(type, swallow, { capture: true, signal });
  }
}
