// Links that bring other people to a match. What they carry is after the #, which no server or log sees.

import { button, el, speak } from "./dom.js";
import { t } from "./language.js";
import { nameOf } from "./view.js";

function link(key, label, fragment) {
  const field = el("input", { readonly: true, value: `${location.origin}${location.pathname}#${fragment}`, "data-key": key, onfocus: () => field.select() });
  const copy = button(`copy-${key}`, t("copy"), async () => {
    field.select();
    const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
    if (copied || document.execCommand("copy")) speak((copy.textContent = t("copied")));
  });
  return el("div", { class: "link" }, el("label", {}, label, field), copy);
}

export const watchLink = ({ matchId, spectatorToken }) => link("watch-link", t("watch link"), new URLSearchParams({ watch: matchId, token: spectatorToken }));

export function drawWaiting(view, ticket) {
  const empty = ({ control }) => ["CONTROL_OPEN", "CONTROL_RESERVED"].includes(control);
  return el(
    "div",
    { class: "panel" },
    el("h1", {}, t("waiting for players")),
    el("ol", {}, view.seats.map((seat) => el("li", {}, empty(seat) ? el("em", {}, seat.name ? t("waiting for", seat) : t("empty seat")) : el("bdi", {}, nameOf(view, seat.seat))))),
    ticket.inviteCode && [link("invite-link", t("invite link"), `join=${ticket.inviteCode}`), el("p", {}, `${t("invite code")}: `, el("code", {}, ticket.inviteCode))],
    ticket.spectatorToken && watchLink(ticket),
  );
}
