/** Two translations, and one key for the verdict. */

import { button, html, labelled, sentenceView } from "./dom.js";

/** @typedef {import("./types.js").Sentence} Sentence */
/** @typedef {{source: Sentence, reference: Sentence | null, outputs: (Sentence & {differing: number[]})[]}} Content */

const VERDICTS = [
  { verdict: "left", label: "Left is better", shown: "←", keys: ["ArrowLeft", "1"] },
  { verdict: "equal", label: "Equal", shown: "↓", keys: ["ArrowDown", "2", "="] },
  { verdict: "right", label: "Right is better", shown: "→", keys: ["ArrowRight", "3"] },
];

export class JudgmentsEditor {
  #buttons;

  /** @param {import("./types.js").Host} host */
  constructor(host) {
    /** @type {Content} */
    const { source, reference, outputs } = host.content;
    this.#buttons = VERDICTS.map(({ verdict, label, shown }) =>
      button(label, shown, () => {
        host.finish({ verdict });
        host.say(`You chose: ${label}. Z undoes it.`);
      }),
    );
    const cards = outputs.map((output, side) => {
      const { element, words } = sentenceView(output);
      for (const index of output.differing) words[index].classList.add("differs");
      return html("div", { class: "output" }, labelled(side ? "Right" : "Left", element));
    });
    this.element = html(
      "div",
      { class: "judgments" },
      labelled("Source", sentenceView(source).element),
      reference ? labelled("Reference", sentenceView(reference).element) : "",
      html("div", { class: "outputs" }, ...cards),
      html("div", { class: "verdicts", role: "group", "aria-label": "Verdict" }, ...this.#buttons),
    );
  }

  /** @param {{verdict: string | null}} answer */
  show(answer) {
    VERDICTS.forEach(({ verdict }, index) => {
      this.#buttons[index].setAttribute("aria-pressed", String(verdict === answer.verdict));
    });
  }

  /** @param {string} key */
  press(key) {
    const chosen = this.#buttons[VERDICTS.findIndex(({ keys }) => keys.includes(key))];
    chosen?.click();
    return chosen !== undefined;
  }

  /** @param {{verdict: string | null}} answer */
  problem(answer) {
    return answer.verdict ? "" : "Choose left, equal or right.";
  }
}
