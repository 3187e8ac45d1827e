// The player's name and statistics, their way onto another device, and their way out.

import { call, isRefusal } from "../base/api.js";
import { ask, confirm } from "../base/dialogs.js";
import { button, el, linkButton } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { explain, phrase, t } from "../base/language.js";
import { keep } from "../base/memory.js";
import { callAsPlayer, hearName, knownPlayer, noteDeleted, replacePlayer } from "../base/player.js";
import { isolated } from "../table/phrases.js";
import { drawStatistics } from "./statistics.js";
import { Listing, linkToShare, NameDraft, playerPanel } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

function showDeviceLink() {
  const link = linkToShare("device-link", t("device link"), { player: knownPlayer()?.token });
  return ask(t("other device"), [el("p", {}, t("device warning")), link]);
}

/** @param {Stage} stage */
function deleteButton(stage) {
  const remove = async () => {
    const token = knownPlayer()?.token ?? "";
    if (!(await confirm(t("delete player"), t("delete sure"), t("delete")))) return;
    await call("DeletePlayer", {}, { token, signal: stage.signal });
    noteDeleted(token);
  };
  return button("delete", t("delete player"), () => stage.attempt(remove));
}

/** @param {Stage} stage */
export async function openProfile(stage) {
  const name = new NameDraft();
  const listing = new Listing(stage, async () => {
    try {
      const reply = await callAsPlayer("GetPlayer", { withStatistics: true }, stage.signal);
      hearName(reply.player ?? {});
      return () =>
        playerPanel(
          "profile",
          name.form(stage),
          el("small", {}, t("your tag", { tag: reply.player?.tag })),
          drawStatistics(reply),
          button("device", t("other device"), showDeviceLink),
          deleteButton(stage),
        );
    } catch (error) {
      if (!isRefusal(error, "PLAYER_BANNED")) throw error;
      return () => playerPanel("profile", el("p", { role: "alert" }, explain(error)), deleteButton(stage));
    }
  });
  await listing.load();
  inbox.follow(stage.signal, listing.reload);
}

/** It asks first, since anyone can send such a link. @param {Stage} stage @param {string} token */
export async function openDeviceLink(stage, token) {
  history.replaceState(null, "", "#device"); // the token must not stay in the history
  const { player: { id = "", name } = {} } = await call("GetPlayer", {}, { token, signal: stage.signal });
  const known = knownPlayer();
  const accept = () => {
    replacePlayer({ id, token });
    keep("name", name);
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
