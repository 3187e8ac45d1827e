// The ways to begin a match.

import { apiKey, call, isRefusal, requestId } from "../base/api.js";
import { keepBookmark, recall } from "../base/memory.js";
import { asPlayer, asPlayerOrNobody, knownPlayer, syncName } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { GAMES } from "../games/index.js";
import { askForKeyIfWanted } from "./widgets.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Bookmark } from "../base/memory.js" */
/** @import { Variant } from "../base/catalogue.js" */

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
  const made = await (isSeated ? asPlayerOrNobody(signal, create) : create({ signal })).catch(askForKeyIfWanted);
  const playerId = isSeated ? knownPlayer()?.id : undefined;
  enter({ ...bookmarkOf(made), playerId, inviteCode: made.inviteCode, fresh: true, ...notes });
}

/** The player's next board, or the standings if there is none left. @param {{tournamentId?: string, code?: string}} which @param {AbortSignal} signal */
export function playBoard(which, signal) {
  return asPlayer(signal, async (caller) => {
    await syncName(caller);
    try {
      const { matchId = "", state } = await call("PlayBoard", which, caller);
      enter({ matchId, seated: true, playerId: knownPlayer()?.id, fresh: isFresh(state) });
    } catch (error) {
      if (!isRefusal(error, "NO_BOARD_LEFT")) throw error;
      location.assign(addressOf({ tournament: which.tournamentId ?? which.code }));
    }
  });
}

/** @param {Variant} variant @param {AbortSignal} signal */
export function startLesson({ name, game, options, playerCounts }, signal) {
  const { options: simpler, seeds } = GAMES[game].lesson;
  const rules = { [game]: { ...options, ...simpler } };
  const seats = [{}, ...Array.from({ length: playerCounts[0] - 1 }, () => ({ bot: { name: "level1" } }))];
  return createMatch({ rules, seats, seed: seeds[name], botSeed: seeds[name] }, signal, { lesson: true });
}

/** Whether no card has been played yet, so that its deal is worth acting out. @param {Api.State | undefined} state */
export const isFresh = (state) => !state?.position?.history && (state?.position?.dealNumber ?? 1) === 1;

/** @param {Api.Request<"ForkMatch">} request @param {Caller} caller */
export async function fork(request, caller) {
  const made = await call("ForkMatch", { ...request, requestId: requestId() }, caller);
  const isBound = made.state?.seats?.some(({ verified }) => verified);
  return { ...bookmarkOf(made), playerId: isBound ? knownPlayer()?.id : undefined };
}
