// Draws the table. Each part has a fixed place and size, so nothing moves under a finger.

import { button, byKey, classes, el } from "../base/dom.js";
import { signed, t } from "../base/language.js";
import { cardBack, cardFor, cardName, chip, chipsBySuit, remove } from "./cards.js";
import { moveWords } from "./phrases.js";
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
 * @property {{played: Api.Move, better: Api.Move}} [marks] For a mistake.
 * @property {string} [look]
 */

const MOST_OPTIONS_IN_FULL = 6;

/** @param {Scene} scene */
export function drawTable(scene) {
  const { view, turn } = scene;
  const others = view.seats.map((_, step) => (view.near + step) % view.seats.length).slice(1);
  const box = (/** @type {number} */ seat) => seatBox(view, seat, scene.presence?.(seat));
  const look = classes("table", view.game.name, `for-${view.seats.length}`, scene.look);
  return el(
    "div",
    { class: look, "data-turn": Boolean(turn) },
    el("div", { class: "others" }, others.map(box)),
    el("div", { class: "middle" }, stock(view), el("div", { class: "centre" }, view.game.field(scene), options(turn))),
    el("div", { class: "own" }, box(view.near), scene.beside),
    el("div", { class: "caption", tabindex: (scene.look || view.result) && 0 }, el("p", {}, scene.caption)),
    view.seat === undefined ? el("div", { class: "hand" }, fan(view, view.near)) : hand(scene),
    el("div", { class: "actions" }, scene.actions),
  );
}

/** @param {View} view */
function stock(view) {
  const turned = view.trump && view.stock > 0 && cardFor(view.trump, { class: "turned" });
  return el(
    "div",
    { class: "stock" },
    el("div", { class: "heap", "data-key": "stock" }, turned, view.stock > (turned ? 1 : 0) && cardBack()),
    el("small", {}, `${t("stock")}: ${view.stock}`),
    view.trump && el("small", {}, `${t("trump")} `, chip(view.trump)),
  );
}

/** @param {Turn | undefined} turn */
function options(turn) {
  if (!turn?.options.length) return null;
  const areMany = turn.options.length > MOST_OPTIONS_IN_FULL;
  const buttons = turn.options.map(({ move, notation, effect }) => {
    const suit = areMany && notation.match(/^marriage:(.)/)?.[1];
    const name = suit ? chipsBySuit([`K${suit}`, `Q${suit}`]) : moveWords(turn.view, move);
    const label = [el("span", {}, name), move.declare && el("strong", {}, signed(effect.points ?? 0))];
    const isPicked = turn.option === notation;
    const tap = () => turn.pick(isPicked ? {} : { option: notation });
    return button(`move-${notation}`, label, tap, { "aria-pressed": String(isPicked) });
  });
  const look = classes("options", areMany && "many");
  return el("div", { class: look, role: "group", "aria-label": t("other moves"), onkeydown: arrows }, buttons);
}

/** @param {Scene["marks"]} marks @param {(play: NonNullable<Api.Move["play"]>) => boolean | undefined} has */
export const markOf = (marks, has) =>
  classes(
    marks?.played.play && has(marks.played.play) && "played",
    marks?.better.play && has(marks.better.play) && "better",
  );

/** @param {Scene} scene */
function hand({ view, turn, marks }) {
  const faceUp = [...view.faceUp[view.near]];
  const inOrder = view.hand.toSorted((a, b) => view.game.placeInHand(view, a) - view.game.placeInHand(view, b));
  const cards = inOrder.map((card, index) => {
    const isTwin = inOrder[index - 1] === card;
    const key = `hand-${card}${isTwin ? "-2" : ""}`;
    const isFaceUp = remove(faceUp, card);
    const isBarred = turn?.offersOf(card).length === 0;
    const mark = !isTwin && markOf(marks, (play) => play.card === card);
    return cardFor(card, {
      class: classes(turn?.key === key && "picked", isFaceUp && "melded", isBarred && "dim", mark),
      "data-key": key,
      label: isFaceUp ? `${cardName(card)}, ${t("melded")}` : cardName(card),
      "aria-pressed": String(turn?.key === key),
      "aria-disabled": !turn && "true",
      "aria-description": isBarred && t("barred"),
      onclick: () => turn?.tapCard(card, key),
    });
  });
  return el("div", { class: "hand", role: "group", "aria-label": t("your hand"), onkeydown: arrows }, cards);
}

/** The arrow keys move among a group's buttons. @param {KeyboardEvent} event */
export function arrows(event) {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("button")];
  const here = buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target));
  buttons.at((here + step) % buttons.length)?.focus();
}

/** Takes the keyboard to where the turn begins, unless it is somewhere that the player has put it. */
export function focusOnTurn() {
  if (matchMedia("(pointer: coarse)").matches) return;
  if (![document.body, byKey("play")].some((idle) => idle === document.activeElement)) return;
  const first = /** @type {HTMLElement | null} */ (document.querySelector(".options button, .hand button:not(.dim)"));
  first?.focus({ preventScroll: true });
}
