// What lies on the table. It follows the events one by one, and is made afresh from the state that they lead to.

import { gameAndOptions, variantOf } from "../base/catalogue.js";
import { Mishap } from "../base/mishap.js";
import { GAMES } from "../games/index.js";

/** @import { Journal } from "./journal.js" */

/** @typedef {{move: Api.Move, notation: string, effect: Api.Effect}} Offer A legal move, and what it does. */

export class View {
  /** The cards of a capture that is being acted out. @type {string[]} */
  taking = [];

  /** @param {Api.State} state @param {Journal} journal It has the events that led here. */
  constructor(state, journal) {
    const { position = {}, seats = [], effects = [], result } = state;
    const { rules = {}, binoklis = {}, tabinet = {} } = position;
    const [game, options] = gameAndOptions(rules);
    if (!(game in GAMES)) throw new Mishap("other game");
    const noneBySide = () => Array(options.partnerships ? 2 : seats.length).fill(0);
    this.journal = journal;
    this.game = GAMES[game];
    this.variant = variantOf(rules);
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
    /** @type {number[]} */
    this.totals = [...(position.totals ?? noneBySide())];
    /** @type {number[]} */
    this.due = state.pointsDue ?? noneBySide();
    this.out = [...(position.out ?? [])];
    this.exits = result?.exits ?? state.exits ?? [];
    this.result = result;

    this.piles = this.totals.map((_, side) => position.piles?.[side]?.cards?.length ?? 0);
    this.tablas = this.totals.map((_, side) => tabinet.tablas?.[side] ?? 0);
    this.table = [...(tabinet.table ?? [])];
    this.trump = binoklis.trumpCard;
    this.trick = journal.lastPlays(binoklis.trick?.length ?? 0);
    this.faceUp = seats.map((_, seat) => binoklis.faceUp?.[seat]?.cards?.map(({ card = "" }) => card) ?? []);

    /** @type {Offer[]} */
    this.offers = (state.legalMoves ?? []).map((move, index) => ({
      move,
      notation: move.notation ?? "",
      effect: effects[index] ?? {},
    }));
    this.hasMoreMoves = state.moreLegalMoves ?? false;
    this.blocked = state.blocked ?? [];
  }

  /** The seat at the bottom of the screen. */
  get near() {
    return this.seat ?? 0;
  }

  /** @param {number} seat */
  sideOf(seat) {
    return seat % this.totals.length;
  }

  /** @param {number} seat @returns {string} */
  placeOf(seat) {
    const places = { 2: ["south", "north"], 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };
    const players = /** @type {2 | 3 | 4} */ (this.seats.length);
    return places[players][(seat - this.near + players) % players];
  }

  clearForDeal() {
    const noneBySeat = () => this.seats.map(() => []);
    Object.assign(this, { hand: [], table: [], trick: [], faceUp: noneBySeat(), known: noneBySeat() });
    this.stock = this.game.pack.length;
    this.trump = undefined;
    for (const counts of [this.handSizes, this.piles, this.tablas, this.due]) counts.fill(0);
  }

  /** Goes back to before the first deal, so that it can be acted out. */
  rewind() {
    this.clearForDeal();
    this.totals.fill(0);
    Object.assign(this, { out: [], exits: [], offers: [], result: undefined, toMove: undefined });
  }
}
