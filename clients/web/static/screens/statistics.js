// How the player has done at each game, and their ratings over time.

import { poolKind, poolNamed, titleOf } from "../base/catalogue.js";
import { el, svg } from "../base/dom.js";
import { dateOf, knows, t } from "../base/language.js";
import { addressOf } from "../base/stage.js";
import { joined } from "../table/phrases.js";
import { ratingWords, recordWords } from "./leaderboard.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [290, 44, 34, 8];

/** @param {NonNullable<Api.Statistics["ratings"]>} past Day by day. */
function chart(past) {
  if (past.length < 2) return null;
  const ratings = past.map(({ rating = 0 }) => rating);
  const times = past.map(({ time = "" }) => Date.parse(time));
  const [least, most] = [Math.min(...ratings), Math.max(...ratings)];
  const x = (/** @type {number} */ time) => LEFT + (WIDTH * (time - times[0])) / (times[times.length - 1] - times[0]);
  const y = (/** @type {number} */ rating) => MARGIN + (HEIGHT * (most - rating)) / (most - least || 1);
  const [first, last] = [past[0], past[past.length - 1]].map(({ time = "" }) => dateOf(time));
  const label = t("rating over time", { first: ratings[0], last: ratings.at(-1) });
  const foot = MARGIN + HEIGHT + 14;
  return svg(
    "svg",
    { class: "chart wide", viewBox: `0 0 ${LEFT + WIDTH + MARGIN} ${foot + 4}`, role: "img", "aria-label": label },
    [least, most].map((rating) => svg("text", { x: LEFT - 5, y: y(rating) + 3, "text-anchor": "end" }, rating)),
    svg("text", { x: LEFT, y: foot }, first),
    svg("text", { x: LEFT + WIDTH, y: foot, "text-anchor": "end" }, last),
    svg("polyline", { points: ratings.map((rating, day) => `${x(times[day])},${y(rating)}`).join(" ") }),
  );
}

/** @param {Api.Rating} rating @param {Api.Statistics["ratings"]} past */
function ratingRow(rating, past = []) {
  const pool = poolNamed(rating.pool ?? "");
  return el(
    "a",
    { class: "row", href: addressOf({ leaderboard: rating.pool }) },
    el("span", {}, pool ? poolKind(pool) : rating.pool),
    el("strong", {}, ratingWords(rating)),
    el("small", { class: "wide" }, joined([recordWords(rating), rating.rank && t("ranked", { rank: rating.rank })])),
    chart(past.filter((day) => day.pool === rating.pool)),
  );
}

/** @param {Api.Response<"GetPlayer">} reply */
export function drawStatistics({ player: { ratings = [] } = {}, statistics = [] }) {
  const presetOf = (/** @type {Api.Rating} */ { pool = "" }) => poolNamed(pool)?.preset ?? pool;
  const presets = new Set([...statistics.map(({ preset = "" }) => preset), ...ratings.map(presetOf)]);
  if (!presets.size) return el("p", {}, t("no statistics"));
  return [...presets].map((preset) => {
    const own = statistics.find((each) => each.preset === preset);
    const record = own && joined([recordWords(own), own.bestStreak && t("best streak", { count: own.bestStreak })]);
    return el(
      "section",
      { class: "statistics" },
      el("h2", {}, knows(`title ${preset}`) ? titleOf(preset) : t("house rules")),
      record && el("p", {}, record),
      ratings.filter((rating) => presetOf(rating) === preset).map((rating) => ratingRow(rating, own?.ratings)),
    );
  });
}
