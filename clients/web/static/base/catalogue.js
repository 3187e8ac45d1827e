// What the server offers: its games, their presets, the levels and the pools.

import { call } from "./api.js";
import { knows, t } from "./language.js";

/** @typedef {{name: string, game: string, options: Api.Options, playerCounts: number[]}} Variant */

/** @type {Record<string, number>} */
const NAMED_LEVELS = { easy: 3, medium: 6, hard: 9, expert: 10 };
const CHOSEN_APART = ["target", "deals", "partnerships"];

export const catalogue = {
  /** Each game under its default rules, and then its presets. @type {Variant[]} */
  variants: [],
  /** @type {Api.Pool[]} */
  pools: [],
  longestName: 0,
};

/** @param {Api.Rules} rules @returns {[game: string, options: Api.Options]} */
export const gameAndOptions = (rules) => Object.entries(rules)[0];

/** @param {AbortSignal} signal */
export async function loadCatalogue(signal) {
  if (catalogue.variants.length) return;
  const { games = [], poolDetails = [], limits } = await call("ListGames", {}, { signal });
  const offered = games.flatMap((game) => [{ ...game, rules: game.defaultRules }, ...(game.presets ?? [])]);
  const drawable = offered.filter(({ name }) => knows(`title ${name}`));
  catalogue.variants = drawable.map(({ name = "", rules = {}, playerCounts = [] }) => {
    const [game, options] = gameAndOptions(rules);
    return { name, game, options, playerCounts };
  });
  catalogue.pools = poolDetails.filter(({ preset }) => knows(`title ${preset}`));
  catalogue.longestName = limits?.maxNameLength ?? 0;
}

/** The name of the preset that these rules are, whatever their length, or else of the one that they are made from. @param {Api.Rules} rules */
export function variantOf(rules) {
  const [game, options] = gameAndOptions(rules);
  const given = new Map(Object.entries(options));
  const agrees = (/** @type {Variant} */ variant) =>
    Object.entries(variant.options).every(
      ([name, value]) => CHOSEN_APART.includes(name) || (given.get(name) || false) === (value || false),
    );
  const kin = catalogue.variants.filter((each) => each.game === game && each.options.variant === options.variant);
  return (kin.find(agrees) ?? kin[0])?.name ?? game;
}

/** @param {string} variant */
export const titleOf = (variant) => (knows(`title ${variant}`) ? t(`title ${variant}`) : variant);

/** @param {number} players @param {boolean | undefined} hasPartners */
export const shapeName = (players, hasPartners) => (hasPartners ? t("pairs") : t("player count", { count: players }));

/** @param {Api.Options} options */
const lengthWords = ({ deals, target }) => (deals ? t("deal count", { count: deals }) : t("to target", { target }));

/** Such as "Tablić · 4, in pairs · to 101". @param {Api.Rules} rules @param {number} players */
export function termsOf(rules, players) {
  const [, options] = gameAndOptions(rules);
  return [titleOf(variantOf(rules)), shapeName(players, options.partnerships), lengthWords(options)].join(" · ");
}

/** @param {string} name */
export const poolNamed = (name) => catalogue.pools.find((pool) => pool.name === name);

/** @param {Api.Pool} pool */
export const optionsOf = ({ rules = {} }) => gameAndOptions(rules)[1];

/** What sets it apart from its preset's other pools. One of the operator's own goes by its name. @param {Api.Pool} pool */
export function poolKind(pool) {
  const { name = "", preset, players = 0 } = pool;
  const options = optionsOf(pool);
  if (!name.startsWith(`${preset}/`)) return name;
  const length = options.deals ? `${t("quick")}, ${lengthWords(options)}` : lengthWords(options);
  return `${shapeName(players, options.partnerships)} · ${length}`;
}

/** @param {string} name */
export function poolName(name) {
  const pool = poolNamed(name);
  return pool ? `${titleOf(pool.preset ?? "")} · ${poolKind(pool)}` : name;
}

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

/** @param {{board?: {tournamentId?: string}}} match */
export const boardWords = ({ board }) =>
  board && t(board.tournamentId?.startsWith("daily-") ? "daily deal" : "tournament");
