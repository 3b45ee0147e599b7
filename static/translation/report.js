/** The sentences of a report that stands alone. It holds them as JSON, and draws a few at a time. */

/**
 * @typedef {{name: string, output: number | null, html: string, scores: Record<string, number>}} Translation
 * @typedef {{line: number, document: string, text: string, html: string, translations: Translation[]}} Line
 */

const AT_A_TIME = 20;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (part("choices"));
/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @type {Line[]} */
const lines = JSON.parse(part("data").textContent ?? "[]");
/** @type {Line[]} those that fit the choices and are not drawn yet */
let waiting = [];

/** @param {Translation} translation */
const isChosen = ({ output }) => output !== null && ["", String(output)].includes(field("output").value);

/** @param {Line} line */
const likeliest = (line) =>
  Math.max(0, ...line.translations.filter(isChosen).map(({ scores }) => scores[field("kind").value] ?? 0));

/** @param {Line} line */
function fits(line) {
  return (
    ["", String(line.line)].includes(field("line").value) &&
    ["", line.document].includes(field("document").value) &&
    line.text.toLowerCase().includes(field("text").value.toLowerCase()) &&
    (!field("kind").value || likeliest(line) > 0)
  );
}

/** @param {Line} line */
function card(line) {
  const section = Object.assign(document.createElement("section"), { className: "card line" });
  /** @type {(className: string, textContent: string, innerHTML: string) => void} the HTML is escaped already */
  const add = (className, textContent, innerHTML) =>
    section.append(
      Object.assign(document.createElement("span"), { className, textContent }),
      Object.assign(document.createElement("div"), { innerHTML }),
    );
  add("muted", `Source, line ${line.line}`, line.html);
  for (const own of line.translations) {
    if (own.output === null || isChosen(own)) add(own.output === null ? "muted" : "maker", own.name, own.html);
  }
  return section;
}

function drawMore() {
  part("lines").append(...waiting.splice(0, AT_A_TIME).map(card));
  part("more").hidden = !waiting.length;
  document.dispatchEvent(new Event("lines-drawn"));
}

function choose() {
  waiting = lines.filter(fits).sort((one, other) => likeliest(other) - likeliest(one));
  part("count").textContent = `${waiting.length} of ${lines.length}`;
  part("lines").replaceChildren();
  drawMore();
}

for (const name of new Set(lines.map((line) => line.document).filter(Boolean))) {
  field("document").append(new Option(name, name));
}
for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => {
    form.reset();
    for (const [name, value] of new URLSearchParams(link.getAttribute("data-show") ?? "")) field(name).value = value;
    choose();
  });
}
form.addEventListener("input", choose);
form.addEventListener("submit", (event) => event.preventDefault());
part("more").addEventListener("click", drawMore);
choose();

export {};
