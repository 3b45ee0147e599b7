/** Two translations, and one key for the verdict. */

import { button, html, labelled } from "./dom.js";
import { Lighting } from "./text/lighting.js";
import { textsView } from "./text/segment.js";
import { TextView } from "./text/view.js";

/** @typedef {import("./types.js").Sentence} Sentence */
/** @typedef {{verdict: string | null}} Answer */

/**
 * @typedef {object} Content
 * @property {Sentence} source
 * @property {Sentence | null} reference
 * @property {(Sentence & {differing: number[]})[]} outputs
 * @property {[number, number][][] | null} [links]
 */

const VERDICTS = [
  { verdict: "left", shown: "←", keys: ["ArrowLeft", "1"] },
  { verdict: "equal", shown: "↓", keys: ["ArrowDown", "2", "="] },
  { verdict: "right", shown: "→", keys: ["ArrowRight", "3"] },
];

/**
 * A side's name. On a narrow screen the two translations stand one above the other.
 * @param {number} side
 */
function nameOf(side) {
  const beside = html("span", { class: "when-beside" }, side ? "Right" : "Left");
  return html("span", {}, beside, html("span", { class: "when-stacked" }, side ? "Lower" : "Upper"));
}

export class JudgmentsEditor {
  #buttons;
  #outcomes = [0, 1].map(() => html("span", { class: "badge running" }));

  /** @param {import("./types.js").Host} host */
  constructor(host) {
    /** @type {Content} */
    const { source, reference, outputs, links } = host.content;
    this.#buttons = VERDICTS.map(({ verdict, shown }) => {
      const label = verdict === "equal" ? html("span", {}, "Equal") : nameOf(Number(verdict === "right"));
      if (verdict !== "equal") label.append(" is better");
      return button(label, shown, () => {
        const words = label.innerText;
        host.finish({ verdict });
        host.say(`You chose: ${words}. Undo takes it back.`);
      });
    });
    const sourceView = new TextView(source);
    const views = outputs.map((output) => new TextView(output));
    const cards = views.map((view, side) => {
      const differing = outputs[side].differing.map((token) =>
        view.extentOf({ start: token, end: token + 1 }),
      );
      view.paint(differing.map((extent) => ({ ...extent, classes: ["differs"] })));
      const head = html("header", {}, html("span", { class: "label" }, nameOf(side)), this.#outcomes[side]);
      return html("div", { class: "output" }, head, view.element);
    });
    if (links) new Lighting(sourceView, views, links);
    const given = [labelled("Source", sourceView.element)];
    if (reference) given.push(labelled("Reference", new TextView(reference).element));
    this.element = html("div", { class: "judgments" }, textsView(source, given, cards));
  }

  enter() {
    return html("div", { class: "verdicts", role: "group", "aria-label": "Verdict" }, ...this.#buttons);
  }

  /** @param {Answer} answer */
  show(answer) {
    VERDICTS.forEach(({ verdict }, index) => {
      this.#buttons[index].setAttribute("aria-pressed", String(verdict === answer.verdict));
    });
    ["left", "right"].forEach((side, index) => {
      const better = answer.verdict === side ? "Better" : "";
      this.#outcomes[index].textContent = answer.verdict === "equal" ? "Equal" : better;
    });
  }

  /** @param {string} key */
  press(key) {
    const chosen = this.#buttons[VERDICTS.findIndex(({ keys }) => keys.includes(key))];
    chosen?.click();
    return chosen !== undefined;
  }

  /** @param {Answer} answer */
  problem(answer) {
    return answer.verdict ? "" : "Choose the better translation, or Equal.";
  }
}
