/** Building blocks of the editors. People's text enters the page as text nodes only. */

/** @typedef {import("./types.js").Sentence} Sentence */
/** @typedef {Record<string, string | number>} Attributes */

/** As in the style sheets. */
export const PHONE = matchMedia("(width < 700px)");

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = set(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 */
export function svg(tag, attributes = {}) {
  return set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function dialogById(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * A button that shows its key.
 * @param {Node | string} label
 * @param {string} key
 * @param {() => void} action
 */
export function button(label, key, action) {
  const element = html("button", { type: "button" }, label, ...(key ? [" ", html("kbd", {}, key)] : []));
  element.addEventListener("click", action);
  return element;
}

/**
 * A token, isolated from its neighbours. One without letters follows its sentence, so brackets face inward.
 * @param {string} token
 * @param {string} direction
 */
export function isolated(token, direction) {
  return html("bdi", /\p{L}/u.test(token) ? {} : { dir: direction }, token);
}

/**
 * A sentence in its own language and direction, with each token isolated and numbered.
 * @param {Sentence} sentence
 * @param {string} className
 */
export function sentenceView({ tokens, language, direction }, className = "sentence") {
  const words = tokens.map((token, index) =>
    set(isolated(token, direction), { class: "word", "data-index": index }),
  );
  const element = html("p", { class: className, lang: language, dir: direction });
  element.append(...words.flatMap((word) => [word, " "]));
  if (!words.length) element.append(html("span", { class: "nothing", lang: "en" }, "(empty)"));
  return { element, words };
}

/**
 * @param {string} label
 * @param {...Node} children
 */
export function labelled(label, ...children) {
  return html("div", { class: "labelled" }, html("span", { class: "label" }, label), ...children);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * The whole numbers from one end to the other, both included, rising.
 * @param {number} one
 * @param {number} other
 */
export function between(one, other) {
  return Array.from({ length: Math.abs(one - other) + 1 }, (_, step) => Math.min(one, other) + step);
}
