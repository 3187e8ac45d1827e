// A match that has not begun.

import { button, el } from "../base/dom.js";
import { t } from "../base/language.js";
import { isolated, nameOf } from "../table/phrases.js";
import { linkToShare } from "./widgets.js";

/** @import { Bookmark } from "../base/memory.js" */
/** @import { View } from "../table/view.js" */

/** @param {Api.SeatState} seat */
const isEmpty = ({ control }) => control === "CONTROL_OPEN" || control === "CONTROL_RESERVED";

/** @param {Bookmark} bookmark */
export const watchLink = ({ matchId, spectatorToken: token }) =>
  token && linkToShare("watch-link", t("watch link"), { watch: matchId, token });

/** @param {View} view @param {Bookmark} bookmark @param {() => unknown} leave */
export function drawWaiting(view, bookmark, leave) {
  if (!view.seats.some(isEmpty)) return el("div", { class: "panel centred" }, el("h2", {}, t("shuffling")));
  const occupant = (/** @type {Api.SeatState} */ { seat, control }) => {
    if (control === "CONTROL_OPEN") return el("em", {}, t("empty seat"));
    const name = nameOf(view, seat);
    return control === "CONTROL_RESERVED" ? el("em", {}, t("waiting for", { name })) : isolated(name);
  };
  return el(
    "div",
    { class: "panel" },
    el("h2", {}, t("waiting for players")),
    el(
      "ol",
      {},
      view.seats.map((seat) => el("li", {}, occupant(seat))),
    ),
    bookmark.inviteCode && [
      linkToShare("invite-link", t("invite link"), { join: bookmark.inviteCode }),
      el("p", {}, `${t("invite code")}: `, el("code", {}, bookmark.inviteCode)),
    ],
    watchLink(bookmark),
    view.seat !== undefined && button("leave", t("leave"), leave),
  );
}
