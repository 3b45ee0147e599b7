/** What can be done to the selected words, or to the tag on them. No button moves as tags come and go. */

import { between, button, html, set } from "../dom.js";

/** @typedef {import("./selection.js").Selection} Selection */

/**
 * @typedef {object} Listener
 * @property {(severity: string) => void} rate
 * @property {() => void} remove
 * @property {() => void} toggleLetters
 * @property {(letter: number) => void} tapLetter
 * @property {() => void} close
 */

export class Toolbar {
  #listener;
  #subject = html("span", { class: "subject" });
  #letters = html("div", { class: "letters", role: "group", "aria-label": "Letters" });
  #question = html("div", { class: "question", role: "group", "aria-label": "Which translation" });
  #severities;
  #narrow;
  #remove;

  /**
   * @param {string[]} severities
   * @param {Listener} listener
   */
  constructor(severities, listener) {
    this.#listener = listener;
    this.#severities = new Map(
      severities.map((name, place) => [name, button(name, String(place + 1), () => listener.rate(name))]),
    );
    this.#narrow = button("Letters", ".", listener.toggleLetters);
    this.#remove = button("Remove", "Del", listener.remove);
    const close = set(button("✕", "", listener.close), { class: "close", "aria-label": "Close" });
    const commands = [...this.#severities.values(), this.#narrow, this.#remove, close];
    this.element = html(
      "div",
      { class: "tagbar" },
      this.#question,
      this.#letters,
      html("div", { class: "commands" }, this.#subject, ...commands),
    );
    this.ask(null);
  }

  /**
   * @param {object} state
   * @param {(Node | string)[]} state.subject What the buttons would act on.
   * @param {string | null} state.severity The tag's, if there is a tag.
   * @param {boolean} state.canRate
   * @param {boolean} state.canRemove
   * @param {Selection | null} state.selection
   * @param {boolean} state.spelling Whether the letters are spread out.
   */
  show({ subject, severity, canRate, canRemove, selection, spelling }) {
    this.#subject.replaceChildren(...subject);
    for (const [name, choice] of this.#severities) {
      set(choice, { "aria-pressed": String(name === severity) }).disabled = !canRate;
    }
    this.#remove.disabled = !canRemove;
    set(this.#narrow, { "aria-pressed": String(spelling) }).disabled = !selection?.extent;
    this.#letters.hidden = !spelling;
    if (spelling && selection) this.#spell(selection);
  }

  /** @param {(Node | string)[] | null} question With the buttons that answer it. */
  ask(question) {
    this.#question.hidden = !question;
    this.#question.replaceChildren(...(question ?? []));
  }

  /**
   * A button for each letter of the selected words, large enough for a finger.
   * @param {Selection} selection
   */
  #spell({ text: { view }, scope, letters }) {
    const chosen = letters ? between(letters.anchor, letters.cursor) : [];
    const buttons = (scope ? between(scope.anchor, scope.cursor) : []).map((letter) => {
      const choice = button(view.textOf(view.letters[letter]), "", () => this.#listener.tapLetter(letter));
      if (!choice.textContent?.trim()) set(choice, { "aria-label": "space" });
      return set(choice, { "aria-pressed": String(chosen.includes(letter)) });
    });
    set(this.#letters, { dir: view.sentence.direction }).replaceChildren(...buttons);
  }
}
