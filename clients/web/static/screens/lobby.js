// The first screen: choosing a match.

import { catalogue, LEVELS, levelName, shapeName, titleOf } from "../base/catalogue.js";
import { ask, notice } from "../base/dialogs.js";
import { button, byKey, el, linkButton, select } from "../base/dom.js";
import { knows, t } from "../base/language.js";
import { bookmarks, keep, recall } from "../base/memory.js";
import { addressOf } from "../base/stage.js";
import { GAMES } from "../games/index.js";
import { cardFor } from "../table/cards.js";
import { isMyTurn, unfinishedMatches } from "./matches.js";
import { apiKey, createMatch, startDailyDeal, startLesson } from "./starting.js";
import { nameField, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** @param {Stage} stage */
export async function openLobby(stage) {
  const lobby = new Lobby(stage);
  stage.present(lobby.drawing);
  lobby.unfinished = await unfinishedMatches(stage.signal).catch(() => []); // the lobby works without them
  stage.draw();
}

class Lobby {
  /** @type {Api.Summary[]} */
  unfinished = [];
  #latest = bookmarks().find((bookmark) => bookmark.seated && !bookmark.over);
  #showsMore = false;
  /** @type {Record<string, string>} */
  #form;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    const preset = document.documentElement.lang.startsWith("sr") ? "tablic" : "";
    this.#form = { game: "tabinet", preset, players: "2", level: "medium", friends: "1", ...recall("lobby") };
    this.#showsMore = this.#form.players !== "2" || this.#options.target !== this.#variant.options.target;
  }

  get #game() {
    return GAMES[this.#form.game] ?? GAMES.tabinet;
  }

  get #variants() {
    return catalogue.variants.filter((variant) => variant.game === this.#game.name);
  }

  get #variant() {
    return this.#variants.find((variant) => variant.name === this.#form.preset) ?? this.#variants[0];
  }

  get #hasPartners() {
    return this.#form.players === "pairs";
  }

  get #players() {
    return this.#hasPartners ? 4 : Number(this.#form.players);
  }

  get #options() {
    const usual = this.#variant.options;
    return { ...usual, target: Number(this.#form.target || usual.target), partnerships: this.#hasPartners };
  }

  /** @param {Record<string, string>} fields */
  #change(fields) {
    Object.assign(this.#form, fields);
    if (!this.#variant.playerCounts.includes(this.#players)) this.#form.players = "2";
    this.#form.friends = String(Math.min(Number(this.#form.friends), this.#players - 1));
    keep("lobby", this.#form);
    this.stage.draw();
  }

  drawing = () => ({
    tools: [this.#matchesLink(), this.stage.languages()],
    body: el(
      "div",
      { class: "panel lobby" },
      this.#resumeLink(),
      el("div", { class: "pairs games" }, Object.keys(GAMES).map(this.#tile)),
      el("div", { class: "pairs" }, this.#presetField(), this.#levelField(), apiKey.isWanted && keyField()),
      button("play", t("play"), () => this.#create([]), { class: "primary large" }),
      el("div", { class: "pairs ways" }, this.#ways()),
      button("more", t("more"), this.#toggleMore, { class: "plain", "aria-expanded": String(this.#showsMore) }),
      this.#showsMore && [
        el("div", { class: "pairs" }, this.#moreFields()),
        el("div", { class: "pairs ways" }, this.#moreWays()),
      ],
    ),
  });

  #toggleMore = () => {
    this.#showsMore = !this.#showsMore;
    this.stage.draw();
    byKey("watch bots")?.scrollIntoView({ block: "nearest" });
  };

  /** It goes by what the browser has kept, so that it does not arrive late and push the other buttons down. */
  #resumeLink() {
    return this.#latest && linkButton("resume", t("resume"), addressOf({ match: this.#latest.matchId }), "gold");
  }

  #matchesLink() {
    const count = this.unfinished.length;
    const label = t(this.unfinished.some(isMyTurn) ? "your turn" : "in play");
    const badge = count > 0 && el("span", { class: "badge", role: "img", "aria-label": `${label}: ${count}` }, count);
    return linkButton("matches", [t("matches"), badge], "#matches");
  }

  /** @param {string} name */
  #tile = (name) => {
    const isChosen = name === this.#game.name;
    const variant = isChosen ? this.#variant.name : name;
    const cards = GAMES[name].emblem.map((card) => cardFor(card));
    const face = [
      el("span", { class: "emblem", "aria-hidden": "true" }, cards),
      el("strong", {}, titleOf(variant)),
      el("small", {}, t(`about ${knows(`about ${variant}`) ? variant : name}`)),
    ];
    const choose = () => isChosen || this.#change({ game: name, preset: "", target: "" });
    return button(name, face, choose, { "aria-pressed": String(isChosen) });
  };

  #presetField() {
    /** @type {[string, string][]} */
    const presets = this.#variants.map(({ name }, index) => [index ? name : "", titleOf(name)]);
    return select("preset", t("rules"), presets, this.#form.preset, (preset) => this.#change({ preset, target: "" }));
  }

  #levelField() {
    /** @type {[string, string][]} */
    const levels = LEVELS.map((bot, index) => [
      bot,
      knows(`level ${bot}`) ? `${index + 1} · ${t(`level ${bot}`)}` : levelName(bot),
    ]);
    return select("level", t("level"), levels, this.#form.level, (level) => this.#change({ level }));
  }

  #ways() {
    const pool = `${this.#variant.name}/${this.#hasPartners ? "2x2" : this.#players}`;
    // With partners, the first friend sits opposite.
    const friends = (this.#hasPartners ? [2, 1, 3] : [1, 2, 3]).slice(0, Number(this.#form.friends));
    return [
      linkButton("online", t("play online"), addressOf({ find: pool })),
      button("invite", t("invite"), () => this.#create(friends)),
      button("daily", t("daily deal"), () =>
        this.stage.attempt(() => startDailyDeal(this.#variant, this.stage.signal)),
      ),
      button("how", t("how to play"), this.#showRules),
    ];
  }

  #moreFields() {
    const counts = this.#variant.playerCounts.map(String);
    /** @type {[string, string][]} */
    const shapes = counts.map((count) => [count, shapeName(count)]);
    if (counts.includes("4")) shapes.push(["pairs", shapeName("2x2")]);
    /** @type {[string, string][]} */
    const friendCounts = ["1", "2", "3"].slice(0, this.#players - 1).map((count) => [count, count]);
    const target = this.#form.target || String(this.#options.target);
    return [
      select("players", t("players"), shapes, this.#form.players, (players) => this.#change({ players })),
      textField("target", t("target"), target, (typed) => this.#change({ target: typed }), { inputmode: "numeric" }),
      nameField(),
      this.#players > 2 &&
        select("friends", t("friends"), friendCounts, this.#form.friends, (friends) => this.#change({ friends })),
    ];
  }

  #moreWays() {
    return [
      linkButton("have a code", t("have a code"), "#join="),
      button("watch bots", t("watch bots"), () => this.#create(undefined)),
    ];
  }

  #showRules = async () => {
    const { name } = this.#variant;
    const options = this.#hasGoodTarget ? this.#options : this.#variant.options;
    const choice = await ask(titleOf(name), this.#game.rules(options, name), [
      ["close", t("close")],
      ["lesson", t("start lesson")],
    ]);
    if (choice === "lesson") await this.stage.attempt(() => startLesson(this.#variant, this.stage.signal));
  };

  get #hasGoodTarget() {
    const [least, most] = this.#game.targets;
    const { target } = this.#options;
    return Number.isInteger(target) && least <= target && target <= most;
  }

  /** @param {number[] | undefined} friends Their seats. With none given, not even the player has one. */
  async #create(friends) {
    if (!this.#hasGoodTarget) {
      const [least, most] = this.#game.targets;
      if (!this.#showsMore) this.#toggleMore();
      byKey("target")?.focus();
      return notice(t("target range", { least, most }));
    }
    const needsName = friends?.length && !recall("name");
    if (needsName && !(await ask(t("invite"), nameField(), [["continue", t("continue")]]))) return;
    const seats = Array.from({ length: this.#players }, (_, seat) => {
      if (friends && seat === 0) return {};
      return friends?.includes(seat) ? { open: true } : { bot: { name: this.#form.level } };
    });
    const request = { rules: { [this.#game.name]: this.#options }, seats, fairShuffle: Boolean(friends) };
    return this.stage.attempt(() => createMatch(request, this.stage.signal));
  }
}

function keyField() {
  const take = (/** @type {string} */ typed) => {
    apiKey.typed = typed.trim();
  };
  return textField("api-key", t("api key"), apiKey.typed, take, {
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
  });
}
