// Coming to a match by an invitation, or by a link for watching.

import { call, requestId } from "../base/api.js";
import { notice } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { recall, ticketFor, tickets } from "../base/memory.js";
import { asPlayerOrNobody, knownPlayer } from "../base/player.js";
import { enter } from "./starting.js";
import { form, nameField, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

const bare = (code = "") => code.toUpperCase().replace(/[\s-]/g, "");

/** @param {string} code */
const seatTakenWith = (code) =>
  bare(code) && tickets().find((each) => each.seated && bare(each.inviteCode) === bare(code));

/** @param {Stage} stage @param {string} given */
export function openJoining(stage, given) {
  const taken = seatTakenWith(given);
  if (taken) return enter(taken, "replace");
  let code = given;

  const join = async () => {
    const inviteCode = code.replace(/^.*#join=/, ""); // the whole link may have been pasted
    if (!bare(inviteCode)) return notice(t("code missing"));
    const own = seatTakenWith(inviteCode);
    if (own) return enter(own, "replace");
    const request = { inviteCode, name: recall("name"), requestId: requestId() };
    const { matchId = "", seatToken } = await asPlayerOrNobody(stage.signal, (as) => call("JoinMatch", request, as));
    const ticket = { matchId, token: seatToken, seated: true, playerId: knownPlayer()?.id, inviteCode, fresh: true };
    return enter(ticket, "replace");
  };
  const take = (/** @type {string} */ typed) => {
    code = typed;
  };

  stage.present(() => ({
    title: t("join title"),
    body: form(
      () => stage.attempt(join),
      el("h2", {}, t("join title")),
      textField("code", t("invite code"), code, take, { autocapitalize: "characters", autocomplete: "off" }),
      nameField(),
      el("button", { class: "primary large", "data-key": "join" }, t("join")),
    ),
  }));
}

/** @param {Stage} _ @param {string} matchId @param {URLSearchParams} address */
export function openWatching(_, matchId, address) {
  const own = ticketFor(matchId);
  enter(own?.seated ? own : { matchId, token: address.get("token") ?? own?.token }, "replace");
}
