// The player's turn: what they have picked so far, and what that would do. A move takes two taps, a pick and then
// the main button. The server says which moves are legal.

import { confirm, notice, speak } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { percent, signed, t } from "../base/language.js";
import { doubtAbout } from "./doubts.js";
import { cardOf, joined, moveWords, ruleWords } from "./phrases.js";
import { reasonWords } from "./reasons.js";

/** @import { Offer, View } from "./view.js" */

/**
 * @typedef {object} Referee
 * @property {(notation: string) => Promise<void>} makeMove
 * @property {(notation: string) => Promise<Api.Effect | undefined>} effectOf Nothing, if the move is not legal.
 * @property {(error: unknown) => void} report
 * @property {AbortSignal} signal
 * @property {boolean} [mayAdvise] Whether the page may point out a better move.
 */

/** @typedef {{addable?: string[], loose?: string[]}} Ways The table cards that can join a capture, and those in no whole group yet. */

export class Turn {
  /** The card picked from the hand, and its key, since a hand may hold it twice. */
  card = "";
  key = "";
  /** @type {string[]} */
  capture = [];
  /** A move that is not a card. */
  option = "";
  /** Where the list of moves is not whole: what the server has said of the pick, once `examined` is done. @type {{ways?: Ways, offer?: Offer} | undefined} */
  finding;
  examined = Promise.resolve();
  /** It stands in the caption until the next pick. @type {(() => Child) | undefined} */
  #note;
  #picks = 0;
  #isCommitting = false;

  /** @param {View} view @param {Referee} referee @param {() => void} draw */
  constructor(view, referee, draw) {
    this.view = view;
    this.referee = referee;
    this.draw = draw;
  }

  /** The moves that are neither cards nor bids, with the most valuable first. */
  get options() {
    const worth = (/** @type {Offer} */ { move, effect }) => (move.claim ? Infinity : (effect.points ?? 0));
    return this.view.offers.filter(({ move }) => !cardOf(move) && !move.bid).sort((a, b) => worth(b) - worth(a));
  }

  /** @param {string} card */
  offersOf(card) {
    return this.view.offers.filter(({ move }) => cardOf(move) === card);
  }

  /** The move that has been picked, if it is a legal one. */
  get offer() {
    const picked = this.capture.toSorted().join();
    const listed = this.option
      ? this.view.offers.find(({ notation }) => notation === this.option)
      : this.offersOf(this.card).find(({ move }) => (move.play?.capture ?? []).toSorted().join() === picked);
    return listed ?? this.finding?.offer;
  }

  /** At a real table, the player also enters the others' moves, of which nothing is known beforehand. */
  get isOwn() {
    return this.view.toMove === this.view.seat;
  }

  /** @param {{card?: string, key?: string, capture?: string[], option?: string}} pick */
  pick({ card = "", key = "", capture = [], option = "" }) {
    Object.assign(this, { card, key, capture, option, finding: undefined });
    this.#picks++;
    notice();
    if (this.view.hasMoreMoves) this.examined = this.#examine(this.#picks).catch(this.referee.report);
    this.say(undefined);
  }

  /** @param {number} picks */
  async #examine(picks) {
    const isListed = this.offer !== undefined;
    const { ways, move } = (await this.view.game.examine?.(this)) ?? {};
    const notation = move?.notation ?? "";
    const effect = move && !isListed && picks === this.#picks && (await this.referee.effectOf(notation));
    if (picks !== this.#picks) return;
    this.finding = { ways, offer: effect ? { move, notation, effect } : undefined };
    this.say(this.#note);
  }

  /** @param {(() => Child) | undefined} note */
  say(note) {
    this.#note = note;
    speak(this.caption());
    this.draw();
  }

  /** @param {string} card @param {string} key */
  tapCard(card, key) {
    const blocked = this.view.blocked.find((each) => each.card === card);
    if (blocked) {
      this.pick({});
      this.say(() => ruleWords(blocked));
    } else if (key !== this.key) this.pick({ card, key });
    else if (this.view.game.playsOnSecondTap) this.commit();
    else this.pick({});
  }

  /** @param {Promise<Api.Suggestion | undefined>} coming */
  async takeHint(coming) {
    const picksBefore = this.#picks;
    const { move, reasons, winProbability = 0 } = (await coming) ?? {};
    if (!move) return;
    // One that comes after the player has picked for themselves only tells.
    if (this.#picks === picksBefore) {
      const card = cardOf(move);
      this.pick(card ? { card, key: `hand-${card}`, capture: move.play?.capture } : { option: move.notation });
    }
    this.say(() => {
      const chance = t("to win", { chance: percent(winProbability) });
      return [`${t("hint")}: `, moveWords(move, 4), ` · ${chance}. `, reasonWords(reasons?.slice(0, 1))];
    });
  }

  /** With nothing picked and nothing to say, it is empty. @returns {Child} */
  caption() {
    if (this.#note) return this.#note();
    if (!this.card && !this.option) return null;
    const { move, effect = {} } = this.offer ?? {};
    const mayHaveTaken = this.finding?.ways?.addable && !this.capture.length;
    if (move && !this.isOwn) return joined([moveWords(move, 6), mayHaveTaken && t("ask capture")]);
    const burn = effect.burn && t(effect.burn.later ? "will burn" : "burns", { total: effect.burn.total });
    const fate = burn || (effect.losesMatch && t("loses match"));
    const parts = [fate && el("strong", { class: "warning" }, fate), effect.winsMatch && t("wins match")];
    return joined([...parts, ...this.view.game.pickWords(this)]);
  }

  /** For the main button. @returns {Child} */
  label() {
    const { move, effect } = this.offer ?? {};
    if (move?.declare) return joined([t("declare"), effect?.points && signed(effect.points)], " ");
    return this.option && move ? moveWords(move) : this.view.game.playLabel(this);
  }

  commit = async () => {
    const { offer } = this;
    if (!offer || this.#isCommitting) return;
    this.#isCommitting = true;
    const doubt = doubtAbout(this, offer);
    const isMeant = !doubt || (await confirm(doubt.title, doubt.words, t("play anyway")));
    if (isMeant) await this.referee.makeMove(offer.notation);
    this.#isCommitting = false;
  };
}
