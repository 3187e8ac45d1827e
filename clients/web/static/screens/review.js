// After the match: how the chance of winning went, and the worst mistakes.

import { stream } from "../base/api.js";
import { levelName } from "../base/catalogue.js";
import { el, linkButton, svg } from "../base/dom.js";
import { percent, t } from "../base/language.js";
import { callerFor } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { Journal } from "../table/journal.js";
import { isolated, joined, nameOf, sideName } from "../table/phrases.js";
import { View } from "../table/view.js";
import { loadRecord, mistakeWords, showReplay } from "./replay.js";

/** @import { Stage } from "../base/stage.js" */
/** @import { Seating } from "../table/phrases.js" */
/** @import { Played } from "./replay.js" */

/** @typedef {{matchId: string, moves: number, decisions: Api.Decision[], seats: Api.SeatSummary[]}} Review */

const MISTAKES_LISTED = 5;
const LUCK_WORTH_NAMING = 0.1;
const [WIDTH, HEIGHT, LEFT, TOP] = [290, 120, 38, 10];

/** A review takes seconds, and the player goes to and fro between it and its mistakes. @type {Review | undefined} */
let latest;

/** @param {Stage} stage @param {Played} played @returns {Promise<Review>} */
async function review(stage, { matchId, record, own }) {
  const moves = record.moves?.length ?? 0;
  if (latest?.matchId === matchId && latest.moves === moves) return latest;
  /** @type {Map<number, Api.Decision>} */
  const decisions = new Map();
  /** @type {Api.SeatSummary[]} */
  let seats = [];
  const request = () => ({ matchId, seat: own, withSummary: true });
  let done = 0;
  stage.present(() => {
    const progress = el("progress", { "aria-label": t("review"), value: done, max: moves });
    return { title: t("review"), body: el("div", { class: "panel centred" }, el("p", {}, t("reviewing")), progress) };
  });
  for await (const found of stream("ReviewMatch", request, callerFor(matchId, stage.signal))) {
    done = found.moveIndex ?? done;
    if (found.summary) seats = found.summary.seats ?? [];
    else decisions.set(done, found);
    stage.draw();
  }
  latest = { matchId, moves, decisions: [...decisions.values()], seats };
  return latest;
}

/** @param {Stage} stage @param {string} matchId @param {URLSearchParams} address */
export async function openReview(stage, matchId, address) {
  const played = await loadRecord(matchId, stage.signal);
  const { decisions, seats, moves } = await review(stage, played);
  const mistakes = decisions.filter((found) => found.mistake).sort((a, b) => (b.loss ?? 0) - (a.loss ?? 0));
  const asked = mistakes.find((found) => String(found.moveIndex) === address.get("move"));
  if (asked) return showReplay(stage, played, asked.position?.seat, asked.moveIndex ?? 0, mistakes);
  const worst = mistakes.slice(0, MISTAKES_LISTED);
  const seating = { seats: played.record.seats ?? [], viewer: played.own };
  stage.present(() => ({
    title: t("review"),
    tools: linkButton("replay", t("replay"), addressOf({ replay: matchId })),
    body: el(
      "div",
      { class: "panel top" },
      chart(seating, decisions, worst, moves),
      seats.map((summary) => summary.decisions && el("p", {}, skillAndLuck(seating, summary))),
      worst.length ? worst.map((found, rank) => mistakeRow(played, found, rank)) : el("p", {}, t("no mistakes")),
      linkButton("lobby", t("new match"), "#", "primary"),
    ),
  }));
}

/** @param {Seating} seating @param {Api.SeatSummary} summary */
function skillAndLuck(seating, { seat, decisions = 0, mistakes = 0, playedLike, luck = 0 }) {
  const fortune = Math.abs(luck) < LUCK_WORTH_NAMING ? "luck even" : luck > 0 ? "luck good" : "luck bad";
  const facts = [
    t("mistakes in", { count: mistakes, decisions }),
    playedLike && t("played like", { level: levelName(playedLike) }),
    t(fortune),
  ];
  return [el("strong", {}, isolated(nameOf(seating, seat)), ": "), joined(facts)];
}

/** @param {Played} played @param {Api.Decision} mistake @param {number} rank */
function mistakeRow({ matchId, record, own }, mistake, rank) {
  const { position = {}, winProbability = 0, loss = 0, moveIndex } = mistake;
  const view = new View({ position, seats: record.seats }, new Journal());
  view.viewer = own;
  const totals = view.totals.map((total, side) => [isolated(sideName(view, side)), `\u00a0${total}`]);
  const who = own === undefined && [isolated(nameOf(view, position.seat)), ": "];
  return el(
    "a",
    { class: "row", href: addressOf({ review: matchId, move: moveIndex }), "data-key": `mistake-${rank + 1}` },
    el("span", {}, el("span", { class: "badge bad" }, rank + 1), " ", t("deal", { number: position.dealNumber })),
    el("strong", {}, `${percent(winProbability + loss)} → ${percent(winProbability)}`),
    el("small", { class: "wide" }, joined(totals)),
    el("span", { class: "wide" }, who, mistakeWords(view, mistake)),
  );
}

/**
 * One side's chance before and after each of its decisions, so that a mistake shows as a fall.
 * @param {Seating} seating @param {Api.Decision[]} decisions @param {Api.Decision[]} worst
 * @param {number} moves
 */
function chart(seating, decisions, worst, moves) {
  const sideOf = (seat = 0) => seating.seats[seat].side;
  const side = sideOf(seating.viewer);
  const drawn = decisions.filter((found) => sideOf(found.position?.seat) === side);
  if (drawn.length < 2) return null;
  const level = (/** @type {number} */ chance) => TOP + HEIGHT * (1 - chance);
  const marks = drawn.map((found, index) => ({
    x: LEFT + (WIDTH * (found.moveIndex ?? 0)) / moves,
    before: level((found.winProbability ?? 0) + (found.loss ?? 0)),
    after: level(found.winProbability ?? 0),
    rank: worst.indexOf(found) + 1,
    deal: found.position?.dealNumber !== drawn[index - 1]?.position?.dealNumber && found.position?.dealNumber,
  }));
  const title = t("chance for", { name: sideName(seating, side) });
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${LEFT + WIDTH + 10} ${TOP + HEIGHT + 18}`, role: "img", "aria-label": title },
    [0, 0.5, 1].map((chance) => [
      svg("path", { d: `M${LEFT} ${level(chance)}h${WIDTH}` }),
      svg("text", { x: LEFT - 7, y: level(chance) + 3, "text-anchor": "end" }, percent(chance)),
    ]),
    marks.map(
      ({ x, deal }) =>
        deal && [
          svg("path", { d: `M${x} ${TOP}v${HEIGHT + 14}` }),
          svg("text", { x: x + 3, y: TOP + HEIGHT + 15 }, deal),
        ],
    ),
    svg("polyline", { points: marks.map(({ x, before, after }) => `${x},${before} ${x},${after}`).join(" ") }),
    marks.map(
      ({ x, before, after, rank }) =>
        rank > 0 &&
        svg(
          "g",
          {},
          svg("path", { d: `M${x} ${before}V${after}` }),
          svg("circle", { cx: x, cy: after, r: 6 }),
          svg("text", { x, y: after + 3.5 }, rank),
        ),
    ),
  );
  return el("figure", {}, el("figcaption", {}, title), picture);
}
