// Acts out the events that both games have. Each game acts out its own.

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
  if (moved && moved.seat !== view.seat && view.seats[moved.seat ?? 0].bot) {
    view.toMove = moved.seat;
    draw();
    await pause(450);
  }
  view.journal.note(event);
  if (moved) await move(view, moved.seat ?? 0, moved.move ?? {}, { draw, tell });
  else if (cardsDealt) await deal(view, cardsDealt, draw);
  else if (dealStarted) {
    view.clearForDeal();
    view.dealer = dealStarted.dealer;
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

/** @param {View} view @param {number} seat @param {Api.Move} made @param {Cues} cues */
async function move(view, seat, { play }, cues) {
  const isOwn = seat === view.seat;
  view.toMove = seat;
  if (!play?.card) return cues.tell(isOwn ? 0 : 700);
  const from = placeOf(isOwn ? `hand-${play.card}` : `seat-${seat}`);
  view.handSizes[seat]--;
  if (isOwn) remove(view.hand, play.card);
  if (!remove(view.faceUp[seat], play.card)) remove(view.known[seat], play.card);
  await view.game.lay(view, { seat, card: play.card, capture: play.capture ?? [], from }, cues);
}
