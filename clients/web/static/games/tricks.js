// What the games of tricks share.

import { el } from "../base/dom.js";
import { listed, phrase, signed, t } from "../base/language.js";
import { cardFor, cardName, chips, suitChip } from "../table/cards.js";
import { flyFrom, flyTo, placeOf } from "../table/motion.js";
import { isolated, meldName, nameOf, points } from "../table/phrases.js";

/** @import { Game } from "./index.js" */
/** @import { Cues } from "../table/acting.js" */
/** @import { View } from "../table/view.js" */

const RANKS = "ATKQJ97";

/** @param {View} view */
function lastTrick(view) {
  const won = view.journal.events.findLast((event) => event.trickWon)?.trickWon;
  const winner = el("bdi", { class: "name" }, nameOf(view, won?.seat));
  const lines = won && [t("last trick"), chips(won.cards ?? []), winner, signed(won.points ?? 0)];
  return el(
    "div",
    { class: "last-trick" },
    lines?.map((line) => el("small", {}, line)),
  );
}

/** @type {Pick<Game, "playsOnSecondTap" | "placeInHand" | "field" | "situation" | "tallies" | "lay">} */
export const tricks = {
  playsOnSecondTap: true,

  placeInHand(view, [rank, suit]) {
    const fromTrump = "SHCDSHCD".slice("SHCD".indexOf(view.trump || "S"));
    return RANKS.length * fromTrump.indexOf(suit) + RANKS.indexOf(rank);
  },

  field({ view }) {
    const cards = view.trick.map(({ seat, card }) => {
      const label = `${nameOf(view, seat)}: ${cardName(card)}`;
      return cardFor(card, { class: view.placeOf(seat), "data-key": `trick-${seat}`, label });
    });
    const trick = el("div", { class: "trick", role: "group", "aria-label": t("trick") }, cards);
    return el("div", { class: "field" }, trick, lastTrick(view));
  },

  situation({ trump, trick, auction }) {
    const cards = chips(trick.map(({ card }) => card));
    const isLeading = (auction.phase ?? "tricks") === "tricks";
    return [
      trump && [`${t("trump")} `, suitChip(trump)],
      cards.length ? [`${t("trick")} `, cards] : isLeading && t("on lead"),
    ];
  },

  tallies(view, events) {
    const winners = events.flatMap(({ trickWon }) => (trickWon ? [view.sideOf(trickWon.seat ?? 0)] : []));
    return [[t("tally tricks"), view.totals.map((_, side) => winners.filter((winner) => winner === side).length)]];
  },

  async lay(view, { seat, card, from }, { tell }) {
    view.trick.push({ seat, card });
    await tell(0);
    await flyFrom([`trick-${seat}`], from);
  },
};

/** What a card does to the trick. @param {View} view @param {Api.Effect} effect */
export function trickWords(view, effect) {
  if (effect.winsTrick) return t("wins trick", { points: points(effect.points) });
  if (effect.beatsTrick && view.trick.length) return t("takes the lead");
  if (effect.points) return t("partner wins", { points: points(effect.points) });
  if (effect.pointsGiven) return t("gives trick", { points: points(effect.pointsGiven) });
  return t(view.trick.length ? "does not win" : "tap again");
}

/** @param {Api.Effect} effect */
export function meldWarning({ meldsBroken = [], meldsForgone = [] }) {
  const lost = [...new Set([...meldsBroken, ...meldsForgone])].map(meldName);
  return lost.length > 0 && el("strong", { class: "warning" }, t("gives up melds", { melds: listed(lost) }));
}

/** @param {View} view @param {NonNullable<Api.Event["trickWon"]>} won */
export const trickWonWords = (view, { seat, points = 0 }) =>
  phrase("trick won", { name: isolated(nameOf(view, seat)), points });

/** @param {View} view @param {NonNullable<Api.Event["trickWon"]>} won @param {Cues} cues */
export async function gatherTrick(view, { seat = 0, cards = [], points = 0 }, { draw, tell }) {
  view.totals[view.sideOf(seat)] += points;
  await tell(800);
  await flyTo(
    view.trick.map((each) => `trick-${each.seat}`),
    placeOf(`seat-${seat}`),
  );
  view.piles[view.sideOf(seat)].push(...cards);
  view.trick = [];
  draw();
}
