/** Proposing to split, join or respell words, or saying that a pair is no translation. A researcher decides. */

import { button, html, labelled, sentenceView } from "../dom.js";
import { onWordDrag } from "../input.js";
import { SIDE_NAMES, SIDES } from "./answer.js";

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {import("./answer.js").Answer} Answer */
/** @typedef {import("./answer.js").Proposal} Proposal */
/** @typedef {{side: 0 | 1, start: number, end: number}} Span Words of one side. `end` is exclusive. */

// The server's limits. A proposal beyond them would keep the whole answer from being saved.
const MAX_LETTERS = 500;
const MAX_PROPOSALS = 50;

/**
 * The tokens that typed text stands for. They are in lower case if the sentence's were made so.
 * @param {string} typed
 * @param {Sentence} sentence
 */
function tokensOf(typed, { raw, tokens }) {
  const lowered = tokens.every((token) => token === token.toLowerCase()) && raw !== raw.toLowerCase();
  return (lowered ? typed.toLowerCase() : typed).split(/[\s\p{Cc}\p{Cs}]+/u).filter(Boolean);
}

/**
 * @param {string[]} old
 * @param {string[]} words
 */
function problemWith(old, words) {
  if (!words.length) return "Type the right words. To remove a word, join it with its neighbour.";
  if (words.join("").length > MAX_LETTERS) return `A correction has at most ${MAX_LETTERS} characters.`;
  if (old.length > 1 && words.length > 1) return "Joined words become one word, so type no space.";
  return old.join(" ") === words.join(" ") ? "Change the word first. A space splits it." : "";
}

/**
 * A line for each thing that the person has proposed, with a button that takes it back.
 * @param {Answer} answer
 * @param {Sentence[]} sentences
 * @param {(answer: Answer) => void} change
 */
export function proposalLines(answer, sentences, change) {
  const proposals = answer.proposals ?? [];
  /** @type {(text: (Node | string)[], without: Answer) => HTMLElement} */
  const line = (text, without) =>
    html(
      "li",
      {},
      html("span", {}, ...text),
      button("Withdraw", "", () => change(without)),
    );
  const lines = proposals.map((proposal) => {
    const { side, start, end, words } = proposal;
    const old = sentences[SIDE_NAMES.indexOf(side)].tokens.slice(start, end);
    const text = [
      "You proposed “",
      html("bdi", {}, old.join(" ")),
      "” → “",
      html("bdi", {}, words.join(" ")),
      "”",
    ];
    return line(text, { ...answer, proposals: proposals.filter((other) => other !== proposal) });
  });
  const unrelated = line(["You said that this pair is no translation"], { ...answer, unrelated: false });
  return answer.unrelated ? [...lines, unrelated] : lines;
}

export class ProposalDialog {
  /** @type {Span} */
  #span = { side: 0, start: 0, end: 1 };
  #sentences;
  #views;
  #answer;
  #host;
  #input = html("input", {
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    autocorrect: "off",
    spellcheck: "false",
  });
  #problem = html("p", { class: "errorlist", role: "alert" });
  #join = button("Join with the next word", "", () =>
    this.#choose({ ...this.#span, end: this.#span.end + 1 }),
  );

  /**
   * @param {Sentence[]} sentences
   * @param {() => Answer} answer Gives the present one.
   * @param {(side: 0 | 1) => Span} selection Gives the words that the editor has selected.
   * @param {import("../types.js").Host} host
   */
  constructor(sentences, answer, selection, host) {
    this.#sentences = sentences;
    this.#answer = answer;
    this.#host = host;
    this.#views = sentences.map((sentence) => sentenceView(sentence));
    for (const side of SIDES) {
      onWordDrag(this.#views[side].element, (from, to, released) => {
        this.#choose({ side, start: Math.min(from, to), end: Math.max(from, to) + 1 }, released);
      });
    }
    const otherSide = () => this.#choose(selection(this.#span.side ? 0 : 1));
    const form = html(
      "form",
      {},
      html("label", { class: "typed" }, "Should be", this.#input),
      this.#problem,
      html(
        "p",
        { class: "actions" },
        html("button", { class: "primary" }, "Propose"),
        this.#join,
        button("Other sentence", "", otherSide),
      ),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#propose();
    });
    this.element = html(
      "dialog",
      { class: "proposing", "aria-label": "Correct the text" },
      html(
        "div",
        { class: "heading" },
        html("h2", {}, "Correct the text"),
        button("Close", "Esc", () => this.element.close()),
      ),
      html(
        "p",
        { class: "muted" },
        "Choose a word, and type a space to split it, or mend its spelling. A researcher decides.",
      ),
      ...["Source", "Target"].map((label, side) => labelled(label, this.#views[side].element)),
      form,
      html(
        "p",
        { class: "unrelated" },
        button("These sentences do not translate each other", "", () => this.#sayUnrelated()),
      ),
    );
    // Otherwise the next Enter would press the button that opened the dialog.
    this.element.addEventListener("close", () =>
      document.getElementById("stage")?.focus({ preventScroll: true }),
    );
  }

  /** @param {Span} span */
  open(span) {
    this.element.showModal();
    this.#choose(span);
  }

  /**
   * @param {Span} span
   * @param {boolean} settled Whether the choice is made, so that typing can begin.
   */
  #choose(span, settled = true) {
    this.#span = span;
    this.#views.forEach(({ words }, side) => {
      words.forEach((word, at) =>
        word.classList.toggle("selected", side === span.side && at >= span.start && at < span.end),
      );
    });
    this.#input.value = this.#old.join("");
    this.#input.lang = this.#sentences[span.side].language;
    this.#problem.textContent = "";
    this.#join.disabled = span.end >= this.#sentences[span.side].tokens.length;
    if (!settled) return;
    this.#views[span.side].words[span.start].scrollIntoView({ block: "nearest" });
    this.#input.focus();
  }

  get #old() {
    const { side, start, end } = this.#span;
    return this.#sentences[side].tokens.slice(start, end);
  }

  /** A new proposal for a word takes the place of an earlier one. */
  #propose() {
    const { start, end } = this.#span;
    const side = SIDE_NAMES[this.#span.side];
    const words = tokensOf(this.#input.value, this.#sentences[this.#span.side]);
    const answer = this.#answer();
    const others = (answer.proposals ?? []).filter(
      (own) => own.side !== side || own.end <= start || own.start >= end,
    );
    const tooMany = others.length >= MAX_PROPOSALS ? "That is as many as one pair can have." : "";
    this.#problem.textContent = problemWith(this.#old, words) || tooMany;
    if (this.#problem.textContent) return;
    this.element.close();
    this.#host.change({ ...answer, proposals: [...others, { side, start, end, words }] });
    this.#host.say("Proposed. Go on with the words as they are: your links will carry over.");
  }

  #sayUnrelated() {
    this.element.close();
    this.#host.change({ ...this.#answer(), unrelated: true });
    this.#host.say("A researcher will see it. Press Skip or Done to go on.");
  }
}
