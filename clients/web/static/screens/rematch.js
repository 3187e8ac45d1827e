// Offering a rematch, and waiting for the answer. Everyone stays at the finished match until the new one has begun.

import { call } from "../base/api.js";
import { ask, speak } from "../base/dialogs.js";
import { button } from "../base/dom.js";
import { phrase, t, timeWords } from "../base/language.js";
import { keepBookmark } from "../base/memory.js";
import { isolated, namesOf } from "../table/phrases.js";
import { cutIfAsked } from "../table/shuffle.js";
import { enter, isFresh } from "./starting.js";
import { linkToShare } from "./widgets.js";

/** @import { Match } from "./match.js" */
/** @import { View } from "../table/view.js" */

const WITHDRAWAL_MS = 10_000;

export class Rematch {
  /** The player has offered, and the others have yet to accept. */
  isWaiting = false;
  /** When the offer lapses, by `performance.now`. @type {number | undefined} */
  lapsesAt;
  #hasStarted = false;
  #hasLapsed = false;
  #isOfferedHere = false;

  /** @param {Match} match @param {View} view */
  constructor(match, view) {
    this.match = match;
    this.view = view;
    /** The seats that have asked. */
    this.offers = match.state.rematchOffers ?? [];
    const { signal } = match.stage;
    document.addEventListener("visibilitychange", () => document.hidden && this.#lookAway(), { signal });
    signal.addEventListener("abort", () => this.#lookAway());
  }

  /** A match with a clock must not begin unseen, so its offer stands only while this screen is in view. */
  #lookAway() {
    const { state, caller, id } = this.match;
    if (!state.pool || !this.isWaiting || !this.#isOfferedHere) return;
    const outlasting = { ...caller, signal: AbortSignal.timeout(WITHDRAWAL_MS), outlivesPage: true };
    call("Rematch", { matchId: id, withdraw: true }, outlasting).catch(() => {}); // if it has begun, the news says so
  }

  get isOffered() {
    return this.offers.some((seat) => seat !== this.view.seat);
  }

  /** @param {NonNullable<Api.Signal["rematch"]>} signal */
  hear({ seats = [], started = false }) {
    const wasWaiting = this.isWaiting;
    this.offers = seats;
    this.#hasStarted = started;
    this.isWaiting = seats.includes(this.view.seat ?? -1) && !started;
    if (wasWaiting && !seats.length) this.#hasLapsed = (this.lapsesAt ?? Infinity) < performance.now() + 2000;
    // It may have been offered on another device, or before a reload.
    if (started ? wasWaiting : this.isWaiting && !wasWaiting) this.#sitDown().catch(this.match.stage.report);
    speak(this.words());
    this.match.stage.draw();
  }

  offer = () => {
    this.#isOfferedHere = true;
    return this.match.stage.attempt(() => this.#sitDown());
  };

  async #sitDown() {
    const { id, caller, bookmark } = this.match;
    const { matchId = "", token, state = {} } = await call("Rematch", { matchId: id }, caller);
    const successorOf = async (/** @type {string | undefined} */ old) =>
      old && (await call("Rematch", { matchId: id }, { ...caller, token: old })).token;
    const [ownerToken, spectatorToken] = await Promise.all(
      [bookmark.ownerToken, bookmark.spectatorToken].map(successorOf),
    );
    const { playerId, queue } = bookmark;
    const seated = this.view.seat !== undefined;
    const next = {
      matchId,
      token,
      ownerToken,
      spectatorToken,
      seated,
      playerId,
      queue,
      rematchOf: id,
      fresh: isFresh(state),
    };
    const isFull = !state.seats?.some(({ control }) => control === "CONTROL_RESERVED");
    this.isWaiting = !isFull && seated && !this.#hasStarted;
    if (!this.isWaiting) return enter(next);
    keepBookmark(next);
    const { offerDeadline, serverTime = "" } = state;
    this.lapsesAt = offerDeadline ? performance.now() + Date.parse(offerDeadline) - Date.parse(serverTime) : undefined;
    this.#hasLapsed = false;
    this.match.stage.draw();
    return cutIfAsked(state, { ...caller, token });
  }

  /** @returns {Child} */
  words() {
    const { view, offers, lapsesAt } = this;
    const names = (/** @type {number[]} */ seats) => isolated(namesOf(view, seats));
    if (this.#hasStarted) return t("rematch started");
    if (this.isWaiting) {
      const people = view.seats.flatMap(({ seat = 0, control }) => (control === "CONTROL_BOT" ? [] : [seat]));
      const name = names(people.filter((seat) => seat !== view.seat && !offers.includes(seat)));
      return [phrase("rematch waits", { name }), lapsesAt && ` ${timeWords((lapsesAt - performance.now()) / 1000)}`];
    }
    if (this.isOffered) return phrase("rematch offered", { name: names(offers.filter((seat) => seat !== view.seat)) });
    return this.#hasLapsed && t("rematch lapsed");
  }

  waitingActions() {
    const { id, caller, stage, state } = this.match;
    const withdraw = async () => {
      await call("Rematch", { matchId: id, withdraw: true }, caller);
      this.isWaiting = false;
    };
    const remind = () => ask(t("rematch"), linkToShare("rematch-link", t("rematch link"), { match: id }));
    return [
      !state.pool && button("remind", t("send a link"), remind),
      button("withdraw", t("withdraw"), () => stage.attempt(withdraw)),
    ];
  }
}
