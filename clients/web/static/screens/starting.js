// The ways to begin a match.

import { call, isRefusal, requestId } from "../base/api.js";
import { keepTicket, recall, tickets } from "../base/memory.js";
import { asPlayerOrNobody, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Ticket } from "../base/memory.js" */
/** @import { Game } from "../games/index.js" */

/** For a server that wants one. It is never stored, and goes only with the call that needs it. */
export const apiKey = { typed: "", isWanted: false };

/** @param {Ticket} ticket @param {"assign" | "replace"} how */
export function enter(ticket, how = "assign") {
  keepTicket(ticket);
  location[how](addressOf({ match: ticket.matchId }));
}

/** @param {Api.Response<"ForkMatch">} made @returns {Ticket} */
function ticketOf({ matchId = "", seatTokens = [], spectatorToken, ownerToken }) {
  const seatToken = seatTokens.find(Boolean);
  return { matchId, token: seatToken ?? spectatorToken, seated: Boolean(seatToken), spectatorToken, ownerToken };
}

/** @param {Api.Request<"CreateMatch">} wanted @param {AbortSignal} signal @param {string} [daily] */
export async function createMatch(wanted, signal, daily) {
  const request = { ...wanted, requestId: requestId() };
  const create = (/** @type {Caller} */ caller) =>
    call("CreateMatch", request, caller.token ? caller : { signal, key: apiKey.typed });
  const isSeated = !wanted.seats?.[0].bot;
  try {
    const made = await (isSeated ? asPlayerOrNobody(signal, create) : create({ signal }));
    const playerId = isSeated ? knownPlayer()?.id : undefined;
    enter({ ...ticketOf(made), playerId, inviteCode: made.inviteCode, daily, fresh: true });
  } catch (error) {
    apiKey.isWanted ||= isRefusal(error, "API_KEY_MISSING", "API_KEY_WRONG");
    throw error;
  }
}

/** @param {string} bot @returns {Api.Seat[]} */
const meAgainst = (bot) => [{ name: recall("name") }, { bot: { name: bot } }];

/** Everyone gets the same cards on the same date, and the same answers to the same moves. @param {Game} game @param {AbortSignal} signal */
export async function startDailyDeal(game, signal) {
  const today = new Date();
  const seed = String(today.getFullYear() * 10_000 + (today.getMonth() + 1) * 100 + today.getDate());
  const daily = `${game.name} ${seed}`;
  const begun = tickets().find((ticket) => ticket.daily === daily && !ticket.over);
  if (begun) return enter(begun);
  const rules = { [game.name]: { target: game.dailyTarget } };
  return createMatch({ rules, seats: meAgainst("medium"), seed, botSeed: seed, labels: { daily } }, signal, daily);
}

/** @param {Game} game @param {AbortSignal} signal */
export function startLesson({ name, lesson: { options, seed } }, signal) {
  const request = { rules: { [name]: options }, seats: meAgainst("level1"), seed, botSeed: seed };
  return createMatch({ ...request, labels: { lesson: name } }, signal);
}

/** With no `afterMoves`, it goes back to before the player's last choice. @param {string} matchId @param {number | undefined} afterMoves @param {Caller} caller */
export async function fork(matchId, afterMoves, caller) {
  return ticketOf(await call("ForkMatch", { matchId, afterMoves, requestId: requestId() }, caller));
}
