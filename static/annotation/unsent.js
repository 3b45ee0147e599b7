/** Runs on every signed-in page, and loads the courier if this person has unsent work on this device. */

const { person } = document.body.dataset;
const own = document.querySelector("[data-outbox]")?.getAttribute("data-outbox"); // a work page sends its own
const names = Object.keys(localStorage)
  .map((key) => key.split(":"))
  .filter(([kind, , owner]) => kind === "outbox" && owner === person)
  .map((parts) => parts.slice(0, 4).join(":"));

for (const name of new Set(names)) {
  if (name !== own) import("./saving/courier.js").then(({ deliver }) => deliver(name));
}

export {};
