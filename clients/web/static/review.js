// After the match: how the chance of winning went, and the worst mistakes.

import { stream } from "./api.js";
import { chip, moveChips } from "./cards.js";
import { ask, el, show, svg } from "./dom.js";
import { explain, percent, t } from "./language.js";
import { nameOf, sideName, sideOf } from "./view.js";

const MISTAKES_SHOWN = 5;
const [WIDTH, HEIGHT, LEFT, TOP] = [300, 120, 32, 10];

export async function showReview(view, { matchId, token }) {
  const progress = el("progress", { "aria-label": t("review") });
  const body = el("div", { class: "review" }, progress);
  const closed = new AbortController();
  ask(t("review"), body, [["close", t("close")]]).then(() => closed.abort());
  const decisions = new Map();
  try {
    await stream("ReviewMatch", () => ({ matchId }), token, closed.signal, (found) => {
      decisions.set(found.moveIndex, found);
      progress.value = found.moveIndex / found.moveCount;
    });
  } catch (error) {
    return show(body, explain(error));
  }
  const all = [...decisions.values()];
  const mistakes = all.filter((found) => found.mistake && [undefined, found.position.seat].includes(view.seat));
  const worst = mistakes.sort((a, b) => b.loss - a.loss).slice(0, MISTAKES_SHOWN);
  show(body, chart(view, all, worst), worst.length ? el("ol", {}, worst.map((found) => mistake(view, found))) : el("p", {}, t("no mistakes")));
}

/** With two sides, one's chance gives the other's. With more, only a side's own decisions are drawn. */
function chart(view, decisions, worst) {
  const side = sideOf(view, view.seat ?? 0);
  const ours = (found) => sideOf(view, found.position.seat) === side;
  const drawn = decisions.filter((found) => ours(found) || (view.seat === undefined && view.totals.length === 2));
  if (!drawn.length) return null;
  const x = (found) => LEFT + (WIDTH * found.moveIndex) / found.moveCount;
  const level = (chance) => TOP + HEIGHT * (1 - chance);
  const y = (found) => level(ours(found) ? found.winProbability : 1 - found.winProbability);
  const starts = decisions.filter((found, index) => found.position.dealNumber !== decisions[index - 1]?.position.dealNumber);
  const title = t("chance for", { name: sideName(view, side) });
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${LEFT + WIDTH + 10} ${TOP + HEIGHT + 18}`, role: "img", "aria-label": title },
    [0, 0.5, 1].map((chance) => [svg("path", { d: `M${LEFT} ${level(chance)}h${WIDTH}` }), svg("text", { x: LEFT - 3, y: level(chance) + 3, "text-anchor": "end" }, percent(chance))]),
    starts.map((found) => [svg("path", { d: `M${x(found)} ${TOP}v${HEIGHT + 12}` }), svg("text", { x: x(found) + 3, y: TOP + HEIGHT + 12 }, found.position.dealNumber)]),
    svg("polyline", { points: drawn.map((found) => `${x(found)},${y(found)}`).join(" ") }),
    worst.map((found, rank) => drawn.includes(found) && svg("g", {}, svg("circle", { cx: x(found), cy: y(found), r: 6 }), svg("text", { x: x(found), y: y(found) + 3 }, rank + 1))),
  );
  return el("figure", {}, el("figcaption", {}, title), picture);
}

function mistake(view, { position, move, bestMove, winProbability, loss }) {
  const cards = (label, list) => list?.length > 0 && [el("dt", {}, t(label)), el("dd", { class: "chips" }, list.map(chip))];
  const option = (label, made, chance) => [el("dt", {}, t(label)), el("dd", {}, moveChips(made), ` · ${t("to win", { chance: percent(chance) })}`)];
  const { tabinet, binoklis } = position;
  return el(
    "li",
    {},
    el("strong", {}, `${nameOf(view, position.seat)} · ${t("deal", { number: position.dealNumber })} · ${position.totals.join(" : ")}`),
    el("dl", {}, cards("hand", position.hand), cards("table", tabinet?.table), cards("trump", binoklis && [binoklis.trumpCard]), cards("trick", binoklis?.trick), option("played", move, winProbability), option("better", bestMove, winProbability + loss)),
  );
}
