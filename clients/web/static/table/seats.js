// The box for each seat: who it is, how their side stands, their last move, and the cards that they have shown.

import { levelName } from "../base/catalogue.js";
import { ask } from "../base/dialogs.js";
import { button, classes, el } from "../base/dom.js";
import { figure, t } from "../base/language.js";
import { cardBack, chipsBySuit } from "./cards.js";
import { exitWords, isolated, joined, moveWords, nameOf } from "./phrases.js";

/** @import { View } from "./view.js" */

/** @typedef {{clock?: Child, isAway?: boolean, remark?: Child, more?: Child}} Presence What a live match adds to a seat. */

/** @param {View} view @param {number} seat */
const isPartner = (view, seat) =>
  view.seat !== undefined && seat !== view.seat && view.sideOf(seat) === view.sideOf(view.seat);

/** @param {View} view @param {number} side */
function standing(view, side) {
  const total = view.totals[side] + view.due[side];
  const isOver = view.rules.exactTarget && total > view.target;
  if (view.out.includes(side)) return el("strong", { class: "warning" }, t(isOver ? "burnt" : "out"));
  if (view.result) return null;
  if (!view.due[side] && view.rules.deals) return t("deal of", { number: view.dealNumber, deals: view.rules.deals });
  if (!view.due[side]) return t("to go", { count: Math.max(0, view.target - total) });
  const words = t(isOver ? "due and burns" : "due", { count: view.due[side], total });
  return isOver ? el("strong", { class: "warning" }, words) : words;
}

/** @param {View} view @param {number} seat @param {boolean} hasRoom */
function role(view, seat, hasRoom) {
  const { control, bot } = view.seats[seat];
  if (control === "CONTROL_RESIGNED" && !view.result)
    return t(view.journal.ranOutOfTime(seat) ? "timed out" : "resigned");
  if (control === "CONTROL_AUTOPILOT") return t("autopilot");
  if (!hasRoom) return null;
  if (isPartner(view, seat)) return t("partner");
  return control === "CONTROL_BOT" && levelName(bot?.name ?? "");
}

/** A narrow box has room for one move, and shows a meld by its cards. @param {View} view @param {number} seat @param {boolean} hasRoom */
function lastMoves(view, seat, hasRoom) {
  const isBidding = (view.auction.phase ?? "bidding") === "bidding";
  const isToldElsewhere = (/** @type {Api.Move} */ { give, bury, nameTrump, bid, pass }) =>
    give || bury || nameTrump || ((bid || pass) && !isBidding);
  const moves = view.journal.lastMoves(seat).filter((move) => !isToldElsewhere(move));
  const shown = hasRoom ? moves : moves.filter((move) => !move.declare);
  return joined(shown.map((move) => moveWords(move, view.seats.length > 2 ? 2 : 4)));
}

/** @param {View} view @param {number} seat @param {Presence} presence */
export function seatBox(view, seat, { clock, isAway, remark, more } = {}) {
  const side = view.sideOf(seat);
  const isNear = seat === view.near;
  const hasRoom = isNear || view.seats.length === 2;
  const ofGame = view.game.facts(view, seat);
  const isCrowded = [clock, isAway, ...ofGame, ...view.faceUp[seat], ...view.known[seat]].filter(Boolean).length > 1;
  const facts = [
    clock,
    isAway && el("strong", { class: "warning" }, t("offline")),
    (hasRoom || view.due[side] > 0 || view.out.includes(side)) && standing(view, side),
    ...ofGame,
    role(view, seat, hasRoom || !isCrowded),
  ];
  const dealer = el("span", { class: "dealer", role: "img", "aria-label": t("dealer") }, t("dealer")[0]);
  const content = [
    el(
      "span",
      { class: "head" },
      el("bdi", { class: "name" }, nameOf(view, seat)),
      view.dealer === seat && dealer,
      el("strong", { class: "total" }, figure(view.totals[side])),
    ),
    el("span", { class: "track", "--done": Math.max(0, Math.min(1, view.totals[side] / view.target)) }),
    el(
      "span",
      { class: "details" },
      el("span", { class: "last" }, lastMoves(view, seat, hasRoom && !isNear)),
      el(
        "span",
        { class: "facts" },
        facts.map((fact) => fact && el("span", {}, fact, " ")),
      ),
      seat !== view.seat && shownCards(view, seat),
    ),
  ];
  const look = classes(
    "box",
    isPartner(view, seat) && "partner",
    view.toMove === seat && "to-move",
    view.out.includes(side) && "out",
  );
  return el(
    "div",
    { class: `seat ${view.placeOf(seat)}` },
    button(`seat-${seat}`, content, () => showSeat(view, seat, more), { class: look }),
    !isNear && fan(view, seat),
    remark && el("span", { class: "remark" }, remark),
  );
}

/** @param {View} view @param {number} seat */
function shownCards(view, seat) {
  if (!view.faceUp[seat].length && !view.known[seat].length) return null;
  const melded = el("span", { class: "melded" }, chipsBySuit(view.faceUp[seat]));
  const known = view.known[seat].length > 0 && [`${t("known")} `, chipsBySuit(view.known[seat])];
  return el("span", { class: "shown" }, melded, known);
}

/** @param {View} view @param {number} seat */
export function fan(view, seat) {
  const count = view.handSizes[seat];
  const label = t("holds", { count });
  return el("div", { class: "fan", role: "img", "aria-label": label }, Array.from({ length: count }, cardBack));
}

/** All of it, since a box on a small screen may have no room. @param {View} view @param {number} seat @param {Child} more */
function showSeat(view, seat, more) {
  const side = view.sideOf(seat);
  const exit = view.exits.find((each) => each.side === side);
  const cardsLine = (/** @type {string} */ key, /** @type {string[]} */ cards) =>
    cards.length > 0 && [`${t(key)} `, chipsBySuit(cards)];
  const moves = view.journal.lastMoves(seat).map((move) => moveWords(move));
  const lines = [
    joined([`${t("total")}: ${figure(view.totals[side])}`, standing(view, side), ...view.game.facts(view, seat)]),
    exit && exitWords(view, exit),
    joined([t("holds", { count: view.handSizes[seat] }), view.dealer === seat && t("dealer"), role(view, seat, true)]),
    moves.length > 0 && [`${t("last move")} `, joined(moves)],
    cardsLine("face up", view.faceUp[seat]),
    cardsLine("known", view.known[seat]),
    cardsLine("pile", view.piles[side]),
  ];
  const paragraphs = lines.map((line) => line && el("p", {}, line));
  return ask(isolated(nameOf(view, seat)), [paragraphs, more]);
}
