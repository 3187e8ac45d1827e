// A group of buttons, such as a hand, that Tab stops at once and the arrow keys move within.

import { el } from "../base/dom.js";

/** @param {KeyboardEvent} event */
function arrows(event) {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("button")];
  const next = buttons.at((buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step) % buttons.length);
  for (const each of buttons) each.tabIndex = each === next ? 0 : -1;
  next?.focus();
}

/** @param {string} look @param {string} label @param {Child} children @param {import("../base/dom.js").Attributes} more */
export function group(look, label, children, more = {}) {
  const box = el("div", { class: look, role: "group", "aria-label": label, onkeydown: arrows, ...more }, children);
  const buttons = [...box.querySelectorAll("button")];
  const focused = document.activeElement?.getAttribute("data-key");
  const stop =
    buttons.find((each) => each.dataset.key === focused) ??
    buttons.find((each) => each.matches(".open, [aria-pressed=true]")) ??
    buttons.find((each) => !each.matches(".dim")) ??
    buttons[0];
  for (const each of buttons) each.tabIndex = each === stop ? 0 : -1;
  return box;
}
