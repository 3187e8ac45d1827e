// What a live match has besides its cards: clocks, who is connected, and emotes.

import { ask, speak } from "../base/dialogs.js";
import { button, classes, el } from "../base/dom.js";
import { t, timeWords } from "../base/language.js";
import { isolated, nameOf } from "./phrases.js";

/** @import { Presence } from "./seats.js" */
/** @import { View } from "./view.js" */

const REMARK_MS = 4000;
const HURRY_SECONDS = 20;
/** @type {Partial<Record<Api.Emote, string>>} */
const EMOTES = {
  EMOTE_HELLO: "👋",
  EMOTE_GOOD_LUCK: "🍀",
  EMOTE_WELL_PLAYED: "👏",
  EMOTE_THANKS: "🙏",
  EMOTE_OOPS: "🙈",
  EMOTE_WOW: "😮",
  EMOTE_THINKING: "🤔",
  EMOTE_GOOD_GAME: "🤝",
};

/** @param {Api.Emote} emote */
const emoteWords = (emote) => [el("span", { "aria-hidden": "true" }, EMOTES[emote], "\u00a0"), t(emote)];

export class SeatStatus {
  /** @type {number[] | undefined} */
  #connected;
  /** @type {Map<number, () => Child>} */
  #remarks = new Map();
  /** @type {Api.State} */
  #latest = {};
  #receivedAt = 0;

  /** @param {() => void} draw */
  constructor(draw) {
    this.draw = draw;
  }

  /** Clocks go by the latest state, even while earlier moves are still being acted out. @param {Api.State} state */
  setClocks(state) {
    this.#latest = state;
    this.#receivedAt = performance.now();
  }

  get isTimed() {
    return Boolean(this.#latest.clock || this.#latest.turnTimeout) && !this.#latest.result;
  }

  /** @param {Api.Signal} signal @param {View | undefined} view */
  hear({ presence, remark }, view) {
    if (presence) this.#connected = presence.connected ?? [];
    if (!remark || !view) return;
    const { seat = 0, emote, text } = remark;
    const words = () => (emote && EMOTES[emote] ? emoteWords(emote) : isolated(text ?? ""));
    speak([isolated(nameOf(view, seat)), ": ", words()]);
    this.#remarks.set(seat, words);
    setTimeout(() => {
      if (this.#remarks.get(seat) === words) this.#remarks.delete(seat);
      this.draw();
    }, REMARK_MS);
  }

  /** @param {View} view @param {number} seat @returns {Presence} */
  presence(view, seat) {
    const isPerson = view.seats[seat].control === "CONTROL_HUMAN";
    const isAway = isPerson && seat !== view.seat && this.#connected && !this.#connected.includes(seat);
    return { clock: isPerson && this.#clock(seat), isAway, remark: this.#remarks.get(seat)?.() };
  }

  /** The time until the seat is out of it. If that is the limit on one move, its bank follows. @param {number} seat */
  #clock(seat) {
    if (!this.isTimed) return null;
    const { timeLeft, turnDeadline, serverTime = "", position } = this.#latest;
    const isRunning = turnDeadline && position?.toMove === seat;
    const passed = isRunning ? (performance.now() - this.#receivedAt) / 1000 : 0;
    const bank = timeLeft && Number.parseFloat(timeLeft[seat]) - passed;
    const seconds = isRunning ? (Date.parse(turnDeadline) - Date.parse(serverTime)) / 1000 - passed : bank;
    if (seconds === undefined) return null;
    const look = classes("clock", isRunning && "running", seconds < HURRY_SECONDS && "warning");
    const hasMore = bank !== undefined && bank > seconds + 1;
    return [el("strong", { class: look, role: "timer" }, timeWords(seconds)), hasMore && ` (${timeWords(bank)})`];
  }
}

/** @param {(emote: Api.Emote) => void} send */
export function emoteButton(send) {
  const choose = () => {
    const chosen = new AbortController();
    const buttons = /** @type {Api.Emote[]} */ (Object.keys(EMOTES)).map((emote) =>
      button(emote, emoteWords(emote), () => {
        chosen.abort();
        send(emote);
      }),
    );
    return ask(t("say"), el("div", { class: "pairs" }, buttons), undefined, chosen.signal);
  };
  return button("emote", "🙂", choose, { "aria-label": t("say") });
}
