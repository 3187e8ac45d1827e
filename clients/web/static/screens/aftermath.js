// A match that is over: how it ended, what it did to the player's rating, and what can come next.

import { call } from "../base/api.js";
import { button, el, linkButton } from "../base/dom.js";
import { signed, t } from "../base/language.js";
import { knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { endingWords, joined, verdict } from "../table/phrases.js";
import { ratingWords } from "./leaderboard.js";
import { Rematch } from "./rematch.js";

/** @import { Match } from "./match.js" */
/** @import { View } from "../table/view.js" */

const TRIES_FOR_RATING = 8;

export class Aftermath {
  /** @type {{change: number, now: Api.Rating | undefined} | undefined} */
  #rating;

  /** @param {Match} match @param {View} view @param {Api.Result} result */
  constructor(match, view, result) {
    this.match = match;
    this.view = view;
    this.result = result;
    this.rematch = new Rematch(match, view);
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

  caption() {
    const { view, result } = this;
    const { change = 0, now } = this.#rating ?? {};
    const figures = now ? `${ratingWords(now)} (${signed(change)})` : signed(change);
    const rating = this.#rating && el("span", { "data-key": "rating" }, `${t("your rating")}: ${figures}`);
    const offer = this.rematch.words();
    // For a spectator, the words for the ending name the winners already.
    const needsVerdict = view.viewer !== undefined || !result.winners || result.exits;
    return [
      el("span", { class: "line" }, joined([needsVerdict && el("strong", {}, verdict(view, result)), rating])),
      offer ? el("span", { class: "tip" }, offer) : joined(endingWords(view, result), " "),
    ];
  }

  actions() {
    const { id, state, bookmark } = this.match;
    if (this.rematch.isWaiting) return this.rematch.waitingActions();
    const review = linkButton("review", t("review"), addressOf({ review: id }));
    const replay = linkButton("replay", t("replay"), addressOf({ replay: id }));
    const standings = addressOf({ tournament: state.board?.tournamentId });
    if (state.board) return [review, replay, linkButton("standings", t("standings"), standings, "primary")];
    const mayFollow = this.view.seat !== undefined || this.rematch.words();
    if (state.disableRematch || bookmark.lesson || !mayFollow) {
      return [review, replay, linkButton("lobby", t("new match"), "#", "primary")];
    }
    const findsAnother = state.pool && this.view.seat !== undefined;
    const isUsual = !findsAnother || this.rematch.isOffered;
    const rematch = button("rematch", t("rematch"), this.rematch.offer, { class: isUsual && "primary" });
    if (!findsAnother) return [review, replay, rematch];
    const queue = bookmark.queue ?? addressOf({ find: state.pool });
    return [review, rematch, linkButton("another", t("new opponent"), queue, isUsual ? "" : "primary")];
  }
}
