/** Error tags and the answer that holds them, as the server takes them. Nothing here changes one in place. */

/** @typedef {import("../text/view.js").TextView} TextView */
/** @typedef {"output" | "source" | "reference" | "missing"} Side "missing" is the sign after a translation. */
/** @typedef {import("../text/view.js").TokenSpan & {side: Side}} Span */
/** @typedef {Span & {category: string, severity: string, by?: string}} Tag `by` is who suggests it. */
/** @typedef {{clean: boolean, tags: Tag[], dismissed: Tag[], score?: number | null}} Sheet One output's part. */
/** @typedef {{outputs: Sheet[]}} Answer */
/** @typedef {{panel: number, tag: Tag}} Placed A tag, and the output that has it, counted from the left. */

/** @type {Span} */
export const OMISSION_MARK = { side: "missing", start: 0, end: 0 };

/**
 * @param {Span} one
 * @param {Span} other
 */
export function sameSpan(one, other) {
  const fields = /** @type {const} */ (["side", "start", "end", "start_char", "end_char"]);
  return fields.every((field) => (one[field] ?? null) === (other[field] ?? null));
}

/**
 * Whether two tags are one error: the same words and category, whatever their severities.
 * @param {Tag} one
 * @param {Tag} other
 */
export function sameError(one, other) {
  return sameSpan(one, other) && one.category === other.category;
}

/**
 * @param {Span} one
 * @param {Span} other
 */
export function touches(one, other) {
  return (
    one.side === other.side && (one.side === "missing" || (one.start < other.end && other.start < one.end))
  );
}

/** @param {Tag} tag */
export function nameOf({ category, severity, by }) {
  return [category.replaceAll("/", " › "), severity, by].filter(Boolean).join(" · ");
}

/**
 * @param {Answer} answer
 * @param {number[]} panels
 * @param {(sheet: Sheet, panel: number) => Partial<Sheet>} changes
 * @returns {Answer}
 */
export function withSheets({ outputs }, panels, changes) {
  return {
    outputs: outputs.map((sheet, panel) =>
      panels.includes(panel) ? { ...sheet, ...changes(sheet, panel) } : sheet,
    ),
  };
}

/**
 * The tags with one more. It takes the place of `old`, or of a tag for the same error.
 * @param {Tag[]} tags
 * @param {Tag} tag
 * @param {Tag} old
 */
export function withTag(tags, { by, ...tag }, old) {
  /** @param {Tag} other */
  const yields = (other) => sameError(other, old) || sameError(other, tag);
  const place = tags.findIndex(yields);
  return tags.filter((other) => !yields(other)).toSpliced(place < 0 ? tags.length : place, 0, tag);
}

/**
 * The tag moved to the nearest place in another text that has the same words.
 * @param {Tag} tag
 * @param {TextView} from
 * @param {TextView} to
 * @returns {Tag | undefined}
 */
export function onSameWords(tag, from, to) {
  const words = from.sentence.tokens.slice(tag.start, tag.end);
  const starts = [...to.sentence.tokens.keys()].filter((start) =>
    words.every((word, step) => to.sentence.tokens[start + step] === word),
  );
  const start = starts.sort((one, other) => Math.abs(one - tag.start) - Math.abs(other - tag.start)).at(0);
  if (start === undefined) return undefined;
  const moved = { ...tag, start, end: start + words.length };
  if (tag.start_char == null || tag.end_char == null) return moved;
  const shift = to.sentence.ranges[start][0] - from.sentence.ranges[tag.start][0];
  const copy = { ...moved, start_char: tag.start_char + shift, end_char: tag.end_char + shift };
  return to.textOf(to.extentOf(copy)) === from.textOf(from.extentOf(tag)) ? copy : undefined;
}
