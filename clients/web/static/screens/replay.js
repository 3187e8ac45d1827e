// A match move by move, as the player saw it. A review shows its mistakes here.

import { call, stream } from "../base/api.js";
import { titleOf } from "../base/catalogue.js";
import { ask } from "../base/dialogs.js";
import { button, el, linkButton, typedIn } from "../base/dom.js";
import { percent, t } from "../base/language.js";
import { bookmarkFor } from "../base/memory.js";
import { callerFor, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { takeFromHand } from "../table/acting.js";
import { Journal } from "../table/journal.js";
import { endingWords, eventWords, joined, moveWords } from "../table/phrases.js";
import { reasonWords } from "../table/reasons.js";
import { showLog } from "../table/sheets.js";
import { showShuffleCheck } from "../table/shuffle.js";
import { drawTable } from "../table/table.js";
import { View } from "../table/view.js";
import { enter, fork } from "./starting.js";
import { deadEnd } from "./widgets.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Stage } from "../base/stage.js" */

/** @typedef {{matchId: string, record: Api.MatchRecord, own: number | undefined}} Played `own` is the player's seat. */
/** @typedef {Api.Response<"ReplayMatch"> & {endsDeal?: boolean}} Frame One that ends a deal has the position from before its move. */

/** Some browsers limit how often the address may change. */
const ADDRESS_MS = 300;

/** @param {string} matchId @param {AbortSignal} signal @returns {Promise<Played>} */
export async function loadRecord(matchId, signal) {
  const { record = {} } = await call("GetRecord", { matchId }, callerFor(matchId, signal));
  const bound = record.seats?.find(({ verified, playerId }) => verified && playerId === knownPlayer()?.id);
  return { matchId, record, own: bookmarkFor(matchId)?.seat ?? bound?.seat };
}

/** @param {Stage} stage @param {string} matchId @param {URLSearchParams} address */
export async function openReplay(stage, matchId, address) {
  const played = await loadRecord(matchId, stage.signal);
  await showReplay(stage, played, played.own, address, []);
}

/** @param {Api.Decision} mistake */
export function mistakeWords({ move = {}, bestMove = {}, winProbability = 0, loss = 0, reasons }) {
  const line = (/** @type {string} */ key, /** @type {Api.Move} */ made, /** @type {number} */ chance) => [
    el("strong", { class: `mark-${key}` }, t(key)),
    " ",
    moveWords(made),
    ` · ${t("to win", { chance: percent(chance) })}`,
  ];
  const lines = [
    line("played", move, winProbability),
    reasonWords(reasons),
    line("better", bestMove, winProbability + loss),
  ];
  return lines.map((each) => el("span", { class: "line" }, each));
}

/** @param {Api.Decision} mistake */
export const marksOf = ({ move = {}, bestMove = {} }) => ({ played: move, better: bestMove });

/** The last move of a deal gets a frame of its own, before the next deal's. @param {Api.Request<"ReplayMatch">} request @param {Caller} caller */
async function loadFrames(request, caller) {
  /** @type {Frame[]} */
  const frames = [];
  const fromTheStart = () => {
    frames.length = 0;
    return request;
  };
  for await (const frame of stream("ReplayMatch", fromTheStart, caller)) {
    const { position, events = [] } = frame;
    const dealt = position ? events.findIndex((event) => event.dealStarted) : events.length;
    if (dealt > 0)
      frames.push({ ...frame, position: frames.at(-1)?.position, events: events.slice(0, dealt), endsDeal: true });
    if (position) frames.push({ ...frame, events: events.slice(Math.max(0, dealt)) });
  }
  return frames;
}

/** A trick that the move has finished stays on the table, as does a deal's last capture. @param {View} view @param {Frame} frame */
function holdLastMove(view, { events = [], endsDeal }) {
  const { seat = 0, move } = events.find((event) => event.moved)?.moved ?? {};
  const won = events.find((event) => event.trickWon)?.trickWon;
  if (won) view.trick = view.journal.lastPlays(won.cards?.length ?? 0);
  if (!endsDeal) return;
  view.totals = view.journal.deals.at(-1)?.scores?.map(({ total = 0 }) => total) ?? view.totals;
  view.toMove = undefined;
  if (!move?.play?.card) return;
  takeFromHand(view, seat, move.play.card);
  view.table.push(move.play.card);
  view.taking = move.play.capture ? [move.play.card, ...move.play.capture] : [];
}

/**
 * @param {Stage} stage @param {Played} played @param {number | undefined} seat Whose cards are shown.
 * @param {URLSearchParams} address It says where to begin, and is kept up to date. @param {Api.Decision[]} mistakes
 */
export async function showReplay(stage, { matchId, record, own }, seat, address, mistakes) {
  const caller = callerFor(matchId, stage.signal);
  const frames = await loadFrames({ matchId, seat }, caller);
  if (!frames.length) return stage.present(() => deadEnd(t("error DEAL_IN_PLAY")));
  /** @type {Api.SeatState[] | undefined} */
  const seatsAtTheStart = record.seats?.map((each) =>
    each.control === "CONTROL_BOT" ? each : { ...each, control: "CONTROL_HUMAN" },
  );
  const last = frames.length - 1;
  const within = (/** @type {number} */ step) => Math.max(0, Math.min(last, Math.trunc(step) || 0));
  const atMove = frames.findIndex(
    (frame) => (frame.afterMoves ?? 0) === Number(address.get("move")) && !frame.endsDeal,
  );
  let index = within(address.has("step") ? Number(address.get("step")) : atMove);
  let noting = 0;

  const noteInAddress = () => {
    address.set("step", String(index));
    if (!stage.signal.aborted) history.replaceState(null, "", `#${address}`);
  };
  const go = (/** @type {number} */ to) => {
    index = within(to);
    stage.draw();
    clearTimeout(noting);
    noting = setTimeout(noteInAddress, ADDRESS_MS);
  };
  const step = (/** @type {KeyboardEvent} */ { key, target }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && !(target instanceof Element && target.closest("input, dialog"))) go(index + by);
  };
  addEventListener("keydown", step, { signal: stage.signal });

  const viewAt = (/** @type {number} */ at) => {
    const result = at === last ? record.result : undefined;
    const journal = new Journal(frames.slice(0, at + 1).flatMap((frame) => frame.events ?? []));
    const view = new View(
      { position: frames[at].position, seats: result ? record.seats : seatsAtTheStart, result },
      journal,
    );
    view.viewer = own;
    return view;
  };
  const showMenu = async () => {
    const choice = await ask(t("menu"), stage.languages(), [
      ["verify", t("check shuffle")],
      ["close", t("close")],
    ]);
    if (choice === "verify") await stage.attempt(() => showShuffleCheck(matchId, viewAt(last), caller));
  };

  stage.present(() => {
    const { events = [], afterMoves: moves = 0, endsDeal } = frames[index];
    const view = viewAt(index);
    const { result } = view;
    const mistake = !endsDeal && mistakes.find((each) => each.moveIndex === moves && each.position?.seat === seat);
    if (!mistake) holdLastMove(view, frames[index]);
    const told = result ? endingWords(view, result) : events.map((event) => eventWords(view, event));
    const isOver = result || endsDeal || (own !== undefined && view.out.includes(view.sideOf(own)));
    const mayFork = own !== undefined && (!record.board || Date.parse(record.board.closesAt ?? "") < Date.now());
    const tryAgain = () => stage.attempt(async () => enter(await fork({ matchId, afterMoves: moves }, caller)));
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
      marks: mistake ? marksOf(mistake) : undefined,
      caption: mistake ? mistakeWords(mistake) : [el("small", { class: "line" }, place), joined(told)],
      actions: [
        button("back", "‹", index > 0 && (() => go(index - 1)), { class: "step", "aria-label": t("step back") }),
        el("input", { ...slider, "data-key": "slider", oninput }),
        button("on", "›", index < last && (() => go(index + 1)), { class: "step", "aria-label": t("step on") }),
        mayFork && button("try again", t("try again"), !isOver && tryAgain, { class: "primary" }),
      ],
    });
    const tools = [
      button("log", t("log"), () => showLog(view)),
      linkButton("review", t("review"), addressOf({ review: matchId })),
      record.result && record.shuffle && button("menu", t("menu"), showMenu),
    ];
    return { title: titleOf(view.variant), tools, body };
  });
}
