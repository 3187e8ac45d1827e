// A match that is over: how it ended, what it did to the player's rating, and the rematch.

import { call } from "../base/api.js";
import { speak } from "../base/dialogs.js";
import { button, el, linkButton } from "../base/dom.js";
import { listed, phrase, signed, t } from "../base/language.js";
import { knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { endingWords, isolated, joined, nameOf, verdict } from "../table/phrases.js";
import { ratingWords } from "./leaderboard.js";
import { enter, isFresh } from "./starting.js";

/** @import { Match } from "./match.js" */
/** @import { View } from "../table/view.js" */

const TRIES_FOR_RATING = 8;

export class Aftermath {
  /** @type {{change: number, now: Api.Rating | undefined} | undefined} */
  #rating;
  #hasRematchStarted = false;

  /** @param {Match} match @param {View} view @param {Api.Result} result */
  constructor(match, view, result) {
    this.match = match;
    this.view = view;
    this.result = result;
    this.offers = match.state.rematchOffers ?? [];
    if (match.state.rated && view.seat !== undefined) this.#awaitRating().catch(match.stage.report);
  }

  /** It moves a moment after the match ends. */
  async #awaitRating() {
    const { id, stage, state } = this.match;
    const caller = { token: knownPlayer()?.token, signal: stage.signal };
    for (let tries = 0; caller.token && tries < TRIES_FOR_RATING; tries++) {
      const { matches = [] } = await call("ListPlayerMatches", { status: "STATUS_FINISHED" }, caller);
      const change = matches.find(({ matchId }) => matchId === id)?.ratingChange;
      if (change !== undefined) {
        const { player } = await call("GetPlayer", {}, caller);
        const isLatest = matches.find(({ pool }) => pool === state.pool)?.matchId === id;
        this.#rating = { change, now: isLatest ? player?.ratings?.find(({ pool }) => pool === state.pool) : undefined };
        return stage.draw();
      }
      await new Promise((resolve) => setTimeout(resolve, 200 * 2 ** tries));
    }
  }

  /** @param {NonNullable<Api.Signal["rematch"]>} rematch */
  hear({ seats = [], started = false }) {
    this.offers = seats;
    this.#hasRematchStarted = started;
    speak(this.#offerWords());
    this.match.stage.draw();
  }

  #offerWords() {
    const others = this.offers.filter((seat) => seat !== this.view.seat).map((seat) => nameOf(this.view, seat));
    if (this.#hasRematchStarted) return t("rematch started");
    return others.length > 0 && phrase("rematch offered", { name: isolated(listed(others)) });
  }

  caption() {
    const { view, result } = this;
    const { change = 0, now } = this.#rating ?? {};
    const figures = now ? `${ratingWords(now)} (${signed(change)})` : signed(change);
    const rating = this.#rating && el("span", { "data-key": "rating" }, `${t("your rating")}: ${figures}`);
    const offer = this.#offerWords();
    // The words for the other endings name the winners already.
    const needsVerdict = !result.winners || result.winners.includes(view.seat ?? -1) || result.exits;
    return [
      el("span", { class: "line" }, joined([needsVerdict && el("strong", {}, verdict(view, result)), rating])),
      offer ? el("span", { class: "tip" }, offer) : joined(endingWords(view, result), " "),
    ];
  }

  actions() {
    const { id, state, stage, caller, bookmark } = this.match;
    const rematch = async () => {
      const { matchId = "", token, state: next } = await call("Rematch", { matchId: id }, caller);
      const successorOf = async (/** @type {string | undefined} */ old) =>
        old && (await call("Rematch", { matchId: id }, { ...caller, token: old })).token;
      const [ownerToken, spectatorToken] = await Promise.all(
        [bookmark.ownerToken, bookmark.spectatorToken].map(successorOf),
      );
      enter({ matchId, token, ownerToken, spectatorToken, seated: this.view.seat !== undefined, fresh: isFresh(next) });
    };
    const isOneOff = state.disableRematch || bookmark.lesson;
    const hasRematch = !isOneOff && (this.view.seat !== undefined || this.offers.length > 0 || this.#hasRematchStarted);
    return [
      linkButton("review", t("review"), addressOf({ review: id })),
      linkButton("replay", t("replay"), addressOf({ replay: id })),
      hasRematch
        ? button("rematch", t("rematch"), () => stage.attempt(rematch), { class: "primary" })
        : linkButton("lobby", t("new match"), "#", "primary"),
    ];
  }
}
