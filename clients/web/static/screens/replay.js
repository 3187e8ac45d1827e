// A match move by move, as the player saw it. A review shows its mistakes here.

import { call, stream } from "../base/api.js";
import { titleOf } from "../base/catalogue.js";
import { button, el, linkButton, typedIn } from "../base/dom.js";
import { percent, t } from "../base/language.js";
import { bookmarkFor } from "../base/memory.js";
import { callerFor, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { Journal } from "../table/journal.js";
import { endingWords, eventWords, joined, moveWords, reasonWords } from "../table/phrases.js";
import { showLog } from "../table/sheets.js";
import { drawTable } from "../table/table.js";
import { View } from "../table/view.js";
import { enter, fork } from "./starting.js";

/** @import { Stage } from "../base/stage.js" */

/** @typedef {{matchId: string, record: Api.MatchRecord, own: number | undefined}} Played `own` is the player's seat. */

/** @param {string} matchId @param {AbortSignal} signal @returns {Promise<Played>} */
export async function loadRecord(matchId, signal) {
  const { record = {} } = await call("GetRecord", { matchId }, callerFor(matchId, signal));
  const bound = record.seats?.find(({ verified, playerId }) => verified && playerId === knownPlayer()?.id);
  return { matchId, record, own: bookmarkFor(matchId)?.seat ?? bound?.seat };
}

/** @param {Stage} stage @param {string} matchId @param {URLSearchParams} address */
export async function openReplay(stage, matchId, address) {
  const played = await loadRecord(matchId, stage.signal);
  await showReplay(stage, played, played.own, Number(address.get("move")), []);
}

/** @param {View} view @param {Api.Decision} mistake */
export function mistakeWords(view, { move = {}, bestMove = {}, winProbability = 0, loss = 0, reasons }) {
  const line = (/** @type {string} */ key, /** @type {Api.Move} */ made, /** @type {number} */ chance) => [
    el("strong", { class: `mark-${key}` }, t(key)),
    " ",
    moveWords(view, made),
    ` · ${t("to win", { chance: percent(chance) })}`,
  ];
  const lines = [
    line("played", move, winProbability),
    reasonWords(view, reasons),
    line("better", bestMove, winProbability + loss),
  ];
  return lines.map((each) => el("span", { class: "line" }, each));
}

/**
 * @param {Stage} stage @param {Played} played @param {number | undefined} seat Whose cards are shown.
 * @param {number} afterMoves Where to begin. @param {Api.Decision[]} mistakes
 */
export async function showReplay(stage, { matchId, record, own }, seat, afterMoves, mistakes) {
  const caller = callerFor(matchId, stage.signal);
  /** @type {Api.Response<"ReplayMatch">[]} */
  const frames = [];
  const fromTheStart = () => {
    frames.length = 0;
    return { matchId, seat };
  };
  for await (const frame of stream("ReplayMatch", fromTheStart, caller)) if (frame.position) frames.push(frame);
  if (!frames.length) return stage.present(() => ({ body: el("p", { class: "panel" }, t("error DEAL_IN_PLAY")) }));
  /** @type {Api.SeatState[] | undefined} */
  const seatsAtTheStart = record.seats?.map((each) =>
    each.control === "CONTROL_BOT" ? each : { ...each, control: "CONTROL_HUMAN" },
  );
  const last = frames.length - 1;
  let index = Math.max(
    0,
    frames.findIndex((frame) => (frame.afterMoves ?? 0) === afterMoves),
  );

  const go = (/** @type {number} */ to) => {
    index = Math.max(0, Math.min(last, to));
    stage.draw();
  };
  const step = (/** @type {KeyboardEvent} */ { key, target }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && !(target instanceof Element && target.closest("input, dialog"))) go(index + by);
  };
  addEventListener("keydown", step, { signal: stage.signal });

  stage.present(() => {
    const { position, events = [], afterMoves: moves = 0 } = frames[index];
    const result = index === last ? record.result : undefined;
    const journal = new Journal(frames.slice(0, index + 1).flatMap((frame) => frame.events ?? []));
    const view = new View({ position, seats: result ? record.seats : seatsAtTheStart, result }, journal);
    view.viewer = own;
    const mistake = mistakes.find((each) => each.moveIndex === moves && each.position?.seat === seat);
    const told = result ? endingWords(view, result) : events.map((event) => eventWords(view, event));
    const mayFork = !record.board || Date.parse(record.board.closesAt ?? "") < Date.now();
    const tryAgain = () => stage.attempt(async () => enter(await fork(matchId, moves, caller)));
    const oninput = (/** @type {Event} */ event) => go(Number(typedIn(event)));
    const place = t("move of", { number: moves, moves: record.moves?.length ?? 0 });
    const slider = {
      type: "range",
      min: 0,
      max: last,
      value: index,
      "aria-label": t("replay"),
      "aria-valuetext": place,
    };
    const body = drawTable({
      view,
      look: "study",
      marks: mistake && { played: mistake.move ?? {}, better: mistake.bestMove ?? {} },
      caption: mistake ? mistakeWords(view, mistake) : [el("small", { class: "line" }, place), joined(told)],
      actions: [
        button("back", "‹", index > 0 && (() => go(index - 1)), { class: "step", "aria-label": t("step back") }),
        el("input", { ...slider, "data-key": "slider", oninput }),
        button("on", "›", index < last && (() => go(index + 1)), { class: "step", "aria-label": t("step on") }),
        own !== undefined && button("try again", t("try again"), !result && mayFork && tryAgain, { class: "primary" }),
      ],
    });
    const review = linkButton("review", t("review"), addressOf({ review: matchId }));
    return { title: titleOf(view.variant), tools: [button("log", t("log"), () => showLog(view)), review], body };
  });
}
