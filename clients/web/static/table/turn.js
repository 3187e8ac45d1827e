// The player's turn: what they have picked so far, and what that would do. A move takes two taps, a pick and then
// the main button. The server's lists say which moves are legal.

import { confirm, speak } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { percent, phrase, signed, t } from "../base/language.js";
import { joined, meldName, moveWords, reasonWords, ruleWords } from "./phrases.js";

/** @import { Offer, View } from "./view.js" */

/**
 * @typedef {object} Referee
 * @property {(notation: string) => Promise<void>} makeMove
 * @property {(notation: string) => Promise<Api.Effect | undefined>} effectOf Nothing, if the move is not legal.
 */

export class Turn {
  /** The card picked from the hand, and its key, since a hand may hold it twice. */
  card = "";
  key = "";
  /** @type {string[]} */
  capture = [];
  /** A move that is not a card. */
  option = "";
  /** It stands in the caption until the next pick. @type {(() => Child) | undefined} */
  #note;
  #picks = 0;

  /** @param {View} view @param {Referee} referee @param {() => void} draw */
  constructor(view, referee, draw) {
    this.view = view;
    this.referee = referee;
    this.draw = draw;
  }

  /** The moves that are not cards, with the most valuable first. */
  get options() {
    const worth = (/** @type {Offer} */ { move, effect }) => (move.claim ? Infinity : (effect.points ?? 0));
    return this.view.offers.filter(({ move }) => !move.play).sort((a, b) => worth(b) - worth(a));
  }

  /** @param {string} card */
  offersOf(card) {
    return this.view.offers.filter(({ move }) => move.play?.card === card);
  }

  /** The listed move that has been picked. */
  get offer() {
    if (this.option) return this.view.offers.find(({ notation }) => notation === this.option);
    const picked = this.capture.toSorted().join();
    return this.offersOf(this.card).find(({ move }) => (move.play?.capture ?? []).toSorted().join() === picked);
  }

  /** On a crowded table, a capture may be legal without being listed. */
  get isReady() {
    return Boolean(this.offer) || (this.view.hasMoreMoves && this.capture.length > 0);
  }

  /** @param {{card?: string, key?: string, capture?: string[], option?: string}} pick */
  pick({ card = "", key = "", capture = [], option = "" }) {
    Object.assign(this, { card, key, capture, option });
    this.#picks++;
    this.say(undefined);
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
      const { card, capture } = move.play ?? {};
      this.pick(card ? { card, key: `hand-${card}`, capture } : { option: move.notation });
    }
    this.say(() => {
      const chance = t("to win", { chance: percent(winProbability) });
      return [
        `${t("hint")}: `,
        moveWords(this.view, move, 4),
        ` · ${chance}. `,
        reasonWords(this.view, reasons?.slice(0, 1)),
      ];
    });
  }

  /** With nothing picked and nothing to say, it is empty. @returns {Child} */
  caption() {
    if (this.#note) return this.#note();
    if (!this.card && !this.option) return null;
    const { effect = {} } = this.offer ?? {};
    const burn = effect.burn && t(effect.burn.later ? "will burn" : "burns", { total: effect.burn.total });
    const fate = burn || (effect.losesMatch && t("loses match"));
    const parts = [fate && el("strong", { class: "warning" }, fate), effect.winsMatch && t("wins match")];
    return joined([...parts, ...this.view.game.pickWords(this)]);
  }

  /** For the main button. @returns {Child} */
  label() {
    const { move, effect } = this.offer ?? {};
    if (move?.declare) return `${t("declare")} ${signed(effect?.points ?? 0)}`;
    return this.option ? t(this.option) : this.view.game.playLabel(this);
  }

  commit = async () => {
    const capture = this.capture.length ? `:${this.capture.join("+")}` : "";
    const notation = this.offer?.notation ?? `${this.card}${capture}`;
    const effect = this.offer?.effect ?? (await this.referee.effectOf(notation));
    if (!effect) return this.say(() => t("rule wrong_sum"));
    if ((await this.#acceptsBurn(effect)) && (await this.#acceptsLostMeld(effect))) {
      await this.referee.makeMove(notation);
    }
  };

  /** @param {Api.Effect} effect */
  #acceptsBurn({ burn }) {
    const isSafer = (/** @type {Api.Effect} */ other) => !other.burn || (other.burn.later && !burn?.later);
    if (!burn || !this.view.offers.some(({ effect }) => isSafer(effect))) return true;
    const words = t(burn.later ? "burn later" : "burn now", { total: burn.total, target: this.view.target });
    return confirm(t("burn title"), words, t("play anyway"));
  }

  /** @param {Api.Effect} made */
  #acceptsLostMeld({ meldsForgone = [], points = 0 }) {
    const lost = this.options.find(
      ({ notation, effect }) => meldsForgone.includes(notation) && (effect.points ?? 0) > points,
    );
    if (!lost) return true;
    const words = phrase("meld lost", { meld: meldName(this.view, lost.notation), points: lost.effect.points });
    return confirm(t("meld lost title"), words, t("play anyway"));
  }
}
