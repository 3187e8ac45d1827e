// What lies on the table. It follows the events one by one, and is made afresh from the state that they lead to.

import { gameAndOptions, variantOf } from "../base/catalogue.js";
import { dialect, setDialect } from "../base/language.js";
import { Mishap } from "../base/mishap.js";
import { GAMES } from "../games/index.js";

/** @import { Journal } from "./journal.js" */

/** @typedef {{move: Api.Move, notation: string, effect: Api.Effect}} Offer A legal move, and what it does. */

/** @param {Api.Move[]} moves @param {Api.Effect[]} effects @returns {Offer[]} */
export const offersOf = (moves, effects = []) =>
  moves.map((move, index) => ({ move, notation: move.notation ?? "", effect: effects[index] ?? {} }));

export class View {
  /** The cards of a capture that is being acted out. @type {string[]} */
  taking = [];

  /** @param {Api.State} state @param {Journal} journal It has the events that led here. */
  constructor(state, journal) {
    const { position = {}, seats = [], result } = state;
    const { rules = {}, binoklis = {}, tabinet = {}, auction = {} } = position;
    const [game, options] = gameAndOptions(rules);
    if (!(game in GAMES)) throw new Mishap("other game");
    const noneBySide = () => Array(options.partnerships ? 2 : seats.length).fill(0);
    this.journal = journal;
    this.game = GAMES[game];
    this.variant = variantOf(rules);
    setDialect(this.variant);
    this.rules = options;
    /** Nobody can reach it in a match of so many deals. */
    this.target = options.deals ? Infinity : (options.target ?? 0);
    this.dealNumber = position.dealNumber ?? 1;
    this.seats = seats;
    /** Whose hand is shown. */
    this.seat = position.seat;
    /** Who is called "You". A review can show another seat's hand. */
    this.viewer = position.seat;
    this.toMove = position.toMove;
    this.dealer = position.dealer;
    this.hand = [...(position.hand ?? [])];
    this.handSizes = seats.map((_, seat) => position.handSizes?.[seat] ?? 0);
    this.known = seats.map((_, seat) => [...(position.knownCards?.[seat]?.cards ?? [])]);
    this.stock = position.stockSize ?? 0;
    /** As the deal began. @type {number[]} */
    this.scores = [...(position.scores ?? noneBySide())];
    /** @type {number[]} */
    this.totals = [...(position.totals ?? this.scores)];
    /** @type {number[]} */
    this.due = state.pointsDue ?? noneBySide();
    this.out = [...(position.out ?? [])];
    this.exits = result?.exits ?? state.exits ?? [];
    this.result = result;

    this.piles = this.totals.map((_, side) => [...(position.piles?.[side]?.cards ?? [])]);
    this.tablas = this.totals.map((_, side) => tabinet.tablas?.[side] ?? 0);
    this.table = [...(tabinet.table ?? [])];
    this.turned = binoklis.trumpCard;
    this.trump = binoklis.trumpCard?.[1] ?? auction.trump;
    this.trick = this.#withSeats(binoklis.trick ?? auction.trick ?? []);
    this.faceUp = seats.map((_, seat) => binoklis.faceUp?.[seat]?.cards?.map(({ card = "" }) => card) ?? []);
    this.auction = structuredClone(auction);

    this.offers = offersOf(state.legalMoves ?? [], state.effects);
    this.hasMoreMoves = state.moreLegalMoves ?? false;
    this.blocked = state.blocked ?? [];
  }

  /** @param {string[]} trick */
  #withSeats(trick) {
    const { toMove, seats } = this;
    if (toMove === undefined) return this.journal.lastPlays(trick.length);
    return trick.map((card, index) => ({ seat: (toMove + seats.length - trick.length + index) % seats.length, card }));
  }

  /** The seat at the bottom of the screen. */
  get near() {
    return this.seat ?? 0;
  }

  /** The other seats, from left to right. Binokel goes round anticlockwise. */
  get others() {
    const inTurn = this.seats.map((_, step) => (this.near + step) % this.seats.length).slice(1);
    return dialect === "binokel" ? inTurn.reverse() : inTurn;
  }

  /** @param {number} seat */
  sideOf(seat) {
    return seat % this.totals.length;
  }

  /** @param {number} seat @returns {string} */
  placeOf(seat) {
    const places = [["north"], ["west", "east"], ["west", "north", "east"]][this.others.length - 1];
    return places[this.others.indexOf(seat)] ?? "south";
  }

  /** @param {(move: Api.Move) => unknown} is */
  mayMake(is) {
    return this.offers.some(({ move }) => is(move));
  }

  clearForDeal() {
    const noneBySeat = () => this.seats.map(() => []);
    Object.assign(this, { hand: [], table: [], trick: [], faceUp: noneBySeat(), known: noneBySeat() });
    Object.assign(this, { turned: undefined, trump: undefined, auction: {}, piles: this.totals.map(() => []) });
    this.stock = this.game.pack(this.rules).length;
    this.scores = [...this.totals];
    for (const counts of [this.handSizes, this.tablas, this.due]) counts.fill(0);
  }

  /** Goes back to before the first deal, so that it can be acted out. */
  rewind() {
    this.totals.fill(0);
    this.clearForDeal();
    Object.assign(this, { out: [], exits: [], offers: [], result: undefined, toMove: undefined });
  }
}
