// The player's cards. On a narrow screen, a long hand lies in two tiers.

import { classes, el } from "../base/dom.js";
import { t } from "../base/language.js";
import { cardFor, cardName, remove } from "./cards.js";
import { group } from "./groups.js";
import { cardOf } from "./phrases.js";

/** @import { Scene } from "./table.js" */

const MOST_IN_A_TIER = 12;
const MOST_IN_A_SOLE_TIER = 9;

/** @param {Scene["marks"]} marks @param {(move: Api.Move) => boolean | undefined} has */
export const markOf = (marks, has) =>
  classes(marks && has(marks.played) && "played", marks && has(marks.better) && "better");

/** Between two suits if it can be, and as near to the middle as that allows. @param {string[]} cards */
function breakIn(cards) {
  const middle = Math.ceil(cards.length / 2);
  const fits = (/** @type {number} */ at) => Math.max(at, cards.length - at) <= MOST_IN_A_TIER;
  const breaks = [...cards.keys()].filter((at) => at > 0 && cards[at][1] !== cards[at - 1][1] && fits(at));
  return breaks.sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle))[0] ?? middle;
}

/** @param {Scene} scene */
export function drawHand({ view, turn, marks }) {
  const faceUp = [...view.faceUp[view.near]];
  const inOrder = view.hand.toSorted((a, b) => view.game.placeInHand(view, a) - view.game.placeInHand(view, b));
  const isDue = turn && view.mayMake(cardOf);
  const cards = inOrder.map((card, index) => {
    const copy = index - inOrder.indexOf(card) + 1;
    const key = copy > 1 ? `hand-${card}-${copy}` : `hand-${card}`;
    const isFaceUp = remove(faceUp, card);
    const isBarred = view.blocked.some((each) => each.card === card) && Boolean(turn);
    const mark = copy === 1 && markOf(marks, (move) => cardOf(move) === card);
    return cardFor(card, {
      class: classes(turn?.key === key && "picked", isFaceUp && "melded", isBarred && "dim", mark),
      "data-key": key,
      label: isFaceUp ? `${cardName(card)}, ${t("melded")}` : cardName(card),
      "aria-pressed": String(turn?.key === key),
      "aria-disabled": !isDue && !isBarred && "true",
      "aria-description": isBarred && t("barred"),
      onclick: () => (isDue || isBarred) && turn?.tapCard(card, key),
    });
  });
  const at = view.game.hasLongHands && cards.length > MOST_IN_A_SOLE_TIER ? breakIn(inOrder) : 0;
  const tier = (/** @type {string} */ key, /** @type {Child[]} */ some) =>
    some.length > 0 && el("span", { class: `tier ${key}`, "data-key": key }, some);
  return group("hand", t("your hand"), [tier("upper", cards.slice(0, at)), tier("lower", cards.slice(at))]);
}
