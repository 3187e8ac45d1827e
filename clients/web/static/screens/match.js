// One match, from opening it to leaving it. Its updates queue up, and are acted out in turn.

import { call, isRefusal } from "../base/api.js";
import { isDailyDeal, titleOf } from "../base/catalogue.js";
import { speak } from "../base/dialogs.js";
import { el, linkButton } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { bookmarkFor, forgetBookmark, keepBookmark } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { callerFor, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { actOut } from "../table/acting.js";
import { Feed } from "../table/feed.js";
import { Journal } from "../table/journal.js";
import { Lesson } from "../table/lesson.js";
import { isolated, nameOf } from "../table/phrases.js";
import { showDealScores, showResult } from "../table/sheets.js";
import { cutIfAsked } from "../table/shuffle.js";
import { SeatStatus } from "../table/status.js";
import { drawTable, focusOnTurn } from "../table/table.js";
import { Turn } from "../table/turn.js";
import { View } from "../table/view.js";
import { Aftermath } from "./aftermath.js";
import { actions, beside, leave, tools } from "./controls.js";
import { drawWaiting } from "./waiting.js";

/** @import { Stage } from "../base/stage.js" */

/** A clock does not wait for a score sheet to be read. */
const SHEET_MS_ON_A_CLOCK = 6000;

/** @param {Stage} stage @param {string} matchId */
export async function openMatch(stage, matchId) {
  const match = new Match(stage, matchId);
  const ticking = setInterval(() => match.seatStatus.isTimed && stage.draw(), 500);
  stage.signal.addEventListener("abort", () => clearInterval(ticking));
  try {
    await match.feed.follow();
  } catch (error) {
    if (match.isLeaving) return;
    if (!isRefusal(error, "MATCH_NOT_FOUND", "TOKEN_WRONG", "NOT_PERMITTED")) throw error;
    const bookmark = bookmarkFor(matchId);
    const mayBeKept =
      !match.view && isRefusal(error, "MATCH_NOT_FOUND") && knownPlayer() && (!bookmark || bookmark.playerId);
    if (!mayBeKept) {
      forgetBookmark(matchId);
      if (match.state.rated && match.state.status === "STATUS_WAITING") throw new Mishap("rematch lapsed");
      throw isRefusal(error, "NOT_PERMITTED") ? new Mishap("error TOKEN_MISSING") : error;
    }
    // A player's finished match outlives its ttl, as a record.
    keepBookmark({ matchId, token: undefined, over: true });
    location.replace(addressOf({ replay: matchId }));
  }
}

export class Match {
  /** The one that is on the table. @type {Api.State} */
  state = {};
  /** @type {View | undefined} */
  view;
  /** @type {Turn | undefined} */
  turn;
  /** Set once the result has been shown. @type {Aftermath | undefined} */
  aftermath;
  /** The player has given up the seat or the match, so the watch may fail. */
  isLeaving = false;
  /** @type {() => Child} */
  #caption = () => null;
  #queue = Promise.resolve();
  #queuedVersion = 0;
  #lesson = new Lesson();

  /** @param {Stage} stage @param {string} id */
  constructor(stage, id) {
    this.stage = stage;
    this.id = id;
    this.seatStatus = new SeatStatus(stage.draw);
    this.caller = callerFor(id, stage.signal);
    const watcher = { ...this.caller, mayRest: () => !this.seatStatus.isTimed };
    this.feed = new Feed(id, watcher, {
      onReset: (state, history) => this.#enqueue(state, () => this.#reset(state, history)),
      onChange: (state, news) => {
        if (state.version === this.#queuedVersion) this.seatStatus.setClocks(state);
        else this.#enqueue(state, () => this.#act(state, news));
      },
      onSignal: (signal) => {
        this.seatStatus.hear(signal, this.view);
        if (signal.rematch) this.#queue = this.#queue.then(() => this.aftermath?.hear(signal.rematch ?? {}));
        stage.draw();
      },
    });
    stage.present(this.#drawing);
  }

  get bookmark() {
    return bookmarkFor(this.id) ?? { matchId: this.id };
  }

  #drawing = () => {
    const { view, turn } = this;
    if (!view) return { body: null };
    const title = isDailyDeal(this.state) ? t("daily deal") : titleOf(view.variant);
    if (this.state.status === "STATUS_WAITING") {
      return { title, body: drawWaiting(view, this.bookmark, () => this.stage.attempt(() => leave(this))) };
    }
    const body = drawTable({
      view,
      turn,
      caption: this.aftermath?.caption() ?? turn?.caption() ?? this.#caption(),
      actions: this.aftermath?.actions() ?? actions(this, view),
      beside: beside(this, view),
      presence: (seat) => this.seatStatus.presence(view, seat),
    });
    return { title, tools: tools(this, view), body };
  };

  /** @param {Api.State} state @param {() => Promise<void>} work */
  #enqueue(state, work) {
    if (state.result?.reason === "ENDING_ABORTED") return this.#leaveAborted(state);
    this.#queuedVersion = state.version ?? 0;
    this.seatStatus.setClocks(state);
    cutIfAsked(state, this.caller).catch(this.stage.report);
    this.#queue = this.#queue.then(work).catch(this.stage.report);
  }

  /** One who was waiting for it, and did come, goes back to their place in the queue. @param {Api.State} state */
  #leaveAborted({ pool, seats = [], position }) {
    const wasWaiting = this.bookmark.fresh || this.state.status === "STATUS_WAITING";
    const hasCome = seats[position?.seat ?? -1]?.control === "CONTROL_HUMAN";
    forgetBookmark(this.id);
    if (pool && wasWaiting && hasCome) return location.replace(addressOf({ find: pool }));
    const words = el("p", { role: "alert" }, t("ENDING_ABORTED"));
    this.stage.present(() => ({
      body: el("div", { class: "panel" }, words, linkButton("lobby", t("new match"), "#", "primary")),
    }));
  }

  /** @param {Api.State} state @param {Api.Event[]} history */
  async #reset(state, history) {
    const { fresh } = this.bookmark;
    const seat = state.position?.seat;
    const { verified, playerId } = state.seats?.[seat ?? -1] ?? {};
    keepBookmark({
      matchId: this.id,
      seat,
      seated: seat !== undefined,
      playerId: verified ? playerId : undefined,
      fresh: false,
    });
    if (!fresh) return this.#settle(state, new Journal(history));
    this.state = state;
    this.view = new View(state, new Journal());
    this.view.rewind();
    this.stage.draw();
    if (this.bookmark.lesson) await this.#lesson.introduce(this.view);
    return this.#act(state, history);
  }

  /** @param {Api.State} state @param {Api.Event[]} events */
  async #act(state, events) {
    const view = /** @type {View} */ (this.view);
    const setCaption = (/** @type {() => Child} */ words) => {
      this.#caption = words;
    };
    this.state = state;
    this.turn = undefined;
    const people = state.seats?.filter(({ control }) => control !== "CONTROL_BOT") ?? [];
    const isLeftToBots = people.length > 0 && people.every(({ control }) => control === "CONTROL_RESIGNED");
    for (const event of events) {
      if (this.stage.signal.aborted) return;
      if (isLeftToBots) {
        view.journal.note(event);
        this.#caption = () => t("bots play on");
        continue;
      }
      await actOut(view, event, this.stage.draw, setCaption);
      const isLastDeal = state.result && event.version === state.version;
      if (event.dealScored && !isLastDeal && !this.stage.signal.aborted) {
        await showDealScores(view, this.seatStatus.isTimed ? AbortSignal.timeout(SHEET_MS_ON_A_CLOCK) : undefined);
      }
    }
    if (this.stage.signal.aborted) return;
    this.#settle(state, view.journal);
    if (state.result && this.view && events.some((event) => event.matchEnded))
      await showResult(this.view, state.result);
  }

  /** Shows the state itself. @param {Api.State} state @param {Journal} journal */
  #settle(state, journal) {
    const view = new View(state, journal);
    const lay = this.view?.table ?? [];
    if (view.table.every((card) => lay.includes(card))) view.table.sort((a, b) => lay.indexOf(a) - lay.indexOf(b));
    this.state = state;
    this.view = view;
    this.turn = undefined;
    if (state.result) {
      keepBookmark({ matchId: this.id, over: true });
      this.aftermath = new Aftermath(this, view, state.result);
    } else if (view.offers.length && state.version === this.feed.version) this.#beginTurn(view);
    else if (view.toMove !== view.seat && view.seats[view.toMove ?? -1]?.control === "CONTROL_HUMAN") {
      this.#caption = () => phrase("waiting for", { name: isolated(nameOf(view, view.toMove)) });
    }
    this.stage.draw();
    if (this.turn) focusOnTurn();
  }

  /** @param {View} view */
  #beginTurn(view) {
    const expected = { matchId: this.id, expectedVersion: this.state.version };
    const makeMove = async (/** @type {string} */ notation) => {
      if (this.turn !== turn) return;
      this.turn = undefined;
      this.#caption = () => null;
      this.stage.draw();
      try {
        this.feed.take(await call("MakeMove", { ...expected, notation, withEffects: true }, this.caller));
      } catch (error) {
        if (isRefusal(error, "STALE_VERSION")) return; // the watch brings what has changed
        if (this.feed.version === expected.expectedVersion) this.turn = turn;
        this.stage.report(error);
        this.stage.draw();
      }
    };
    const effectOf = async (/** @type {string} */ notation) => {
      try {
        return (await call("MakeMove", { ...expected, notation, validateOnly: true }, this.caller)).effect;
      } catch (error) {
        if (!isRefusal(error, "ILLEGAL_MOVE")) this.stage.report(error);
        return undefined;
      }
    };
    const turn = new Turn(view, { makeMove, effectOf }, this.stage.draw);
    this.turn = turn;
    if (view.offers.length === 1 && view.offers[0].move.draw) {
      makeMove("draw");
      return;
    }
    const tip = this.bookmark.lesson && this.#lesson.nextTip(view);
    this.#caption = () =>
      tip ? el("span", { class: "tip" }, t(tip, { target: view.target })) : view.game.prompt(view);
    speak(this.#caption());
  }
}
