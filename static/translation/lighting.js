/**
 * Pointing at a word, or focusing it, lights what it is linked to in the source and in every translation.
 * The source of a `.line` has `data-source`, each translation has `data-links`, and each word is an `a`.
 */

const SENTENCES = "[data-source], [data-links]";
const WORDS = "a:not(.rest)";

/** @param {Element} sentence */
const wordsOf = (sentence) => /** @type {HTMLElement[]} */ ([...sentence.querySelectorAll(WORDS)]);

/** @param {Element} sentence */
const linksOf = (sentence) =>
  (sentence.getAttribute("data-links") ?? "").split(" ").filter(Boolean).map((link) => link.split("-").map(Number));

/**
 * The source words behind a word, or behind a note of omitted ones.
 * @param {Element} pointed
 */
function sourcePlaces(pointed) {
  const sentence = pointed.closest(SENTENCES);
  if (!sentence) {
    const [start, stop] = String(pointed.getAttribute("data-omitted")).split(" ").map(Number);
    return Array.from({ length: stop - start }, (_, step) => start + step);
  }
  const place = wordsOf(sentence).findIndex((word) => word === pointed);
  if (sentence.hasAttribute("data-source")) return [place];
  return linksOf(sentence).filter(([, target]) => target === place).map(([source]) => source);
}

/** @param {EventTarget | null} target */
function light(target) {
  for (const word of document.querySelectorAll(".lit")) word.classList.remove("lit");
  const pointed = target instanceof Element && target.closest(`[data-omitted], :is(${SENTENCES}) ${WORDS}`);
  if (!pointed) return;
  const places = sourcePlaces(pointed);
  pointed.classList.add("lit");
  for (const sentence of pointed.closest(".line")?.querySelectorAll(SENTENCES) ?? []) {
    const linked = linksOf(sentence).filter(([source]) => places.includes(source)).map(([, place]) => place);
    const words = wordsOf(sentence);
    for (const place of sentence.hasAttribute("data-source") ? places : linked) words[place]?.classList.add("lit");
  }
}

/** Make each sentence one stop for the Tab key. */
function makeStops() {
  for (const sentence of document.querySelectorAll(SENTENCES)) {
    if (sentence.querySelector("[tabindex]")) continue;
    wordsOf(sentence).forEach((word, place) => (word.tabIndex = place ? -1 : 0));
  }
}

/** @param {KeyboardEvent} event */
function move(event) {
  const word = event.target instanceof HTMLElement && event.target.matches(WORDS) ? event.target : null;
  const sentence = word?.closest(SENTENCES);
  if (!word || !sentence || event.altKey || event.ctrlKey || event.metaKey) return;
  const words = wordsOf(sentence);
  const place = words.indexOf(word);
  const ahead = sentence.getAttribute("dir") === "rtl" ? -1 : 1;
  /** @type {Record<string, number>} */
  const places = { ArrowRight: place + ahead, ArrowLeft: place - ahead, Home: 0, End: words.length - 1 };
  const next = words[places[event.key]];
  if (!next) return;
  event.preventDefault();
  word.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

document.addEventListener("pointerover", (event) => light(event.target));
document.addEventListener("focusin", (event) => light(event.target));
document.addEventListener("focusout", () => light(null));
document.addEventListener("keydown", move);
document.addEventListener("lines-drawn", makeStops);
makeStops();

export {};
