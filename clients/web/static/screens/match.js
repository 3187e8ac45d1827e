// One match, from opening it to leaving it. Its updates queue up, and are acted out in turn.

import { call, isRefusal } from "../base/api.js";
import { boardWords, titleOf, variantOf } from "../base/catalogue.js";
import { notice, speak } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { phrase, t } from "../base/language.js";
import { bookmarkFor, forgetBookmark, keepBookmark } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { callerFor, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { actOut } from "../table/acting.js";
import { Feed } from "../table/feed.js";
import { Journal } from "../table/journal.js";
import { Lesson } from "../table/lesson.js";
import { limitPace } from "../table/motion.js";
import { isolated, nameOf } from "../table/phrases.js";
import { showDealScores, showResult } from "../table/sheets.js";
import { cutIfAsked } from "../table/shuffle.js";
import { SeatStatus } from "../table/status.js";
import { drawTable, focusOnTurn } from "../table/table.js";
import { Turn } from "../table/turn.js";
import { View } from "../table/view.js";
import { Aftermath } from "./aftermath.js";
import { actions, beside, hasLeft, leave, tools } from "./controls.js";
import { personButtons } from "./people.js";
import { enter } from "./starting.js";
import { drawWaiting } from "./waiting.js";
import { deadEnd } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** A clock does not wait for a sheet to be read, or for this many events to be acted out at leisure. */
const SHEET_MS_ON_A_CLOCK = 6000;
const LONG_BACKLOG = 8;
const HASTE = 0.25;

/** @param {Stage} stage @param {string} matchId */
export async function openMatch(stage, matchId) {
  const match = new Match(stage, matchId);
  stage.every(500, () => (match.seatStatus.isTimed || match.aftermath?.rematch.lapsesAt) && stage.draw());
  inbox.addEventListener("change", () => match.followUndo(), { signal: stage.signal });
  try {
    await match.feed.follow();
  } catch (error) {
    if (match.isLeaving) return;
    if (!isRefusal(error, "MATCH_NOT_FOUND", "TOKEN_WRONG", "NOT_PERMITTED")) throw error;
    await inbox.read();
    if (stage.signal.aborted || match.followUndo(true)) return;
    const bookmark = bookmarkFor(matchId);
    const mayBeOver = !match.view || match.state.result;
    const mayBeKept =
      mayBeOver && isRefusal(error, "MATCH_NOT_FOUND") && knownPlayer() && (!bookmark || bookmark.playerId);
    if (!mayBeKept) {
      forgetBookmark(matchId);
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
  #backlog = 0;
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
        this.#backlog += news.length;
        if (state.version !== this.#queuedVersion) return this.#enqueue(state, () => this.#act(state, news));
        if (!state.rematchOffers) this.aftermath?.rematch.hear({}); // a new watch sends no signal for none
        this.#queue = this.#queue.then(() => this.#showNames(state));
        return this.seatStatus.setClocks(state);
      },
      onSignal: (signal) => {
        this.seatStatus.hear(signal, this.view);
        if (signal.rematch) this.#queue = this.#queue.then(() => this.aftermath?.rematch.hear(signal.rematch ?? {}));
        stage.draw();
      },
    });
    stage.present(this.#drawing);
  }

  get bookmark() {
    return bookmarkFor(this.id) ?? { matchId: this.id };
  }

  /** Goes on to the match that has taken this one's place, after an undo on another device. @param {boolean} isGone */
  followUndo(isGone = false) {
    const { opened, playerId, over, lesson } = this.bookmark;
    const isListed = inbox.unfinished.some(({ matchId }) => matchId === this.id);
    const mayBeUndone =
      playerId && !over && !this.isLeaving && (isGone || (this.view && !this.state.result && !isListed));
    const isItsUndo = (/** @type {Api.Summary} */ { stacked, createdAt = "", rules = {} }) =>
      opened && stacked && Date.parse(createdAt) > opened.at && variantOf(rules) === opened.variant;
    const successor = mayBeUndone && inbox.unfinished.findLast(isItsUndo);
    if (successor) enter({ matchId: successor.matchId ?? "", seated: true, lesson }, "replace");
    return Boolean(successor);
  }

  #drawing = () => {
    const { view, turn } = this;
    if (!view) return { body: null };
    const title = [titleOf(view.variant), boardWords(this.state)].filter(Boolean).join(" · ");
    if (this.state.status === "STATUS_WAITING") {
      return { title, body: drawWaiting(this.state, this.bookmark, () => this.stage.attempt(() => leave(this))) };
    }
    const whyLeft = hasLeft(view) && t(view.journal.ranOutOfTime(view.near) ? "lost on time" : "gave up seat");
    const body = drawTable({
      view,
      turn,
      caption: this.aftermath?.caption() ?? turn?.caption() ?? (whyLeft || this.#caption()),
      actions: this.aftermath?.actions() ?? actions(this, view),
      beside: beside(this, view),
      presence: (seat) => ({ ...this.seatStatus.presence(view, seat), more: this.#personButtons(view, seat) }),
    });
    return { title, tools: tools(this, view), body };
  };

  /** A player's deletion takes their name away, and makes no version. @param {Api.State} state */
  #showNames({ seats = [] }) {
    if (this.view) this.view.seats = seats;
    this.stage.draw();
  }

  /** @param {View} view @param {number} seat */
  #personButtons(view, seat) {
    const { verified, playerId: id, name, tag } = view.seats[seat];
    const isAnothers = verified && seat !== view.seat && view.seats[view.seat ?? -1]?.verified;
    return isAnothers && personButtons(this.stage, { id, name, tag }, this.id);
  }

  /** @param {Api.State} state @param {() => Promise<void>} work */
  #enqueue(state, work) {
    if (state.result?.reason === "ENDING_ABORTED") return this.#leaveAborted(state);
    const { rematchOf } = this.bookmark;
    const isOffer = rematchOf && state.seats?.some(({ control }) => control === "CONTROL_RESERVED");
    if (isOffer && state.position?.seat !== undefined) return location.replace(addressOf({ match: rematchOf }));
    this.#queuedVersion = state.version ?? 0;
    this.seatStatus.setClocks(state);
    cutIfAsked(state, this.caller).catch(this.stage.report);
    this.#queue = this.#queue.then(work).catch(this.stage.report);
  }

  /** One who was waiting for it, and did come, goes back to their place in the queue. @param {Api.State} state */
  #leaveAborted({ pool, seats = [], position }) {
    const { fresh, queue = addressOf({ find: pool }) } = this.bookmark;
    const wasWaiting = fresh || this.state.status === "STATUS_WAITING";
    const hasCome = seats[position?.seat ?? -1]?.control === "CONTROL_HUMAN";
    forgetBookmark(this.id);
    if (pool && wasWaiting && hasCome) return location.replace(queue);
    if (this.isLeaving) return location.replace("#");
    return this.stage.present(() => deadEnd(t(pool ? "ENDING_ABORTED" : "challenge gone")));
  }

  /** @param {Api.State} state @param {Api.Event[]} history */
  async #reset(state, history) {
    const { fresh, rematchOf, opened } = this.bookmark;
    const seat = state.position?.seat;
    const now = { at: Date.parse(state.serverTime ?? ""), variant: variantOf(state.position?.rules ?? {}) };
    const { verified, playerId } = state.seats?.[seat ?? -1] ?? {};
    keepBookmark({
      matchId: this.id,
      seat,
      seated: seat !== undefined,
      playerId: verified ? playerId : undefined,
      fresh: false,
      opened: opened ?? now,
    });
    inbox.read();
    if (!fresh) return this.#settle(state, new Journal(history));
    this.state = state;
    this.view = new View(state, new Journal());
    this.view.rewind();
    this.stage.draw();
    const bots = state.seats?.filter(({ bot }) => bot).length ?? 0;
    const whoCame = bots + 1 === state.seats?.length ? "bot has sat down" : "bots fill table";
    if (state.pool && !rematchOf && bots) notice(() => t(whoCame), "news");
    if (this.bookmark.lesson) await this.#lesson.introduce(this.view);
    this.#backlog += history.length;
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
    const forASheet = () => (this.seatStatus.isTimed ? AbortSignal.timeout(SHEET_MS_ON_A_CLOCK) : undefined);
    for (const [index, event] of events.entries()) {
      if (this.stage.signal.aborted) return;
      limitPace(this.#backlog-- > LONG_BACKLOG && this.seatStatus.isTimed ? HASTE : Infinity);
      if (isLeftToBots) {
        view.journal.note(event);
        continue;
      }
      await actOut(view, event, this.stage.draw, setCaption);
      const isLastDeal = state.result && event.version === state.version;
      if (this.stage.signal.aborted) return;
      if (event.dealScored && !isLastDeal) await showDealScores(view, view.journal.deals.at(-1), forASheet());
      if (event.meldsShown && !events[index + 1]?.meldsShown) await view.game.showMelds?.(view, forASheet());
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
    } else if (view.offers.length && !hasLeft(view) && state.version === this.feed.version) this.#beginTurn(view);
    else if (view.seat !== undefined && view.out.includes(view.sideOf(view.seat)) && !view.hand.length) {
      this.#caption = () => t("others play on");
    } else if (view.toMove !== view.seat && view.seats[view.toMove ?? -1]?.control === "CONTROL_HUMAN") {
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
      notice();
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
        if (!isRefusal(error, "ILLEGAL_MOVE", "BAD_NOTATION")) this.stage.report(error);
        return undefined;
      }
    };
    const { report, signal, draw } = this.stage;
    const turn = new Turn(view, { makeMove, effectOf, report, signal, mayAdvise: !this.state.disableHints }, draw);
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
