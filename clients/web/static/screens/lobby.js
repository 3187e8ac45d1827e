// The first screen: choosing a match.

import { titleOf } from "../base/catalogue.js";
import { ask, notice } from "../base/dialogs.js";
import { button, byKey, el, linkButton, select } from "../base/dom.js";
import { inbox, isChallenge } from "../base/inbox.js";
import { setDialect, t } from "../base/language.js";
import { recall } from "../base/memory.js";
import { addressOf } from "../base/stage.js";
import { GAMES } from "../games/index.js";
import { cardFor } from "../table/cards.js";
import { Choice } from "./choice.js";
import { isMyTurn, unfinishedMatches } from "./matches.js";
import { createMatch, startLesson } from "./starting.js";
import { keyField, NameDraft, textField } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** It waits so long for the player's matches, so that the way back to one does not push the other buttons down. */
const PATIENCE_MS = 400;

/** @param {Stage} stage */
export async function openLobby(stage) {
  const lobby = new Lobby(stage);
  const reading = inbox.read().then(lobby.readMatches);
  await Promise.race([reading, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  stage.present(lobby.drawing);
  inbox.follow(stage.signal, lobby.readMatches);
}

class Lobby {
  /** @type {Api.Summary[]} */
  #unfinished = [];
  #name = new NameDraft();

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.choice = new Choice(stage.draw);
    const { shape, shapes, options, variant } = this.choice;
    this.showsMore = shape !== shapes[0] || options.target !== variant.options.target;
  }

  readMatches = async () => {
    this.#unfinished = await unfinishedMatches(this.stage.signal).catch(() => []); // the lobby works without them
    this.stage.draw();
  };

  drawing = () => {
    const { choice } = this;
    const tiles = Object.keys(GAMES).map(this.#tile);
    setDialect(choice.variant.name);
    const more = button("more", t("more"), this.#toggleMore, {
      class: "plain",
      "aria-expanded": String(this.showsMore),
    });
    return {
      tools: [this.#matchesLink(), this.stage.languages()],
      body: el(
        "div",
        { class: "panel lobby" },
        this.#resumeLink(),
        el("div", { class: "games" }, tiles),
        el("div", { class: "pairs" }, choice.variantField(false), choice.levelField(), keyField()),
        button("play", t("play"), () => this.#create({ 0: {} }), { class: "primary large" }),
        el("div", { class: "pairs ways" }, this.#ways()),
        el("div", { class: "pairs" }, linkButton("have a code", t("have a code"), "#join=", "plain"), more),
        this.showsMore && [
          el("div", { class: "pairs" }, this.#moreFields()),
          el("div", { class: "pairs ways" }, this.#moreWays()),
        ],
      ),
    };
  };

  #toggleMore = () => {
    this.showsMore = !this.showsMore;
    this.stage.draw();
    byKey("watch bots")?.scrollIntoView({ block: "nearest" });
  };

  /** One that has a clock is in the news already. */
  #resumeLink() {
    const match = this.#unfinished.find((each) => !isChallenge(each) && !each.pool);
    return match && linkButton("resume", t("resume"), addressOf({ match: match.matchId }), "gold");
  }

  #matchesLink() {
    const count = this.#unfinished.length;
    const label = t(this.#unfinished.some(isMyTurn) ? "your turn" : "in play");
    const badge = count > 0 && el("span", { class: "badge", role: "img", "aria-label": `${label}: ${count}` }, count);
    return linkButton("matches", [t("matches"), badge], "#matches");
  }

  /** @param {string} game */
  #tile = (game) => {
    const { choice } = this;
    const isChosen = game === choice.game.name;
    const { name: preset } = isChosen ? choice.variant : choice.usualVariantOf(game);
    setDialect(preset);
    const cards = GAMES[game].emblem.map((card) => cardFor(card));
    const face = [
      el("span", { class: "emblem", "aria-hidden": "true" }, cards),
      el("strong", {}, game === "auction" ? t("tile auction") : titleOf(preset)),
      el("small", {}, t(`about ${game}`)),
    ];
    const choose = () => isChosen || choice.change({ game, preset, target: "" });
    return button(game, face, choose, { "aria-pressed": String(isChosen) });
  };

  #ways() {
    const { choice } = this;
    return [
      linkButton("online", t("play online"), addressOf({ find: choice.pool })),
      button("invite", t("invite"), this.#invite),
      linkButton("daily", t("daily deal"), addressOf({ tournament: `daily-${choice.variant.name}` })),
      button("how", t("how to play"), this.#showRules),
    ];
  }

  #moreFields() {
    const { choice, stage } = this;
    /** @type {[string, string][]} */
    const counts = ["1", "2", "3"].slice(0, choice.players - 1).map((count) => [count, count]);
    const target = choice.form.target || String(choice.options.target);
    const saveName = () => this.#name.save(stage.signal).catch(stage.report);
    return [
      choice.shapeField(),
      textField("target", t("target"), target, (typed) => choice.change({ target: typed }), { inputmode: "numeric" }),
      this.#name.field({ onchange: saveName }),
      choice.players > 2 &&
        select("friends", t("friends"), counts, String(this.#friends), (friends) => choice.change({ friends })),
    ];
  }

  #moreWays() {
    return [
      linkButton("tournaments", t("tournaments"), "#tournaments"),
      linkButton("follow", t("real table"), "#follow"),
      button("watch bots", t("watch bots"), () => this.#create({})),
    ];
  }

  get #friends() {
    return Math.min(Number(this.choice.form.friends), this.choice.players - 1);
  }

  #showRules = async () => {
    const { variant, game, options } = this.choice;
    const choice = await ask(titleOf(variant.name), game.rules(options), [
      ["close", t("close")],
      ["lesson", t("start lesson")],
    ]);
    if (choice === "lesson") await this.stage.attempt(() => startLesson(variant, this.stage.signal));
  };

  #invite = async () => {
    if (!recall("name") && this.choice.hasGoodTarget) {
      const name = new NameDraft();
      const answer = await ask(t("invite"), name.field({ autofocus: true }), [
        ["no", t("cancel")],
        ["continue", t("continue")],
      ]);
      if (answer !== "continue") return;
      name.keep();
    }
    // With partners, the first friend sits opposite.
    const seats = (this.choice.hasPartners ? [2, 1, 3] : [1, 2, 3]).slice(0, this.#friends);
    await this.#create({ 0: {}, ...Object.fromEntries(seats.map((seat) => [seat, { open: true }])) });
  };

  /** @param {Record<number, Api.Seat>} people By seat. */
  async #create(people) {
    const { choice, stage } = this;
    if (!choice.hasGoodTarget) {
      const [least, most] = choice.targets;
      if (!this.showsMore) this.#toggleMore();
      byKey("target")?.focus();
      return notice(() => t("target range", { least, most }));
    }
    const request = { rules: choice.rules, seats: choice.seats(people), fairShuffle: 0 in people };
    return stage.attempt(async () => {
      this.#name.keep();
      await createMatch(request, stage.signal);
    });
  }
}
