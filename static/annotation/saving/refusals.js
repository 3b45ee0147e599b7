/** Tells a person which of their changes the server has not applied, and why. */

import { button, html } from "../dom.js";

/** @typedef {import("../types.js").Change} Change */

const RESENT = {
  closed: " It is sent again if the campaign reopens.",
  removed: " It is sent again if you are added back.",
};

/**
 * One paragraph for each cause.
 * @param {Change[]} changes
 * @param {(changes: Change[]) => void} dismiss
 */
export function refusalLines(changes, dismiss) {
  return [...new Set(changes.map(({ refusal }) => refusal?.detail))].map((detail) => {
    const alike = changes.filter(({ refusal }) => refusal?.detail === detail);
    const numbers = [...new Set(alike.flatMap(({ number }) => number ?? []))].sort(
      (one, other) => one - other,
    );
    const items = numbers.length ? ` (item${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")})` : "";
    const outlook = RESENT[/** @type {keyof RESENT} */ (alike[0].refusal?.code)] ?? "";
    const cause = `${detail}${outlook} `;
    return html(
      "p",
      {},
      html("b", {}, `Not saved${items}. `),
      cause,
      button("Dismiss", "", () => dismiss(alike)),
    );
  });
}
