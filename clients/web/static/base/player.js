// Who is playing: a guest, made the first time that one is needed.

import { call, isRefusal, requestId } from "./api.js";
import { bookmarkFor, keep, recall } from "./memory.js";
import { Mishap } from "./mishap.js";

/** @import { Caller } from "./api.js" */

/** The server makes no guests, so seats go by their own tokens alone. */
class NoGuests extends Mishap {}

export const knownPlayer = () => recall("player");

/** The server no longer knows this player's token. @param {unknown} error */
export const isUnknownPlayer = (error) => isRefusal(error, "TOKEN_WRONG", "PLAYER_NOT_FOUND");

/** @param {AbortSignal} signal */
async function newGuest(signal) {
  try {
    const request = { name: recall("name"), requestId: requestId() };
    const { player, playerToken = "" } = await call("CreatePlayer", request, { signal });
    const guest = { id: player?.id ?? "", token: playerToken };
    keep("player", guest);
    return guest;
  } catch (error) {
    throw isRefusal(error, "NOT_PERMITTED", "API_KEY_MISSING") ? new NoGuests("no guests") : error;
  }
}

/**
 * Does something as the player. One whom the server has forgotten starts afresh.
 * @template T @param {AbortSignal} signal @param {(caller: Caller) => Promise<T>} work
 */
export async function asPlayer(signal, work) {
  const known = knownPlayer();
  try {
    if (known) return await work({ token: known.token, signal });
  } catch (error) {
    if (!isUnknownPlayer(error)) throw error;
    keep("player", undefined);
  }
  return work({ token: (await newGuest(signal)).token, signal });
}

/**
 * Takes a seat as the player, or as nobody on a server that has no guests or no database.
 * @template T @param {AbortSignal} signal @param {(caller: Caller) => Promise<T>} work
 */
export async function asPlayerOrNobody(signal, work) {
  try {
    return await asPlayer(signal, async (caller) => {
      await syncName(caller);
      return work(caller);
    });
  } catch (error) {
    if (error instanceof NoGuests || isRefusal(error, "NO_DATABASE")) return work({ signal });
    throw error;
  }
}

/** Sends a name that was typed here, or else takes up the player's, which another device may have changed. @param {Caller} caller */
export async function syncName(caller) {
  const name = recall("name");
  const { player = {} } = await (recall("renamed") && name
    ? call("UpdatePlayer", { name }, caller)
    : call("GetPlayer", {}, caller));
  const isBeingCleared = recall("renamed") && !name;
  if (recall("name") === name && !isBeingCleared) {
    keep("name", player.name);
    keep("renamed", undefined);
  }
  return player;
}

/** @param {string} matchId @param {AbortSignal} signal @returns {Caller} */
export function callerFor(matchId, signal) {
  const token = bookmarkFor(matchId)?.token ?? knownPlayer()?.token;
  if (!token) throw new Mishap("error TOKEN_MISSING");
  return { token, signal };
}
