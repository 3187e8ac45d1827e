// The player's name and ratings, their way onto another device, and their way out.

import { call } from "../base/api.js";
import { poolName } from "../base/catalogue.js";
import { ask, confirm } from "../base/dialogs.js";
import { button, el, linkButton } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { bookmarks, forgetBookmark, keep } from "../base/memory.js";
import { asPlayer, knownPlayer, syncName } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { isolated } from "../table/phrases.js";
import { ratingRecord, ratingWords } from "./leaderboard.js";
import { linkToShare, playerPanel, savedNameField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

function forgetPlayer() {
  const { id } = knownPlayer() ?? {};
  for (const bookmark of bookmarks()) if (id && bookmark.playerId === id) forgetBookmark(bookmark.matchId);
  keep("player", undefined);
  keep("name", undefined);
}

/** @param {Api.Rating} rating */
const ratingRow = (rating) =>
  el(
    "a",
    { class: "row", href: addressOf({ leaderboard: rating.pool }) },
    el("span", { class: "name" }, poolName(rating.pool ?? "")),
    el("strong", {}, ratingWords(rating)),
    el("small", {}, ratingRecord(rating)),
  );

/** @param {Stage} stage */
export async function openProfile(stage) {
  const player = await asPlayer(stage.signal, syncName);
  const token = knownPlayer()?.token;
  const showLink = () =>
    ask(t("other device"), [
      el("p", {}, t("device warning")),
      linkToShare("device-link", t("device link"), { player: token }),
    ]);
  const remove = async () => {
    if (!(await confirm(t("delete player"), t("delete sure"), t("delete")))) return;
    await call("DeletePlayer", {}, { token, signal: stage.signal });
    forgetPlayer();
    location.hash = "";
  };

  stage.present(() =>
    playerPanel(
      "profile",
      savedNameField(stage, { token }),
      player.ratings?.map(ratingRow) ?? el("p", {}, t("no rating")),
      button("device", t("other device"), showLink),
      button("delete", t("delete player"), () => stage.attempt(remove)),
    ),
  );
}

/** It asks first, since anyone can send such a link. @param {Stage} stage @param {string} token */
export async function openDeviceLink(stage, token) {
  history.replaceState(null, "", "#device"); // the token must not stay in the history
  const { player: { id = "", name } = {} } = await call("GetPlayer", {}, { token, signal: stage.signal });
  const known = knownPlayer();
  const accept = () => {
    if (known) forgetPlayer();
    keep("player", { id, token });
    keep("name", name);
    keep("renamed", undefined);
    location.replace("#matches");
  };
  if (known?.id === id) return location.replace("#matches");
  stage.present(() => ({
    title: t("profile"),
    body: el(
      "div",
      { class: "panel" },
      el("h2", {}, phrase("play as", { name: isolated(name || t("player")) })),
      el("p", {}, t(known ? "replaces player" : "brings matches")),
      button("accept", t("continue"), accept, { class: "primary large" }),
      linkButton("cancel", t("cancel"), "#"),
    ),
  }));
}
