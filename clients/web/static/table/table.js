// Draws the table. Each part has a fixed place and size, so nothing moves under a finger.

import { byKey, classes, el } from "../base/dom.js";
import { t } from "../base/language.js";
import { cardBack, cardFor, chip } from "./cards.js";
import { drawHand } from "./hand.js";
import { drawOptions } from "./options.js";
import { fan, seatBox } from "./seats.js";

/** @import { Presence } from "./seats.js" */
/** @import { Turn } from "./turn.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {Child} caption
 * @property {Child} actions The row of buttons.
 * @property {Turn} [turn] Set while the player is to move.
 * @property {(seat: number) => Presence} [presence]
 * @property {Child} [beside] A control next to the player's own seat.
 * @property {Child} [inPlaceOfHand]
 * @property {{played: Api.Move, better: Api.Move}} [marks] For a mistake.
 * @property {string} [look]
 */

/** @param {Scene} scene */
export function drawTable(scene) {
  const { view, turn } = scene;
  const box = (/** @type {number} */ seat) => seatBox(view, seat, scene.presence?.(seat));
  const look = classes("table", view.game.name, `for-${view.seats.length}`, scene.look);
  const centre = el("div", { class: "centre" }, view.game.field(scene), drawOptions(turn));
  const hand = () => (view.seat === undefined ? el("div", { class: "hand" }, fan(view, view.near)) : drawHand(scene));
  return el(
    "div",
    { class: look, "data-turn": Boolean(turn) },
    el("div", { class: "others" }, view.others.map(box)),
    el("div", { class: "middle" }, view.game.aside(view), centre),
    el("div", { class: "own" }, box(view.near), scene.beside),
    el("div", { class: "caption" }, el("p", {}, scene.caption)),
    scene.inPlaceOfHand || hand(),
    el("div", { class: "actions" }, scene.actions),
  );
}

/** @param {View} view */
export function drawStock(view) {
  const turned = view.turned && view.stock > 0 && cardFor(view.turned, { class: "turned" });
  return el(
    "div",
    { class: "stock" },
    el("div", { class: "heap", "data-key": "stock" }, turned, view.stock > (turned ? 1 : 0) && cardBack()),
    el("small", {}, `${t("stock")}: ${view.stock}`),
    view.turned && el("small", {}, `${t("trump")} `, chip(view.turned)),
  );
}

/** Takes the keyboard to where the turn begins, unless it is somewhere that the player has put it. */
export function focusOnTurn() {
  if (matchMedia("(pointer: coarse)").matches) return;
  if (![document.body, byKey("play")].some((idle) => idle === document.activeElement)) return;
  const usual = '.options button:not([data-key="move-throw-in"], [data-key="move-refuse"]), .hand button:not(.dim)';
  const first = /** @type {HTMLElement | null} */ (document.querySelector(usual));
  first?.focus({ preventScroll: true });
}
