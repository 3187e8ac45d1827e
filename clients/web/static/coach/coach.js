// Follows a game at a real table. The player taps each card as it comes into view, and gets advice on their turns.

import { apiKey, call, isRefusal } from "../base/api.js";
import { titleOf } from "../base/catalogue.js";
import { ask, speak } from "../base/dialogs.js";
import { button, el, linkButton } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { keep, recall } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { actOut } from "../table/acting.js";
import { chips, chipsBySuit } from "../table/cards.js";
import { Journal } from "../table/journal.js";
import { limitPace } from "../table/motion.js";
import { cardOf, endingWords, isolated, joined, nameOf, verdict } from "../table/phrases.js";
import { showDealScores, showLog, showResult } from "../table/sheets.js";
import { drawTable } from "../table/table.js";
import { Turn } from "../table/turn.js";
import { offersOf, View } from "../table/view.js";
import { drawPack } from "./pack.js";
import { follow, goesWithoutSaying, keptRecord } from "./record.js";

/** @import { Stage } from "../base/stage.js" */

/** @typedef {Api.Response<"FollowMatch">} Reply */

const CANNOT_BE = ["ILLEGAL_MOVE", "BAD_NOTATION", "BAD_POSITION"];

/** @param {Stage} stage */
export async function openCoach(stage) {
  const coach = new Coach(stage);
  const takeUp = () => coach.takeUp(keptRecord());
  // The game may be followed in another tab too, which must not then lose its steps to this one.
  addEventListener("storage", ({ key }) => key === "followed" && recall(key) && stage.attempt(takeUp), {
    signal: stage.signal,
  });
  try {
    await takeUp();
  } catch (error) {
    if (!apiKey.isWanted && recall("followed")) throw error;
    location.replace("#follow");
  }
}

class Coach {
  /** @type {Reply} */
  #reply = {};
  /** @type {Api.Event[]} */
  #events = [];
  /** The cards that answer the question so far. @type {string[]} */
  #picked = [];

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** @param {Api.SeatRecord} record */
  async takeUp(record) {
    const reply = await follow(record, undefined, this.stage.signal);
    this.#events = [];
    await this.#goOn(reply);
  }

  /** Takes the steps that need no asking, and shows where the game then stands. @param {Reply} first */
  async #goOn(first) {
    let reply = first;
    const events = [...(reply.events ?? [])];
    for (let step = goesWithoutSaying(reply); step; step = goesWithoutSaying(reply)) {
      reply = await follow(reply.record ?? {}, step, this.stage.signal);
      events.push(...(reply.events ?? []));
    }
    keep("followed", reply.record);
    this.#events.push(...events);
    return { view: await this.#show(reply), events };
  }

  /** @param {Api.Step} step */
  #take = (step) =>
    this.stage.attempt(async () => {
      const reply = await follow(this.#reply.record ?? {}, step, this.stage.signal).catch((error) => {
        throw isRefusal(error, ...CANNOT_BE) ? new Mishap(step.sight === "meld" ? "not melds" : "cannot be") : error;
      });
      const { view, events } = await this.#goOn(reply);
      if (view.result) await showResult(view, view.result);
      else if (events.some((event) => event.dealScored)) {
        await showDealScores(
          view,
          view.journal.deals.findLast((deal) => deal.scores),
        );
      }
    });

  /** Takes back the last card that was tapped, or else goes back to the last step that was asked for. */
  async #undo() {
    if (this.#picked.pop()) return undefined;
    const { steps = [], ...rest } = this.#reply.record ?? {};
    for (let kept = steps.length - 1; kept >= 0; kept--) {
      const record = { ...rest, steps: steps.slice(0, kept) };
      if (!kept || !goesWithoutSaying(await follow(record, undefined, this.stage.signal))) return this.takeUp(record);
    }
    return undefined;
  }

  /** While there is a question, the position is from before the move that raised it, so that move is acted out on it. */
  async #viewNow() {
    const { state = {}, possibleMoves, question, record } = this.#reply;
    const settled = question
      ? Math.max(
          0,
          this.#events.findLastIndex((event) => event.moved),
        )
      : this.#events.length;
    const view = new View(state, new Journal(this.#events.slice(0, settled)));
    if (!state.position?.totals && record?.scores) view.totals = [...record.scores];
    limitPace(0);
    for (const event of this.#events.slice(settled))
      await actOut(
        view,
        event,
        () => {},
        () => {},
      );
    limitPace(Infinity);
    if (question) view.toMove = undefined;
    if (possibleMoves) Object.assign(view, { offers: offersOf(possibleMoves), hasMoreMoves: true });
    return view;
  }

  /** @param {Reply} reply */
  async #show(reply) {
    this.#reply = reply;
    this.#picked = [];
    const view = await this.#viewNow();
    const turn = view.offers.length ? this.#newTurn(view) : undefined;
    this.stage.present(() => this.#drawing(view, turn));
    speak(this.#prompt(view, turn));
    if (turn?.isOwn) this.#advise(turn);
    return view;
  }

  /** @param {View} view */
  #newTurn(view) {
    const { report, signal, draw } = this.stage;
    const { record = {} } = this.#reply;
    const makeMove = async (/** @type {string} */ move) => {
      if (record === this.#reply.record) await this.#take({ move });
    };
    const effectOf = async (/** @type {string} */ move) => {
      try {
        await follow(record, { move }, signal);
        return {};
      } catch (error) {
        if (!isRefusal(error, ...CANNOT_BE)) throw error;
        return undefined;
      }
    };
    return new Turn(view, { makeMove, effectOf, report, signal, mayAdvise: true }, draw);
  }

  /** @param {Turn} turn */
  #advise(turn) {
    const caller = { key: apiKey.typed, signal: this.stage.signal };
    const asking = call("SuggestMove", { position: this.#reply.state?.position }, caller);
    return turn.takeHint(asking.then(({ suggestions }) => suggestions?.[0])).catch(this.stage.report);
  }

  /** A tap adds a copy, and once there are no more, takes them all away. @param {Api.Question} question @param {string} card */
  #pick({ sight, count, candidates = [] }, card) {
    const copiesIn = (/** @type {string[]} */ cards) => cards.filter((each) => each === card).length;
    if (count === 1 && this.#picked[0] === card) return this.#take({ sight, cards: [card] });
    const isFull = copiesIn(this.#picked) === copiesIn(candidates) || this.#picked.length === count;
    if (count === 1) this.#picked = [card];
    else this.#picked = isFull ? this.#picked.filter((each) => each !== card) : [...this.#picked, card];
    return this.stage.draw();
  }

  /** @param {View} view @param {Turn | undefined} turn @returns {Child} */
  #prompt(view, turn) {
    const { question } = this.#reply;
    const name = isolated(nameOf(view, question ? question.seat : view.toMove));
    if (view.result)
      return [el("strong", { class: "line" }, verdict(view, view.result)), joined(endingWords(view, view.result), " ")];
    if (question) {
      const { sight, count } = question;
      const picked = this.#picked.length > 6 ? chipsBySuit(this.#picked) : chips(this.#picked);
      const tally = (count ?? 0) > 1 && ` ${this.#picked.length} / ${count} `;
      const hasTwins = count !== 1 && new Set(question.candidates).size < (question.candidates?.length ?? 0);
      if (!this.#picked.length)
        return joined([phrase(`ask ${sight}`, { name }), hasTwins && t("tap twins"), tally], " ");
      return [phrase(`ask ${sight}`, { name }), tally, " ", picked];
    }
    if (turn?.isOwn) return view.game.prompt(view);
    return phrase(view.mayMake((move) => move.play) ? "ask card" : "ask move", { name });
  }

  /** @param {View} view @param {Turn | undefined} turn */
  #mainButton(view, turn) {
    const { question } = this.#reply;
    if (view.result) return linkButton("review", t("review"), "#coach-review", "primary");
    if (!question) return button("play", turn?.label(), turn?.offer && turn.commit, { class: "primary" });
    const cards = this.#picked;
    const isWhole = cards.length === (question.count ?? cards.length);
    const label = t(question.sight === "meld" && !cards.length ? "no meld" : "done");
    return button("play", label, isWhole && (() => this.#take({ sight: question.sight, cards })), { class: "primary" });
  }

  /** @param {View} view @param {Turn | undefined} turn */
  #pack(view, turn) {
    const { question } = this.#reply;
    if (question) return drawPack(view, question.candidates ?? [], this.#picked, (card) => this.#pick(question, card));
    const possible = turn && !turn.isOwn ? view.offers.flatMap(({ move }) => cardOf(move) || []) : [];
    return turn && possible.length > 0 && drawPack(view, possible, [turn.card], (card) => turn.tapCard(card, card));
  }

  /** @param {View} view @param {Turn | undefined} turn */
  #drawing(view, turn) {
    const hasSteps = Boolean(this.#reply.record?.steps) || this.#picked.length > 0;
    const body = drawTable({
      view,
      turn,
      look: "coached",
      caption: turn?.caption() ?? this.#prompt(view, turn),
      inPlaceOfHand: this.#pack(view, turn),
      actions: [
        !view.result && button("hint", t("hint"), turn?.isOwn && (() => this.#advise(turn))),
        button("undo", t("undo"), hasSteps && (() => this.stage.attempt(() => this.#undo()))),
        this.#mainButton(view, turn),
      ],
    });
    const tools = [
      button("log", t("log"), () => showLog(view)),
      button("rules", t("rules"), () => ask(t("rules"), view.game.rules(view.rules))),
      linkButton("to review", t("review"), "#coach-review"),
    ];
    return { title: titleOf(view.variant), tools, body };
  }
}
