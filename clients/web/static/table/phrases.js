// Seats, moves, reasons and endings, in the player's language.

import { el } from "../base/dom.js";
import { decimal, knows, listed, phrase, t } from "../base/language.js";
import { chip, chips } from "./cards.js";

/** @import { View } from "./view.js" */

/** @typedef {Pick<View, "seats" | "viewer">} Seating */

/** @param {Seating} seating @param {number} seat */
export function nameOf({ seats, viewer: own }, seat = 0) {
  const { name, control, tag } = seats[seat];
  if (seat === own) return t("you");
  const isAlike = (/** @type {Api.SeatState} */ other) =>
    other.name?.localeCompare(name ?? "", undefined, { sensitivity: "base" }) === 0;
  if (name) return tag && seats.filter(isAlike).length > 1 ? `${name} #${tag}` : name;
  const kind = t(control === "CONTROL_BOT" ? "bot" : "player");
  return seats.length === 2 && own !== undefined ? kind : `${kind} ${seat + 1}`;
}

/** @param {Seating} seating @param {number} side */
export const sideName = (seating, side = 0) =>
  listed(seating.seats.filter((each) => each.side === side).map(({ seat }) => nameOf(seating, seat)));

/** A name may be written from right to left, and must not turn the words around it. @param {string} name */
export const isolated = (name) => el("bdi", {}, name);

/** @param {number} count */
export const points = (count = 0) => t("points", { count });

/** @param {View} view @param {string} meld */
export function meldName(view, meld = "") {
  const [kind, which] = meld.split(":");
  const local = view.variant === "pinochle" ? kind.replace("binoklis", "pinochle") : kind;
  return t(`meld ${local}`, { suit: t(`suit ${which}`), ranks: t(`ranks ${which}`) });
}

/** @param {View} view @param {Api.Move} move @param {number} most How many captured cards to name. @returns {Child} */
export function moveWords(view, { play, declare, notation = "" }, most = Infinity) {
  if (declare) return meldName(view, declare.meld);
  if (!play?.card) return t(notation);
  if (!play.capture) return chip(play.card);
  const unnamed = play.capture.length - most;
  const cards = unnamed > 1 ? [chips(play.capture.slice(0, most)), ` +${unnamed}`] : chips(play.capture);
  return phrase("capture", { card: chip(play.card), cards });
}

/** @param {Child[]} parts @param {string} between @returns {Child} */
export const joined = (parts, between = " · ") =>
  parts.filter(Boolean).map((part, index) => [index > 0 && between, part]);

/** @param {View} view @param {Api.Reason[]} reasons */
export function reasonWords(view, reasons = []) {
  const words = reasons.map(({ code = "", text, amount = 0, cards = [], unseen = [], meld, comparedWith }) => {
    const blanks = {
      amount: decimal(amount),
      cards: chips(cards),
      card: chips(cards.slice(0, 1)),
      rest: chips(cards.slice(1)),
      unseen: chips([...new Set(unseen)]),
      meld: meld && meldName(view, meld),
      move: comparedWith && moveWords(view, comparedWith, 4),
    };
    if (knows(`reason ${code}`)) return phrase(`reason ${code}`, blanks);
    const missed = `reason ${code.replace(/^misses_/, "")}`;
    return knows(missed) ? [phrase("reason missed", blanks), " ", phrase(missed, blanks)] : text;
  });
  return joined(words, " ");
}

/** @param {Api.Blocked} blocked */
export const ruleWords = ({ rule, text }) => (knows(`rule ${rule}`) ? t(`rule ${rule}`) : text);

/** @param {View} view @param {Api.Exit} exit */
export const exitWords = (view, { side, cause = "EXIT_CAUSE_UNSPECIFIED", total }) =>
  phrase(cause, { name: isolated(sideName(view, side)), total });

/** @param {Seating} seating @param {Api.Result} result */
export function verdict(seating, { winners = [] }) {
  if (!winners.length) return t("drawn");
  if (winners.some((seat) => seat === seating.viewer)) return t("you won");
  return t("winner", { name: listed(winners.map((seat) => nameOf(seating, seat))) });
}

/** Who went out and who won, how, and at what total. @param {View} view @param {Api.Result} result */
export function endingWords(view, { winners = [], reason, exits = [] }) {
  const name = isolated(listed(winners.map((seat) => nameOf(view, seat))));
  const total = view.totals[view.sideOf(winners[0] ?? 0)];
  const how = reason && reason !== "ENDING_LAST_SIDE_LEFT" && phrase(reason, { name, total });
  return [...exits.map((exit) => exitWords(view, exit)), how].filter(Boolean);
}

/** A line for the caption and the log, if the event is worth one. @param {View} view @param {Api.Event} event @returns {Child} */
export function eventWords(view, event) {
  const { moved, dealStarted, conceded, seatChanged } = event;
  if (dealStarted) return t("deal", { number: dealStarted.dealNumber });
  if (conceded) return phrase("is out", { name: isolated(sideName(view, conceded.side)) });
  if (seatChanged?.seat?.control === "CONTROL_RESIGNED") {
    const key = seatChanged.cause === "SEAT_CHANGE_TIMED_OUT" ? "ran out of time" : "has resigned";
    return phrase(key, { name: isolated(nameOf(view, seatChanged.seat.seat)) });
  }
  if (!moved?.move) return view.game.eventWords(view, event);
  // A meld has an event of its own, and a draw is of no interest.
  if (moved.move.declare || moved.move.draw) return null;
  return [isolated(nameOf(view, moved.seat)), ": ", moveWords(view, moved.move)];
}
