// The public API, over Connect with JSON. Every call is safe to resend, so one that fails in passing is.

const CALL_MS = 15_000;
const SILENCE_MS = 45_000; // three heartbeats
const TRIES_WHEN_BUSY = 4;
const PASSING = ["unavailable", "deadline_exceeded", "canceled"];
const END_OF_STREAM = 2;

/**
 * @typedef {object} Caller
 * @property {AbortSignal} signal
 * @property {string} [token]
 * @property {string} [key] An API key.
 * @property {boolean} [outlivesPage] It is sent even if the page is being closed.
 * @property {() => boolean} [mayRest] Whether a stream may close while the page is hidden. A hidden page's connection
 *   can die unnoticed, and takes one of the six that a browser allows.
 */

export class Refusal extends Error {
  /** @param {{code?: string, message?: string, details?: {type: string, value: string}[]}} error */
  constructor({ code = "unavailable", message = "", details = [] } = {}) {
    super(message);
    this.code = code;
    // An ErrorInfo starts with its reason: a tag, a length, and the text.
    const bytes = atob(details.find((detail) => detail.type === "google.rpc.ErrorInfo")?.value ?? "");
    this.reason = bytes.slice(2, 2 + bytes.charCodeAt(1));
  }
}

/** @param {unknown} error @param {string[]} reasons */
export const isRefusal = (error, ...reasons) => error instanceof Refusal && reasons.includes(error.reason);

/** For a server that wants one. It is never stored, and goes only with the calls that need it. */
export const apiKey = { typed: "", isWanted: false };

/** Fires "lost" and "found" as the server stops answering and answers again. */
export const connection = new EventTarget();

/** @param {Uint8Array} bytes */
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** `crypto.randomUUID` is missing from a page served over plain HTTP, as it is to a phone on a home network. */
export function requestId() {
  const digits = hex(crypto.getRandomValues(new Uint8Array(16)));
  return digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}

/** @param {Api.Rpc} rpc */
function serviceOf(rpc) {
  if (/Suggest|Review|Follow|Capture/.test(rpc)) return "AnalysisService";
  if (/Tournament|Board|Standings/.test(rpc)) return "TournamentService";
  return /Player|FindMatch|Leaderboard|Block/.test(rpc) ? "PlayerService" : "MatchService";
}

/** One try at a call. It is given up after a silence, and when the network has changed. */
class Attempt {
  #aborter = new AbortController();
  #timer = 0;

  /** @param {Caller} caller @param {number} patience */
  constructor(caller, patience) {
    this.caller = caller;
    this.patience = patience;
    const whileOpen = { signal: this.#aborter.signal };
    caller.signal.addEventListener("abort", this.end, whileOpen);
    addEventListener("online", this.end, whileOpen);
    document.addEventListener("visibilitychange", () => caller.mayRest?.() && this.end(), whileOpen);
    this.#awaitMore();
  }

  end = () => {
    clearTimeout(this.#timer);
    this.#aborter.abort();
  };

  heard() {
    this.#awaitMore();
    connection.dispatchEvent(new Event("found"));
  }

  #awaitMore() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.end, this.patience);
  }

  /** @param {Api.Rpc} rpc @param {string} contentType @param {BodyInit} body */
  async post(rpc, contentType, body) {
    this.caller.signal.throwIfAborted();
    const headers = new Headers({ "content-type": contentType, "connect-protocol-version": "1" });
    // A token or key that was pasted may hold anything, and a header may not.
    if (this.caller.token) headers.set("authorization", `Bearer ${encodeURI(this.caller.token)}`);
    if (this.caller.key) headers.set("x-api-key", this.caller.key.replace(/[^ -~]/g, "?"));
    const options = {
      method: "POST",
      headers,
      body,
      signal: this.#aborter.signal,
      keepalive: this.caller.outlivesPage,
    };
    const response = await fetch(`cardtable.v1.${serviceOf(rpc)}/${rpc}`, options);
    if (!response.ok) throw await refusalOf(response);
    return response;
  }
}

/** An answer that is not the service's own is a proxy's, and only some of those pass. @param {Response} response */
async function refusalOf(response) {
  const error = await response.json().catch(() => ({}));
  const isFinal = response.status < 500 && ![408, 429].includes(response.status);
  const proxys = { code: isFinal ? "unknown" : "unavailable", message: `HTTP ${response.status}` };
  return new Refusal(error.code ? error : proxys);
}

/**
 * Waits before another try, or throws if one would not help.
 * @param {unknown} error @param {number} tries @param {AbortSignal} signal @param {number} triesWhenBusy
 */
async function backOff(error, tries, signal, triesWhenBusy = TRIES_WHEN_BUSY) {
  signal.throwIfAborted();
  if (error instanceof Refusal) {
    const isBusy = error.code === "resource_exhausted";
    if (isBusy ? tries >= triesWhenBusy : !PASSING.includes(error.code)) {
      connection.dispatchEvent(new Event("found"));
      throw error;
    }
  }
  if (tries > 0) connection.dispatchEvent(new Event("lost"));
  await new Promise((resolve) => setTimeout(resolve, Math.min(200 * 2 ** tries, 3000) * (1 + Math.random() / 2)));
}

/**
 * @template {Api.Rpc} R
 * @param {R} rpc @param {Api.Request<R>} request @param {Caller} caller
 * @returns {Promise<Api.Response<R>>}
 */
export async function call(rpc, request, caller) {
  for (let tries = 0; ; tries++) {
    const attempt = new Attempt(caller, CALL_MS);
    try {
      const reply = await (await attempt.post(rpc, "application/json", JSON.stringify(request))).json();
      attempt.heard();
      return reply;
    } catch (error) {
      await backOff(error, tries, caller.signal);
    } finally {
      attempt.end();
    }
  }
}

/**
 * Reads a stream to its end. `request()` is asked anew for each try, so that it can say where to go on from.
 * @template {Api.Rpc} R
 * @param {R} rpc @param {() => Api.Request<R>} request @param {Caller} caller
 * @returns {AsyncGenerator<Api.Response<R>>}
 */
export async function* stream(rpc, request, caller) {
  for (let tries = 0; ; tries++) {
    while (document.hidden && caller.mayRest?.()) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    const attempt = new Attempt(caller, SILENCE_MS);
    try {
      const response = await attempt.post(rpc, "application/connect+json", framed(request()));
      for await (const { flags, message } of frames(response)) {
        if (flags & END_OF_STREAM && message.error) throw new Refusal(message.error);
        if (flags & END_OF_STREAM) return;
        attempt.heard();
        tries = 0;
        yield message;
      }
      throw new Refusal();
    } catch (error) {
      await backOff(error, tries, caller.signal, rpc.startsWith("Watch") ? Infinity : TRIES_WHEN_BUSY);
    } finally {
      attempt.end();
    }
  }
}

/** A frame is a byte of flags, a length in four bytes, and a message. @param {unknown} message */
function framed(message) {
  const body = new TextEncoder().encode(JSON.stringify(message));
  const frame = new Uint8Array(5 + body.length);
  new DataView(frame.buffer).setUint32(1, body.length);
  frame.set(body, 5);
  return frame;
}

/** @param {Response} response */
async function* frames(response) {
  if (!response.body) return;
  const reader = response.body.getReader();
  let held = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const joined = new Uint8Array(held.length + chunk.value.length);
    joined.set(held);
    joined.set(chunk.value, held.length);
    held = joined;
    while (held.length >= 5) {
      const end = 5 + new DataView(held.buffer, held.byteOffset).getUint32(1);
      if (held.length < end) break;
      yield { flags: held[0], message: JSON.parse(new TextDecoder().decode(held.subarray(5, end))) };
      held = held.subarray(end);
    }
  }
}
