// What appears over a screen, or is only heard.

import { button, el } from "./dom.js";
import { t } from "./language.js";

const LINES_SPOKEN = 20;
const NOTICE_MS = { error: 8000, news: 4000 };

/**
 * Resolves to the key of the choice, or to "" if the dialog is closed in another way.
 * @param {Child} title @param {Child} body
 * @param {[key: string, label: string][]} choices The usual one comes last.
 * @param {AbortSignal} [until]
 * @returns {Promise<string>}
 */
export function ask(title, body, choices = [["close", t("close")]], until = undefined) {
  const buttons = choices.map(([key, label], index) => {
    const isUsual = index === choices.length - 1;
    return button(key, label, () => box.close(key), { class: isUsual && "primary", autofocus: isUsual });
  });
  const heading = el("h2", {}, title);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    buttons.at(-1)?.click();
  };
  /** @type {HTMLDialogElement} */
  const box = el(
    "dialog",
    { "aria-label": heading.textContent, onkeydown },
    heading,
    el("div", { class: "content", tabindex: 0 }, body),
    el("div", { class: "buttons" }, buttons),
  );
  document.body.append(box);
  box.showModal();
  until?.addEventListener("abort", () => box.close());
  return new Promise((resolve) => {
    box.addEventListener("close", () => {
      box.remove();
      resolve(box.returnValue);
    });
  });
}

/** Asks before something that cannot be taken back. @param {Child} title @param {Child} body @param {string} yes */
export async function confirm(title, body, yes) {
  const choice = await ask(title, el("p", {}, body), [
    ["yes", yes],
    ["no", t("cancel")],
  ]);
  return choice === "yes";
}

export function closeDialogs() {
  for (const box of document.querySelectorAll("dialog")) box.close();
}

/** @type {(() => string) | undefined} */
let noticed;
let fading = 0;

/**
 * A line over the top of the screen, for some seconds unless it is "lasting". With no words, it goes away.
 * @param {() => string} [words] @param {"error" | "lasting" | "news"} kind
 */
export function notice(words = undefined, kind = "error") {
  noticed = words;
  line().className = kind;
  drawNotice();
  clearTimeout(fading);
  if (words && kind !== "lasting") fading = setTimeout(() => notice(), NOTICE_MS[kind]);
}

const line = () => /** @type {HTMLElement} */ (document.getElementById("notice"));

function drawNotice() {
  line().textContent = noticed?.() ?? "";
  line().hidden = !noticed;
}
addEventListener("words", drawNotice);

/** For a screen reader. @param {Child} words */
export function speak(words) {
  const log = /** @type {HTMLElement} */ (document.getElementById("spoken"));
  log.append(el("p", {}, words));
  if (log.childElementCount > LINES_SPOKEN) log.firstChild?.remove();
}
