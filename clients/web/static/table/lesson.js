// The guided first deal: what the game is about, and then a tip on each turn while there is something new to say.

import { ask } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";

/** @import { View } from "./view.js" */

export class Lesson {
  #given = new Set();

  /** @param {View} view */
  introduce({ game, rules, target }) {
    const paragraphs = [t(`lesson ${game.name}`, { target }), ...game.lesson.essentials(rules), t("lesson help")];
    const lines = paragraphs.map((line) => line && el("p", {}, line));
    return ask(t("start lesson"), lines, [["continue", t("continue")]]);
  }

  /** The key of its words. @param {View} view */
  nextTip(view) {
    const fitting = view.game.lesson.tips.filter(([, fits]) => fits(view)).map(([key]) => key);
    // A move that is not a card is easily missed, so no other tip may take the place of its prompt.
    const allowed = view.offers.every(({ move }) => move.play) ? fitting : fitting.slice(0, 1);
    const tip = allowed.find((key) => !this.#given.has(key));
    this.#given.add(tip);
    return tip;
  }
}
