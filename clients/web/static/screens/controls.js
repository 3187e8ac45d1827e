// The buttons and the menu of a match in play.

import { call, isRefusal, requestId } from "../base/api.js";
import { ask, closeDialogs, confirm } from "../base/dialogs.js";
import { button, el, linkButton, select } from "../base/dom.js";
import { t } from "../base/language.js";
import { forgetBookmark, keep } from "../base/memory.js";
import { addressOf } from "../base/stage.js";
import { chosenPace, PACES } from "../table/motion.js";
import { showLog } from "../table/sheets.js";
import { showShuffleCheck } from "../table/shuffle.js";
import { emoteButton } from "../table/status.js";
import { enter, fork } from "./starting.js";
import { watchLink } from "./waiting.js";

/** @import { Match } from "./match.js" */
/** @import { View } from "../table/view.js" */

/** @param {View} view */
const hasOtherPeople = (view) =>
  view.seats.some(({ seat, control }) => seat !== view.seat && control !== "CONTROL_BOT");

/** @param {View} view */
const controlOf = (view) => view.seats[view.seat ?? -1]?.control;

/** A bot is playing the seat out. @param {View} view */
export const hasLeft = (view) => controlOf(view) === "CONTROL_RESIGNED";

/** For the bar. @param {Match} match @param {View} view */
export const tools = (match, view) => [
  button("log", t("log"), () => showLog(view)),
  button("rules", t("rules"), () => ask(t("rules"), view.game.rules(view.rules))),
  button("menu", t("menu"), () => showMenu(match, view)),
];

/** @param {Match} match @param {View} view */
export function actions(match, view) {
  const { turn, state, stage, id: matchId } = match;
  if (view.seat === undefined) return null;
  if (hasLeft(view)) return linkButton("lobby", t("new match"), "#", "primary");
  const suggest = async () => (await call("SuggestMove", { matchId }, match.caller)).suggestions?.[0];
  const hint = () => {
    const unlessLate = (/** @type {unknown} */ error) => void (match.turn === turn && stage.report(error));
    return turn?.takeHint(suggest().catch(unlessLate));
  };
  const takeBack = () =>
    stage.attempt(() => call("SetAutopilot", { matchId, expectedVersion: state.version }, match.caller));
  const allowsUndo = !hasOtherPeople(view) && !state.pool && !state.disableHints;
  const canUndo = turn && view.journal.hasMoved(view.seat);
  return [
    !state.disableHints && button("hint", t("hint"), turn && hint),
    allowsUndo && button("undo", t("undo"), canUndo && (() => stage.attempt(() => undo(match)))),
    controlOf(view) === "CONTROL_AUTOPILOT"
      ? button("take back", t("take back"), takeBack, { class: "primary" })
      : button("play", turn?.label() ?? t("play card"), turn?.offer && turn.commit, { class: "primary" }),
  ];
}

/** @param {Match} match @param {View} view */
export function beside(match, view) {
  const send = (/** @type {Api.Emote} */ emote) =>
    call("SendSignal", { matchId: match.id, emote, requestId: requestId() }, match.caller).catch(match.stage.report);
  return view.seat !== undefined && hasOtherPeople(view) && emoteButton(send);
}

/** An undo is a new match. The one that it replaces leaves the player's list, and a device that owns it deletes it. @param {Match} match */
async function undo(match) {
  const { matchId, ownerToken: token, lesson } = match.bookmark;
  const bookmark = await fork({ matchId, withinDeal: true }, match.caller).catch(async (error) => {
    if (!isRefusal(error, "EARLIER_DEAL")) throw error;
    return (await confirm(t("undo title"), t("undo deal"), t("undo"))) && fork({ matchId }, match.caller);
  });
  if (!bookmark) return;
  match.isLeaving = true;
  if (token) await call("DeleteMatch", { matchId }, { ...match.caller, token }).catch(match.stage.report);
  forgetBookmark(matchId);
  enter({ ...bookmark, lesson }, "replace");
}

/** Gives up a seat before the start. @param {Match} match */
export async function leave(match) {
  match.isLeaving = true;
  const { state } = await call("Resign", { matchId: match.id }, match.caller).finally(() => {
    match.isLeaving = false;
  });
  if (state?.status !== "STATUS_WAITING") return; // it began just then, and the table shows what came of that
  match.isLeaving = true;
  forgetBookmark(match.id);
  location.replace("#");
}

/** @param {Match} match @param {View} view */
async function showMenu(match, view) {
  const { stage, state, id: matchId } = match;
  const reopen = () => {
    closeDialogs();
    showMenu(match, view);
  };
  /** @type {[string, string][]} */
  const paces = Object.keys(PACES).map((pace) => [pace, t(`pace ${pace}`)]);
  const pace = select("pace", t("pace"), paces, chosenPace(), (chosen) => keep("pace", chosen));
  /** @type {[string, string][]} */
  const choices = [["close", t("close")]];
  if (state.result && state.shuffleCommitment) choices.unshift(["verify", t("check shuffle")]);
  if (!state.result && ["CONTROL_HUMAN", "CONTROL_AUTOPILOT"].includes(controlOf(view) ?? "")) {
    choices.unshift(["resign", t("resign")]);
  }
  const body = [
    el("div", { class: "pairs" }, pace, stage.languages(reopen)),
    watchLink(match.bookmark),
    state.result && linkButton("menu-replay", t("replay"), addressOf({ replay: matchId })),
    !state.result && state.shuffleCommitment && el("small", {}, t("shuffle later")),
  ];
  const choice = await ask(t("menu"), body, choices);
  if (choice === "verify") await stage.attempt(() => showShuffleCheck(matchId, view, match.caller));
  if (choice === "resign" && (await confirm(t("resign"), t("resign sure"), t("resign")))) {
    await stage.attempt(() => call("Resign", { matchId }, match.caller));
  }
}
