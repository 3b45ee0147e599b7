/** Keys and drags, made alike across keyboard layouts, mice and fingers. */

const HOLD_MS = 250;

/**
 * The key's name, with letters in lower case. On a layout without Latin letters, its place stands in.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  if (event.key === "؟") return "?";
  if (/^[a-z0-9?=.]$/i.test(event.key)) return event.key.toLowerCase();
  if (event.code === "Period") return ".";
  return /^(?:Key|Digit)(.)$/.exec(event.code)?.[1]?.toLowerCase() ?? event.key;
}

/**
 * How far a key moves along a sentence, as the eye sees it.
 * @param {string} key
 * @param {string} direction
 */
export function stepAlong(key, direction) {
  const forward = direction === "rtl" ? -1 : 1;
  return { ArrowRight: forward, ArrowLeft: -forward, Home: -Infinity, End: Infinity }[key] ?? 0;
}

/**
 * Follow clicks and drags. A finger that moves at once scrolls; one that rests first drags.
 * @template T
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => T | null} locate What lies under the pointer.
 * @param {(from: T, to: T, released: boolean, shift: boolean) => void} update
 */
export function onDrag(element, locate, update) {
  /** @type {{from: T, to: T, since: number} | null} */
  let drag = null;
  let moved = false;
  element.addEventListener("pointerdown", (event) => {
    const from = event.button === 0 ? locate(event) : null;
    drag = from === null ? null : { from, to: from, since: event.timeStamp };
    moved = false;
    if (drag) element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (drag && event.pointerType === "touch" && !moved && event.timeStamp - drag.since < HOLD_MS)
      drag = null;
    if (!drag) return;
    moved = true;
    drag.to = locate(event) ?? drag.to;
    update(drag.from, drag.to, false, event.shiftKey);
  });
  element.addEventListener("pointerup", (event) => {
    if (drag) update(drag.from, drag.to, true, event.shiftKey);
    drag = null;
  });
  element.addEventListener("pointercancel", () => (drag = null));
  element.addEventListener("contextmenu", (event) => drag && event.preventDefault());
  element.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });
}

/**
 * Follow clicks and drags over the numbered words in an element.
 * @param {HTMLElement} element
 * @param {(from: number, to: number, released: boolean, shift: boolean) => void} update
 */
export function onWordDrag(element, update) {
  /** @param {PointerEvent} event */
  const locate = (event) => {
    const word = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-index]");
    return word && element.contains(word) ? Number(word.getAttribute("data-index")) : null;
  };
  onDrag(element, locate, update);
}
