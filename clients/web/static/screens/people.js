// The people whom the player has met, and what can be done about one: a challenge, a block or a report.

import { termsOf } from "../base/catalogue.js";
import { ask, closeDialogs, confirm, notice } from "../base/dialogs.js";
import { button, el, linkButton, select, show } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { dateOf, phrase, t } from "../base/language.js";
import { asOneLine, callAsPlayer, knownPlayer } from "../base/player.js";
import { isolated, joined } from "../table/phrases.js";
import { Choice } from "./choice.js";
import { createMatch } from "./starting.js";
import { firstOf, Listing, playerPanel, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** Who is online is not announced. */
const LOOK_AGAIN_MS = 15_000;
/** As the operator reads them. */
const COMPLAINTS = ["name", "cheating", "stalling", "other"];

/** @param {Api.Player} player */
const fullName = ({ name, tag }) => [isolated(name || t("player")), ` #${tag}`];

/** @param {Api.Player} player */
export const nameAndTag = ({ name, tag }) =>
  el("span", { class: "named" }, el("bdi", { class: "name" }, name || t("player")), el("small", {}, `#${tag}`));

/** @param {Api.Player} player @param {AbortSignal} signal */
async function challenge(player, signal) {
  const body = el("div", { class: "pairs" });
  let seat = 1;
  const choice = new Choice(() => {
    const terms = el("small", { class: "wide" }, `${termsOf(choice.rules, choice.players)}. ${t("challenge terms")}`);
    /** @type {[string, string][]} */
    const seats = [
      ["1", t("opponent")],
      ["2", t("partner")],
    ];
    const side = select("side", t("plays as"), seats, String(seat), (chosen) => {
      seat = Number(chosen);
    });
    show(
      body,
      el("div", { class: "wide" }, choice.variantField(true)),
      choice.shapeField(),
      choice.hasPartners && side,
      terms,
    );
  });
  choice.draw();
  const answer = await ask(phrase("challenge whom", { name: fullName(player) }), body, [
    ["no", t("cancel")],
    ["yes", t("challenge")],
  ]);
  if (answer !== "yes") return;
  const seats = choice.seats({ 0: {}, [choice.hasPartners ? seat : 1]: { invitedPlayerId: player.id } });
  await createMatch({ rules: choice.rules, seats, fairShuffle: true }, signal);
}

/** @param {Api.Player} player @param {AbortSignal} signal */
async function block(player, signal) {
  if (!(await confirm(phrase("block whom", { name: fullName(player) }), t("block sure"), t("block")))) return;
  await callAsPlayer("SetBlock", { playerId: player.id, blocked: true }, signal);
  notice(() => t("has been blocked"), "news");
  inbox.watch(); // which leaves out any offer of theirs
}

/** @param {Api.Player} player @param {string | undefined} matchId @param {AbortSignal} signal */
async function report(player, matchId, signal) {
  const said = { complaint: COMPLAINTS[0], details: "" };
  /** @type {[string, string][]} */
  const complaints = COMPLAINTS.map((each) => [each, t(`complaint ${each}`)]);
  const body = [
    select("complaint", t("complaint"), complaints, said.complaint, (complaint) => Object.assign(said, { complaint })),
    textField("details", t("report details"), "", (details) => Object.assign(said, { details }), { maxlength: 900 }),
  ];
  const choice = await ask(phrase("report whom", { name: fullName(player) }), body, [
    ["no", t("cancel")],
    ["yes", t("report")],
  ]);
  if (choice !== "yes") return;
  const details = asOneLine(said.details);
  const reason = [said.complaint, details].filter(Boolean).join(": ");
  await callAsPlayer("ReportPlayer", { playerId: player.id, matchId, reason }, signal);
  notice(() => t("has been reported"), "news");
}

/** For a dialog. At a table there is no challenge. @param {Stage} stage @param {Api.Player} player @param {string} [matchId] */
export function personButtons({ signal, report: tell }, player, matchId) {
  const action = (/** @type {string} */ key, /** @type {() => Promise<void>} */ work, look = "") =>
    button(
      key,
      t(key),
      () => {
        closeDialogs();
        return work().catch(tell);
      },
      { class: look },
    );
  return [
    !matchId && action("challenge", () => challenge(player, signal), "primary"),
    el(
      "div",
      { class: "pairs" },
      action("block", () => block(player, signal)),
      action("report", () => report(player, matchId, signal)),
    ),
  ];
}

/** A row of a list, which opens that dialog. @param {Stage} stage @param {Api.Player | undefined} player @param {string} look @param {Child} content */
export function personRow(stage, player, look, content) {
  if (!player || player.id === knownPlayer()?.id) return el("div", { class: player ? `${look} gold` : look }, content);
  return button(`person-${player.tag}`, content, () => ask(fullName(player), personButtons(stage, player)), {
    class: look,
  });
}

/** @param {Stage} stage */
export async function openPeople(stage) {
  const { signal } = stage;
  const recentRow = (/** @type {NonNullable<Api.Response<"ListRecentPlayers">["players"]>[0]} */ recent) => {
    const { player = {}, wins = 0, losses = 0, online, lastPlayedAt } = recent;
    return personRow(stage, player, "row", [
      nameAndTag(player),
      el("small", { class: "good" }, online && t("online")),
      el(
        "small",
        { class: "wide" },
        joined([t("won and lost", { wins, losses }), lastPlayedAt && dateOf(lastPlayedAt)]),
      ),
    ]);
  };
  const blockedRow = (/** @type {Api.Player} */ player) => {
    const lift = async () => {
      await callAsPlayer("SetBlock", { playerId: player.id, blocked: false }, signal);
      await listing.load();
    };
    const control = button(`unblock-${player.tag}`, t("unblock"), () => stage.attempt(lift));
    return el("div", { class: "row" }, nameAndTag(player), control);
  };
  const listing = new Listing(stage, async (count) => {
    const recent = await firstOf(count, async (page) => {
      const { players, nextPageToken } = await callAsPlayer("ListRecentPlayers", page, signal);
      return [players, nextPageToken];
    });
    const blocked = await firstOf(count, async (page) => {
      const { players, nextPageToken } = await callAsPlayer("ListBlocks", page, signal);
      return [players, nextPageToken];
    });
    return () =>
      playerPanel(
        "people",
        recent.found.length
          ? [el("small", {}, t("people help")), recent.found.map(recentRow)]
          : [el("p", {}, t("no people")), linkButton("lobby", t("new match"), "#", "primary")],
        blocked.found.length > 0 && [el("h2", {}, t("blocked")), blocked.found.map(blockedRow)],
        (recent.hasMore || blocked.hasMore) && listing.moreButton(),
      );
  });
  await listing.load();
  inbox.follow(signal, listing.reload);
  stage.every(LOOK_AGAIN_MS, () => document.hidden || listing.reload());
}
