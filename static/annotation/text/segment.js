/** The layout that all judging shares: the source, perhaps a reference, and one to four translations. */

import { html, labelled, PHONE, set } from "../dom.js";
import { TextView } from "./view.js";

/** A segment with a longer source is a paragraph, and is set smaller. */
const LONG_SOURCE_TOKENS = 40;

/**
 * @param {import("../types.js").Sentence} source
 * @param {HTMLElement[]} given The boxes of the source, and of the reference if it is shown.
 * @param {HTMLElement[]} cards One for each translation.
 */
export function textsView(source, given, cards) {
  given[0].classList.add("source");
  if (PHONE.matches) set(given[0], { tabindex: 0, role: "group", "aria-label": "Source" }); // it may scroll
  const long = source.tokens.length > LONG_SOURCE_TOKENS;
  return html(
    "div",
    { class: long ? "texts long" : "texts", "data-outputs": cards.length },
    html("div", { class: "given" }, ...given),
    html("div", { class: "outputs" }, ...cards),
  );
}

/**
 * A segment of the document that this person does not judge.
 * @param {import("../types.js").Context} context
 */
export function contextView({ source, outputs }) {
  const cards = outputs.map((output) => html("div", { class: "output" }, new TextView(output).element));
  const texts = textsView(source, [labelled("Source", new TextView(source).element)], cards);
  return html("div", { class: "segment context" }, html("header", {}, "For context only"), texts);
}
