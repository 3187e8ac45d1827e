// Pieces that several screens have.

import { apiKey, isRefusal } from "../base/api.js";
import { catalogue } from "../base/catalogue.js";
import { notice, speak } from "../base/dialogs.js";
import { button, el, linkButton, typedIn } from "../base/dom.js";
import { t } from "../base/language.js";
import { recall } from "../base/memory.js";
import { asPlayer, knownPlayer, setName, syncName } from "../base/player.js";
import { addressOf } from "../base/stage.js";

/** @import { Attributes } from "../base/dom.js" */
/** @import { Stage } from "../base/stage.js" */

/** @param {string} key @param {string} label @param {string} value @param {(typed: string) => void} take @param {Attributes} more */
export function textField(key, label, value, take, more = {}) {
  const oninput = (/** @type {Event} */ event) => take(typedIn(event));
  return el("label", {}, el("span", {}, label), el("input", { "data-key": key, value, oninput, ...more }));
}

/** What is being typed for the player's name. Nobody else sees it until it is saved. */
export class NameDraft {
  /** @type {string | undefined} */
  #typed;

  /** @param {Attributes} more */
  field(more = {}) {
    const take = (/** @type {string} */ typed) => {
      this.#typed = typed;
    };
    const attributes = { maxlength: catalogue.longestName, autocomplete: "nickname", ...more };
    return textField("name", t("your name"), this.#typed ?? recall("name") ?? "", take, attributes);
  }

  /** It is sent with the next seat that is taken. */
  keep() {
    if (this.#typed !== undefined) setName(this.#typed);
    this.#typed = undefined;
  }

  /** @param {AbortSignal} signal */
  async save(signal) {
    this.keep();
    if (knownPlayer()) await asPlayer(signal, syncName);
  }

  /** With a button of its own. @param {Stage} stage */
  form(stage) {
    const save = async () => {
      await this.save(stage.signal);
      notice(() => t(recall("name") ? "name saved" : "name cleared"), "news");
    };
    return form("link", () => stage.attempt(save), this.field(), el("button", { "data-key": "save name" }, t("save")));
  }
}

/** Once a call has been refused for want of one. */
export function keyField() {
  const take = (/** @type {string} */ typed) => {
    apiKey.typed = typed.trim();
  };
  const attributes = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };
  return apiKey.isWanted && textField("api-key", t("api key"), apiKey.typed, take, attributes);
}

/** @param {unknown} error @returns {never} */
export function askForKeyIfWanted(error) {
  apiKey.isWanted ||= isRefusal(error, "API_KEY_MISSING", "API_KEY_WRONG");
  throw error;
}

/** A form that the browser does not check, since it would complain in its own language. @param {string} look @param {() => unknown} submit @param {Child[]} children */
export function form(look, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { class: look, novalidate: true, onsubmit }, children);
}

/** The text that was copied last, whose button says so. */
let copied = "";

/** @param {Event} event */
async function copy(event) {
  const control = /** @type {HTMLElement} */ (event.currentTarget);
  const field = /** @type {HTMLInputElement} */ (control.parentElement?.querySelector("input"));
  field.select();
  // A page served over plain HTTP has no `clipboard`.
  if (isSecureContext) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  copied = field.value;
  control.textContent = t("copied");
  speak(t("copied"));
}

/** @param {string} key @param {string} label @param {string} text */
export function textToShare(key, label, text) {
  const onfocus = (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.currentTarget).select();
  const field = textField(key, label, text, () => {}, { readonly: true, onfocus });
  const control = button(`copy-${key}`, t(copied === text ? "copied" : "copy"), () => {}, { onclick: copy });
  return el("div", { class: "link" }, field, control);
}

/** @param {Record<string, string | undefined>} fields */
export const linkTo = (fields) => `${location.origin}${location.pathname}${addressOf(fields)}`;

/** @param {string} key @param {string} label @param {Record<string, string | undefined>} fields */
export const linkToShare = (key, label, fields) => textToShare(key, label, linkTo(fields));

/** A screen that can only say what went wrong. @param {string} words @param {Child} more */
export const deadEnd = (words, more = null) => ({
  body: el(
    "div",
    { class: "panel" },
    el("p", { role: "alert" }, words),
    more,
    linkButton("lobby", t("new match"), "#", "primary"),
  ),
});

/** The frame of the screens that are about the player. @param {string} current @param {Child[]} children */
export function playerPanel(current, ...children) {
  const tabs = ["matches", "tournaments", "people", "leaderboard", "profile"].map((name) =>
    el("a", { href: `#${name}`, "data-key": `tab-${name}`, "aria-current": name === current && "page" }, t(name)),
  );
  return { title: t(current), body: el("div", { class: "panel top" }, el("nav", { class: "tabs" }, tabs), children) };
}

/**
 * The first so many of a list that comes in pages.
 * @template T @param {number} count
 * @param {(page: {pageSize: number, pageToken: string}) => Promise<[items: T[] | undefined, next: string | undefined]>} read
 */
export async function firstOf(count, read) {
  /** @type {T[]} */
  const found = [];
  /** @type {string | undefined} */
  let pageToken = "";
  do {
    /** @type {[T[] | undefined, string | undefined]} */
    const page = await read({ pageSize: Math.min(count - found.length, 100), pageToken });
    found.push(...(page[0] ?? []));
    pageToken = page[1];
  } while (pageToken && found.length < count);
  return { found, hasMore: Boolean(pageToken) };
}

/** A screen with a list that grows by "Show more", and that is read again as a whole when it may have changed. */
export class Listing {
  count = 20;
  #readings = 0;

  /** @param {Stage} stage @param {(count: number) => Promise<Parameters<Stage["present"]>[0]>} read It gives the drawing. */
  constructor(stage, read) {
    this.stage = stage;
    this.read = read;
  }

  async load() {
    const reading = ++this.#readings;
    const drawing = await this.read(this.count);
    if (reading === this.#readings) this.stage.present(drawing);
  }

  reload = () => this.load().catch(this.stage.report);

  moreButton() {
    const more = () => {
      this.count += 20;
      return this.load();
    };
    return button("more", t("show more"), () => this.stage.attempt(more));
  }
}
