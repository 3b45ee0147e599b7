/** What every page does: confirmations, copying, conditional fields, previews and live parts. */

import { followJobs } from "./following.js";

/** @param {HTMLFormElement} form */
function showFieldsThatApply(form) {
  for (const field of form.querySelectorAll("[data-shown-when]")) {
    if (!(field instanceof HTMLElement) || !field.dataset.shownWhen) continue;
    const [name, values] = /** @type {[string, string[]]} */ (JSON.parse(field.dataset.shownWhen));
    field.hidden = !new FormData(form).getAll(name).some((value) => values.includes(String(value)));
    for (const input of field.querySelectorAll("input, select, textarea")) {
      input.toggleAttribute("disabled", field.hidden);
    }
  }
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const SELECT_ARROW = 36; // pixels of a select box that its padding and arrow take

/**
 * A select box cannot wrap, so a choice that it cuts off is written out below it.
 * @param {HTMLSelectElement} select
 */
function showWholeChoice(select) {
  const text = select.selectedOptions[0]?.text ?? "";
  const { fontSize, fontFamily } = getComputedStyle(select);
  ruler.font = `${fontSize} ${fontFamily}`;
  if (select.nextElementSibling?.matches(".whole-choice")) select.nextElementSibling.remove();
  if (!select.multiple && select.clientWidth && ruler.measureText(text).width > select.clientWidth - SELECT_ARROW) {
    const whole = { className: "whole-choice", textContent: text, ariaHidden: "true", dir: "auto" };
    select.after(Object.assign(document.createElement("span"), whole));
  }
}

document.querySelectorAll("form").forEach(showFieldsThatApply);
const widths = new ResizeObserver((entries) =>
  requestAnimationFrame(() => entries.forEach(({ target }) => showWholeChoice(/** @type {HTMLSelectElement} */ (target)))),
);
for (const select of document.querySelectorAll(".field > select")) widths.observe(select);

document.addEventListener("change", ({ target }) => {
  const form = target instanceof Element ? target.closest("form") : null;
  if (!form) return;
  showFieldsThatApply(form);
  if (target instanceof HTMLSelectElement && target.matches(".field > select")) showWholeChoice(target);
  if (!form.matches(":invalid")) form.dispatchEvent(new Event("complete"));
  if ("submitOnChange" in form.dataset) form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A wrong value inside a closed "More settings" would otherwise block the form without a word.
document.addEventListener(
  "invalid",
  ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""),
  true,
);

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
  if ("back" in target.dataset && document.referrer.startsWith(location.origin) && history.length > 1) {
    event.preventDefault();
    history.back(); // which, unlike the link, keeps what was typed there
  }
  const input = document.getElementById(target.dataset.copy ?? "");
  if (input instanceof HTMLInputElement) {
    input.select();
    // navigator.clipboard needs HTTPS, which a server on a lab's network seldom has.
    if (document.execCommand("copy")) target.textContent = "Copied";
  }
});

/** @type {string | null | undefined} */
let activeJobs;
document.addEventListener("htmx:afterSettle", () => {
  const now = document.querySelector("[data-active-jobs]")?.getAttribute("data-active-jobs");
  if (activeJobs && now !== activeJobs) document.body.dispatchEvent(new Event("jobs-changed"));
  activeJobs = now;
});

followJobs();

/** @param {XMLHttpRequest} xhr a request that failed */
function causeOf(xhr) {
  if (xhr.getResponseHeader("Content-Type") === "application/json") return JSON.parse(xhr.responseText).detail;
  return "The server did not take that. Check the connection and any file's size, then try again.";
}

// A failed post says why where its answer would have gone. A part that polls says only that the sign-in ended.
for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, (event) => {
    const { target, requestConfig, xhr } = /** @type {CustomEvent} */ (event).detail;
    const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
    notice.textContent = causeOf(xhr);
    if (requestConfig.verb === "post") {
      target.replaceChildren(notice);
    } else if (xhr.status === 401 && !document.getElementById("signed-out")) {
      document.querySelector("main")?.prepend(Object.assign(notice, { id: "signed-out" }));
    }
  });
}
