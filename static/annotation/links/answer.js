/** The answer to a link item, and its changes. Nothing here changes an answer in place. */

/** @typedef {[number, number]} Cell Source and target index. */
/** @typedef {[number, number, boolean, ...string[]]} Link A cell, whether it is Sure, and its origin. */
/** @typedef {{side: "source" | "target", start: number, end: number, words: string[]}} Proposal */
/**
 * @typedef {object} Answer
 * @property {Link[]} links
 * @property {number[]} null_source
 * @property {number[]} null_target
 * @property {Cell[]} dismissed
 * @property {Proposal[]} [proposals] Corrections of the tokens, for a researcher to accept.
 * @property {boolean} [unrelated] The person says that the sentences do not translate each other.
 */
/** @typedef {"sure" | "possible" | "none"} Strength */

/** The index that stands for "no translation" on either side. */
export const NO_WORD = -1;
export const SIDES = /** @type {const} */ ([0, 1]);
export const SIDE_NAMES = /** @type {const} */ (["source", "target"]);

/** @param {Cell | Link} cell */
export const keyOf = (cell) => `${cell[0]} ${cell[1]}`;

/**
 * @template {Cell | Link} T
 * @param {T[]} cells
 * @param {(Cell | Link)[]} others
 */
function without(cells, others) {
  const keys = new Set(others.map(keyOf));
  return cells.filter((cell) => !keys.has(keyOf(cell)));
}

/**
 * @param {Answer} answer
 * @param {Cell} cell
 * @returns {Strength}
 */
export function strengthOf(answer, [source, target]) {
  const link = answer.links.find((link) => link[0] === source && link[1] === target);
  return link ? (link[2] ? "sure" : "possible") : "none";
}

/**
 * The offered cells that are neither linked nor turned down.
 * @param {Answer} answer
 * @param {Cell[]} offered
 */
export function undecided(answer, offered) {
  return without(offered, [...answer.links, ...answer.dismissed]).filter(
    ([source, target]) => !answer.null_source.includes(source) && !answer.null_target.includes(target),
  );
}

/**
 * Give cells one strength. A word that gains a link no longer lacks a translation.
 * @param {Answer} answer
 * @param {Cell[]} cells
 * @param {Strength} strength
 * @param {Cell[]} offered
 * @returns {Answer}
 */
export function withStrength(answer, cells, strength, offered) {
  const linked = strength === "none" ? [] : cells;
  const turnedDown = strength === "none" ? without(cells, without(cells, offered)) : [];
  /** @type {Link[]} */
  const links = linked.map(([source, target]) => [source, target, strength === "sure"]);
  return {
    ...answer,
    links: [...without(answer.links, cells), ...links],
    null_source: answer.null_source.filter((word) => !linked.some((cell) => cell[0] === word)),
    null_target: answer.null_target.filter((word) => !linked.some((cell) => cell[1] === word)),
    dismissed: [...without(answer.dismissed, cells), ...turnedDown],
  };
}

/**
 * Sure, then Possible, then none. A block of mixed strengths starts at Sure.
 * @param {Answer} answer
 * @param {Cell[]} cells
 * @returns {Strength}
 */
export function nextStrength(answer, cells) {
  const strengths = new Set(cells.map((cell) => strengthOf(answer, cell)));
  if (strengths.size > 1 || strengths.has("none")) return "sure";
  return strengths.has("sure") ? "possible" : "none";
}

/**
 * Mark words as having no translation, which removes their links. If all are marked, unmark them.
 * @param {Answer} answer
 * @param {0 | 1} side
 * @param {number[]} words
 * @returns {Answer}
 */
export function toggleUntranslated(answer, side, words) {
  const name = side ? "null_target" : "null_source";
  const others = answer[name].filter((word) => !words.includes(word));
  if (answer[name].length - others.length === words.length) return { ...answer, [name]: others };
  const links = answer.links.filter((link) => !words.includes(link[side]));
  return { ...answer, links, [name]: [...others, ...words] };
}
