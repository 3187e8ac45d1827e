// Choosing a match, and joining one.

import { call, connection, requestId } from "./api.js";
import { cardFor } from "./cards.js";
import { button, el, notice, show } from "./dom.js";
import { explain, t } from "./language.js";
import { keep, keepTicket, recall, unfinishedTicket } from "./memory.js";
import { showRules } from "./rules.js";

const LEVELS = ["easy", "medium", "hard", "expert"];
const EMBLEMS = { binoklis: ["QS", "JD"], tabinet: ["TH", "2C"] };
const TITLES = { binoklis: "Binoklis", tabinet: "Tabinet", tablic: "Tablić", pinochle: "Pinochle" };
const TARGETS = { binoklis: [10, 10000], tabinet: [1, 1000] };

export const titleOf = (name) => TITLES[name] ?? name;

const field = (label, control) => el("label", {}, t(label), control);
const nameField = () => field("your name", el("input", { "data-key": "name", maxlength: 40, autocomplete: "nickname", value: recall("name"), oninput: (event) => keep("name", event.target.value.trim()) }));

function enter(ticket, replace) {
  keepTicket({ ...ticket, fresh: true });
  location[replace ? "replace" : "assign"](`#match=${ticket.matchId}`);
}

export class Lobby {
  form = { game: "tabinet", preset: "", players: "2", level: "medium", friends: "1", ...recall("lobby") };

  constructor(games, screen, signal) {
    Object.assign(this, { games: games.filter((game) => game.name in EMBLEMS), screen, signal });
  }

  get #game() {
    return this.games.find((game) => game.name === this.form.game) ?? this.games[0];
  }

  get #variant() {
    return this.#game.presets?.find((preset) => preset.name === this.form.preset) ?? { ...this.#game, rules: this.#game.defaultRules };
  }

  get #rules() {
    const usual = this.#variant.rules[this.#game.name];
    return { ...usual, target: Number(this.form.target || usual.target), partnerships: this.form.players === "pairs" };
  }

  get #players() {
    return this.form.players === "pairs" ? 4 : Number(this.form.players);
  }

  #change(fields) {
    Object.assign(this.form, fields);
    if (!this.#variant.playerCounts.includes(this.#players)) this.form.players = "2";
    this.form.friends = String(Math.min(this.form.friends, this.#players - 1));
    keep("lobby", this.form);
    this.draw();
  }

  #select(name, label, options, alsoSet) {
    const choices = options.map(([value, words]) => el("option", { value, selected: value === this.form[name] }, words));
    return field(label, el("select", { "data-key": name, onchange: (event) => this.#change({ [name]: event.target.value, ...alsoSet }) }, choices));
  }

  draw = () => {
    const [game, counts, unfinished] = [this.#game, this.#variant.playerCounts, unfinishedTicket()];
    const [min, max] = TARGETS[game.name];
    const tile = ({ name }) => {
      const emblem = el("span", { class: "emblem", "aria-hidden": "true" }, EMBLEMS[name].map((card) => cardFor(card)));
      const choose = () => this.#change({ game: name, preset: "", target: "" });
      return button(name, [emblem, el("strong", {}, titleOf(name)), el("small", {}, t(`about ${name}`))], choose, { "aria-pressed": String(name === game.name) });
    };
    const target = el("input", { "data-key": "target", type: "number", min, max, value: this.#rules.target, oninput: () => (this.form.target = target.value) });
    const start = (key, occupantOf, more) => button(key, t(key), () => target.reportValidity() && this.#create(occupantOf), more);
    const [bot, me] = [{ bot: { name: this.form.level } }, () => ({ name: recall("name") })];
    // With partners, the first friend sits opposite.
    const friends = (this.form.players === "pairs" ? [2, 1, 3] : [1, 2, 3]).slice(0, this.form.friends);
    show(
      this.screen,
      el(
        "div",
        { class: "panel" },
        el("h1", { class: "unseen" }, t("new match")),
        unfinished && el("a", { class: "button gold", href: `#match=${unfinished.matchId}` }, t("resume")),
        el("div", { class: "games" }, this.games.map(tile)),
        el(
          "div",
          { class: "fields" },
          this.#select("preset", "rules", [["", t("usual rules")], ...(game.presets ?? []).map(({ name }) => [name, titleOf(name)])], { target: "" }),
          field("target", target),
          this.#select("players", "players", [...counts.map((count) => [String(count), count]), ...(counts.includes(4) ? [["pairs", t("pairs")]] : [])]),
          this.#select("level", "level", LEVELS.map((level) => [level, t(`level ${level}`)])),
          nameField(),
          this.#players > 2 && this.#select("friends", "friends", ["1", "2", "3"].slice(0, this.#players - 1).map((count) => [count, count])),
          this.needsKey && field("api key", el("input", { type: "password", "data-key": "api-key", value: connection.apiKey, oninput: (event) => (connection.apiKey = event.target.value.trim()) })),
        ),
        start("play", (seat) => (seat ? bot : me()), { class: "primary large" }),
        el(
          "div",
          { class: "ways" },
          start("invite", (seat) => (friends.includes(seat) ? { open: true } : seat ? bot : me())),
          el("a", { class: "button", href: "#join=" }, t("have a code")),
          start("watch bots", () => bot),
          button("how", t("how to play"), () => showRules(game.name, this.#rules)),
        ),
      ),
    );
  };

  async #create(occupantOf) {
    if (this.creating) return;
    this.creating = true;
    const seats = Array.from({ length: this.#players }, (_, seat) => occupantOf(seat));
    try {
      const request = { rules: { [this.#game.name]: this.#rules }, seats, requestId: requestId() };
      const { matchId, seatTokens, spectatorToken, inviteCode } = await call("CreateMatch", request, "", this.signal);
      enter({ matchId, token: seatTokens[0] || spectatorToken, seated: Boolean(seatTokens[0]), spectatorToken, inviteCode });
    } catch (error) {
      if (this.signal.aborted) return;
      this.needsKey ||= error.reason?.startsWith("API_KEY");
      notice(explain(error));
      this.draw();
    } finally {
      this.creating = false;
    }
  }
}

export class Joining {
  #requests = new Map(); // pressing again must not take a second seat

  constructor(code, screen, signal) {
    Object.assign(this, { code, screen, signal });
  }

  draw = () => {
    const code = el("input", { "data-key": "code", required: true, autocapitalize: "characters", autocomplete: "off", value: this.code, oninput: () => (this.code = code.value) });
    const form = el("form", { class: "panel", onsubmit: (event) => this.#join(event) }, el("h1", {}, t("join title")), el("div", { class: "fields" }, field("invite code", code), nameField()), el("button", { class: "primary large", "data-key": "join" }, t("join")));
    show(this.screen, form);
  };

  async #join(event) {
    event.preventDefault();
    const wanted = { inviteCode: this.code, name: recall("name") };
    const key = JSON.stringify(wanted);
    if (!this.#requests.has(key)) this.#requests.set(key, requestId());
    try {
      const { matchId, seatToken } = await call("JoinMatch", { ...wanted, requestId: this.#requests.get(key) }, "", this.signal);
      enter({ matchId, token: seatToken, seated: true, inviteCode: this.code }, true);
    } catch (error) {
      if (!this.signal.aborted) notice(explain(error));
    }
  }
}
