// The pieces of a game's rules in brief.

import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { chips } from "../table/cards.js";

/** Makes a paragraph of those of the keys that are given. @param {Record<string, string | number | undefined>} values */
export const paragraphWith =
  (values) =>
  (/** @type {(string | false | 0 | undefined)[]} */ ...keys) =>
    keys.some(Boolean) &&
    el(
      "p",
      {},
      keys.map((key) => (key ? `${t(key, values)} ` : "")),
    );

/** @param {(false | [name: string, cards: string, worth: string | number | undefined])[]} melds */
export function meldTable(melds) {
  const rows = melds.map((meld) => {
    if (!meld) return null;
    const [name, cards, worth] = meld;
    return el("tr", {}, el("th", { scope: "row" }, name, " ", chips(cards.match(/\w+/g) ?? [])), el("td", {}, worth));
  });
  return el("table", { class: "sheet" }, rows);
}
