// Keeps a double tap or a held key from doing more than was meant.

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 16;

export function ignoreSlips() {
  /** @type {{tap: MouseEvent, control: Element | null} | undefined} */
  let last;
  const ignoreSecondTap = (/** @type {MouseEvent} */ tap) => {
    if (!tap.detail || !(tap.target instanceof Element)) return; // it came from the keyboard
    const control = tap.target.closest("button, a");
    const isDouble =
      last &&
      tap.timeStamp - last.tap.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(tap.x - last.tap.x, tap.y - last.tap.y) < DOUBLE_TAP_PX;
    // The first tap has brought another control under the finger.
    if (isDouble && control !== last?.control) {
      tap.preventDefault();
      tap.stopPropagation();
    } else last = { tap, control };
  };
  const ignoreHeldKey = (/** @type {KeyboardEvent} */ key) => {
    if (key.repeat && key.key === "Enter") key.preventDefault();
  };
  addEventListener("click", ignoreSecondTap, { capture: true });
  addEventListener("keydown", ignoreHeldKey, { capture: true });
}
