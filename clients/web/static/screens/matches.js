// The player's matches, with those where it is their turn first.

import { call, isRefusal } from "../base/api.js";
import { boardWords, titleOf, variantOf } from "../base/catalogue.js";
import { classes, el } from "../base/dom.js";
import { inbox, isChallenge, isUnderWay } from "../base/inbox.js";
import { dateOf, figure, listed, signed, t } from "../base/language.js";
import { bookmarks, forgetBookmark } from "../base/memory.js";
import { callAsPlayer, knownPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { isolated, joined, nameOf, verdict } from "../table/phrases.js";
import { firstOf, Listing, playerPanel } from "./widgets.js";

/** @import { Bookmark } from "../base/memory.js" */
/** @import { Stage } from "../base/stage.js" */

/** @param {Api.Summary} match */
export const isMyTurn = (match) => isChallenge(match) || (isUnderWay(match) && match.toMove === (match.seat ?? -1));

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
 * The player's, with those in which this browser has a seat of its own, as it does on a server with no guests.
 * @param {Api.Summary[]} ofPlayer @param {(bookmark: Bookmark) => boolean} isWanted @param {AbortSignal} signal
 */
async function withOwnSeats(ofPlayer, isWanted, signal) {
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

/** As of the inbox's latest reading. @param {AbortSignal} signal */
export async function unfinishedMatches(signal) {
  return (await withOwnSeats(inbox.unfinished, (bookmark) => !bookmark.over, signal)).filter(isUnderWay);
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
  else if (isChallenge(match)) standing = t("challenge title");
  else if (!isUnderWay(match)) standing = t("you left");
  else if (match.status === "STATUS_WAITING") standing = t("waiting for players");
  else if (isMyTurn(match)) standing = t("your turn");
  const kind = boardWords(match) ?? (match.rated && t("rated"));
  const href = addressOf({ [isChallenge(match) ? "challenge" : "match"]: matchId });
  const title = [
    titleOf(variantOf(rules)),
    rivals.length > 0 && isolated(listed(rivals.map((each) => nameOf(seating, each.seat)))),
  ];
  return el(
    "a",
    { class: classes("row", isMyTurn(match) && "gold"), href, "data-key": matchId },
    el("strong", { class: "name" }, joined(title)),
    el("span", {}, ownFirst.map(figure).join(" : ")),
    el("small", { class: "name" }, joined([isolated(standing), kind, finishedAt && dateOf(finishedAt)])),
    el("small", {}, ratingChange !== undefined && signed(ratingChange)),
  );
}

/** @param {Stage} stage */
export async function openMatches(stage) {
  const { signal } = stage;
  const listing = new Listing(stage, async (count) => {
    const { found, hasMore } = await firstOf(count, async (page) => {
      const reply = knownPlayer() ? await callAsPlayer("ListPlayerMatches", page, signal) : {};
      return [reply.matches, reply.nextPageToken];
    });
    const matches = await withOwnSeats(found, () => true, signal);
    const rows = () => (matches.length ? matches.map(row) : el("p", {}, t("no matches")));
    return () => playerPanel("matches", rows(), hasMore && listing.moreButton());
  });
  inbox.follow(signal, listing.reload);
  await listing.load();
}
