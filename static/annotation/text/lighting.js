/** Pointing at a word lights the words that it is linked to in the other text. */

/** @typedef {import("./view.js").TextView} TextView */
/** @typedef {import("./view.js").TokenSpan} TokenSpan */

export class Lighting {
  /** @type {[TextView, TokenSpan] | null} What stays lit while the pointer is elsewhere. */
  #held = null;
  #source;
  #outputs;
  #links;

  /**
   * @param {TextView} source
   * @param {TextView[]} outputs
   * @param {[number, number][][]} links For each output, pairs of a source token and one of its own.
   */
  constructor(source, outputs, links) {
    this.#source = source;
    this.#outputs = outputs;
    this.#links = links;
    for (const view of [source, ...outputs]) {
      /** @param {PointerEvent} event */
      const point = ({ clientX, clientY }) => {
        const word = view.words[view.wordAt(clientX, clientY)];
        const span = word && view.spanOf(word);
        this.#light(span ? [view, span] : null);
      };
      view.element.addEventListener("pointermove", point);
      view.element.addEventListener("pointerdown", point);
      view.element.addEventListener(
        "pointerleave",
        (event) => event.pointerType === "touch" || this.#light(this.#held),
      );
    }
  }

  /** @param {[TextView, TokenSpan] | null} selection */
  hold(selection) {
    this.#held = selection;
    this.#light(selection);
  }

  /** @param {[TextView, TokenSpan] | null} pointed */
  #light(pointed) {
    const [view, span] = pointed ?? [];
    /** @param {number} token */
    const inside = (token) => span !== undefined && span.start <= token && token < span.end;
    const own = this.#links[this.#outputs.findIndex((output) => output === view)] ?? [];
    this.#source.light(own.filter(([, target]) => inside(target)).map(([source]) => source));
    this.#outputs.forEach((output, index) => {
      const links = view === this.#source ? this.#links[index] : [];
      output.light(links.filter(([source]) => inside(source)).map(([, target]) => target));
    });
  }
}
