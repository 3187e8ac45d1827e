// Binoklis, and pinochle with a stock: tricks and melds.

import { phrase, t } from "../base/language.js";
import { chip, chips, packOf, remove } from "../table/cards.js";
import { isolated, meldName, nameOf, points } from "../table/phrases.js";
import { drawStock } from "../table/table.js";
import { meldTable, paragraphWith } from "./rulebook.js";
import { gatherTrick, meldWarning, tricks, trickWonWords, trickWords } from "./tricks.js";

/** @import { Game } from "./index.js" */

/** @param {Api.Options} options */
function melds({ spadeDouble, doublePoints, grandPoints }) {
  const jack = spadeDouble ? "JS" : "JD";
  return meldTable([
    [t("rules marriage"), "KC QC", "20 / 40"],
    [t("rules run"), "AH TH KH QH JH", 150],
    [t("meld binoklis"), "QS JD", 40],
    [t("meld double-binoklis"), `QS QS ${jack} ${jack}`, doublePoints],
    [t("meld grand-binoklis"), "KS QS JD", grandPoints],
    [t("rules four"), "AC AD AH AS", "100, 80, 60, 40"],
    [t("rules eight"), "", "× 10"],
  ]);
}

/** @type {Game} */
export const binoklis = {
  ...tricks,
  name: "binoklis",
  pack: () => packOf("ATKQJ9", 2),
  emblem: ["QS", "JD"],
  targets: () => [10, 10000],
  aside: drawStock,

  lesson: {
    options: { target: 200 },
    seeds: { binoklis: "1", pinochle: "1" },
    essentials: (options) => [t("rules ranks"), options.declareBeforeDraw && t("lesson draw")],
    tips: [
      ["tip claim", (view) => view.mayMake((move) => move.claim)],
      ["tip nine", (view) => view.mayMake((move) => move.declare?.meld === "nine")],
      ["tip draw", (view) => view.mayMake((move) => move.draw)],
      ["tip meld", (view) => view.mayMake((move) => move.declare)],
      ["tip lead", (view) => !view.trick.length],
      ["tip follow", (view) => view.trick.length && view.stock],
      ["tip face up", (view) => view.faceUp[view.near].length],
      ["tip trump", (view) => view.stock],
      ["tip trick points", () => true],
      ["tip ending", (view) => !view.stock],
    ],
  },

  rules(options) {
    const beating = { MUST_BEAT_ALWAYS: "rules beat", MUST_BEAT_TRUMP_LEADS: "rules beat trumps" };
    const duty = Object.entries(beating).find(([setting]) => setting === options.mustBeat)?.[1];
    const say = paragraphWith({ target: options.target, deals: options.deals, digit: options.roundUpFrom });
    return [
      say(options.deals ? "rules deals" : "rules claim", options.partnerships && "rules partners"),
      say("rules trick", "rules trump"),
      say("rules ranks", "rules twins"),
      say("rules stock", duty),
      say(options.declareBeforeDraw ? "rules melds first" : "rules melds", options.nineExchange && "rules nine"),
      melds(options),
      say("rules face up"),
      say("rules rounding"),
    ];
  },

  facts: () => [],

  prompt(view) {
    if (view.mayMake((move) => move.claim)) return t("prompt claim");
    if (view.mayMake((move) => move.draw)) return t("prompt declare or draw");
    if (view.mayMake((move) => move.declare)) return t("prompt declare or play");
    return t(view.trick.length ? "prompt follow" : "prompt lead");
  },

  pickWords({ view, offer }) {
    const { move = {}, effect = {} } = offer ?? {};
    const warning = meldWarning(effect);
    if (move.declare) return [`${meldName(move.declare.meld)}: ${points(effect.points)}`, warning];
    return [move.play ? trickWords(view, effect) : t(move.draw ? "declares no more" : "claim"), warning];
  },

  playLabel: () => t("play card"),

  eventWords(view, { trumpTurned, trickWon, melded, nineExchanged }) {
    const name = isolated(nameOf(view, (melded ?? nineExchanged)?.seat));
    if (trumpTurned?.card) return [`${t("trump")} `, chip(trumpTurned.card)];
    if (trickWon) return trickWonWords(view, trickWon);
    if (melded) return [name, `: ${meldName(melded.meld)} `, chips(melded.cards ?? []), ` +${melded.points}`];
    return nineExchanged?.taken && phrase("exchanged", { name, card: chip(nineExchanged.taken) });
  },

  async actOut(view, { moved, trumpTurned, trickWon, melded, nineExchanged, meldsPickedUp }, cues) {
    const seat = (moved ?? melded ?? nineExchanged ?? meldsPickedUp)?.seat ?? view.dealer ?? 0;
    view.totals[view.sideOf(seat)] += (trumpTurned ?? melded)?.points ?? 0;
    if (moved) await cues.tell(seat === view.seat ? 0 : 700);
    else if (trumpTurned) {
      Object.assign(view, { turned: trumpTurned.card, trump: trumpTurned.card?.[1] });
      await cues.tell(500);
    } else if (trickWon) await gatherTrick(view, trickWon, cues);
    else if (melded) {
      view.faceUp[seat].push(...(melded.laid ?? []));
      for (const card of melded.laid ?? []) remove(view.known[seat], card);
      await cues.tell(seat === view.seat ? 300 : 1400);
    } else if (nineExchanged) {
      const { nine = "", taken = "" } = nineExchanged;
      view.turned = nine;
      view.known[seat].push(taken);
      if (seat === view.seat && remove(view.hand, nine)) view.hand.push(taken);
      await cues.tell(900);
    } else if (meldsPickedUp) {
      view.faceUp[seat] = [];
      view.known[seat].push(...(meldsPickedUp.cards ?? []));
    }
  },
};
