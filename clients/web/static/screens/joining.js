// Coming to a match by an invitation, or by a link for watching.

import { call, isRefusal, requestId } from "../base/api.js";
import { notice } from "../base/dialogs.js";
import { el } from "../base/dom.js";
import { t } from "../base/language.js";
import { bookmarkFor, bookmarks, recall } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { asPlayerOrNobody, knownPlayer } from "../base/player.js";
import { enter, isFresh } from "./starting.js";
import { form, nameField, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

const bare = (code = "") => code.toUpperCase().replace(/[\s-]/g, "");

/** @param {string} code */
const seatTakenWith = (code) =>
  bare(code) && bookmarks().find((each) => each.seated && bare(each.inviteCode) === bare(code));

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
    const {
      matchId = "",
      seatToken,
      state,
    } = await asPlayerOrNobody(stage.signal, (caller) =>
      call("JoinMatch", { inviteCode, name: recall("name"), requestId: requestId() }, caller),
    ).catch((error) => {
      throw isRefusal(error, "BAD_REQUEST") ? new Mishap("error INVITE_NOT_FOUND") : error;
    });
    const bookmark = {
      matchId,
      token: seatToken,
      seated: true,
      playerId: knownPlayer()?.id,
      inviteCode,
      fresh: isFresh(state),
    };
    return enter(bookmark, "replace");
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

/** One who has a seat in the match is taken to that instead. @param {Stage} stage @param {string} matchId @param {URLSearchParams} address */
export async function openWatching({ signal }, matchId, address) {
  const own = bookmarkFor(matchId);
  if (own?.seated) return enter(own, "replace");
  const token = knownPlayer()?.token;
  const asPlayer = token && (await call("GetState", { matchId }, { token, signal }).catch(() => undefined));
  const hasSeat = asPlayer && asPlayer.state?.position?.seat !== undefined;
  signal.throwIfAborted();
  return enter({ matchId, token: hasSeat ? undefined : (address.get("token") ?? own?.token) }, "replace");
}
