// Seats, moves and endings, in the player's language.

import { el } from "../base/dom.js";
import { figure, knows, listed, phrase, t } from "../base/language.js";
import { chip, chips, suitChip } from "./cards.js";

/** @import { View } from "./view.js" */

/** @typedef {Pick<View, "seats" | "viewer">} Seating */

const lettersOf = (name = "") => name.normalize("NFKD").toLowerCase().replace(/\P{L}/gu, "");

/** A name that could pass for another at the table, or for one of the page's own words, is set apart. @param {Seating} seating */
export function nameOf({ seats, viewer: own }, seat = 0) {
  const { name, control, tag } = seats[seat];
  if (seat === own) return t("you");
  if (!name) {
    const isBot = control === "CONTROL_BOT";
    if (seats.length === 2 && own !== undefined) return t(isBot ? "bot" : "opponent");
    return `${t(isBot ? "bot" : "player")} ${seat + 1}`;
  }
  const isAlike = (other = "") => other.localeCompare(name, undefined, { sensitivity: "base" }) === 0;
  const isPagesWord = ["you", "bot", "partner"].some((key) => lettersOf(t(key)) === lettersOf(name));
  const shown = isPagesWord && control !== "CONTROL_BOT" ? t("quoted", { name }) : name;
  const needsTag = isPagesWord || seats.filter((other) => isAlike(other.name)).length > 1;
  return tag && needsTag ? `${shown} #${tag}` : shown;
}

/** "You" comes first. @param {Seating} seating @param {number[]} seats */
export function namesOf(seating, seats) {
  const ownFirst = seats.toSorted((a, b) => Number(b === seating.viewer) - Number(a === seating.viewer));
  return listed(ownFirst.map((seat) => nameOf(seating, seat)));
}

/** @param {Seating} seating @param {number} side */
export const sideName = (seating, side = 0) =>
  namesOf(
    seating,
    seating.seats.filter((each) => each.side === side).map(({ seat = 0 }) => seat),
  );

/** A name may be written from right to left, and must not turn the words around it. @param {string} name */
export const isolated = (name) => el("bdi", {}, name);

/** @param {number} count */
export const points = (count = 0) => t("points", { count });

/** @param {string} meld */
export function meldName(meld = "") {
  const [kind, which] = meld.split(":");
  const key = which && kind.endsWith("run") ? `${kind} in` : kind;
  return t(`meld ${key}`, { suit: t(`suit ${which}`), ranks: t(`ranks ${which}`) });
}

/** The card that a move takes out of the hand, if it can be seen. @param {Api.Move} move */
export const cardOf = ({ play, give, bury }) => (play ?? give ?? bury)?.card;

/** @param {Api.Move} move @param {number} most How many captured cards to name. @returns {Child} */
export function moveWords({ play, declare, bid, nameTrump, give, bury, notation = "" }, most = Infinity) {
  if (declare) return meldName(declare.meld);
  if (bid) return t("bid of", { bid: bid.points });
  if (nameTrump) return [`${t("trump")} `, suitChip(nameTrump.suit ?? "")];
  if (give) return give.card ? phrase("give card", { card: chip(give.card) }) : t("give");
  if (bury) return bury.card ? phrase("bury card", { card: chip(bury.card) }) : t("bury");
  if (!play?.card) return t(notation);
  if (!play.capture) return chip(play.card);
  const isLong = play.capture.length > most + 1;
  const cards = isLong ? t("card count", { count: play.capture.length }) : chips(play.capture);
  return phrase("capture", { card: chip(play.card), cards });
}

/** @param {Child[]} parts @param {string} between @returns {Child} */
export const joined = (parts, between = " · ") =>
  parts.filter(Boolean).map((part, index) => [index > 0 && between, part]);

/** @param {Api.Blocked} blocked */
export const ruleWords = ({ rule, text }) => (knows(`rule ${rule}`) ? t(`rule ${rule}`) : text);

/** A side burns together, but a bot does not resign with its partner. @param {View} view @param {Api.Exit} exit */
export function exitWords(view, { side, cause = "EXIT_CAUSE_UNSPECIFIED", total = 0 }) {
  const members = view.seats.filter((each) => each.side === side);
  const leavers = members.filter(({ control }) => control === "CONTROL_RESIGNED");
  const named = /RESIGNED|TIMED_OUT/.test(cause) && leavers.length ? leavers : members;
  return phrase(cause, {
    name: isolated(
      namesOf(
        view,
        named.map(({ seat = 0 }) => seat),
      ),
    ),
    total: figure(total),
  });
}

/** For one who had a seat it has no name in it, so that no name can make a loss read as a win. @param {Seating} seating @param {Api.Result} result */
export function verdict(seating, { winners = [] }) {
  if (!winners.length) return t("drawn");
  if (seating.viewer !== undefined) return t(winners.includes(seating.viewer) ? "you won" : "you lost");
  return t("winner", { name: namesOf(seating, winners) });
}

/** Who went out and who won, how, and at what total. @param {View} view @param {Api.Result} result */
export function endingWords(view, { winners = [], reason, exits = [] }) {
  const name = isolated(namesOf(view, winners));
  const total = figure(view.totals[view.sideOf(winners[0] ?? 0)]);
  const goesWithoutSaying = reason === "ENDING_LAST_SIDE_LEFT" && view.totals.length === 2;
  const how = reason && !goesWithoutSaying && phrase(reason, { name, total });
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
  return [isolated(nameOf(view, moved.seat)), ": ", moveWords(moved.move)];
}
