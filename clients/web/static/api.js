// The public API, over Connect with JSON. Every call is safe to resend, so one that fails in passing is.

const CALL_MS = 15_000;
const SILENCE_MS = 45_000; // three heartbeats
const PASSING = new Set(["unavailable", "resource_exhausted", "deadline_exceeded", "canceled"]);
const END_OF_STREAM = 2;

export class Refusal extends Error {
  constructor({ code = "unavailable", message = "", details = [] } = {}) {
    super(message);
    this.passing = PASSING.has(code);
    // An ErrorInfo starts with its reason: a tag, a length, and the text.
    const bytes = atob(details.find((detail) => detail.type === "google.rpc.ErrorInfo")?.value ?? "");
    this.reason = bytes.slice(2, 2 + bytes.charCodeAt(1));
  }
}

/** Set `onChange` to be told when the server is lost and found. */
export const connection = { onChange() {}, apiKey: "" };

export function requestId() {
  const hex = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}

function post(rpc, contentType, body, token, signal) {
  const service = ["SuggestMove", "ReviewMatch"].includes(rpc) ? "AnalysisService" : "MatchService";
  const headers = { "content-type": contentType, "connect-protocol-version": "1" };
  if (token) headers.authorization = `Bearer ${token}`;
  if (connection.apiKey) headers["x-api-key"] = connection.apiKey;
  return fetch(`cardtable.v1.${service}/${rpc}`, { method: "POST", headers, body, signal });
}

/** Waits before another try, or throws if one would not help. */
async function backOff(error, tries, signal) {
  if (signal?.aborted || (error instanceof Refusal && !error.passing)) throw error;
  if (tries > 0) connection.onChange(false);
  await new Promise((resolve) => setTimeout(resolve, Math.min(200 * 2 ** tries, 3000) * (1 + Math.random() / 2)));
}

/** An answer that is not the service's own is a proxy's, and only some of those pass. */
async function refusalOf(response) {
  const error = await response.json().catch(() => ({}));
  const final = response.status < 500 && ![408, 429].includes(response.status);
  return new Refusal(error.code ? error : { code: final ? "unknown" : "unavailable", message: `HTTP ${response.status}` });
}

/**
 * Runs `work` with a signal that also fires after a silence. With `inFront`, it runs only while the page is shown:
 * a hidden page's connection may die unnoticed, and takes one of the six that a browser allows.
 */
async function guarded(outer, patience, inFront, work) {
  while (inFront && document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  let timer;
  const heard = () => {
    clearTimeout(timer);
    timer = setTimeout(abort, patience);
  };
  const done = new AbortController();
  outer?.throwIfAborted();
  outer?.addEventListener("abort", abort, { signal: done.signal });
  if (inFront) document.addEventListener("visibilitychange", abort, { signal: done.signal });
  addEventListener("online", abort, { signal: done.signal });
  heard();
  try {
    return await work(attempt.signal, heard);
  } finally {
    clearTimeout(timer);
    done.abort();
  }
}

export async function call(rpc, request, token, outer) {
  for (let tries = 0; ; tries++) {
    try {
      return await guarded(outer, CALL_MS, false, async (signal) => {
        const response = await post(rpc, "application/json", JSON.stringify(request), token, signal);
        if (!response.ok) throw await refusalOf(response);
        const reply = await response.json();
        connection.onChange(true);
        return reply;
      });
    } catch (error) {
      await backOff(error, tries, outer);
    }
  }
}

/** Reads a stream to its end. `request()` is asked anew for each try, so that it can say where to go on from. */
export async function stream(rpc, request, token, outer, onMessage) {
  for (let tries = 0; ; tries++) {
    try {
      return await guarded(outer, SILENCE_MS, rpc === "WatchMatch", async (signal, heard) => {
        const response = await post(rpc, "application/connect+json", framed(request()), token, signal);
        if (!response.ok) throw await refusalOf(response);
        for await (const [flags, message] of frames(response.body)) {
          if (flags & END_OF_STREAM && message.error) throw new Refusal(message.error);
          if (flags & END_OF_STREAM) return;
          heard();
          tries = 0;
          connection.onChange(true);
          onMessage(message);
        }
        throw new Refusal();
      });
    } catch (error) {
      await backOff(error, tries, outer);
    }
  }
}

// A frame is a byte of flags, a length in four bytes, and a message.
function framed(message) {
  const body = new TextEncoder().encode(JSON.stringify(message));
  const head = new DataView(new ArrayBuffer(5));
  head.setUint32(1, body.length);
  return new Uint8Array([...new Uint8Array(head.buffer), ...body]);
}

async function* frames(body) {
  const reader = body.getReader();
  let held = new Uint8Array();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const joined = new Uint8Array(held.length + chunk.value.length);
    joined.set(held);
    joined.set(chunk.value, held.length);
    held = joined;
    while (held.length >= 5) {
      const end = 5 + new DataView(held.buffer, held.byteOffset).getUint32(1);
      if (held.length < end) break;
      yield [held[0], JSON.parse(new TextDecoder().decode(held.subarray(5, end)))];
      held = held.subarray(end);
    }
  }
}
