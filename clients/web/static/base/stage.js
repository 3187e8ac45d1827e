// The frame that every screen is drawn in: the bar at the top, and the room under it.

import { notice } from "./dialogs.js";
import { el, select, show } from "./dom.js";
import { explain, LANGUAGES, language, loadLanguage, setDialect, t } from "./language.js";
import { keep } from "./memory.js";

/** @typedef {{title?: string, tools?: Child, body: Child}} Drawing Without tools, the bar offers the languages. */

const bar = /** @type {HTMLElement} */ (document.getElementById("bar"));
const room = /** @type {HTMLElement} */ (document.getElementById("screen"));

/** One screen's hold on the frame, which ends when `signal` fires. */
export class Stage {
  /** @type {() => Drawing} */
  #drawing = () => ({ body: null });
  #isBusy = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    this.signal = signal;
    setDialect("");
    addEventListener("words", this.draw, { signal });
    this.draw();
  }

  /** @param {() => Drawing} drawing It is called again for each `draw`. */
  present(drawing) {
    this.#drawing = drawing;
    this.draw();
  }

  draw = () => {
    if (this.signal.aborted) return;
    const { title, tools = this.languages(), body } = this.#drawing();
    document.title = title ? `${title} · cardtable` : "cardtable";
    const label = title ? `${title}: ${t("new match")}` : undefined;
    const home = el(
      "a",
      { href: "#", class: "home", "data-key": "home", "aria-label": label },
      title ? `‹ ${title}` : "cardtable",
    );
    show(bar, el("h1", {}, home), tools);
    show(room, body);
  };

  /** @param {() => void} [then] */
  languages(then) {
    return select("language", t("choose language"), Object.entries(LANGUAGES), language, (code) => {
      keep("language", code);
      loadLanguage(code).then(then, this.report);
    });
  }

  /** For as long as this screen stays. @param {number} ms @param {() => unknown} work */
  every(ms, work) {
    const timer = setInterval(work, ms);
    this.signal.addEventListener("abort", () => clearInterval(timer));
  }

  /** @param {unknown} error */
  report = (error) => {
    if (!this.signal.aborted) notice(() => explain(error));
  };

  /** Does what a button asks for, unless something is being done already. @param {() => Promise<unknown>} work */
  async attempt(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    notice();
    await work().catch(this.report);
    this.#isBusy = false;
    this.draw();
  }
}

/** @param {Record<string, string | number | undefined>} fields */
export function addressOf(fields) {
  const given = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return `#${new URLSearchParams(given)}`;
}

/** The fields after the # of a link, without what a sentence around it may have added, such as a full stop. @param {string} link */
export function fieldsIn(link) {
  const [, hash = ""] = link.match(/#(\S*)/) ?? [];
  const fields = [...new URLSearchParams(hash)].map(([name, value]) => [name, value.replace(/[^\w=-]+$/, "")]);
  return new URLSearchParams(fields);
}
