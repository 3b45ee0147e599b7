/** Error tags, as the server takes them. */

/** @typedef {import("../types.js").Sentence} Sentence */
/** @typedef {"output" | "source" | "reference"} Side */
/** @typedef {{side: Side, start: number, end: number}} Span */
/** @typedef {Span & {category: string, severity: string, by?: string}} Tag */
/** @typedef {{clean: boolean, tags: Tag[], dismissed: Tag[]}} Sheet One output's part of the answer. */

const FIELDS = /** @type {const} */ (["side", "start", "end", "category", "severity"]);

/**
 * @param {Tag} one
 * @param {Tag} other
 */
export function same(one, other) {
  return FIELDS.every((field) => one[field] === other[field]);
}

/** @param {Tag} tag */
export function nameOf({ category, severity, by }) {
  return [category.replaceAll("/", " › "), severity, by].filter(Boolean).join(" · ");
}

/**
 * The tag moved to the nearest place in another sentence that has the same words.
 * @param {Tag} tag
 * @param {Sentence} from
 * @param {Sentence} to
 * @returns {Tag | undefined}
 */
export function onSameWords(tag, from, to) {
  const words = from.tokens.slice(tag.start, tag.end);
  const starts = [...to.tokens.keys()].filter((start) =>
    words.every((word, step) => to.tokens[start + step] === word),
  );
  const start = starts.sort((one, other) => Math.abs(one - tag.start) - Math.abs(other - tag.start)).at(0);
  return start === undefined ? undefined : { ...tag, start, end: start + words.length };
}
