// Coming to a match by an invitation, a challenge, or a link for watching.

import { call, isRefusal, requestId } from "../base/api.js";
import { gameAndOptions } from "../base/catalogue.js";
import { button, el, select } from "../base/dom.js";
import { inbox, isChallenge } from "../base/inbox.js";
import { phrase, t } from "../base/language.js";
import { bookmarkFor, bookmarks, recall } from "../base/memory.js";
import { Mishap } from "../base/mishap.js";
import { asPlayerOrNobody, callAsPlayer, knownPlayer } from "../base/player.js";
import { addressOf, fieldsIn } from "../base/stage.js";
import { isolated, nameOf } from "../table/phrases.js";
import { enter, isFresh } from "./starting.js";
import { drawSeating } from "./waiting.js";
import { deadEnd, form, NameDraft, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

const IN_GROUPS = /\b[a-z\d]{4}\p{Pd}[a-z\d]{4}\p{Pd}[a-z\d]{4}\b/iu;

/** The code in whatever was pasted, such as "Invite code: 7K2M-9QXD-4TRB.", with nothing but its letters and digits. */
const codeIn = (text = "") =>
  (text.match(IN_GROUPS)?.[0] ?? text.replace(/^.*[:=]/s, "")).toUpperCase().replace(/[^A-Z\d]/g, "");

/** The first person at the table other than the viewer. @param {Api.SeatState[]} seats @param {number | undefined} viewer */
const hostOf = (seats, viewer) => {
  const host = seats.find(({ seat, control }) => seat !== viewer && control === "CONTROL_HUMAN");
  return host && isolated(nameOf({ seats, viewer }, host.seat));
};

/** @param {Api.Request<"JoinMatch">} which @param {AbortSignal} signal */
async function join(which, signal) {
  const {
    matchId = "",
    seatToken,
    state,
  } = await asPlayerOrNobody(signal, (caller) =>
    call("JoinMatch", { ...which, name: recall("name"), requestId: requestId() }, caller),
  );
  const seat = { token: seatToken, seated: true, playerId: knownPlayer()?.id };
  enter({ matchId, ...seat, inviteCode: which.inviteCode, fresh: isFresh(state) }, "replace");
}

/** Says whose match it is, before a seat is taken. A tournament's code leads to that. @param {Stage} stage @param {string} typed */
async function lookUp(stage, typed) {
  const { signal } = stage;
  const code = codeIn(typed);
  if (!code) throw new Mishap("code missing");
  const own = bookmarks().find((each) => each.seated && codeIn(each.inviteCode) === code);
  if (own) return enter(own, "replace");
  const inviteCode = code.replace(/(.{4})(?=.)/g, "$1-");
  const caller = { token: knownPlayer()?.token, signal };
  const found = await call("JoinMatch", { inviteCode, validateOnly: true }, caller).catch(async (error) => {
    if (!isRefusal(error, "BAD_REQUEST", "INVITE_NOT_FOUND")) throw error;
    const isTournament = await callAsPlayer("GetStandings", { code }, signal).then(Boolean, () => false);
    if (!isTournament) throw new Mishap("error INVITE_NOT_FOUND");
  });
  if (!found) return location.replace(addressOf({ tournament: inviteCode }));
  if (found.seatToken) return join({ inviteCode }, signal);
  return offerSeat(stage, inviteCode, found);
}

/** With partners, it lets the player choose their side. @param {Stage} stage @param {string} inviteCode @param {Api.Response<"JoinMatch">} found */
function offerSeat(stage, inviteCode, { state: { seats = [], position: { rules = {} } = {} } = {}, seat: firstOpen }) {
  const name = new NameDraft();
  const openOn = (/** @type {number} */ side) =>
    seats.find((each) => each.side === side && each.control === "CONTROL_OPEN")?.seat;
  const [beside, against] = gameAndOptions(rules)[1].partnerships ? [0, 1].map(openOn) : [];
  let seat = against === undefined ? undefined : beside;
  const choose = (/** @type {string} */ chosen) => {
    seat = Number(chosen);
    stage.draw();
  };
  const accept = () => {
    name.keep();
    return join({ inviteCode, seat }, stage.signal);
  };
  stage.present(() => {
    const viewer = seat ?? firstOpen;
    const host = seats[0].name && hostOf(seats, viewer);
    /** @type {[string, string][]} */
    const sides = [
      [String(beside), t("with the host")],
      [String(against), t("against the host")],
    ];
    const body = form(
      "panel",
      () => stage.attempt(accept),
      el("h2", {}, host ? phrase("invited by", { name: host }) : t("join title")),
      drawSeating(rules, { seats, viewer }),
      seat !== undefined && select("side", t("your side"), sides, String(seat), choose),
      name.field(),
      el("button", { class: "primary large", "data-key": "join" }, t("join")),
    );
    return { title: t("join title"), body };
  });
}

/** @param {Stage} stage @param {string} given */
export async function openJoining(stage, given) {
  let typed = given;
  const take = (/** @type {string} */ text) => {
    typed = text;
  };
  const go = async () => {
    const fields = fieldsIn(typed); // a whole link may have been pasted
    const isForAnotherScreen = ["tournament", "party", "watch", "match"].some((name) => fields.has(name));
    return isForAnotherScreen ? location.replace(`#${fields}`) : lookUp(stage, fields.get("join") ?? typed);
  };
  const askForCode = () =>
    stage.present(() => ({
      title: t("have a code"),
      body: form(
        "panel",
        () => stage.attempt(go),
        textField("code", t("code or link"), typed, take, { autocapitalize: "characters", autocomplete: "off" }),
        el("button", { class: "primary large", "data-key": "look up" }, t("continue")),
      ),
    }));
  if (!given) return askForCode();
  await go().catch((error) => {
    askForCode();
    stage.report(error);
  });
}

/** @param {Stage} stage @param {string} matchId */
export async function openChallenge(stage, matchId) {
  const { signal } = stage;
  let isAnswered = false;
  const answer = (/** @type {() => Promise<unknown>} */ work) => () => stage.attempt(work);
  const accept = () => join({ matchId }, signal);
  const decline = async () => {
    isAnswered = true;
    await callAsPlayer("DeclineMatch", { matchId }, signal);
    location.replace("#");
  };
  const look = () => {
    const match = inbox.unfinished.find((each) => each.matchId === matchId);
    if (!match) return isAnswered || stage.present(() => deadEnd(t("challenge gone")));
    if (!isChallenge(match)) return enter({ matchId, seated: true, playerId: knownPlayer()?.id }, "replace");
    const { seats = [], seat, rules = {} } = match;
    return stage.present(() => ({
      title: t("challenge title"),
      body: el(
        "div",
        { class: "panel" },
        el("h2", {}, phrase("challenged by", { name: hostOf(seats, seat) ?? t("player") })),
        drawSeating(rules, { seats, viewer: seat }),
        button("accept", t("accept"), answer(accept), { class: "primary large" }),
        button("decline", t("decline"), answer(decline)),
      ),
    }));
  };
  await inbox.read();
  look();
  inbox.follow(signal, look);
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
