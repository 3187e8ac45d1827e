// The page's words. A phrase has blanks such as {name}, and one that is counted has its plural forms between bars.

import en from "../words/en.js";
import lt from "../words/lt.js";
import ro from "../words/ro.js";
import sr from "../words/sr.js";
import { Refusal } from "./api.js";
import { keep, recall } from "./memory.js";
import { Mishap } from "./mishap.js";

/** @type {Record<string, Record<string, string>>} */
export const LANGUAGES = { en, lt, ro, sr };
const PLURAL_FORMS = ["one", "few"]; // and then any other

const preferred = [recall("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let language = preferred.find((code) => code && Object.hasOwn(LANGUAGES, code)) ?? "en";
const locale = () => LANGUAGES[language].locale;
document.documentElement.lang = locale();

/** @param {string} code */
export function setLanguage(code) {
  language = code;
  document.documentElement.lang = locale();
  keep("language", code);
}

/** @param {string} key */
export const knows = (key) => Object.hasOwn(en, key);

/** @param {string} key @param {unknown} count */
function template(key, count) {
  const forms = knows(key) ? LANGUAGES[language][key].split("|") : [key];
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

/** @param {number} amount */
export const signed = (amount) => `${amount < 0 ? "−" : "+"}${Math.abs(amount)}`;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat(locale()).format(items);

/** @param {string} timestamp */
export const dateOf = (timestamp) =>
  new Intl.DateTimeFormat(locale(), { month: "short", day: "numeric" }).format(new Date(timestamp));

/** Any error but a refusal is a fault of the page's own, and goes to the console too. @param {unknown} error */
export function explain(error) {
  if (error instanceof Mishap) return t(error.message);
  if (error instanceof Refusal) return knows(`error ${error.reason}`) ? t(`error ${error.reason}`) : error.message;
  reportError(error);
  return t("error INTERNAL");
}
