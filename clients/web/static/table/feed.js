// A match's updates, from its watch and from the replies to moves. Each version is passed on once, and in order.

import { call, stream } from "../base/api.js";

/** @import { Caller } from "../base/api.js" */

/** The server gives the events of at most a thousand versions. */
const VERSIONS_OF_HISTORY = 900;

/**
 * @typedef {object} Listener
 * @property {(state: Api.State, history: Api.Event[]) => void} onReset The state, and as many events as can be had.
 * @property {(state: Api.State, news: Api.Event[]) => void} onChange
 * @property {(signal: Api.Signal) => void} onSignal
 */

export class Feed {
  version = 0;

  /** @param {string} matchId @param {Caller} caller @param {Listener} listener */
  constructor(matchId, caller, listener) {
    this.matchId = matchId;
    this.caller = caller;
    this.listener = listener;
  }

  /** The server ends a watch some minutes after the match, and an offer of a rematch may come later than that. */
  async follow() {
    await this.#reset();
    const request = () => ({ matchId: this.matchId, afterVersion: this.version, withEffects: true, withSignals: true });
    for (;;) {
      for await (const update of stream("WatchMatch", request, this.caller)) {
        if (update.resync) await this.#reset();
        else this.take(update);
        for (const signal of update.signals ?? []) this.listener.onSignal(signal);
      }
    }
  }

  /** @param {{state?: Api.State, events?: Api.Event[]}} update */
  take({ state, events = [] }) {
    const seen = this.version;
    if (!state?.version || state.version < seen) return;
    this.version = state.version;
    const news = events.filter(({ version = 0 }) => version > seen);
    this.listener.onChange(state, news);
  }

  async #reset() {
    const after = (/** @type {number} */ afterVersion) =>
      call("GetState", { matchId: this.matchId, afterVersion, withEffects: true }, this.caller);
    let reply = await after(0);
    if (reply.resync) reply = await after(Math.max(0, (reply.state?.version ?? 0) - VERSIONS_OF_HISTORY));
    const { state = {}, events = [] } = reply;
    this.version = state.version ?? 0;
    this.listener.onReset(state, events);
  }
}
