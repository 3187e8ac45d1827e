// The auction games: pinochle for three or four, and Binokel.

import { el } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { takeFromHand } from "../table/acting.js";
import { cardBack, cardFor, chips, chipsBySuit } from "../table/cards.js";
import { isolated, nameOf, points } from "../table/phrases.js";
import { auctionPack, auctionRules, ranksWords, tenOf } from "./auction-rules.js";
import { bidWords, drawContract, isForPoints, meldPoints, showContract } from "./contract.js";
import { gatherTrick, meldWarning, tricks, trickWonWords, trickWords } from "./tricks.js";

/** @import { Game } from "./index.js" */
/** @import { View } from "../table/view.js" */

/** @param {View} view */
const phaseOf = (view) => view.auction.phase ?? "bidding";

/** @param {View} view */
const hasBid = (view) => view.auction.bidder === view.seat;

/** @param {View} view @param {number | undefined} seat */
const isOurs = (view, seat) => seat !== undefined && view.sideOf(seat) === view.sideOf(view.near);

/** @param {string} label @param {Child[]} cards */
const laidOut = (label, cards) =>
  cards.length > 0 && el("div", { class: "laid-out" }, el("small", {}, label), el("div", {}, cards));

/** Before the first trick, the middle has the kitty, or the cards that partners pass. @param {View} view */
function exchange(view) {
  const { kitty = [], given = [], received = [] } = view.auction;
  const faces = (/** @type {string[]} */ cards) => cards.map((card) => cardFor(card));
  if (kitty.length) return laidOut(t("kitty"), faces(kitty));
  if (view.rules.kitty) return laidOut(t("kitty"), Array.from({ length: Math.min(view.stock, 4) }, cardBack));
  const isReceivedLatest = hasBid(view) ? !given.length : received.length > 0;
  return isReceivedLatest ? laidOut(t("received"), faces(received)) : laidOut(t("given"), faces(given));
}

/** @param {View} view @param {number} seat @param {Api.Move} move */
function noteMove(view, seat, { bid, nameTrump, give, bury, durch, bettel }) {
  const { auction } = view;
  if (bid) Object.assign(auction, { bidder: seat, bid: bid.points });
  if (nameTrump) view.trump = nameTrump.suit;
  if (durch || bettel) auction.contract = bettel ? "bettel" : durch?.open ? "open_durch" : "durch";
  if (give || bury) takeFromHand(view, seat, (give ?? bury)?.card ?? "");
  if (bury) {
    view.stock++;
    if (bury.card) auction.buried = [...(auction.buried ?? []), bury.card];
  } else if (give) {
    const partner = (seat + 2) % view.seats.length;
    view.handSizes[partner]++;
    if (!give.card) return;
    const list = seat === view.seat ? "given" : "received";
    auction[list] = [...(auction[list] ?? []), give.card];
    if (partner === view.seat) view.hand.push(give.card);
  }
}

/** @param {View} view @param {Api.Move} move @param {Api.Effect} effect @returns {Child} */
function callWords(view, { bid, pass, nameTrump, throwIn, durch, bettel }, effect) {
  if (bid) return t(isOurs(view, view.auction.bidder) ? "bids over partner" : "bids", { bid: bid.points });
  if (pass) return t("passes");
  if (nameTrump) return t("names trump", { suit: t(`suit ${nameTrump.suit}`), points: points(effect.meld) });
  if (throwIn) return el("strong", { class: "warning" }, t("throws in", { bid: view.auction.bid }));
  return t(bettel ? "rules bettel" : durch?.open ? "undertakes open durch" : durch ? "undertakes durch" : "misdeals");
}

/** @type {Game} */
export const auction = {
  ...tricks,
  name: "auction",
  pack: auctionPack,
  emblem: ["AS", "KH"],
  targets: (options) => [tenOf(options), 1000 * tenOf(options)],
  hasLongHands: true,
  rules: auctionRules,
  aside: drawContract,
  showMelds: showContract,

  lesson: {
    options: { deals: 1 },
    seeds: {
      "partnership-pinochle": "23",
      "double-deck-pinochle": "17",
      "cutthroat-pinochle": "4",
      binokel: "37",
      kreuzbinokel: "51",
    },
    essentials: (options) => [ranksWords(options), options.partnerships && t("rules partners")],
    tips: [
      ["tip bid", (view) => phaseOf(view) === "bidding"],
      ["tip name trump", (view) => phaseOf(view) === "naming"],
      ["tip bury", (view) => phaseOf(view) === "burying"],
      ["tip give back", (view) => phaseOf(view) === "giving" && hasBid(view)],
      ["tip give", (view) => phaseOf(view) === "giving"],
      ["tip throw in", (view) => view.mayMake((move) => move.throwIn)],
      ["tip auction lead", (view) => !view.trick.length],
      ["tip duties", (view) => view.blocked.length],
      ["tip progress", () => true],
      ["tip save meld", (view) => !view.piles[view.sideOf(view.near)].length],
      ["tip smear", (view) => view.rules.partnerships && view.trick.length > 1],
    ],
  },

  field(scene) {
    const { view } = scene;
    return phaseOf(view) === "tricks" || view.trick.length
      ? tricks.field(scene)
      : el("div", { class: "field" }, exchange(view));
  },

  facts: (view, seat) => [meldPoints(view, seat) > 0 && t("meld total", { points: meldPoints(view, seat) })],

  situation: (view) => [view.auction.bidder === undefined ? t("no bid") : bidWords(view), ...tricks.situation(view)],

  async examine({ option }) {
    const bid = option.match(/^bid:(\d+)/)?.[1];
    return { move: bid ? { bid: { points: Number(bid) }, notation: option } : undefined };
  },

  prompt(view) {
    const phase = phaseOf(view);
    const mayThrowIn = view.mayMake((move) => move.throwIn);
    if (mayThrowIn && view.offers.length === 1)
      return t(phase === "naming" ? "prompt no marriage" : "prompt must throw in");
    const spare = view.hand.length - Math.min(...view.handSizes);
    const count = phase === "giving" ? (view.rules.cardsPassed ?? 0) - (view.auction.given?.length ?? 0) : spare;
    const play = view.trick.length ? "prompt follow" : "prompt lead";
    const due = phase === "burying" && !isForPoints(view) ? "prompt discarding" : `prompt ${phase}`;
    const prompt = t(phase === "tricks" ? play : due, { count });
    return mayThrowIn ? `${prompt} ${t("prompt throw in")}` : prompt;
  },

  pickWords({ view, offer, finding }) {
    if (!offer) return [finding ? t("rule not_a_bid") : "…"];
    const { move, effect } = offer;
    if (move.give || move.bury) {
      return [isForPoints(view) && t("would meld", { points: points(effect.meld) }), meldWarning(effect)];
    }
    if (!move.play) return [callWords(view, move, effect)];
    return [trickWords(view, effect), effect.makesBid && t("makes bid"), effect.losesBid && t("loses bid")];
  },

  playLabel: ({ view }) =>
    t({ bidding: "make bid", naming: "name trump", giving: "give", burying: "bury" }[phaseOf(view)] ?? "play card"),

  eventWords(view, { trickWon, auctionWon, kittyTaken, meldsShown, handShown, bidSettled }) {
    const name = isolated(nameOf(view, (auctionWon ?? kittyTaken ?? meldsShown ?? handShown ?? bidSettled)?.seat));
    if (trickWon) return trickWonWords(view, trickWon);
    if (auctionWon) return phrase(auctionWon.stuck ? "is stuck" : "won auction", { name, bid: auctionWon.bid });
    if (kittyTaken) return [`${t("kitty")}: `, chips(kittyTaken.cards ?? [])];
    if (meldsShown)
      return [name, `: ${t("meld total", { points: meldsShown.points ?? 0 })} `, chipsBySuit(meldsShown.cards ?? [])];
    if (handShown) return phrase("shows hand", { name, cards: chipsBySuit(handShown.cards ?? []) });
    if (!bidSettled) return null;
    const { bid, points: made = 0, thrownIn } = bidSettled;
    if (thrownIn) return phrase("bid thrown in", { name, bid });
    const deal = view.journal.deals.find(({ events }) => events.some((event) => event.bidSettled === bidSettled));
    const isContract = deal?.events.some(({ moved }) => moved?.move?.durch || moved?.move?.bettel);
    return phrase(`${isContract ? "contract" : "bid"} ${bidSettled.made ? "made" : "lost"}`, { name, bid, made });
  },

  async actOut(view, { moved, trickWon, auctionWon, kittyTaken, meldsShown, handShown, bidSettled }, cues) {
    const seat = (moved ?? auctionWon ?? kittyTaken ?? meldsShown ?? handShown)?.seat ?? 0;
    const { auction } = view;
    if (moved?.move) {
      noteMove(view, seat, moved.move);
      const isBrief = moved.move.give || moved.move.bury || moved.move.bid || moved.move.pass;
      await cues.tell(seat === view.seat ? 0 : isBrief ? 300 : 1000);
    } else if (trickWon) {
      auction.phase = "tricks";
      await gatherTrick(view, trickWon, cues);
    } else if (auctionWon) {
      Object.assign(auction, { bidder: seat, bid: auctionWon.bid, phase: "naming" });
      await cues.tell(900);
    } else if (kittyTaken) {
      auction.kitty = kittyTaken.cards ?? [];
      view.stock = 0;
      view.handSizes[seat] += auction.kitty.length;
      if (seat === view.seat) view.hand.push(...auction.kitty);
      await cues.tell(1600);
    } else if (meldsShown) {
      auction.melds ??= [];
      auction.melds[seat] = { melds: meldsShown.melds };
      view.known[seat] = [...(meldsShown.cards ?? [])];
      view.totals[view.sideOf(seat)] += meldsShown.points ?? 0;
      await cues.tell(0);
    } else if (handShown) {
      view.known[seat] = [...(handShown.cards ?? [])];
      await cues.tell(2500);
    } else if (bidSettled) await cues.tell(600);
  },
};
