// Putting a Tabinet capture together, card by card, out of the captures that the server lists.

import { phrase, t } from "../base/language.js";
import { chip, chips } from "../table/cards.js";

/** @import { Turn } from "../table/turn.js" */

/** What a card counts as in a sum that is shown. An ace may also count as 1 on the table. @param {string} card */
export const worthOf = (card) => "23456789TAJQK".indexOf(card[0]) + 2;

/** @param {Turn} turn */
const listedCaptures = (turn) => turn.offersOf(turn.card).map(({ move }) => move.play?.capture ?? []);

/** @param {string[]} whole @param {string[]} part */
const holds = (whole, part) => part.every((card) => whole.includes(card));

/** The table cards that can be added to the pick. On a crowded table the list is not whole, so any may be tried. @param {Turn} turn */
export function openCards(turn) {
  const captures = listedCaptures(turn);
  if (turn.view.hasMoreMoves && captures.length > 1) return turn.view.table;
  return captures.filter((capture) => holds(capture, turn.capture)).flat();
}

/** @param {Turn} turn @param {string} tapped */
export function tapTableCard(turn, tapped) {
  const { card, key, capture } = turn;
  if (!card) turn.say(() => t("hand card first"));
  else if (capture.includes(tapped)) turn.pick({ card, key, capture: capture.filter((each) => each !== tapped) });
  else if (openCards(turn).includes(tapped)) turn.pick({ card, key, capture: [...capture, tapped] });
  else {
    const why = listedCaptures(turn).flat().includes(tapped) ? "cannot take too" : "cannot take";
    turn.say(() => phrase(why, { card: chip(card), value: worthOf(card), other: chip(tapped) }));
  }
}

/** The sum of the picked cards that are in no whole group yet. @param {Turn} turn */
export function sumWords(turn) {
  const whole = listedCaptures(turn).filter((capture) => holds(turn.capture, capture));
  const [largest = []] = whole.sort((a, b) => b.length - a.length);
  const rest = turn.capture.filter((card) => !largest.includes(card));
  const high = rest.reduce((sum, card) => sum + worthOf(card), 0);
  const aces = rest.filter((card) => card[0] === "A").length;
  const sums = Array.from({ length: aces + 1 }, (_, elevens) => high - 10 * (aces - elevens));
  const cards = rest.length > 6 ? t("card count", { count: rest.length }) : chips(rest);
  return phrase("sum so far", { cards, sum: sums.join(" / "), card: chip(turn.card), value: worthOf(turn.card) });
}
