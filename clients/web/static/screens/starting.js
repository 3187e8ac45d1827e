// The ways to begin a match.

import { call, isRefusal, requestId } from "../base/api.js";
import { bookmarks, keepBookmark, recall } from "../base/memory.js";
import { asPlayerOrNobody, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { GAMES } from "../games/index.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Bookmark } from "../base/memory.js" */
/** @import { Variant } from "../base/catalogue.js" */

/** For a server that wants one. It is never stored, and goes only with the call that needs it. */
export const apiKey = { typed: "", isWanted: false };

/** @param {Bookmark} bookmark @param {"assign" | "replace"} how */
export function enter(bookmark, how = "assign") {
  keepBookmark(bookmark);
  location[how](addressOf({ match: bookmark.matchId }));
}

/** @param {Api.Response<"ForkMatch">} made @returns {Bookmark} */
function bookmarkOf({ matchId = "", seatTokens = [], spectatorToken, ownerToken }) {
  const seatToken = seatTokens.find(Boolean);
  return { matchId, token: seatToken ?? spectatorToken, seated: Boolean(seatToken), spectatorToken, ownerToken };
}

/** @param {Api.Request<"CreateMatch">} wanted @param {AbortSignal} signal @param {Partial<Bookmark>} notes */
export async function createMatch(wanted, signal, notes = {}) {
  const [first, ...others] = wanted.seats ?? [];
  const isSeated = !first.bot;
  const create = (/** @type {Caller} */ caller) => {
    const seats = [isSeated ? { name: recall("name") } : first, ...others];
    const request = { ...wanted, seats, requestId: requestId() };
    return call("CreateMatch", request, caller.token ? caller : { signal, key: apiKey.typed });
  };
  try {
    const made = await (isSeated ? asPlayerOrNobody(signal, create) : create({ signal }));
    const playerId = isSeated ? knownPlayer()?.id : undefined;
    enter({ ...bookmarkOf(made), playerId, inviteCode: made.inviteCode, fresh: true, ...notes });
  } catch (error) {
    apiKey.isWanted ||= isRefusal(error, "API_KEY_MISSING", "API_KEY_WRONG");
    throw error;
  }
}

/** @param {string} bot @returns {Api.Seat[]} */
const meAgainst = (bot) => [{}, { bot: { name: bot } }];

/**
 * Everyone gets the same cards on the same date, and the same answers to the same moves.
 * @param {Variant} variant @param {AbortSignal} signal
 */
export async function startDailyDeal({ name, game, options }, signal) {
  const today = new Date();
  const seed = String(today.getFullYear() * 10_000 + (today.getMonth() + 1) * 100 + today.getDate());
  const daily = `${name} ${seed}`;
  const begun = bookmarks().find((bookmark) => bookmark.daily === daily);
  if (begun) return enter(begun);
  const rules = { [game]: { ...options, target: GAMES[game].dailyTarget } };
  return createMatch({ rules, seats: meAgainst("medium"), seed, botSeed: seed, labels: { daily } }, signal, { daily });
}

/** @param {Variant} variant @param {AbortSignal} signal */
export function startLesson({ game, options }, signal) {
  const { options: simpler, seed } = GAMES[game].lesson;
  const rules = { [game]: { ...options, ...simpler } };
  return createMatch({ rules, seats: meAgainst("level1"), seed, botSeed: seed }, signal, { lesson: true });
}

/** Whether no card has been played yet, so that its deal is worth acting out. @param {Api.State | undefined} state */
export const isFresh = (state) => !state?.position?.history && (state?.position?.dealNumber ?? 1) === 1;

/** With no `afterMoves`, it goes back to before the player's last choice. @param {string} matchId @param {number | undefined} afterMoves @param {Caller} caller */
export async function fork(matchId, afterMoves, caller) {
  return bookmarkOf(await call("ForkMatch", { matchId, afterMoves, requestId: requestId() }, caller));
}
