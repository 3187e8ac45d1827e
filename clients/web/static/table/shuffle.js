// The fair shuffle: this browser's cut, and its own check of the decks once the match is over.

import { call, hex, isRefusal } from "../base/api.js";
import { ask } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { keepTicket, ticketFor } from "../base/memory.js";

/** @import { Caller } from "../base/api.js" */
/** @import { View } from "./view.js" */

const bytesOf = (base64 = "") => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** Notes the commitment first, so that it can be held against the server later. @param {Api.State} state @param {Caller} caller */
export async function cutIfAsked({ matchId = "", status, shuffleCommitment: commitment, cuts = [], position }, caller) {
  const seat = position?.seat;
  if (status !== "STATUS_WAITING" || !commitment || seat === undefined || cuts.some((cut) => cut.seat === seat)) return;
  const noted = ticketFor(matchId)?.shuffle;
  const cut = noted?.cut ?? btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(16))));
  keepTicket({ matchId, shuffle: noted ?? { commitment, cut } });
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

/** @param {Api.MatchRecord} record @param {View} view @returns {Promise<{isFair: boolean, words: string}>} */
async function check({ matchId = "", shuffle = {}, decks = [] }, view) {
  const noted = ticketFor(matchId)?.shuffle;
  const secret = bytesOf(shuffle.secret);
  const digest = hex(new Uint8Array(await crypto.subtle.digest("SHA-256", secret)));
  if (digest !== hex(bytesOf(noted?.commitment ?? shuffle.commitment))) {
    return { isFair: false, words: t("shuffle wrong secret") };
  }
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const cuts = (shuffle.cuts ?? []).map((cut) => hex(bytesOf(cut)));
  const dealt = await Promise.all(decks.map((_, index) => deckFrom(key, cuts.join(), index + 1, view.game.pack)));
  const wrong = dealt.findIndex((deck, index) => deck.join() !== decks[index].cards?.join());
  if (wrong >= 0) return { isFair: false, words: t("shuffle wrong deck", { number: wrong + 1 }) };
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
