/** One output's score. It has none until the judge gives one, so no default can be left standing. */

import { clamp, html, set } from "../dom.js";

/** @typedef {import("../types.js").Scale} Scale */

/** A finger that has moved further sideways is dragging, and not scrolling. */
const DRAG_PIXELS = 8;
const LONG_STEP = 10;

export class Slider {
  /** @type {number | null} */
  #score = null;
  /** The digits typed since the slider was entered. */
  #typed = "";
  #scale;
  #change;
  #rail = html("div", { class: "rail" });
  #figure = html("b");
  #meaning = html("span", { class: "meaning" });

  /**
   * @param {Scale} scale
   * @param {string} label
   * @param {(score: number | null) => void} change
   */
  constructor(scale, label, change) {
    this.#scale = scale;
    this.#change = change;
    for (const { value } of scale.anchors) {
      const tick = html("span", { class: "tick" });
      tick.style.setProperty("--at", this.#share(value));
      this.#rail.append(tick);
    }
    const range = { "aria-valuemin": scale.low, "aria-valuemax": scale.high };
    this.track = html(
      "div",
      { class: "track", role: "slider", tabindex: -1, "aria-label": label, ...range },
      this.#rail,
    );
    this.element = html("div", { class: "score" }, this.track, this.#figure, this.#meaning);
    this.#followPointer();
  }

  /** @param {number | null} score */
  show(score) {
    if (String(score) !== this.#typed) this.#typed = "";
    this.#score = score;
    this.#draw(score);
  }

  /** The next digit starts a new number. */
  restart() {
    this.#typed = "";
  }

  /**
   * @param {string} key
   * @param {boolean} shift
   */
  press(key, shift) {
    const { low, high } = this.#scale;
    const step = { ArrowRight: 1, ArrowLeft: -1, Home: -Infinity, End: Infinity }[key];
    if (step) {
      const from = this.#score ?? Math.round((low + high) / 2);
      this.#change(clamp(from + step * (shift ? LONG_STEP : 1), low, high));
    } else if (key === "Backspace" || key === "Delete") this.#type(this.#typed.slice(0, -1));
    else if (/^[\d-]$/.test(key)) this.#type(Number(this.#typed + key) <= high ? this.#typed + key : key);
    else return false;
    return true;
  }

  /** @param {string} digits They may be only the start of a score, as 1 is on a scale from 10. */
  #type(digits) {
    const score = Number.parseInt(digits, 10);
    this.#change(this.#scale.low <= score && score <= this.#scale.high ? score : null);
    this.#typed = digits;
  }

  /** @param {number} value */
  #share(value) {
    const { low, high } = this.#scale;
    return `${(100 * (value - low)) / (high - low)}%`;
  }

  /** @param {number | null} score */
  #draw(score) {
    /** @param {{value: number}} anchor */
    const distance = ({ value }) => Math.abs(value - (score ?? 0));
    const [nearest] = this.#scale.anchors.toSorted((one, other) => distance(one) - distance(other));
    const anchor = nearest
      ? `${nearest.value === score ? "" : `Near ${nearest.value}: `}${nearest.label}`
      : "";
    const meaning = score === null ? "No score yet" : anchor;
    this.element.classList.toggle("unset", score === null);
    this.#rail.style.setProperty("--at", this.#share(score ?? this.#scale.low));
    this.#figure.textContent = String(score ?? "–");
    this.#meaning.textContent = meaning;
    set(this.track, {
      "aria-valuenow": score ?? this.#scale.low,
      "aria-valuetext": `${score ?? ""} ${meaning}`,
    });
  }

  /** A score is given on release, so a finger that turns out to scroll gives none. */
  #followPointer() {
    /** @type {number | null} */
    let startX = null;
    /** @param {PointerEvent} event */
    const scoreAt = ({ clientX }) => {
      const [{ left, width }, { low, high }] = [this.#rail.getBoundingClientRect(), this.#scale];
      return Math.round(low + (high - low) * clamp((clientX - left) / width, 0, 1));
    };
    this.track.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      startX = event.clientX;
      this.track.setPointerCapture(event.pointerId);
    });
    this.track.addEventListener("pointermove", (event) => {
      if (startX === null) return;
      if (event.pointerType !== "touch" || Math.abs(event.clientX - startX) > DRAG_PIXELS)
        this.#draw(scoreAt(event));
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      this.track.addEventListener(type, (event) => {
        const given = startX !== null && type === "pointerup";
        startX = null;
        this.#draw(this.#score);
        if (given) this.#change(scoreAt(event));
      });
    }
  }
}
