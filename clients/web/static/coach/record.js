// The record of a game at a real table. The server keeps nothing of it, so this browser does, after every step.

import { apiKey, call } from "../base/api.js";
import { recall } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { askForKeyIfWanted } from "../screens/widgets.js";

export function keptRecord() {
  const record = recall("followed");
  if (!record) throw new Mishap("nothing followed");
  return record;
}

/** @param {Api.SeatRecord} record @param {Api.Step | undefined} step @param {AbortSignal} signal */
export const follow = (record, step, signal) =>
  call("FollowMatch", { record, step }, { key: apiKey.typed, signal }).catch(askForKeyIfWanted);

/** The move that comes next, if there is nothing to ask about it. @param {Api.Response<"FollowMatch">} reply */
export function goesWithoutSaying({ state, possibleMoves }) {
  const [{ notation = "" } = {}, ...others] = possibleMoves ?? state?.legalMoves ?? [];
  return !others.length && ["draw", "give", "bury"].includes(notation) ? { move: notation } : undefined;
}
