// What outlives a reload.

const MATCHES_KEPT = 50;

/**
 * What this browser has for one match.
 * @typedef {object} Bookmark
 * @property {string} matchId
 * @property {string} [token] Without one, the player's own token serves.
 * @property {boolean} [seated]
 * @property {number} [seat]
 * @property {string} [playerId] Of the player to whom the seat is bound.
 * @property {string} [spectatorToken]
 * @property {string} [ownerToken]
 * @property {string} [inviteCode]
 * @property {boolean} [lesson] It is a guided deal.
 * @property {{commitment: string, cut: string}} [shuffle] What was seen and sent before the deal, in base64.
 * @property {boolean} [fresh] It has not been shown yet, so its deal is acted out.
 * @property {boolean} [over]
 * @property {{at: number, variant: string}} [opened] When it was first shown here, by the server's clock, and its game.
 * @property {string} [queue] The address of the queue that it came from.
 * @property {string} [rematchOf] The id of the match before it.
 */

/**
 * @typedef {{
 *   language: string, name: string, renamed: boolean, pace: string, lobby: Record<string, string>,
 *   player: {id: string, token: string}, matches: string[], [bookmark: `match ${string}`]: Bookmark,
 *   codes: Record<string, string>, followed: Api.SeatRecord
 * }} StoredValues
 */

/** For a browser that refuses storage. */
const unstored = new Map();

/** @template {keyof StoredValues} K @param {K} name @returns {StoredValues[K] | undefined} */
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null") ?? unstored.get(name);
  } catch {
    return unstored.get(name);
  }
}

/** With no value, it is forgotten. @template {keyof StoredValues} K @param {K} name @param {StoredValues[K] | undefined} value */
export function keep(name, value) {
  try {
    if (value === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value);
  }
}

/** @param {string} matchId */
export const bookmarkFor = (matchId) => recall(`match ${matchId}`);

/** @param {string} matchId */
export const forgetBookmark = (matchId) => keep(`match ${matchId}`, undefined);

/** The latest first. */
export const bookmarks = () => (recall("matches") ?? []).flatMap((matchId) => bookmarkFor(matchId) ?? []);

/** Adds to what is kept of a match. @param {Bookmark} changes */
export function keepBookmark(changes) {
  const bookmark = { ...bookmarkFor(changes.matchId), ...changes };
  const others = bookmarks().filter((each) => each.matchId !== bookmark.matchId);
  // Those that are over are the first to go.
  const byNeed = others.toSorted((a, b) => Number(a.over ?? !a.seated) - Number(b.over ?? !b.seated));
  for (const { matchId } of byNeed.slice(MATCHES_KEPT)) forgetBookmark(matchId);
  keep(`match ${bookmark.matchId}`, bookmark);
  keep("matches", [bookmark.matchId, ...others.map((each) => each.matchId)]);
  return bookmark;
}
