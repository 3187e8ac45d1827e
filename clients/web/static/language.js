import { keep, recall } from "./memory.js";
import en from "./words/en.js";
import lt from "./words/lt.js";
import ro from "./words/ro.js";

export const LANGUAGES = { en, lt, ro };
export let language = [recall("language"), ...navigator.languages.map((tag) => tag.slice(0, 2)), "en"].find((code) => Object.hasOwn(LANGUAGES, code));
document.documentElement.lang = language;

export function setLanguage(code) {
  document.documentElement.lang = language = code;
  keep("language", code);
}

export const knows = (key) => Object.hasOwn(en, key);
export const t = (key, values = {}) => (knows(key) ? LANGUAGES[language][key] : key).replace(/{(\w+)}/g, (_, name) => values[name]);
export const percent = (chance) => new Intl.NumberFormat(language, { style: "percent" }).format(chance);
export const listed = (items) => new Intl.ListFormat(language).format(items);
export const cardName = (card) => t("card", { rank: t(`rank ${card[0]}`), suit: t(`suit ${card[1]}`) });
export const explain = (error) => (knows(`error ${error.reason}`) ? t(`error ${error.reason}`) : error.message);

export function meldName(meld) {
  const [kind, which] = meld.split(":");
  return t(`meld ${kind}`, { suit: t(`suit ${which}`), ranks: t(`ranks ${which}`) });
}

export function moveName({ play, declare, notation }) {
  if (declare) return meldName(declare.meld);
  if (!play) return t(notation);
  return play.capture ? t("capture", { card: cardName(play.card), cards: listed(play.capture.map(cardName)) }) : cardName(play.card);
}
