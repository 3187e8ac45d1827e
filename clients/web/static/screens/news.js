// The strip under the bar, for what cannot wait until the player looks: a clock that is running, a challenge, a rematch.

import { catalogue, titleOf, variantOf } from "../base/catalogue.js";
import { button, el, linkButton, show } from "../base/dom.js";
import { inbox, isChallenge } from "../base/inbox.js";
import { listed, phrase, t } from "../base/language.js";
import { addressOf, fieldsIn } from "../base/stage.js";
import { isolated, nameOf } from "../table/phrases.js";

/** @typedef {{id: string, words: Child, address?: string, isUrgent?: boolean}} Item */

const strip = /** @type {HTMLElement} */ (document.getElementById("news"));
/** @type {Set<string>} */
const dismissed = new Set();
let wasDeleted = false;

/** @param {Api.Summary} match */
export const isOnTheClock = ({ pool, status }) => Boolean(pool) && status === "STATUS_PLAYING";

/** @param {Api.Summary} match */
const otherPeople = ({ seats = [], seat: own }) =>
  seats.filter(({ seat, control }) => seat !== own && !["CONTROL_BOT", "CONTROL_OPEN"].includes(control ?? ""));

/** @param {string} key @param {Api.Summary} match @param {string} screen @returns {Item} */
function item(key, match, screen = "match") {
  const { matchId, seats = [], seat: viewer, rules = {} } = match;
  const name = isolated(listed(otherPeople(match).map(({ seat }) => nameOf({ seats, viewer }, seat))));
  const words = phrase(key, { name, game: titleOf(variantOf(rules)) });
  return { id: `${key} ${matchId}`, words, address: addressOf({ [screen]: matchId }), isUrgent: isOnTheClock(match) };
}

/** The most pressing first. @returns {Item[]} */
function items() {
  const here = fieldsIn(location.hash);
  const hereId = here.get("match") ?? here.get("challenge");
  if (hereId) inbox.begun.delete(hereId);
  if (inbox.unfinished.some((match) => match.matchId === hereId && isOnTheClock(match))) return [];
  const elsewhere = (/** @type {Api.Summary[]} */ matches) => matches.filter(({ matchId }) => matchId !== hereId);
  const unfinished = elsewhere(inbox.unfinished);
  const hasBegun = (/** @type {Api.Summary} */ match) =>
    inbox.begun.has(match.matchId ?? "") && !match.pool && otherPeople(match).length > 0;
  return [
    ...(wasDeleted ? [{ id: "deleted", words: t("was deleted") }] : []),
    ...unfinished.filter(isOnTheClock).map((match) => item("clock is running", match)),
    ...unfinished.filter(isChallenge).map((match) => item("challenge news", match, "challenge")),
    ...elsewhere(inbox.offers).map((match) => item("rematch news", match)),
    ...unfinished.filter(hasBegun).map((match) => item("begun news", match)),
  ];
}

export function drawNews() {
  const first = catalogue.variants.length ? items().find(({ id }) => !dismissed.has(id)) : undefined;
  if (!first) return show(strip);
  const dismiss = () => {
    if (first.id === "deleted") wasDeleted = false;
    else dismissed.add(first.id);
    drawNews();
  };
  return show(
    strip,
    el("p", {}, first.words),
    first.address && linkButton("news", t("open"), first.address, "primary"),
    !first.isUrgent && button("dismiss", "✕", dismiss, { class: "bare", "aria-label": t("close") }),
  );
}

inbox.addEventListener("change", () => {
  // An offer that is withdrawn and made again is news again.
  for (const id of dismissed) if (!items().some((each) => each.id === id)) dismissed.delete(id);
  drawNews();
});
addEventListener("words", drawNews);
addEventListener("deleted", () => {
  wasDeleted = true;
  drawNews();
});
addEventListener("hashchange", () => {
  wasDeleted = false;
});
