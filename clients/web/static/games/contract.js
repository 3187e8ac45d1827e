// An auction game's contract: who has the bid, how far they have come with it, and what everyone has shown.

import { ask } from "../base/dialogs.js";
import { button, el } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { chips, chipsBySuit, suitChip } from "../table/cards.js";
import { isolated, joined, meldName, nameOf } from "../table/phrases.js";
import { pointsOf } from "./auction-rules.js";

/** @import { View } from "../table/view.js" */

/** @param {View} view @param {number} seat */
export const meldPoints = ({ auction }, seat) =>
  (auction.melds?.[seat]?.melds ?? []).reduce((sum, { points = 0 }) => sum + points, 0);

/** @param {View} view */
export const isForPoints = ({ auction }) => (auction.contract || "points") === "points";

/** @param {View} view */
export const bidWords = (view) =>
  isForPoints(view)
    ? t("bid is", { bid: view.auction.bid })
    : t(view.auction.contract?.replace("open_durch", "durch:open") ?? "");

/** The bidder's side's melds and tricks so far. Its buried cards count too, for the one seat that knows them. @param {View} view */
function progress(view) {
  const { bidder, bid = 0, buried = [], phase } = view.auction;
  if (bidder === undefined || phase !== "tricks" || view.result || !isForPoints(view)) return undefined;
  const side = view.sideOf(bidder);
  const made = buried.reduce((sum, card) => sum + pointsOf(view.rules, card), view.totals[side] - view.scores[side]);
  return { made, bid, mayBeMore: view.stock > buried.length };
}

/** It stands beside the trick. @param {View} view */
export function drawContract(view) {
  const { bidder, bid } = view.auction;
  const { made, mayBeMore } = progress(view) ?? {};
  const lines = [
    view.trump && el("span", { class: "trump" }, el("small", {}, t("trump")), suitChip(view.trump)),
    bidder === undefined ? el("small", {}, t("no bid")) : el("strong", {}, bidWords(view)),
    bidder !== undefined && el("bdi", { class: "name" }, nameOf(view, bidder)),
    made !== undefined && [
      el("span", { class: "track", "--done": Math.min(1, made / (bid || 1)) }),
      el("small", {}, t(mayBeMore ? "has at least" : "has made", { made })),
    ],
  ];
  return button("stock", lines, () => showContract(view), { class: "contract" });
}

/** @param {View} view @param {number} seat */
function meldsOf(view, seat) {
  const melds = (view.auction.melds?.[seat]?.melds ?? []).map(({ name, cards = [], points }) =>
    el("tr", {}, el("th", { scope: "row" }, meldName(name), " ", chipsBySuit(cards)), el("td", {}, points)),
  );
  const name = el("th", { scope: "row" }, isolated(nameOf(view, seat)));
  return el("tbody", {}, el("tr", { class: "sum" }, name, el("td", {}, meldPoints(view, seat))), melds);
}

/** @param {View} view @param {AbortSignal} [until] */
export function showContract(view, until) {
  const { bidder, kitty, buried, given, received, melds = [] } = view.auction;
  const { made, bid, mayBeMore } = progress(view) ?? {};
  const cardsLine = (/** @type {string} */ key, /** @type {string[] | undefined} */ cards) =>
    cards?.length && [`${t(key)}: `, chips(cards)];
  const hasShown = view.journal.events.some((event) => event.meldsShown) || melds.some((list) => list.melds);
  const lines = [
    bidder === undefined
      ? t("no bid")
      : joined([
          isolated(nameOf(view, bidder)),
          bidWords(view),
          view.trump && [`${t("trump")} `, suitChip(view.trump)],
        ]),
    made !== undefined && phrase(mayBeMore ? "progress and buried" : "progress", { made, bid }),
  ];
  const passed = [
    cardsLine("kitty", kitty),
    cardsLine("buried", buried),
    cardsLine("given", given),
    cardsLine("received", received),
  ];
  const paragraphs = (/** @type {Child[]} */ some) => some.map((line) => (line ? el("p", {}, line) : null));
  const sheet =
    hasShown &&
    el(
      "table",
      { class: "sheet melds" },
      view.seats.map((_, step) => meldsOf(view, ((bidder ?? 0) + step) % view.seats.length)),
    );
  return ask(
    t(hasShown ? "melds" : "auction"),
    [paragraphs(lines), sheet, paragraphs(passed)],
    [["continue", t("continue")]],
    until,
  );
}
