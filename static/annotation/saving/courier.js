/** Sends the changes that a closed work page left on this device, and shows those that still wait. */

import { html } from "../dom.js";
import { Connection, persist } from "./api.js";
import { Outbox } from "./outbox.js";
import { refusalLines } from "./refusals.js";

/** @param {number} count */
function items(count) {
  return count === 1 ? "1 item" : `${count} items`;
}

/**
 * @param {Outbox} outbox
 * @param {string | undefined} editorUrl
 * @param {() => void} redraw
 */
function report(outbox, editorUrl, redraw) {
  const conflicts = outbox.refused.filter(({ refusal }) => refusal?.code === "conflict");
  const others = outbox.refused.filter((change) => !conflicts.includes(change));
  const lines = refusalLines(others, (changes) => {
    for (const change of changes) outbox.discard(change);
    redraw();
  });
  if (conflicts.length) {
    const link = html("a", { href: `${editorUrl}?task=${conflicts[0].task}` }, "Choose which version counts");
    lines.push(html("p", {}, `Your work on ${items(conflicts.length)} was also changed elsewhere. `, link));
  }
  if (outbox.waiting.length) {
    lines.push(
      html("p", {}, `Your work on ${items(outbox.waiting.length)} waits on this device to be sent.`),
    );
  }
  return lines;
}

/** @param {string} name Of an outbox. */
export async function deliver(name) {
  const notice = html("div", { class: "notice warning unsent", role: "status" });
  notice.append(html("p", {}, "Some of your work waits on this device to be sent."));
  document.querySelector("main")?.prepend(notice);

  const connection = new Connection(name);
  const campaign = await persist(
    () => connection.locate(),
    () => {},
  );
  const editorUrl = connection.adjudicating ? campaign?.adjudicationUrl : campaign?.workUrl;
  const sent = new Set();
  const redraw = () => {
    const lines = report(outbox, editorUrl, redraw);
    notice.classList.replace(lines.length ? "success" : "warning", lines.length ? "warning" : "success");
    if (sent.size)
      lines.push(html("p", {}, `Your kept work on ${items(sent.size)} has been sent and saved.`));
    notice.hidden = !lines.length;
    notice.replaceChildren(html("b", {}, campaign?.title ?? "A campaign that is gone"), ...lines);
  };
  const outbox = new Outbox(connection, campaign?.tasksUrl ?? null, {
    status: redraw,
    applied: (change) => sent.add(change.task),
  });
  await outbox.flushAndRetry();
  redraw();
}
