// The fair shuffle: this browser's cut, and its own check of the decks once the match is over.

import { call, hex, isRefusal } from "../base/api.js";
import { ask } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { bookmarkFor, keepBookmark } from "../base/memory.js";
import { remove } from "./cards.js";

/** @import { Caller } from "../base/api.js" */
/** @import { View } from "./view.js" */

const bytesOf = (base64 = "") => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** Notes the commitment first, so that it can be held against the server later. @param {Api.State} state @param {Caller} caller */
export async function cutIfAsked({ matchId = "", status, shuffleCommitment: commitment, cuts = [], position }, caller) {
  const seat = position?.seat;
  if (status !== "STATUS_WAITING" || !commitment || seat === undefined || cuts.some((cut) => cut.seat === seat)) return;
  const noted = bookmarkFor(matchId)?.shuffle;
  const cut = noted?.cut ?? btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  keepBookmark({ matchId, shuffle: noted ?? { commitment, cut } });
  try {
    await call("Cut", { matchId, cut }, caller);
  } catch (error) {
    if (!isRefusal(error, "ALREADY_CUT", "MATCH_STARTED", "MATCH_OVER")) throw error;
  }
}

/** @param {CryptoKey} secret @param {string} cuts @param {number} deal @param {string[]} pack */
async function deckFrom(secret, cuts, deal, pack) {
  const draws = pack.toSorted().map(async (card, number) => {
    const digest = await crypto.subtle.sign("HMAC", secret, new TextEncoder().encode(`${cuts}:${deal}:${number}`));
    return { card, lot: hex(new Uint8Array(digest)) };
  });
  return (await Promise.all(draws)).sort((a, b) => (a.lot < b.lot ? -1 : 1)).map(({ card }) => card);
}

/** The cards that partners pass may be unseen, so from then on their two hands count as one. @param {string[][]} hands @param {number} seat */
function poolWithPartner(hands, seat) {
  const partner = (seat + 2) % hands.length;
  if (hands[seat] !== hands[partner]) hands[seat].push(...hands[partner]);
  hands[partner] = hands[seat];
}

/**
 * Deals the deck out again beside the events. Each card that this browser saw dealt or played must be where the deck puts it.
 * @param {string[]} deck @param {Api.Event[]} events @param {number} players
 */
function wasDealtFrom(deck, events, players) {
  const stock = [...deck];
  /** @type {string[][]} */
  const hands = Array.from({ length: players }, () => []);
  const agree = (/** @type {string[]} */ due, /** @type {string[] | undefined} */ seen) =>
    !seen || seen.toSorted().join() === due.toSorted().join();
  return events.every(({ cardsDealt, tableDealt, trumpTurned, nineExchanged, kittyTaken, moved }) => {
    if (cardsDealt) {
      const due = stock.splice(0, cardsDealt.count);
      hands[cardsDealt.seat ?? 0].push(...due);
      return agree(due, cardsDealt.cards);
    }
    if (tableDealt) {
      stock.push(...(tableDealt.refused ?? []));
      return agree(stock.splice(0, tableDealt.cards?.length), tableDealt.cards);
    }
    if (trumpTurned) {
      stock.push(...stock.splice(0, 1));
      return trumpTurned.card === (stock.at(-1) ?? deck.at(-1));
    }
    if (nineExchanged) {
      const { seat = 0, nine = "" } = nineExchanged;
      hands[seat].push(...stock.splice(-1, 1, nine));
      return remove(hands[seat], nine);
    }
    if (kittyTaken) {
      hands[kittyTaken.seat ?? 0].push(...stock);
      return agree(stock.splice(0), kittyTaken.cards);
    }
    if (moved?.move?.give) poolWithPartner(hands, moved.seat ?? 0);
    const card = (moved?.move?.play ?? moved?.move?.bury)?.card;
    return !card || remove(hands[moved?.seat ?? 0], card);
  });
}

/** @param {Api.MatchRecord} record @param {View} view @returns {Promise<{isFair: boolean, words: string}>} */
async function check({ matchId = "", shuffle = {} }, view) {
  const noted = bookmarkFor(matchId)?.shuffle;
  const secret = bytesOf(shuffle.secret);
  const digest = hex(new Uint8Array(await crypto.subtle.digest("SHA-256", secret)));
  if (digest !== hex(bytesOf(noted?.commitment ?? shuffle.commitment))) {
    return { isFair: false, words: t("shuffle wrong secret") };
  }
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const cuts = (shuffle.cuts ?? []).map((cut) => hex(bytesOf(cut)));
  for (const { number, events } of view.journal.deals) {
    const deck = await deckFrom(key, cuts.join(), number, view.game.pack(view.rules));
    if (!wasDealtFrom(deck, events, view.seats.length))
      return { isFair: false, words: t("shuffle wrong deck", { number }) };
  }
  const hasOwnCut = noted && cuts.includes(hex(bytesOf(noted.cut)));
  return { isFair: true, words: t(hasOwnCut ? "shuffle own cut" : "shuffle no own cut") };
}

/** @param {string} matchId @param {View} view @param {Caller} caller */
export async function showShuffleCheck(matchId, view, caller) {
  if (!isSecureContext) return ask(t("check shuffle"), el("p", {}, t("shuffle needs https")));
  const { record = {} } = await call("GetRecord", { matchId }, caller);
  const { isFair, words } = await check(record, view);
  const lines = [el("p", {}, words), isFair && el("small", {}, t("shuffle limits"))];
  return ask(t(isFair ? "shuffle fair" : "shuffle unfair"), lines);
}
