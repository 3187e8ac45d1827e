// The guided first deal: what the game is about, and then a tip on each turn while there is something new to say.

import { ask } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";

/** @import { View } from "./view.js" */

export class Lesson {
  #given = new Set();

  /** @param {View} view */
  introduce({ game, target }) {
    const lines = [t(`lesson ${game.name}`, { target }), t("lesson help")].map((line) => el("p", {}, line));
    return ask(t("start lesson"), lines, [["continue", t("continue")]]);
  }

  /** The key of its words. @param {View} view */
  nextTip(view) {
    const [tip] = view.game.lesson.tips.find(([key, fits]) => !this.#given.has(key) && fits(view)) ?? [];
    this.#given.add(tip);
    return tip;
  }
}
