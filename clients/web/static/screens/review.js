// After a match, here or at a real table: how the chance of winning went, and the worst mistakes.

import { apiKey, stream } from "../base/api.js";
import { levelName } from "../base/catalogue.js";
import { el, linkButton } from "../base/dom.js";
import { figure, percent, t } from "../base/language.js";
import { callerFor } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { follow, keptRecord } from "../coach/record.js";
import { Journal } from "../table/journal.js";
import { isolated, joined, nameOf, sideName } from "../table/phrases.js";
import { drawTable } from "../table/table.js";
import { View } from "../table/view.js";
import { drawChances } from "./chances.js";
import { loadRecord, marksOf, mistakeWords, showReplay } from "./replay.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Stage } from "../base/stage.js" */
/** @import { Seating } from "../table/phrases.js" */

/** @typedef {{subject: string, moves: number, decisions: Api.Decision[], mistakes: Api.Decision[], seats: Api.SeatSummary[]}} Review The worst mistake comes first. */

const MISTAKES_LISTED = 5;
const LUCK_WORTH_NAMING = 0.1;

/** A review takes seconds, and the player goes to and fro between it and its mistakes. @type {Review | undefined} */
let latest;

/** @param {Stage} stage @param {Api.Request<"ReviewMatch">} request @param {number} moves @param {Caller} caller */
async function review(stage, request, moves, caller) {
  const subject = JSON.stringify(request);
  if (latest?.subject === subject && latest.moves === moves) return latest;
  /** @type {Map<number, Api.Decision>} */
  const byMove = new Map();
  /** @type {Api.SeatSummary[]} */
  let seats = [];
  let done = 0;
  stage.present(() => {
    const progress = el("progress", { "aria-label": t("review"), value: done, max: moves });
    return { title: t("review"), body: el("div", { class: "panel centred" }, el("p", {}, t("reviewing")), progress) };
  });
  for await (const found of stream("ReviewMatch", () => ({ ...request, withSummary: true }), caller)) {
    done = found.moveIndex ?? done;
    if (found.summary) seats = found.summary.seats ?? [];
    else byMove.set(done, found);
    stage.draw();
  }
  const decisions = [...byMove.values()];
  const mistakes = decisions.filter((found) => found.mistake).sort((a, b) => (b.loss ?? 0) - (a.loss ?? 0));
  latest = { subject, moves, decisions, mistakes, seats };
  return latest;
}

/** @param {Review} found @param {URLSearchParams} address */
const mistakeAt = ({ mistakes }, address) =>
  mistakes.find(({ moveIndex }) => String(moveIndex) === address.get("move"));

/** @param {Stage} stage @param {string} matchId @param {URLSearchParams} address */
export async function openReview(stage, matchId, address) {
  const played = await loadRecord(matchId, stage.signal);
  const { record, own } = played;
  const found = await review(
    stage,
    { matchId, seat: own },
    record.moves?.length ?? 0,
    callerFor(matchId, stage.signal),
  );
  const asked = mistakeAt(found, address);
  if (asked) return showReplay(stage, played, asked.position?.seat, address, found.mistakes);
  return stage.present(() => ({
    title: t("review"),
    tools: linkButton("replay", t("replay"), addressOf({ replay: matchId })),
    body: summary(found, { seats: record.seats ?? [], viewer: own }, { review: matchId }),
  }));
}

/** A seat's record has no replay, so a mistake is shown by itself. @param {Stage} stage @param {string} _ @param {URLSearchParams} address */
export async function openCoachsReview(stage, _, address) {
  const seatRecord = keptRecord();
  const { state: { seats = [] } = {} } = await follow(seatRecord, undefined, stage.signal);
  const moves = seatRecord.steps?.filter(({ move }) => move).length ?? 0;
  const found = await review(stage, { seatRecord }, moves, { key: apiKey.typed, signal: stage.signal });
  const seating = { seats, viewer: seatRecord.seat };
  const asked = mistakeAt(found, address);
  stage.present(() => {
    const tools = linkButton("coach", t("back to table"), "#coach");
    if (!asked) return { title: t("review"), tools, body: summary(found, seating, { "coach-review": "" }) };
    const actions = linkButton("review", t("all mistakes"), "#coach-review", "primary");
    const view = viewOf(asked, seating);
    const body = drawTable({ view, look: "study", marks: marksOf(asked), caption: mistakeWords(asked), actions });
    return { title: t("review"), tools, body };
  });
}

/** @param {Api.Decision} decision @param {Seating} seating */
const viewOf = ({ position }, { seats, viewer }) =>
  Object.assign(new View({ position, seats }, new Journal()), { viewer });

/** @param {Review} found @param {Seating} seating @param {Record<string, string>} address */
function summary({ decisions, mistakes, seats, moves }, seating, address) {
  const worst = mistakes.slice(0, MISTAKES_LISTED);
  const rows = worst.map((mistake, rank) => mistakeRow(mistake, rank + 1, seating, address));
  return el(
    "div",
    { class: "panel top" },
    drawChances(seating, decisions, worst, moves),
    seats.map((each) => (each.decisions ? el("p", {}, skillAndLuck(seating, each)) : null)),
    rows.length ? rows : el("p", {}, t("no mistakes")),
    linkButton("lobby", t("new match"), "#", "primary"),
  );
}

/** @param {Seating} seating @param {Api.SeatSummary} summary */
function skillAndLuck(seating, { seat, decisions = 0, mistakes = 0, playedLike, luck }) {
  const fortune = Math.abs(luck ?? 0) < LUCK_WORTH_NAMING ? "luck even" : (luck ?? 0) > 0 ? "luck good" : "luck bad";
  const facts = [
    t("mistakes in", { count: mistakes, decisions }),
    playedLike && t("played like", { level: levelName(playedLike) }),
    luck !== undefined && t(fortune),
  ];
  return [el("strong", {}, isolated(nameOf(seating, seat)), ": "), joined(facts)];
}

/** @param {Api.Decision} mistake @param {number} rank @param {Seating} seating @param {Record<string, string>} address */
function mistakeRow(mistake, rank, seating, address) {
  const { winProbability = 0, loss = 0, moveIndex } = mistake;
  const view = viewOf(mistake, seating);
  const totals = view.totals.map((total, side) => [isolated(sideName(view, side)), `:\u00a0${figure(total)}`]);
  const who = seating.viewer === undefined && [isolated(nameOf(view, view.seat)), ": "];
  return el(
    "a",
    { class: "row", href: addressOf({ ...address, move: moveIndex }), "data-key": `mistake-${rank}` },
    el("span", {}, el("span", { class: "badge bad" }, rank), " ", t("deal", { number: view.dealNumber })),
    el("strong", {}, `${percent(winProbability + loss)} → ${percent(winProbability)}`),
    el("small", { class: "wide" }, joined([...totals, ...view.game.situation(view)])),
    el("span", { class: "wide" }, who, mistakeWords(mistake)),
  );
}
