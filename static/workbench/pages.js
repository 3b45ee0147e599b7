/** What every page does: confirmations, copying, conditional fields, previews and live parts. */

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

document.querySelectorAll("form").forEach(showFieldsThatApply);

document.addEventListener("change", ({ target }) => {
  const form = target instanceof Element ? target.closest("form") : null;
  if (!form) return;
  showFieldsThatApply(form);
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

for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, (event) => {
    const { target, requestConfig, xhr } = /** @type {CustomEvent} */ (event).detail;
    if (requestConfig.verb !== "post") return;
    const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
    notice.textContent =
      xhr.status === 507
        ? JSON.parse(xhr.responseText).detail
        : "The server did not take that. Check the connection and any file's size, then try again.";
    target.replaceChildren(notice);
  });
}

export {};
