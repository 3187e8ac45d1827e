// Acts out the events that every game has. Each game acts out its own.

import { speak } from "../base/dialogs.js";
import { phrase } from "../base/language.js";
import { chips, remove } from "./cards.js";
import { flyFrom, pause, placeOf } from "./motion.js";
import { eventWords } from "./phrases.js";

/** @import { View } from "./view.js" */

/**
 * @typedef {object} Cues
 * @property {() => void} draw
 * @property {(ms: number) => Promise<void>} tell Draws, with the event in the caption, and leaves time to read it.
 */

/**
 * @param {View} view @param {Api.Event} event
 * @param {() => void} draw @param {(words: () => Child) => void} caption
 */
export async function actOut(view, event, draw, caption) {
  const { moved, dealStarted, cardsDealt, dealScored, conceded, seatChanged } = event;
  const tell = async (/** @type {number} */ ms) => {
    const words = eventWords(view, event);
    if (words) {
      speak(words);
      caption(() => eventWords(view, event));
    }
    draw();
    if (words) await pause(ms);
  };
  const takesThought = moved && !moved.move?.give && !moved.move?.bury;
  if (takesThought && moved.seat !== view.seat && view.seats[moved.seat ?? 0].bot) {
    view.toMove = moved.seat;
    draw();
    await pause(450);
  }
  view.journal.note(event);
  if (moved) view.toMove = moved.seat;
  if (moved?.move?.play) await play(view, moved.seat ?? 0, moved.move.play, { draw, tell });
  else if (cardsDealt) await deal(view, cardsDealt, draw);
  else if (dealStarted) {
    view.clearForDeal();
    view.dealer = dealStarted.dealer;
    view.dealNumber = dealStarted.dealNumber ?? 1;
    await tell(200);
  } else if (dealScored) {
    view.totals = (dealScored.sides ?? []).map(({ total = 0 }) => total);
    view.due.fill(0);
    view.toMove = undefined;
    draw();
  } else if (conceded) {
    view.out.push(conceded.side ?? 0);
    await tell(600);
  } else if (seatChanged?.seat) {
    view.seats = view.seats.with(seatChanged.seat.seat ?? 0, seatChanged.seat);
    await tell(900);
  } else await view.game.actOut(view, event, { draw, tell });
}

/** @param {View} view @param {NonNullable<Api.Event["cardsDealt"]>} dealt @param {() => void} draw */
async function deal(view, { seat = 0, count = 0, cards = [], shown = [] }, draw) {
  view.hand.push(...cards);
  view.known[seat].push(...shown);
  view.handSizes[seat] += count;
  view.stock -= count;
  if (cards.length) speak(phrase("you get", { cards: chips(cards) }));
  draw();
  const keys = [...new Set(cards)].map((card) => `hand-${card}`);
  await flyFrom(keys, placeOf("stock"));
}

/** @param {View} view @param {number} seat @param {string} card It is empty if it cannot be seen. */
export function takeFromHand(view, seat, card) {
  view.handSizes[seat]--;
  if (seat === view.seat) remove(view.hand, card);
  if (!remove(view.faceUp[seat], card)) remove(view.known[seat], card);
}

/** @param {View} view @param {number} seat @param {NonNullable<Api.Move["play"]>} played @param {Cues} cues */
async function play(view, seat, { card = "", capture = [] }, cues) {
  const from = placeOf(seat === view.seat ? `hand-${card}` : `seat-${seat}`);
  takeFromHand(view, seat, card);
  await view.game.lay(view, { seat, card, capture, from }, cues);
}
