// What the server has for the player, on every screen: their name, their unfinished matches, and offers of a rematch.

import { call, isRefusal, Refusal, stream } from "./api.js";
import { hearName, knownPlayer, noteDeleted } from "./player.js";

/** @import { Caller } from "./api.js" */

/** An undo begins its match a moment before the one that it replaces leaves the list. */
const UNDO_MS = 700;

/** @param {Api.Summary} match */
export const isChallenge = ({ seats = [], result }) =>
  !result && seats.some(({ invitedPlayerId }) => invitedPlayerId && invitedPlayerId === knownPlayer()?.id);

/** Whether it is unfinished, and the player still has a part in it. @param {Api.Summary} match */
export const isUnderWay = ({ result, seats = [], seat = -1 }) => !result && seats[seat]?.control !== "CONTROL_RESIGNED";

/** Fires "change" each time that it has been read again. */
class Inbox extends EventTarget {
  /** The most urgent first. @type {Api.Summary[]} */
  unfinished = [];
  /** Finished matches, of which somebody else has offered a rematch. @type {Api.Summary[]} */
  offers = [];
  /** The ids of those that have begun since the page was opened. @type {Set<string>} */
  begun = new Set();
  #followers = 0;
  #watching = new AbortController();
  /** @type {Caller | undefined} */
  #caller;
  #reading = Promise.resolve();
  #isQueued = false;

  /** Begins again, for whoever the player now is. */
  async watch() {
    this.#watching.abort();
    this.#watching = new AbortController();
    const token = knownPlayer()?.token;
    this.#caller = token ? { token, signal: this.#watching.signal, mayRest: () => true } : undefined;
    Object.assign(this, { unfinished: [], offers: [] });
    this.dispatchEvent(new Event("change"));
    if (!token || !this.#caller) return;
    try {
      for await (const news of stream("WatchPlayer", () => ({ withChanges: true }), this.#caller)) this.#hear(news);
    } catch (error) {
      this.#fail(error, token);
    }
  }

  /** While a screen follows it, it is read at each change. A table is spared that. @param {AbortSignal} signal @param {() => unknown} listener */
  follow(signal, listener) {
    if (signal.aborted) return;
    this.#followers++;
    signal.addEventListener("abort", () => this.#followers--);
    this.addEventListener("change", listener, { signal });
  }

  read() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      this.#reading = this.#reading.then(() => {
        this.#isQueued = false;
        return this.#readNow();
      });
    }
    return this.#reading;
  }

  /** @param {Api.Response<"WatchPlayer">} news */
  #hear({ notices = [], player, changed }) {
    if (player) hearName(player);
    for (const { kind, match = {} } of notices) {
      if (kind === "NOTICE_KIND_REMATCH_OFFERED") {
        this.offers = [match, ...this.offers.filter(({ matchId }) => matchId !== match.matchId)];
      } else if (kind === "NOTICE_KIND_MATCH_BEGAN") {
        this.begun.add(match.matchId ?? "");
        if (match.stacked) setTimeout(() => this.read(), UNDO_MS);
      }
    }
    const isNews = player || notices.some(({ kind }) => kind !== "NOTICE_KIND_YOUR_TURN");
    const isShown = this.#followers > 0 || this.offers.length > 0 || this.unfinished.some(isChallenge);
    if (isNews || (changed && isShown)) this.read();
  }

  async #readNow() {
    const caller = this.#caller;
    if (!caller) return;
    try {
      const offered = this.offers;
      const [unfinished, standing] = await Promise.all([
        unfinishedOf(caller),
        Promise.all(offered.map((match) => stillOffered(match, caller))),
      ]);
      caller.signal.throwIfAborted();
      this.unfinished = unfinished;
      this.offers = this.offers.filter((match) => standing[offered.indexOf(match)] ?? true);
      this.dispatchEvent(new Event("change"));
    } catch (error) {
      this.#fail(error, caller.token ?? "");
    }
  }

  /** Any other refusal, such as a ban's, is told by the screen that meets it too. @param {unknown} error @param {string} token */
  #fail(error, token) {
    if (isRefusal(error, "TOKEN_WRONG")) noteDeleted(token);
    else if (!(error instanceof Refusal || error instanceof DOMException)) reportError(error);
  }
}

/** They come first in the list. @param {Caller} caller */
async function unfinishedOf(caller) {
  /** @type {Api.Summary[]} */
  const found = [];
  let pageToken = "";
  do {
    const page = await call("ListPlayerMatches", { pageToken }, caller);
    found.push(...(page.matches ?? []));
    pageToken = page.nextPageToken ?? "";
  } while (pageToken && !found.at(-1)?.result);
  return found.filter(isUnderWay);
}

/** @param {Api.Summary} match @param {Caller} caller */
async function stillOffered({ matchId, seat = -1 }, caller) {
  try {
    const offers = (await call("GetState", { matchId }, caller)).state?.rematchOffers ?? [];
    return offers.length > 0 && !offers.includes(seat);
  } catch (error) {
    if (!isRefusal(error, "MATCH_NOT_FOUND")) throw error;
    return false;
  }
}

export const inbox = new Inbox();
