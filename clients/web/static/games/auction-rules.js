// The auction games' packs, and their rules in brief.

import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { packOf } from "../table/cards.js";
import { meldTable, paragraphWith } from "./rulebook.js";

/** What the ace, ten, king, queen and jack are worth. @type {Record<string, number[]>} */
const COUNTINGS = {
  COUNTING_GRADED: [11, 10, 4, 3, 2],
  COUNTING_FIVES: [10, 10, 5, 5, 0],
  COUNTING_TENS: [10, 10, 10, 0, 0],
  COUNTING_ONES: [1, 1, 1, 0, 0],
};

const isBinokel = (/** @type {Api.Options} */ { variant = "VARIANT_UNSPECIFIED" }) => variant.endsWith("BINOKEL");
const isDoubleDeck = (/** @type {Api.Options} */ { variant }) => variant === "VARIANT_DOUBLE_DECK";

/** What the rule book's 10 points come to. @param {Api.Options} options */
export const tenOf = ({ counting }) => (counting === "COUNTING_ONES" ? 1 : 10);

/** @param {Api.Options} options @param {string} card */
export const pointsOf = ({ counting = "COUNTING_GRADED" }, card) => COUNTINGS[counting]["ATKQJ".indexOf(card[0])] ?? 0;

/** @param {Api.Options} options */
export function auctionPack(options) {
  if (isDoubleDeck(options)) return packOf("ATKQJ", 4);
  return packOf(isBinokel(options) ? `ATKQJ${options.sevens ? 7 : ""}` : "ATKQJ9", 2);
}

/** @param {Api.Options} options */
export function ranksWords(options) {
  const worths = [..."ATKQJ"].map((rank) => pointsOf(options, rank)).join(", ");
  return t("rules auction ranks", { worths, last: tenOf(options) * (isDoubleDeck(options) ? 2 : 1) });
}

/** @param {Api.Options} options */
function melds(options) {
  const worth = (/** @type {number[]} */ ...figures) => figures.map((each) => (each * tenOf(options)) / 10).join(", ");
  const lowest = auctionPack(options).find(([rank]) => "97".includes(rank))?.[0];
  const binokel = isBinokel(options);
  return meldTable([
    [t("rules marriage"), "KC QC", `${worth(20)} / ${worth(40)}`],
    [t("rules run"), "AH TH KH QH JH", worth(150)],
    binokel && [t("rules plain run"), "", worth(100)],
    [t("rules double run"), "", worth(1500)],
    Boolean(options.runExtras) && [t("meld run-extra"), "", worth(40)],
    lowest !== undefined && [t("meld dix"), `${lowest}H`, worth(10)],
    [t("meld pinochle"), "QS JD", worth(40)],
    [t("meld double-pinochle"), "QS QS JD JD", worth(300)],
    [t("rules four"), "AC AD AH AS", worth(100, 80, 60, 40)],
    [t("rules eight"), "", binokel ? worth(1000) : "× 10"],
  ]);
}

/** @param {Api.Options} options */
export function auctionRules(options) {
  const { target, deals, leastBid, stuckBid, cardsPassed, leastMeld, leastTrickPoints } = options;
  const values = { target, deals, least: leastBid, stuck: stuckBid || leastBid, cards: cardsPassed };
  const say = paragraphWith({ ...values, meld: leastMeld, tricks: leastTrickPoints });
  const beating = { MUST_BEAT_ALWAYS: "rules auction beat", MUST_BEAT_TRUMP_LEADS: "rules auction beat trumps" };
  const duty = Object.entries(beating).find(([setting]) => setting === options.mustBeat)?.[1];
  const ending = options.mustBidOut ? "rules bid out" : "rules auction target";
  return [
    say("rules auction aim", deals ? "rules deals" : ending, options.partnerships && "rules partners"),
    say("rules bidding", options.redealIfAllPass ? "rules all pass" : "rules stuck"),
    say(
      "rules naming",
      options.marriageNeeded && "rules marriage needed",
      options.kitty && "rules kitty",
      cardsPassed && "rules passing",
    ),
    say("rules showing", isDoubleDeck(options) && "rules multiples", leastMeld && "rules least meld"),
    melds(options),
    say("rules auction lead", "rules auction follow", duty, duty && !options.beatPartner && "rules spare partner"),
    el("p", {}, ranksWords(options), " ", t("rules earlier wins")),
    say("rules making", "rules saving", leastTrickPoints && "rules least tricks"),
    say(
      "rules throw in",
      options.durch && "rules durch",
      options.bettel && "rules bettel",
      (options.durch || options.bettel) && "rules contract lead",
    ),
    say(options.misdeal?.includes("POOR") && "rules misdeal"),
  ];
}
