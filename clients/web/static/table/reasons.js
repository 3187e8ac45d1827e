// Why a move is better or worse, in the player's language, from a reason's fields. docs/advice.md says what they hold.

import { decimal, figure, knows, percent, phrase, t } from "../base/language.js";
import { chip, chips, chipsBySuit, suitChip } from "./cards.js";
import { joined, meldName, moveWords } from "./phrases.js";

const MOST_CARDS = 5;
const MOST_THREATS = 2;
/** A chance comes from too few deals to be called certain. */
const LEAST_CHANCE = 0.05;

/** @param {string[]} cards @returns {Child} */
function cardWords(cards) {
  if (cards.length > MOST_CARDS) return [chipsBySuit(cards.slice(0, MOST_CARDS - 1)), "…"];
  return cards.length > 3 ? chipsBySuit(cards) : chips(cards);
}

/** @param {number} chance */
function chanceWords(chance) {
  if (chance < LEAST_CHANCE) return `<${percent(LEAST_CHANCE)}`;
  return chance > 1 - LEAST_CHANCE ? `>${percent(1 - LEAST_CHANCE)}` : percent(chance);
}

/** Any move but a lone card is a phrase of its own, and would run into the sentence. @param {Api.Move} move */
function quotedMove(move) {
  const words = moveWords(move, 3);
  return move.play && !move.play.capture ? words : phrase("quoted", { name: words });
}

/** A code may have other words for when a field is empty or small. @param {string} code @param {Api.Reason} reason */
function keyOf(code, { amount = 0, cards = [], unseen = [] }) {
  const cases = {
    "amount 0": amount === 0,
    "amount 1": amount === 1,
    "no cards": cards.length === 0,
    "no unseen": unseen.length === 0,
    "few unseen": new Set(unseen).size <= MOST_THREATS,
  };
  const keys = Object.entries(cases).flatMap(([name, holds]) => (holds ? `reason ${code}, ${name}` : []));
  return [...keys, `reason ${code}`].find(knows);
}

/** @param {Api.Reason} reason @returns {Record<string, Child>} */
function blanksOf({ amount = 0, cards = [], unseen = [], chance = 0, meld, comparedWith }) {
  const kinds = [...new Set(unseen)];
  return {
    amount: Number.isInteger(amount) ? figure(amount) : decimal(amount),
    chance: chanceWords(chance),
    card: chips(cards.slice(0, 1)),
    rest: cardWords(cards.slice(1)),
    cards: cardWords(cards),
    suit: cards.length > 0 && suitChip(cards[0][1]),
    unseen: cardWords(kinds),
    anyUnseen: joined(kinds.map(chip), "/"),
    unseenCount: unseen.length,
    unseenPlusAmount: unseen.length + amount,
    unseenLessAmount: unseen.length - amount,
    meld: meld && meldName(meld),
    move: comparedWith && quotedMove(comparedWith),
  };
}

/** It has no words of its own, and so tells the merit of the better move. @param {Api.Reason} reason */
const isMissed = ({ code = "" }) => code.startsWith("misses_") && !knows(`reason ${code}`);

/** A newer server may send a code that has no words here. @param {Api.Reason} reason @returns {Child} */
function wordsOf(reason) {
  const { code = "", text } = reason;
  const key = keyOf(isMissed(reason) ? code.slice("misses_".length) : code, reason);
  if (!key) return text;
  const blanks = blanksOf(reason);
  if (!isMissed(reason)) return phrase(key, blanks);
  return [phrase("reason missed", blanks), " ", phrase(key, { ...blanks, move: t("reason other move") })];
}

/** Once the better move has been named, "it" would be taken for that move. @param {Api.Reason} reason */
const placeOf = (reason) => (reason.code === "no_loss_found" ? 2 : Number(isMissed(reason)));

/** @param {Api.Reason[]} reasons */
export function reasonWords(reasons = []) {
  return joined(reasons.toSorted((a, b) => placeOf(a) - placeOf(b)).map(wordsOf), " ");
}
