// The game that the player has chosen on the first screen, which every way to start a match goes by.

import { catalogue, LEVELS, levelName, optionsOf, shapeName, titleOf } from "../base/catalogue.js";
import { select } from "../base/dom.js";
import { knows, language, t } from "../base/language.js";
import { keep, recall } from "../base/memory.js";
import { GAMES } from "../games/index.js";

/** What speakers of a language are likeliest to have come for. @type {Record<string, Record<string, string>>} */
const AT_HOME = { de: { game: "auction", preset: "binokel" }, sr: { game: "tabinet", preset: "tablic" } };

export class Choice {
  /** @type {Record<string, string>} */
  form = { game: "tabinet", players: "2", level: "medium", friends: "1", ...AT_HOME[language], ...recall("lobby") };

  /** @param {() => void} draw */
  constructor(draw = () => {}) {
    this.draw = draw;
  }

  /** @param {Record<string, string>} fields */
  change(fields) {
    keep("lobby", Object.assign(this.form, fields));
    this.draw();
  }

  /** @param {string} game */
  usualVariantOf(game) {
    const own = catalogue.variants.filter((variant) => variant.game === game);
    return own.find(({ name }) => name === AT_HOME[language]?.preset) ?? own[0];
  }

  get game() {
    return GAMES[this.form.game] ?? GAMES.tabinet;
  }

  get variants() {
    return catalogue.variants.filter((variant) => variant.game === this.game.name);
  }

  get variant() {
    return this.variants.find((variant) => variant.name === this.form.preset) ?? this.variants[0];
  }

  /** The tables that it can be played at: "2", "3", "4" or "pairs". */
  get shapes() {
    const { playerCounts, options } = this.variant;
    const counts = playerCounts.map(String);
    return options.partnerships ? ["pairs"] : counts.includes("4") ? [...counts, "pairs"] : counts;
  }

  get shape() {
    return this.shapes.includes(this.form.players) ? this.form.players : this.shapes[0];
  }

  get hasPartners() {
    return this.shape === "pairs";
  }

  get players() {
    return this.hasPartners ? 4 : Number(this.shape);
  }

  get targets() {
    return this.game.targets(this.variant.options);
  }

  get hasGoodTarget() {
    const target = Number(this.form.target || this.variant.options.target);
    return Number.isInteger(target) && this.targets[0] <= target && target <= this.targets[1];
  }

  get options() {
    const usual = this.variant.options;
    const target = this.hasGoodTarget ? Number(this.form.target || usual.target) : usual.target;
    return { ...usual, target, partnerships: this.hasPartners };
  }

  get rules() {
    return { [this.game.name]: this.options };
  }

  /** The nearest that the server has, and of those a quick one. */
  get pool() {
    const fit = (/** @type {Api.Pool} */ pool) => {
      const { partnerships = false, deals } = optionsOf(pool);
      const isShape = pool.players === this.players && partnerships === this.hasPartners;
      return 4 * Number(pool.preset === this.variant.name) + 2 * Number(isShape) + Number(Boolean(deals));
    };
    return catalogue.pools.toSorted((a, b) => fit(b) - fit(a))[0]?.name ?? "";
  }

  /** The player, those who are given, and bots. @param {Record<number, Api.Seat>} taken By seat. @returns {Api.Seat[]} */
  seats(taken) {
    return Array.from({ length: this.players }, (_, seat) => taken[seat] ?? { bot: { name: this.form.level } });
  }

  /** @param {boolean} ofAnyGame */
  variantField(ofAnyGame) {
    const variants = ofAnyGame ? catalogue.variants : this.variants;
    /** @type {[string, string][]} */
    const names = variants.map(({ name }) => [name, titleOf(name)]);
    const choose = (/** @type {string} */ preset) =>
      this.change({ game: variants.find(({ name }) => name === preset)?.game ?? "", preset, target: "" });
    return select("preset", t(ofAnyGame ? "game" : "rules"), names, this.variant.name, choose);
  }

  levelField() {
    /** @type {[string, string][]} */
    const levels = LEVELS.map((bot, index) => [
      bot,
      knows(`level ${bot}`) ? `${index + 1} · ${t(`level ${bot}`)}` : levelName(bot),
    ]);
    return select("level", t("level"), levels, this.form.level, (level) => this.change({ level }));
  }

  shapeField() {
    /** @type {[string, string][]} */
    const shapes = this.shapes.map((shape) => [shape, shapeName(Number(shape), shape === "pairs")]);
    return select("players", t("players"), shapes, this.shape, (players) => this.change({ players }));
  }
}
