// A match that has not begun.

import { termsOf } from "../base/catalogue.js";
import { button, el } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { isolated, joined, nameOf } from "../table/phrases.js";
import { linkToShare } from "./widgets.js";

/** @import { Bookmark } from "../base/memory.js" */
/** @import { Seating } from "../table/phrases.js" */

/** @param {Api.SeatState} seat */
const isEmpty = ({ control }) => control === "CONTROL_OPEN" || control === "CONTROL_RESERVED";

/** @param {Bookmark} bookmark */
export const watchLink = ({ matchId, spectatorToken: token }) =>
  token && linkToShare("watch-link", t("watch link"), { watch: matchId, token });

/** The game, and who sits where. @param {Api.Rules} rules @param {Seating} seating */
export function drawSeating(rules, seating) {
  const { seats, viewer } = seating;
  const hasPartners = new Set(seats.map(({ side }) => side)).size < seats.length;
  const occupant = (/** @type {Api.SeatState} */ { seat, control, name }) => {
    const who = isolated(nameOf(seating, seat));
    if (seat === viewer) return who;
    if (control === "CONTROL_OPEN") return el("em", {}, t("empty seat"));
    if (control !== "CONTROL_RESERVED") return who;
    return el("em", {}, name ? phrase("waiting for", { name: who }) : t("waiting for an answer"));
  };
  const role = (/** @type {Api.SeatState} */ { seat, side }) => {
    const isShown = hasPartners && viewer !== undefined && seat !== viewer;
    return isShown && t(side === seats[viewer].side ? "partner" : "opponent");
  };
  const rows = seats.map((seat) => el("li", {}, joined([occupant(seat), role(seat)])));
  return [el("p", { class: "terms" }, termsOf(rules, seats.length)), el("ol", {}, rows)];
}

/** @param {Api.State} state @param {Bookmark} bookmark @param {() => unknown} leave */
export function drawWaiting({ seats = [], position = {} }, bookmark, leave) {
  if (!seats.some(isEmpty)) return el("div", { class: "panel centred" }, el("h2", {}, t("shuffling")));
  const mayBeWatched = bookmark.inviteCode && watchLink(bookmark); // alone, it would be mistaken for an invitation
  return el(
    "div",
    { class: "panel" },
    el("h2", {}, t("waiting for players")),
    drawSeating(position.rules ?? {}, { seats, viewer: position.seat }),
    bookmark.inviteCode && [
      linkToShare("invite-link", t("invite link"), { join: bookmark.inviteCode }),
      el("p", {}, `${t("invite code")}: `, el("code", {}, bookmark.inviteCode)),
    ],
    mayBeWatched,
    position.seat !== undefined && button("leave", t("leave"), leave),
  );
}
