/** One system's output, with its tags and its score. */

import { button, html } from "../dom.js";
import { TextView } from "../text/view.js";
import { Slider } from "./slider.js";

export class Panel {
  list = html("ul", { class: "tags" });
  #clean;

  /**
   * @param {import("../types.js").Sentence} sentence
   * @param {string} title
   * @param {import("../types.js").Scheme} scheme
   * @param {object} listener
   * @param {() => void} listener.toggleClean
   * @param {() => void} listener.selectMark
   * @param {(score: number | null) => void} listener.score
   */
  constructor(sentence, title, scheme, listener) {
    this.title = title;
    this.view = new TextView(sentence);
    this.slider = scheme.scale && new Slider(scheme.scale, `Score of ${title}`, listener.score);
    this.mark = scheme.omission_mark ? button("[MISSING]", "", listener.selectMark) : null;
    this.mark?.classList.add("omission");
    // A score says that the output was read, so no tags then means no errors.
    this.#clean = scheme.scale ? null : button("No errors", "0", listener.toggleClean);
    this.element = html(
      "div",
      { class: "output", role: "group", "aria-label": title },
      html("header", {}, html("span", { class: "label" }, title), this.#clean ?? ""),
      html("div", { class: "marked", dir: sentence.direction }, this.view.element, " ", this.mark ?? ""),
      this.list,
      this.slider?.element ?? "",
    );
  }

  /** @param {import("./tags.js").Sheet} sheet */
  show({ clean, score }) {
    this.#clean?.setAttribute("aria-pressed", String(clean));
    this.slider?.show(score ?? null);
  }
}
