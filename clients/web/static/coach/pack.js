// The whole pack as keys, for naming the cards that come into view at a real table.

import { notice } from "../base/dialogs.js";
import { button, classes, el } from "../base/dom.js";
import { t } from "../base/language.js";
import { chip } from "../table/cards.js";
import { group } from "../table/groups.js";

/** @import { View } from "../table/view.js" */

/**
 * @param {View} view @param {string[]} possible @param {string[]} picked Once for each copy.
 * @param {(card: string) => void} tap
 */
export function drawPack(view, possible, picked, tap) {
  const faces = [...new Set(view.game.pack(view.rules))];
  const key = (/** @type {string} */ card) => {
    const copies = picked.filter((each) => each === card).length;
    const isPossible = possible.includes(card);
    const label = [chip(card), copies > 1 && el("small", {}, `×${copies}`)];
    const look = classes("key", !isPossible && "dim");
    return button(`pack-${card}`, label, () => (isPossible ? tap(card) : notice(() => t("cannot be"))), {
      class: look,
      "aria-pressed": String(copies > 0),
      "aria-disabled": !isPossible && "true",
    });
  };
  const suits = [..."SHCD"].map((suit) =>
    el("span", { "data-key": `suit-${suit}` }, faces.filter((card) => card[1] === suit).map(key)),
  );
  return group("hand pack", t("pack"), suits);
}
