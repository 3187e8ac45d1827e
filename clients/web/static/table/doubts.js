// The moves that are asked about before they are made: those that throw away the match, or a meld, for nothing.

import { phrase, t } from "../base/language.js";
import { meldName, moveWords } from "./phrases.js";

/** @import { Turn } from "./turn.js" */
/** @import { Offer } from "./view.js" */

/** @typedef {(turn: Turn, offer: Offer) => {title: string, words: Child} | undefined} Check */

/** From 0, for a move that is safe. @param {Api.Effect} effect */
const danger = ({ burn, losesMatch }) => (losesMatch || (burn && !burn.later) ? 2 : burn ? 1 : 0);

/** @type {Check} */
function loses({ view }, { effect }) {
  const { burn } = effect;
  if (!view.offers.some((other) => danger(other.effect) < danger(effect))) return undefined;
  if (!burn) return { title: t("loses match"), words: t("need not lose") };
  const words = t(burn.later ? "burn later" : "burn now", { total: burn.total, target: view.target });
  return { title: t("burn title"), words };
}

/** A claim is a formality. Any other winning move has to be found, so it is pointed out only where hints are. @type {Check} */
function passesUpAWin({ view, referee }, { move, effect }) {
  const win = view.offers.find((other) => other.effect.winsMatch && (other.move.claim || referee.mayAdvise));
  if (!win || effect.winsMatch || !move.play) return undefined;
  return { title: t("win title"), words: phrase("win passed up", { move: moveWords(win.move, 6) }) };
}

/** @type {Check} */
function losesAMeld({ options }, { effect: { meldsForgone = [], points = 0 } }) {
  const lost = options.find(({ notation, effect }) => meldsForgone.includes(notation) && (effect.points ?? 0) > points);
  const words = lost && phrase("meld lost", { meld: meldName(lost.notation), points: lost.effect.points });
  return words && { title: t("meld lost title"), words };
}

/** The weightiest. @type {Check} */
export const doubtAbout = (turn, offer) => loses(turn, offer) ?? passesUpAWin(turn, offer) ?? losesAMeld(turn, offer);
