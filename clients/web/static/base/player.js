// Who is playing: a guest, made the first time that one is needed. The window hears "player" when that changes.

import { call, isRefusal, requestId } from "./api.js";
import { bookmarkFor, bookmarks, forgetBookmark, keep, recall } from "./memory.js";
import { Mishap } from "./mishap.js";

/** @import { Caller } from "./api.js" */

/** The server makes no guests, so seats go by their own tokens alone. */
class NoGuests extends Mishap {}

export const knownPlayer = () => recall("player");

/** @param {{id: string, token: string} | undefined} player */
function setPlayer(player) {
  keep("player", player);
  dispatchEvent(new Event("player"));
}

/** The last one's name goes, with all that this browser has of their matches. @param {{id: string, token: string} | undefined} next */
export function replacePlayer(next) {
  const { id } = knownPlayer() ?? {};
  for (const bookmark of bookmarks()) if (id && bookmark.playerId === id) forgetBookmark(bookmark.matchId);
  for (const name of /** @type {const} */ (["name", "renamed", "codes"])) keep(name, undefined);
  setPlayer(next);
}

/** The server no longer has this token's player, so nothing of theirs stays here. The window hears "deleted". @param {string} token */
export function noteDeleted(token) {
  if (knownPlayer()?.token !== token) return;
  replacePlayer(undefined);
  dispatchEvent(new Event("deleted"));
}

/** @param {AbortSignal} signal */
async function newGuest(signal) {
  try {
    const request = { name: recall("name"), requestId: requestId() };
    const { player, playerToken = "" } = await call("CreatePlayer", request, { signal });
    const guest = { id: player?.id ?? "", token: playerToken };
    keep("renamed", undefined);
    setPlayer(guest);
    return guest;
  } catch (error) {
    if (isRefusal(error, "BAD_REQUEST", "OVER_LIMIT")) {
      keep("name", undefined);
      throw new Mishap("bad name");
    }
    throw isRefusal(error, "NOT_PERMITTED", "API_KEY_MISSING") ? new NoGuests("no guests") : error;
  }
}

/** @template T @param {AbortSignal} signal @param {(caller: Caller) => Promise<T>} work */
export async function asPlayer(signal, work) {
  const { token } = knownPlayer() ?? (await newGuest(signal));
  try {
    return await work({ token, signal });
  } catch (error) {
    if (isRefusal(error, "TOKEN_WRONG")) noteDeleted(token);
    throw error;
  }
}

/**
 * One call as the player.
 * @template {Api.Rpc} R @param {R} rpc @param {Api.Request<R>} request @param {AbortSignal} signal
 */
export const callAsPlayer = (rpc, request, signal) => asPlayer(signal, (caller) => call(rpc, request, caller));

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

/** What is pasted may hold a tab or a mark of direction, which the server refuses. @param {string} typed */
export const asOneLine = (typed) => typed.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, " ").trim();

/** It is kept here until `syncName` has sent it. @param {string} typed */
export function setName(typed) {
  keep("name", asOneLine(typed));
  keep("renamed", true);
}

/** The server's name for the player stands, unless a newer one has yet to be sent. @param {Api.Player} player */
export function hearName({ name }) {
  if (!recall("renamed")) keep("name", name);
}

/** Sends a name that was set here, or else takes up the player's, which another device may have changed. @param {Caller} caller */
export async function syncName(caller) {
  const name = recall("name");
  const isNew = recall("renamed");
  try {
    const { player = {} } = await (isNew ? call("UpdatePlayer", { name }, caller) : call("GetPlayer", {}, caller));
    if (isNew && recall("name") === name) keep("renamed", undefined);
    hearName(player);
    return player;
  } catch (error) {
    if (!isNew || !isRefusal(error, "BAD_REQUEST", "OVER_LIMIT")) throw error;
    keep("renamed", undefined);
    await syncName(caller);
    throw new Mishap("bad name");
  }
}

/** @param {string} matchId @param {AbortSignal} signal @returns {Caller} */
export function callerFor(matchId, signal) {
  const token = bookmarkFor(matchId)?.token ?? knownPlayer()?.token;
  if (!token) throw new Mishap("error TOKEN_MISSING");
  return { token, signal };
}
