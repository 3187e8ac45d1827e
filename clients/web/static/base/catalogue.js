// What the server offers: its games, their presets, the levels and the pools.

import { call } from "./api.js";
import { t } from "./language.js";

/** @typedef {{name: string, game: string, options: Api.Options, playerCounts: number[]}} Variant */

/** @type {Record<string, string>} */
const TITLES = { binoklis: "Binoklis", tabinet: "Tabinet", tablic: "Tablić", pinochle: "Pinochle" };
/** @type {Record<string, number>} */
const NAMED_LEVELS = { easy: 3, medium: 6, hard: 9, expert: 10 };
const CHOSEN_APART = ["target", "deals", "partnerships"];

export const catalogue = {
  /** Each game under its default rules, and then its presets. @type {Variant[]} */
  variants: [],
  /** The full ones. @type {string[]} */
  pools: [],
  longestName: 0,
};

/** @param {Api.Rules} rules @returns {[game: string, options: Api.Options]} */
export const gameAndOptions = (rules) => Object.entries(rules)[0];

/** @param {AbortSignal} signal */
export async function loadCatalogue(signal) {
  if (catalogue.variants.length) return;
  const { games = [], pools = [], limits } = await call("ListGames", {}, { signal });
  const drawable = games.filter(({ name = "" }) => name in TITLES);
  const offered = drawable.flatMap((game) => [{ ...game, rules: game.defaultRules }, ...(game.presets ?? [])]);
  catalogue.variants = offered.map(({ name = "", rules = {}, playerCounts = [] }) => {
    const [game, options] = gameAndOptions(rules);
    return { name, game, options, playerCounts };
  });
  catalogue.pools = pools.filter((pool) => pool.split("/")[0] in TITLES && /^[^/]+\/(\d|2x2)$/.test(pool));
  catalogue.longestName = limits?.maxNameLength ?? 0;
}

/** The name of the preset that these rules are, whatever their length, or else of their game. @param {Api.Rules} rules */
export function variantOf(rules) {
  const [game, options] = gameAndOptions(rules);
  const given = new Map(Object.entries(options));
  const agrees = (/** @type {Variant} */ variant) =>
    Object.entries(variant.options).every(
      ([name, value]) => CHOSEN_APART.includes(name) || (given.get(name) || false) === (value || false),
    );
  return catalogue.variants.find((variant) => variant.game === game && agrees(variant))?.name ?? game;
}

/** @param {string} variant */
export const titleOf = (variant) => TITLES[variant] ?? variant;

/** @param {string} shape Such as "3", or "2x2" for partners. */
export const shapeName = (shape) => (shape === "2x2" ? t("pairs") : t("player count", { count: shape }));

/** @param {string} pool */
export function poolName(pool) {
  const [variant, shape] = pool.split("/");
  return catalogue.pools.includes(pool) ? `${titleOf(variant)}, ${shapeName(shape)}` : pool;
}

/** @param {{board?: {tournamentId?: string}}} match */
export const isDailyDeal = ({ board }) => Boolean(board?.tournamentId?.startsWith("daily-"));

/** The bots' names, from the weakest. */
export const LEVELS = Array.from(
  { length: 10 },
  (_, index) => Object.keys(NAMED_LEVELS).find((name) => NAMED_LEVELS[name] === index + 1) ?? `level${index + 1}`,
);

/** @param {string} bot */
export function levelName(bot) {
  const number = NAMED_LEVELS[bot] ?? bot.match(/^level(\d+)$/)?.[1];
  return number ? t("level number", { number }) : t(`level ${bot}`);
}
