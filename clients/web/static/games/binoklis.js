// Binoklis, and pinochle: tricks and melds.

import { el } from "../base/dom.js";
import { listed, phrase, signed, t } from "../base/language.js";
import { cardFor, cardName, chip, chips, remove } from "../table/cards.js";
import { flyFrom, flyTo, placeOf } from "../table/motion.js";
import { isolated, meldName, nameOf, points } from "../table/phrases.js";

/** @import { Game } from "./index.js" */
/** @import { View } from "../table/view.js" */

const RANKS = "ATKQJ9";

/** @param {View} view @param {(move: Api.Move) => unknown} is */
const mayMake = (view, is) => view.offers.some(({ move }) => is(move));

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

/** @param {Api.Options} options @param {string} variant */
function meldTable(options, variant) {
  const jack = options.spadeDouble ? "JS" : "JD";
  const name = variant === "pinochle" ? "pinochle" : "binoklis";
  const melds = [
    [t("rules marriage"), "KC QC", "20 / 40"],
    [t("rules run"), "AH TH KH QH JH", "150"],
    [t(`meld ${name}`), "QS JD", "40"],
    [t(`meld double-${name}`), `QS QS ${jack} ${jack}`, String(options.doublePoints)],
    [t(`meld grand-${name}`), "KS QS JD", String(options.grandPoints)],
    [t("rules four"), "AC AD AH AS", "100, 80, 60, 40"],
    [t("rules eight"), "", "× 10"],
  ];
  const rows = melds.map(([words, cards, worth]) =>
    el("tr", {}, el("th", { scope: "row" }, words, " ", chips(cards.match(/\w+/g) ?? [])), el("td", {}, worth)),
  );
  return el("table", { class: "sheet" }, rows);
}

/** @type {Game} */
export const binoklis = {
  name: "binoklis",
  pack: [...RANKS, ...RANKS].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit)),
  emblem: ["QS", "JD"],
  targets: [10, 10000],
  playsOnSecondTap: true,

  lesson: {
    options: { target: 200 },
    seed: "1",
    essentials: "rules ranks",
    tips: [
      ["tip claim", (view) => mayMake(view, (move) => move.claim)],
      ["tip meld", (view) => mayMake(view, (move) => move.declare)],
      ["tip lead", (view) => !view.trick.length],
      ["tip follow", (view) => view.trick.length && view.stock],
      ["tip face up", (view) => view.faceUp[view.near].length],
      ["tip trump", (view) => view.stock],
      ["tip trick points", () => true],
      ["tip ending", (view) => !view.stock],
    ],
  },

  rules(options, variant) {
    const beating = { MUST_BEAT_ALWAYS: "rules beat", MUST_BEAT_TRUMP_LEADS: "rules beat trumps" };
    const duty = Object.entries(beating).find(([setting]) => setting === options.mustBeat)?.[1];
    const values = { target: options.target, deals: options.deals, digit: options.roundUpFrom };
    const say = (/** @type {(string | false | undefined)[]} */ ...keys) =>
      el(
        "p",
        {},
        keys.map((key) => key && `${t(key, values)} `),
      );
    return [
      say(options.deals ? "rules deals" : "rules claim", options.partnerships && "rules partners"),
      say("rules trick", "rules trump"),
      say("rules ranks", "rules twins"),
      say("rules stock", duty),
      say(options.declareBeforeDraw ? "rules melds first" : "rules melds", options.nineExchange && "rules nine"),
      meldTable(options, variant),
      say("rules face up"),
      say("rules rounding"),
    ];
  },

  placeInHand(view, [rank, suit]) {
    const fromTrump = "SHCDSHCD".slice("SHCD".indexOf(view.trump?.[1] ?? "S"));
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

  facts: () => [],

  prompt(view) {
    if (mayMake(view, (move) => move.claim)) return t("prompt claim");
    if (mayMake(view, (move) => move.draw)) return t("prompt declare or draw");
    if (mayMake(view, (move) => move.declare)) return t("prompt declare or play");
    return t(view.trick.length ? "prompt follow" : "prompt lead");
  },

  pickWords({ view, offer }) {
    const { move = {}, effect = {} } = offer ?? {};
    const melds = (/** @type {string} */ key, /** @type {string[] | undefined} */ names) =>
      names?.length && t(key, { melds: listed(names.map((meld) => meldName(view, meld))) });
    const lost = [...new Set([...(effect.meldsBroken ?? []), ...(effect.meldsForgone ?? [])])];
    const warning = lost.length > 0 && el("strong", { class: "warning" }, melds("gives up melds", lost));
    if (move.declare) return [`${meldName(view, move.declare.meld)}: ${points(effect.points)}`, warning];
    if (!move.play) return [t(move.draw ? "declares no more" : "claim"), warning];
    let deed = t(view.trick.length ? "does not win" : "tap again");
    if (effect.winsTrick) deed = t("wins trick", { points: points(effect.points) });
    else if (effect.beatsTrick) deed = t("takes the lead");
    else if (effect.points) deed = t("partner wins", { points: points(effect.points) });
    else if (effect.pointsGiven) deed = t("gives trick", { points: points(effect.pointsGiven) });
    return [deed, warning];
  },

  playLabel: () => t("play card"),

  eventWords(view, { trumpTurned, trickWon, melded, nineExchanged }) {
    const name = isolated(nameOf(view, (trickWon ?? melded ?? nineExchanged)?.seat));
    if (trumpTurned?.card) return [`${t("trump")} `, chip(trumpTurned.card)];
    if (trickWon) return phrase("trick won", { name, points: trickWon.points ?? 0 });
    if (melded) return [name, `: ${meldName(view, melded.meld)} `, chips(melded.cards ?? []), ` +${melded.points}`];
    return nineExchanged?.taken && phrase("exchanged", { name, card: chip(nineExchanged.taken) });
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

  async actOut(view, { trumpTurned, trickWon, melded, nineExchanged, meldsPickedUp }, { draw, tell }) {
    const seat = (trickWon ?? melded ?? nineExchanged ?? meldsPickedUp)?.seat ?? view.dealer ?? 0;
    view.totals[view.sideOf(seat)] += (trumpTurned ?? trickWon ?? melded)?.points ?? 0;
    if (trumpTurned) {
      view.trump = trumpTurned.card;
      await tell(500);
    } else if (trickWon) {
      await tell(800);
      const played = view.trick.map((each) => `trick-${each.seat}`);
      await flyTo(played, placeOf(`seat-${seat}`));
      view.trick = [];
      draw();
    } else if (melded) {
      view.faceUp[seat].push(...(melded.laid ?? []));
      for (const card of melded.laid ?? []) remove(view.known[seat], card);
      await tell(seat === view.seat ? 300 : 1400);
    } else if (nineExchanged) {
      const { nine = "", taken = "" } = nineExchanged;
      view.trump = nine;
      view.known[seat].push(taken);
      if (seat === view.seat && remove(view.hand, nine)) view.hand.push(taken);
      await tell(900);
    } else if (meldsPickedUp) {
      view.faceUp[seat] = [];
      view.known[seat].push(...(meldsPickedUp.cards ?? []));
    }
  },
};
