// Putting a Tabinet capture together, card by card: out of the captures that the server lists, or on a crowded table,
// by asking it after each card.

import { call } from "../base/api.js";
import { phrase, t } from "../base/language.js";
import { chip, chips } from "../table/cards.js";

/** @import { Turn, Ways } from "../table/turn.js" */

/** What a card counts as in a sum that is shown. An ace may also count as 1 on the table. @param {string} card */
export const worthOf = (card) => "23456789TAJQK".indexOf(card[0]) + 2;

/** @param {string[]} whole @param {string[]} part */
const holds = (whole, part) => part.every((card) => whole.includes(card));

/** Nothing, while the server is being asked. @param {Turn} turn @returns {Ways | undefined} */
export function waysOf(turn) {
  if (turn.view.hasMoreMoves) return turn.finding?.ways;
  const captures = turn.offersOf(turn.card).map(({ move }) => move.play?.capture ?? []);
  const [largest = []] = captures.filter((each) => holds(turn.capture, each)).sort((a, b) => b.length - a.length);
  return {
    addable: captures.filter((each) => holds(each, turn.capture)).flat(),
    loose: turn.capture.filter((card) => !largest.includes(card)),
  };
}

/** @param {Turn} turn */
export async function examineCapture({ card, capture, view, referee }) {
  if (!card) return {};
  const play = { card, capture };
  const ways = await call("CheckCapture", { play, table: view.table }, { signal: referee.signal });
  const isWhole = capture.length > 0 && !ways.loose;
  return { ways, move: isWhole ? { play, notation: `${card}:${capture.join("+")}` } : undefined };
}

/** @param {Turn} turn @param {string} tapped */
export async function tapTableCard(turn, tapped) {
  for (let awaited; turn.view.hasMoreMoves && awaited !== turn.examined; await awaited) awaited = turn.examined;
  const { card, key, capture } = turn;
  if (!card) turn.say(() => t("hand card first"));
  else if (capture.includes(tapped)) turn.pick({ card, key, capture: capture.filter((each) => each !== tapped) });
  else if (waysOf(turn)?.addable?.includes(tapped)) turn.pick({ card, key, capture: [...capture, tapped] });
  else {
    const why = capture.length && worthOf(tapped) <= worthOf(card) ? "cannot take too" : "cannot take";
    turn.say(() => phrase(why, { card: chip(card), value: worthOf(card), other: chip(tapped) }));
  }
}

/** The sum of the picked cards that are in no whole group yet. @param {Turn} turn */
export function sumWords(turn) {
  const rest = waysOf(turn)?.loose;
  if (!rest?.length) return "…";
  const high = rest.reduce((sum, card) => sum + worthOf(card), 0);
  const aces = rest.filter((card) => card[0] === "A").length;
  const sums = Array.from({ length: aces + 1 }, (_, elevens) => high - 10 * (aces - elevens));
  const cards = rest.length > 6 ? t("card count", { count: rest.length }) : chips(rest);
  return phrase("sum so far", { cards, sum: sums.join(" / "), card: chip(turn.card), value: worthOf(turn.card) });
}
