// The player's matches, with those where it is their turn first.

import { call, isRefusal, stream } from "../base/api.js";
import { isDailyDeal, titleOf, variantOf } from "../base/catalogue.js";
import { button, classes, el } from "../base/dom.js";
import { dateOf, listed, signed, t } from "../base/language.js";
import { bookmarks, forgetBookmark } from "../base/memory.js";
import { isUnknownPlayer, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { isolated, joined, nameOf, verdict } from "../table/phrases.js";
import { playerPanel } from "./widgets.js";

/** @import { Bookmark } from "../base/memory.js" */
/** @import { Stage } from "../base/stage.js" */

const PAGE_SIZE = 20;
const MOST_IN_A_PAGE = 100;

/** @param {Api.Summary} match */
export const isMyTurn = (match) => match.seat !== undefined && match.toMove === match.seat;

/** @param {AbortSignal} signal @param {number} count @returns {Promise<Api.Summary[]>} */
async function playersMatches(signal, count) {
  const token = knownPlayer()?.token;
  const found = [];
  let pageToken;
  try {
    while (token && found.length < count && pageToken !== "") {
      /** @type {Api.Request<"ListPlayerMatches">} */
      const request = { pageSize: Math.min(count - found.length, MOST_IN_A_PAGE), pageToken };
      const page = await call("ListPlayerMatches", request, { token, signal });
      found.push(...(page.matches ?? []));
      pageToken = page.nextPageToken ?? "";
    }
  } catch (error) {
    if (!isUnknownPlayer(error)) throw error;
  }
  return found;
}

/** @param {Bookmark} bookmark @param {AbortSignal} signal @returns {Promise<Api.Summary[]>} */
async function summaryOf({ matchId, token }, signal) {
  try {
    const { state: { status, seats, result, position = {} } = {} } = await call(
      "GetState",
      { matchId },
      { token, signal },
    );
    const { rules, totals, toMove, seat } = position;
    return [{ matchId, status, seats, result, rules, totals, toMove, seat }];
  } catch (error) {
    if (!isRefusal(error, "MATCH_NOT_FOUND", "TOKEN_WRONG")) throw error;
    forgetBookmark(matchId);
    return [];
  }
}

/**
 * The player's, and those in which this browser has a seat of its own, as it does on a server with no guests.
 * @param {AbortSignal} signal @param {number} count @param {(bookmark: Bookmark) => boolean} isWanted
 */
async function myMatches(signal, count, isWanted) {
  const ofPlayer = await playersMatches(signal, count);
  const isListed = (/** @type {Bookmark} */ { matchId, playerId }) =>
    (playerId && playerId === knownPlayer()?.id) || ofPlayer.some((match) => match.matchId === matchId);
  const others = bookmarks().filter(
    (bookmark) => bookmark.seated && bookmark.token && !isListed(bookmark) && isWanted(bookmark),
  );
  const summaries = await Promise.all(others.map((bookmark) => summaryOf(bookmark, signal)));
  const urgency = (/** @type {Api.Summary} */ match) => Number(isMyTurn(match)) + Number(!match.result);
  const played = [...ofPlayer, ...summaries.flat()].filter((match) => match.result?.reason !== "ENDING_ABORTED");
  return played.sort((a, b) => urgency(b) - urgency(a));
}

/** @param {AbortSignal} signal */
export async function unfinishedMatches(signal) {
  return (await myMatches(signal, PAGE_SIZE, (bookmark) => !bookmark.over)).filter((match) => !match.result);
}

/** @param {Api.Summary} match */
function row(match) {
  const { matchId, seats = [], seat = 0, rules = {}, totals = [], result, ratingChange, finishedAt } = match;
  const seating = { seats, viewer: seat };
  const rivals = seats.filter((each) => each.side !== seats[seat].side && each.control !== "CONTROL_OPEN");
  const ownSide = seats[seat].side ?? 0;
  const ownFirst = [...totals.slice(ownSide), ...totals.slice(0, ownSide)];
  let standing = t("waiting for", { name: nameOf(seating, match.toMove) });
  if (result) standing = verdict(seating, result);
  else if (match.status === "STATUS_WAITING") standing = t("waiting for players");
  else if (isMyTurn(match)) standing = t("your turn");
  const kind = isDailyDeal(match) ? t("daily deal") : match.rated && t("rated");
  const title = [
    titleOf(variantOf(rules)),
    rivals.length > 0 && isolated(listed(rivals.map((each) => nameOf(seating, each.seat)))),
  ];
  return el(
    "a",
    { class: classes("row", isMyTurn(match) && "gold"), href: addressOf({ match: matchId }), "data-key": matchId },
    el("strong", { class: "name" }, joined(title)),
    el("span", {}, ownFirst.join(" : ")),
    el("small", { class: "name" }, joined([isolated(standing), kind, finishedAt && dateOf(finishedAt)])),
    el("small", {}, ratingChange !== undefined && signed(ratingChange)),
  );
}

/** @param {Stage} stage */
export async function openMatches(stage) {
  let count = PAGE_SIZE;
  const load = async () => {
    const matches = await myMatches(stage.signal, count + 1, () => true);
    const more = () => {
      count += PAGE_SIZE;
      return stage.attempt(load);
    };
    stage.present(() =>
      playerPanel(
        "matches",
        matches.length ? matches.slice(0, count).map(row) : el("p", {}, t("no matches")),
        matches.length > count && button("more", t("show more"), more),
      ),
    );
  };
  await load();
  const token = knownPlayer()?.token;
  if (!token) return;
  try {
    for await (const { notices } of stream("WatchPlayer", () => ({}), {
      token,
      signal: stage.signal,
      mayRest: () => true,
    })) {
      if (notices) await load();
    }
  } catch (error) {
    if (!isUnknownPlayer(error)) throw error;
  }
}
