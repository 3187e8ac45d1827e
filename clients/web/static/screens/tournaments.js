// The player's tournaments, and making one for friends.

import { requestId } from "../base/api.js";
import { termsOf, titleOf } from "../base/catalogue.js";
import { ask } from "../base/dialogs.js";
import { button, classes, el, select, show } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { dateOf, t } from "../base/language.js";
import { keep, recall } from "../base/memory.js";
import { asOneLine, callAsPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { isolated, joined } from "../table/phrases.js";
import { Choice } from "./choice.js";
import { firstOf, Listing, playerPanel, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

const BOARD_COUNTS = ["1", "3", "5", "8", "12"];
const DAYS_OPEN = ["1", "3", "7", "30"];

/** A daily deal's day is the same everywhere. @param {Api.Tournament} tournament */
export const tournamentName = ({ name = "", daily, opensAt = "" }) =>
  daily ? `${t("daily deal")} · ${titleOf(daily)} · ${dateOf(opensAt, { timeZone: "UTC" })}` : name;

/** @param {Api.Tournament} tournament */
export const isOpen = ({ opensAt = "", closesAt = "" }) =>
  Date.parse(opensAt) <= Date.now() + 60_000 && Date.now() < Date.parse(closesAt);

/** @param {Api.Tournament} tournament */
export function closingWords(tournament) {
  const { opensAt = "", closesAt = "" } = tournament;
  const [key, time] = isOpen(tournament)
    ? ["closes", closesAt]
    : Date.now() < Date.parse(opensAt)
      ? ["opens", opensAt]
      : ["closed", closesAt];
  return t(key, { time: dateOf(time, { hour: "numeric", minute: "2-digit" }) });
}

/** @param {Api.Tournament} tournament */
function row(tournament) {
  const { id, daily, rules = {}, players = 0, boards = 0, boardsFinished = 0, matchIds } = tournament;
  const isBegun = matchIds && boardsFinished < boards && isOpen(tournament);
  return el(
    "a",
    { class: classes("row", isBegun && "gold"), href: addressOf({ tournament: id }), "data-key": id },
    el("strong", {}, daily ? titleOf(daily) : isolated(tournament.name ?? "")),
    el("span", {}, `${boardsFinished} / ${boards}`),
    !daily && el("small", { class: "wide" }, joined([termsOf(rules, players), closingWords(tournament)])),
  );
}

/** @param {AbortSignal} signal */
async function make(signal) {
  const form = { name: "", boards: "3", days: "3" };
  const body = el("div", { class: "pairs" });
  const field = (/** @type {"boards" | "days"} */ key, /** @type {[string, string][]} */ options) =>
    select(key, t(`tournament ${key}`), options, form[key], (value) => Object.assign(form, { [key]: value }));
  const choice = new Choice(() =>
    show(
      body,
      el("small", { class: "wide" }, t("tournament terms")),
      el(
        "div",
        { class: "wide" },
        textField("tournament name", t("tournament name"), form.name, (name) => Object.assign(form, { name }), {
          maxlength: 60,
          placeholder: t("usual tournament name"),
        }),
      ),
      el("div", { class: "wide" }, choice.variantField(true)),
      choice.shapeField(),
      choice.levelField(),
      field(
        "boards",
        BOARD_COUNTS.map((count) => [count, count]),
      ),
      field(
        "days",
        DAYS_OPEN.map((count) => [count, t("days", { count })]),
      ),
    ),
  );
  choice.draw();
  const answer = await ask(t("make tournament"), body, [
    ["no", t("cancel")],
    ["yes", t("create")],
  ]);
  if (answer !== "yes") return;
  const request = {
    name: asOneLine(form.name) || t("usual tournament name"),
    rules: choice.rules,
    players: choice.players,
    level: { name: choice.form.level },
    boards: Number(form.boards),
    closesAt: new Date(Date.now() + Number(form.days) * 86_400_000).toISOString(),
    requestId: requestId(),
  };
  const { tournament: { id = "" } = {}, code = "" } = await callAsPlayer("CreateTournament", request, signal);
  keepCode(id, code);
  location.assign(addressOf({ tournament: code }));
}

/** The server keeps no code, so only a browser that has seen one can pass it on. @param {string} id @param {string} code */
export const keepCode = (id, code) => keep("codes", { ...recall("codes"), [id]: code });

/** @param {Stage} stage */
export async function openTournaments(stage) {
  const { signal } = stage;
  const list = (/** @type {boolean} */ closed, /** @type {number} */ count) =>
    firstOf(count, async (page) => {
      const { tournaments, nextPageToken } = await callAsPlayer("ListTournaments", { closed, ...page }, signal);
      return [tournaments, nextPageToken];
    });
  const listing = new Listing(stage, async (count) => {
    const open = await list(false, 2 * count);
    const closed = await list(true, count);
    const section = (/** @type {string} */ key, /** @type {Api.Tournament[]} */ some) =>
      some.length > 0 && [el("h2", {}, t(key)), some.map(row)];
    return () =>
      playerPanel(
        "tournaments",
        button("make", t("make tournament"), () => stage.attempt(() => make(signal)), { class: "primary" }),
        open.found.filter(({ daily }) => !daily).map(row),
        section(
          "daily deals",
          open.found.filter(({ daily }) => daily),
        ),
        section("closed tournaments", closed.found),
        (open.hasMore || closed.hasMore) && listing.moreButton(),
      );
  });
  await listing.load();
  inbox.follow(signal, listing.reload);
}
