// Score sheets, the result, and the log of a match.

import { ask } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { figure, signed, t } from "../base/language.js";
import { endingWords, eventWords, isolated, sideName, verdict } from "./phrases.js";

/** @import { Deal } from "./journal.js" */
/** @import { View } from "./view.js" */

/** @param {View} view @param {Deal | undefined} deal */
function scoreSheet(view, deal) {
  if (!deal?.scores) return null;
  const totals = deal.scores.map(({ total = 0 }) => total);
  const gains = deal.scores.map(({ items = [] }) => new Map(items.map(({ kind = "", points = 0 }) => [kind, points])));
  const kinds = [...new Set(gains.flatMap((gain) => [...gain.keys()]))];
  const before = totals.map((total, side) => [...gains[side].values()].reduce((rest, points) => rest - points, total));
  const row = (/** @type {string} */ label, /** @type {Child[]} */ figures, look = "") =>
    el(
      "tr",
      { class: look },
      el("th", { scope: "row" }, label),
      figures.map((figure) => el("td", {}, figure)),
    );
  const gained = (/** @type {number | undefined} */ points) => (points ? signed(points) : "–");
  const names = totals.map((_, side) => el("th", { scope: "col" }, isolated(sideName(view, side))));
  const settled = deal.events.filter((event) => event.bidSettled).map((event) => el("p", {}, eventWords(view, event)));
  const sheet = el(
    "table",
    { class: "sheet scores" },
    el("tr", {}, el("td"), names),
    row(t("before"), before.map(figure)),
    kinds.map((kind) =>
      row(
        t(kind === "most_cards" && !view.rules.mostCards ? "score 27 cards" : `score ${kind}`),
        gains.map((gain) => gained(gain.get(kind))),
      ),
    ),
    row(t("total"), totals.map(figure), "sum"),
    view.game.tallies(view, deal.events).map(([label, counts]) => row(label, counts, "tally")),
  );
  return [settled, sheet];
}

/** For a deal that does not end the match. @param {View} view @param {Deal | undefined} deal @param {AbortSignal} [until] */
export function showDealScores(view, deal, until) {
  const reached = deal?.scores?.some(({ total = 0 }, side) => total >= view.target && !view.out.includes(side));
  const playsOn = reached && !view.rules.exactTarget && t(view.rules.mustBidOut ? "rules bid out" : "tie plays on");
  const body = [scoreSheet(view, deal), playsOn && el("p", { class: "tip" }, playsOn)];
  return ask(t("deal", { number: deal?.number }), body, [["continue", t("continue")]], until);
}

/** @param {View} view @param {Api.Result} result */
export function showResult(view, result) {
  const how = endingWords(view, result).map((line) => el("p", {}, line));
  return ask(verdict(view, result), [how, scoreSheet(view, view.journal.deals.at(-1))], [["continue", t("continue")]]);
}

/** Each deal's sheet and moves, with the latest first. @param {View} view */
export function showLog(view) {
  const deals = view.journal.deals.toReversed().map((deal, age) => {
    const lines = deal.events.slice(1).map((event) => eventWords(view, event));
    const items = lines.reverse().map((line) => line && el("li", {}, line));
    return el(
      "details",
      { open: age === 0, "data-key": `deal-${deal.number}` },
      el("summary", {}, t("deal", { number: deal.number })),
      scoreSheet(view, deal),
      el("ul", { class: "log" }, items),
    );
  });
  const how = view.result && endingWords(view, view.result).map((line) => el("p", {}, line));
  return ask(t("log"), [how, deals]);
}
