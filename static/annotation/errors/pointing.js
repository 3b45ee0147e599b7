/** Selecting with a mouse or a finger. */

import { onDrag } from "../input.js";
import { Selection } from "./selection.js";

/** @typedef {import("./selection.js").Text} Text */

/** A pointer that has moved less has clicked. */
const DRAG_PIXELS = 5;

/**
 * A drag snaps to words. It takes letters with Alt, and within a word that was selected beforehand.
 * @param {Text} text
 * @param {object} listener
 * @param {() => Selection | null} listener.current
 * @param {(selection: Selection, released: boolean) => void} listener.select
 */
export function onSelecting(text, listener) {
  const { view } = text;
  /** @type {Selection | null} As it was when the drag began, if it was in this text. */
  let before = null;
  /** @param {PointerEvent} event */
  const locate = ({ type, clientX: x, clientY: y, altKey }) => {
    if (type === "pointerdown") before = listener.current()?.text === text ? listener.current() : null;
    const word = view.wordAt(x, y);
    return word < 0 ? null : { word, x, y, altKey };
  };
  view.element.classList.add("selectable");
  // A tap's click would come after the tools have opened, perhaps under the finger, and press one of them.
  view.element.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  onDrag(view.element, locate, (from, to, released, shift) => {
    const words = new Selection(text, shift && before ? before.words.anchor : from.word, to.word);
    const { anchor, cursor } = before?.words ?? {};
    const again = from.word === to.word && anchor === from.word && cursor === from.word;
    const dragged = Math.abs(to.x - from.x) >= DRAG_PIXELS;
    const [first, last] = [from, to].map(
      ({ word, x, y }) =>
        () =>
          view.letterAt(word, x, y),
    );
    listener.select(to.altKey || (again && dragged) ? words.narrowed(first(), last()) : words, released);
  });
}
