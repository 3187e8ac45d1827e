// One match, from opening it to leaving it. Updates queue up and are shown in turn, each version once.

import { call, stream } from "./api.js";
import { canTake } from "./captures.js";
import { ask, byKey, el, notice, show, speak } from "./dom.js";
import { actOut, resultWords } from "./events.js";
import { drawWaiting } from "./invite.js";
import { explain, moveName, percent, t } from "./language.js";
import { forgetTicket, keepTicket } from "./memory.js";
import { showReview } from "./review.js";
import { drawTable } from "./table.js";
import { clearForDeal, nameOf, remove, viewOf } from "./view.js";

const nothingChosen = () => ({ capture: [] });

export class Match {
  choice = nothingChosen();
  #queue = Promise.resolve();
  #received; // the latest version
  #shown;

  constructor(ticket, screen, signal, onChange) {
    Object.assign(this, { ticket, screen, signal, onChange });
    this.#received = ticket.fresh ? 0 : undefined;
    if (ticket.fresh) keepTicket(Object.assign(ticket, { fresh: false }));
  }

  async follow() {
    const request = () => ({ matchId: this.ticket.matchId, afterVersion: this.#received, withEffects: true });
    try {
      await stream("WatchMatch", request, this.ticket.token, this.signal, (update) => this.#receive(update, true));
    } catch (error) {
      if (["MATCH_NOT_FOUND", "TOKEN_WRONG"].includes(error.reason)) forgetTicket(this.ticket.matchId);
      throw error;
    }
  }

  draw = () => {
    if (this.signal.aborted || !this.view) return;
    show(this.screen, this.view.waiting ? drawWaiting(this.view, this.ticket) : drawTable(this.view, this.choice, this.#act));
  };

  get canResign() {
    return this.view?.seat !== undefined && !this.view.result && this.view.seats[this.view.seat].control === "CONTROL_HUMAN";
  }

  async resign() {
    if ((await ask(t("resign"), t("resign sure"), [["yes", t("resign")], ["no", t("cancel")]])) !== "yes") return;
    const waiting = this.view.waiting;
    if ((await this.#call("Resign")) && waiting) location.hash = "";
  }

  #receive({ state, events = [], resync }, watched) {
    const after = this.#received;
    if (!state || (state.version <= after && !(resync && watched))) return;
    this.#received = state.version;
    const news = events.filter((event) => event.version > after);
    this.#queue = this.#queue.then(() => this.#show(state, news)).catch(reportError);
  }

  async #show(state, events) {
    if (!this.view) {
      this.view = viewOf(state);
      if (events.length) {
        Object.assign(this.view, { out: [], result: undefined, toMove: undefined }).totals.fill(0);
        if (!this.view.waiting) clearForDeal(this.view, { dealNumber: 1 });
      }
      this.onChange();
    }
    this.view.moves = [];
    this.choice = nothingChosen();
    for (const [index, event] of events.entries()) {
      if (this.signal.aborted) return;
      await actOut(this.view, event, events[index + 1], this.draw);
    }
    const before = this.view;
    const view = (this.view = viewOf(state));
    // Cards stay where they lay.
    view.table.sort((a, b) => before.table.indexOf(a) - before.table.indexOf(b));
    view.caption = before.caption;
    this.#shown = state.version;
    if (state.version !== this.#received) view.moves = [];
    if (view.result) keepTicket({ ...this.ticket, over: true });
    this.#prompt(view);
    this.draw();
    this.onChange();
    if (view.moves.length && document.activeElement === document.body) this.screen.querySelector(".hand [aria-disabled=false]")?.focus({ preventScroll: true });
    if (view.moves.length === 1 && view.moves[0].draw) this.#act.move("draw");
  }

  #prompt(view) {
    if (view.result) view.caption = resultWords(view, view.result);
    else if (view.moves.length) speak((view.caption = t(`turn ${view.game}`)));
    else if (view.seats[view.toMove]?.control === "CONTROL_HUMAN") view.caption = t("waiting for", { name: nameOf(view, view.toMove) });
  }

  async #call(rpc, fields) {
    try {
      return await call(rpc, { matchId: this.ticket.matchId, ...fields }, this.ticket.token, this.signal);
    } catch (error) {
      if (!this.signal.aborted && error.reason !== "STALE_VERSION") notice(explain(error));
    }
  }

  /** The server lists the effect of each legal move. On a crowded table, it is asked about the others. */
  async #acceptsAnyBurn(notation) {
    const { moves, effects, rules } = this.view;
    const asked = this.#shown;
    const cardsOf = (move) => move.match(/\w+/g).map((card, index) => (index ? card : `${card}!`)).sort().join();
    const listed = effects[moves.findIndex((move) => cardsOf(move.notation) === cardsOf(notation))];
    const effect = listed ?? (await this.#call("MakeMove", { expectedVersion: asked, notation, validateOnly: true }))?.effect;
    if (!effect?.burn || effects.every((other) => other.burn)) return Boolean(effect) && asked === this.#shown;
    const warning = el("p", {}, t(effect.burn.later ? "burn later" : "burn warning", { total: effect.burn.total, target: rules.target }));
    return (await ask(t("burn title"), warning, [["burn", t("take anyway")], ["no", t("cancel")]])) === "burn" && asked === this.#shown;
  }

  #act = {
    pickFromHand: (card, key) => {
      const again = this.choice.key === key;
      if (again && this.view.game === "binoklis") return this.#act.play();
      this.choice = again ? nothingChosen() : { card, key, capture: [] };
      this.draw();
    },

    pickFromTable: (card) => {
      const { choice, view } = this;
      if (!remove(choice.capture, card)) choice.capture.push(card);
      if (!canTake(choice.card, choice.capture, view.table.filter((each) => !choice.capture.includes(each)))) choice.capture = [];
      this.draw();
    },

    play: async () => {
      const { card, capture } = this.choice;
      const notation = capture.length ? `${card}:${capture.join("+")}` : card;
      if (this.view.game === "binoklis" || (await this.#acceptsAnyBurn(notation))) await this.#act.move(notation);
    },

    move: async (notation) => {
      const { view } = this;
      const offered = view.moves;
      if (!offered.length) return;
      view.moves = [];
      notice("");
      this.draw();
      const reply = await this.#call("MakeMove", { expectedVersion: this.#shown, notation, withEffects: true });
      if (reply) return this.#receive(reply, false);
      if (this.#shown === this.#received) view.moves = offered;
      this.draw();
    },

    hint: async () => {
      const asked = this.#shown;
      const hint = (await this.#call("SuggestMove"))?.suggestions[0];
      if (!hint || asked !== this.#shown || !this.view.moves.length) return;
      const { card, capture = [] } = hint.move.play ?? {};
      this.choice = { hint, card, key: `hand-${card}`, capture: [...capture] };
      speak(`${t("hint")}: ${moveName(hint.move)}, ${t("to win", { chance: percent(hint.winProbability) })}`);
      this.draw();
      byKey(card ? "play" : `move-${hint.move.notation}`)?.focus();
    },

    review: () => showReview(this.view, this.ticket),

    rematch: async () => {
      const reply = await this.#call("Rematch");
      if (!reply) return;
      keepTicket({ matchId: reply.matchId, token: reply.token, seated: true, fresh: true });
      location.hash = `match=${reply.matchId}`;
    },
  };
}
