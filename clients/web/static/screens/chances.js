// The chart of a review: how the chance of winning went.

import { el, svg } from "../base/dom.js";
import { percent, t } from "../base/language.js";
import { sideName } from "../table/phrases.js";

/** @import { Seating } from "../table/phrases.js" */

const [WIDTH, HEIGHT, LEFT, TOP] = [290, 120, 38, 10];

/**
 * One side's chance before and after each of its decisions, so that a mistake shows as a fall.
 * @param {Seating} seating @param {Api.Decision[]} decisions @param {Api.Decision[]} worst
 * @param {number} moves
 */
export function drawChances(seating, decisions, worst, moves) {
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
