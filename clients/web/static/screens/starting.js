// The ways to begin a match.

import { call, isRefusal, requestId } from "../base/api.js";
import { keepBookmark, recall } from "../base/memory.js";
import { asPlayer, asPlayerOrNobody, knownPlayer } from "../base/player.js";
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

/** It is played once, so after that this opens the finished match. @param {Variant} variant @param {AbortSignal} signal */
export function startDailyDeal({ name }, signal) {
  const daily = { tournamentId: `daily-${name}` };
  return asPlayer(signal, async (caller) => {
    const seated = { seated: true, playerId: knownPlayer()?.id };
    try {
      const { matchId = "", state } = await call("PlayBoard", daily, caller);
      enter({ matchId, ...seated, fresh: isFresh(state) });
    } catch (error) {
      if (!isRefusal(error, "NO_BOARD_LEFT")) throw error;
      const { tournament } = await call("GetStandings", daily, caller);
      enter({ matchId: tournament?.matchIds?.[0] ?? "", ...seated });
    }
  });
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
