// Pieces that several screens have.

import { catalogue } from "../base/catalogue.js";
import { speak } from "../base/dialogs.js";
import { button, el, typedIn } from "../base/dom.js";
import { t } from "../base/language.js";
import { keep, recall } from "../base/memory.js";
import { syncName } from "../base/player.js";
import { addressOf } from "../base/stage.js";

/** @import { Attributes } from "../base/dom.js" */
/** @import { Stage } from "../base/stage.js" */

const TYPING_PAUSE_MS = 400;
const SAVE_MS = 10_000;

/** @param {string} key @param {string} label @param {string} value @param {(typed: string) => void} take @param {Attributes} more */
export function textField(key, label, value, take, more = {}) {
  const oninput = (/** @type {Event} */ event) => take(typedIn(event));
  return el("label", {}, el("span", {}, label), el("input", { "data-key": key, value, oninput, ...more }));
}

export function nameField() {
  const take = (/** @type {string} */ typed) => {
    // A pasted name may hold a tab or a mark of direction, which the server refuses.
    keep("name", typed.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, " ").trim());
    keep("renamed", true);
  };
  const attributes = { maxlength: catalogue.longestName, autocomplete: "nickname" };
  return textField("name", t("your name"), recall("name") ?? "", take, attributes);
}

let typing = 0;

/** It is sent at each pause in the typing, even if the screen has been left by then. @param {Stage} stage @param {{token?: string}} player */
export function savedNameField(stage, { token }) {
  const send = () => syncName({ token, signal: AbortSignal.timeout(SAVE_MS) }).catch(stage.report);
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(send, TYPING_PAUSE_MS);
  };
  return el("div", { oninput }, nameField());
}

/** A form that the browser does not check, since it would complain in its own language. @param {() => unknown} submit @param {Child[]} children */
export function form(submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { class: "panel", novalidate: true, onsubmit }, children);
}

/** @param {Event} event */
async function copyLink(event) {
  const control = /** @type {HTMLElement} */ (event.currentTarget);
  const field = /** @type {HTMLInputElement} */ (control.parentElement?.querySelector("input"));
  field.select();
  // A page served over plain HTTP has no `clipboard`.
  if (isSecureContext) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  control.textContent = t("copied");
  speak(t("copied"));
}

/** @param {string} key @param {string} label @param {Record<string, string | undefined>} fields */
export function linkToShare(key, label, fields) {
  const address = `${location.origin}${location.pathname}${addressOf(fields)}`;
  const onfocus = (/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.currentTarget).select();
  const field = textField(key, label, address, () => {}, { readonly: true, onfocus });
  return el(
    "div",
    { class: "link" },
    field,
    button(`copy-${key}`, t("copy"), () => {}, { onclick: copyLink }),
  );
}

/** The frame of the screens that are about the player. @param {string} current @param {Child[]} children */
export function playerPanel(current, ...children) {
  const tabs = ["matches", "leaderboard", "profile"].map((name) =>
    el("a", { href: `#${name}`, "data-key": `tab-${name}`, "aria-current": name === current && "page" }, t(name)),
  );
  return { title: t(current), body: el("div", { class: "panel top" }, el("nav", { class: "tabs" }, tabs), children) };
}
