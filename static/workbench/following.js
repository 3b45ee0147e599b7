/** Lists follow their jobs: a badge shows its job's progress, and its table is renewed when the job ends. */

const INTERVAL = 1500; // milliseconds

/** The badges of active jobs, apart from those in parts that htmx renews. */
function badges() {
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("main [data-job]"));
  return [...all].filter((badge) => !badge.closest('[hx-trigger*="every"]'));
}

/** @param {string} url */
async function load(url) {
  const reply = await fetch(url, { redirect: "error" }); // a redirect would lead to the sign-in page
  if (!reply.ok) throw new Error(reply.statusText);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

/**
 * Put a table's new rows in place of the old, and keep what the person has ticked in them.
 * @param {Element} table
 * @param {Element} fresh
 */
function renew(table, fresh) {
  const before = [...table.querySelectorAll("input")];
  for (const box of fresh.querySelectorAll("input")) {
    const same = before.find((old) => old.name === box.name && old.value === box.value);
    if (same) box.checked = same.checked;
  }
  table.replaceWith(fresh);
  /** @type {any} */ (window).htmx.process(fresh);
}

/** @param {HTMLElement[]} ended badges whose jobs have ended */
async function showResults(ended) {
  const lazy = ended.map((badge) => badge.closest('[hx-trigger*="jobs-changed"]')).filter(Boolean);
  if (lazy.length) return void document.body.dispatchEvent(new Event("jobs-changed"));
  /** @param {Document} page */
  const tablesOf = (page) => [...page.querySelectorAll("main table:not([hx-get] table)")];
  const fresh = tablesOf(await load(location.href));
  const tables = tablesOf(document);
  if (fresh.length !== tables.length) return location.reload(); // the result brought a new part of the page
  tables.forEach((table, index) => {
    if (ended.some((badge) => table.contains(badge))) renew(table, fresh[index]);
  });
  for (const badge of ended) badge.remove();
}

async function follow() {
  const [first] = badges();
  if (!first || document.hidden) return;
  const active = await load(String(first.dataset.jobsUrl));
  const ended = [];
  for (const badge of badges()) {
    const now = active.querySelector(`[data-job="${badge.dataset.job}"]`);
    if (!now) ended.push(badge);
    else if (!("fixed" in badge.dataset)) badge.replaceWith(now.cloneNode(true)); // a study's says "running"
  }
  if (ended.length) await showResults(ended);
}

export async function followJobs() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    await follow().catch(() => {}); // the server may be restarting: the next round asks again
  }
}
