// The page's words. A phrase has blanks such as {name}, and one that is counted has its plural forms between bars.
// Where a game has words of its own, such as Binokel's for the suits, their key ends in its dialect: "suit S (binokel)".

import { Refusal } from "./api.js";
import { recall } from "./memory.js";
import { Mishap } from "./mishap.js";

export const LANGUAGES = { de: "Deutsch", en: "English", lt: "Lietuvių", ro: "Română", sr: "Srpski" };
const PLURAL_FORMS = ["one", "few"]; // and then any other

const preferred = [recall("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let language = preferred.find((code) => code && Object.hasOwn(LANGUAGES, code)) ?? "en";
/** That of the game on the screen. */
export let dialect = "";
/** @type {Record<string, string>} */
let words = {};
const locale = () => words.locale;

/** @param {string} code @returns {Promise<Record<string, string>>} */
export async function wordsIn(code) {
  const parts = await Promise.all([import(`../words/${code}.js`), import(`../words/${code}.reasons.js`)]);
  return { ...parts[0].default, ...parts[1].default };
}

/** Fires "words" on the window, for all that has to be drawn again. @param {string} code */
export async function loadLanguage(code) {
  words = await wordsIn(code);
  language = code;
  document.documentElement.lang = locale();
  dispatchEvent(new Event("words"));
}

/** @param {string} variant */
export function setDialect(variant) {
  dialect = variant.endsWith("binokel") ? "binokel" : variant;
}

/** @param {string} key */
export const knows = (key) => Object.hasOwn(words, key);

/** @param {string} key @param {unknown} count */
function template(key, count) {
  const known = [`${key} (${dialect})`, key].find(knows);
  const forms = known ? words[known].split("|") : [key];
  if (forms.length === 1) return forms[0];
  const form = PLURAL_FORMS.indexOf(new Intl.PluralRules(locale()).select(Number(count)));
  return forms[form] ?? forms[forms.length - 1];
}

/** A phrase whose blanks may be filled with elements. @param {string} key @param {Record<string, Child>} values */
export const phrase = (key, values = {}) =>
  template(key, values.count)
    .split(/{(\w+)}/)
    .map((part, index) => (index % 2 ? values[part] : part));

/** @param {string} key @param {Record<string, string | number | undefined>} values */
export const t = (key, values = {}) => phrase(key, values).join("");

/** @param {number} chance */
export const percent = (chance) => new Intl.NumberFormat(locale(), { style: "percent" }).format(chance);

/** @param {number} amount */
export const decimal = (amount) => new Intl.NumberFormat(locale(), { maximumFractionDigits: 1 }).format(amount);

/** With a true minus sign. @param {number} amount */
export const figure = (amount) => String(amount).replace("-", "−");

/** @param {number} amount */
export const signed = (amount) => `${amount < 0 ? "−" : "+"}${Math.abs(amount)}`;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat(locale()).format(items);

/** @param {string} timestamp @param {Intl.DateTimeFormatOptions} more */
export const dateOf = (timestamp, more = {}) =>
  new Intl.DateTimeFormat(locale(), { month: "short", day: "numeric", ...more })
    .format(new Date(timestamp))
    .replaceAll(" ", "\u00a0");

/** @param {number} seconds */
export function timeWords(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  if (whole >= 48 * 3600) return t("days", { count: Math.floor(whole / 86400) });
  if (whole >= 2 * 3600) return t("hours", { count: Math.floor(whole / 3600) });
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Any error but a refusal is a fault of the page's own, and goes to the console too. @param {unknown} error */
export function explain(error) {
  if (error instanceof Mishap) return t(error.message);
  if (error instanceof Refusal) return knows(`error ${error.reason}`) ? t(`error ${error.reason}`) : error.message;
  reportError(error);
  return t("error INTERNAL");
}
