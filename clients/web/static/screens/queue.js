// Waiting for strangers to play with, alone or with a partner. A bot sits down if none comes soon.

import { requestId, stream } from "../base/api.js";
import { catalogue, optionsOf, poolKind, poolNamed, titleOf } from "../base/catalogue.js";
import { button, el, linkButton, select } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { explain, t, timeWords } from "../base/language.js";
import { Mishap } from "../base/mishap.js";
import { asPlayer, knownPlayer, syncName } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { ratingWords } from "./leaderboard.js";
import { isOnTheClock } from "./news.js";
import { enter } from "./starting.js";
import { deadEnd, linkToShare, NameDraft } from "./widgets.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Stage } from "../base/stage.js" */

const SHORT_WAIT = "15s";

/** @param {Stage} stage @param {string} name @param {URLSearchParams} address */
export async function openQueue(stage, name, address) {
  const pool = poolNamed(name);
  if (!pool) throw new Mishap("no such pool");
  await asPlayer(stage.signal, async (caller) => {
    const [player] = await Promise.all([syncName(caller), inbox.read()]);
    await mindTheClock(stage);
    await new Queue(stage, pool, address.get("party") ?? undefined, player, caller).find(SHORT_WAIT);
  });
}

/** A second match would leave the first one's clock running, so that has to be asked for. @param {Stage} stage */
function mindTheClock(stage) {
  const running = () => inbox.unfinished.find(isOnTheClock);
  return new Promise((goOn) => {
    if (!running()) return goOn(undefined);
    inbox.follow(stage.signal, () => running() || location.replace("#"));
    return stage.present(() => ({
      title: t("play online"),
      body: el(
        "div",
        { class: "panel centred" },
        el("h2", {}, t("clock title")),
        el("p", {}, t("clock warning")),
        linkButton("resume", t("resume"), addressOf({ match: running()?.matchId }), "primary large"),
        button("anyway", t("find another anyway"), () => goOn(undefined)),
      ),
    }));
  });
}

/** @param {Api.Pool} pool */
function poolTerms({ clock = {}, turnTimeout = "", rated }) {
  const [initial, increment, most] = [clock.initial, clock.increment, turnTimeout].map((time) =>
    parseFloat(time ?? "0"),
  );
  return `${t(rated ? "rated terms" : "unrated terms")} ${t("clock terms", { initial: timeWords(initial), increment, most })}`;
}

class Queue {
  #began = performance.now();
  /** The server's latest word, and when it came. @type {Api.Response<"FindMatch"> & {at?: number}} */
  #news = {};
  /** @type {string | undefined} */
  #botAfter;
  #asking = new AbortController();
  #name = new NameDraft();

  /** @param {Stage} stage @param {Api.Pool} pool @param {string | undefined} party @param {Api.Player} player @param {Caller} caller */
  constructor(stage, pool, party, player, caller) {
    this.stage = stage;
    this.pool = pool;
    this.party = party;
    this.player = player;
    this.caller = caller;
    stage.every(500, stage.draw);
    stage.signal.addEventListener("abort", () => this.#asking.abort());
  }

  /** A second request takes the place of the first in the queue. @param {string | undefined} botAfter */
  async find(botAfter) {
    this.#asking.abort();
    this.#asking = new AbortController();
    this.#botAfter = botAfter;
    this.#news.at = undefined;
    this.stage.present(this.#drawing);
    const { signal } = this.#asking;
    const request = { pool: this.pool.name, party: this.party, botAfter, requestId: requestId() };
    const queue = addressOf({ find: this.pool.name, party: this.party });
    try {
      // A hidden page leaves the queue, or a match with a clock could begin unseen.
      for await (const news of stream("FindMatch", () => request, { ...this.caller, signal, mayRest: () => true })) {
        const { matchId } = news;
        if (matchId)
          return enter({ matchId, seated: true, playerId: knownPlayer()?.id, fresh: true, queue }, "replace");
        this.#news = { ...news, at: performance.now() };
        this.stage.draw();
      }
    } catch (error) {
      if (!signal.aborted && !this.stage.signal.aborted) throw error;
    }
  }

  /** @param {string | undefined} botAfter */
  #findAgain(botAfter) {
    this.find(botAfter).catch((error) => this.stage.present(() => deadEnd(explain(error))));
  }

  #drawing = () => {
    const { stage, pool, party, player } = this;
    const rating = player.ratings?.find((each) => each.pool === pool.name);
    const kin = catalogue.pools.filter(({ preset }) => preset === pool.preset);
    const forPairs = [pool, ...kin.filter((each) => optionsOf(each).deals), ...kin].find(
      (each) => optionsOf(each).partnerships,
    );
    /** @type {[string, string][]} */
    const names = (party ? [pool] : kin).map((each) => [each.name ?? "", poolKind(each)]);
    const waitOn = button(
      "no bot",
      t("wait for people"),
      Boolean(this.#botAfter) && (() => this.#findAgain(undefined)),
    );
    const body = el(
      "div",
      { class: "panel centred queue" },
      el("h2", {}, t(this.#news.awaitingPartner ? "waiting for partner" : party ? "finding as a pair" : "finding")),
      this.#news.awaitingPartner
        ? linkToShare("party-link", t("party link"), { find: pool.name, party })
        : this.#progress(),
      el(
        "div",
        { class: "pairs ways" },
        !this.#news.awaitingPartner && [button("bot instead", t("bot instead"), () => this.#findAgain("0.1s")), waitOn],
      ),
      select("pool", titleOf(pool.preset ?? ""), names, pool.name ?? "", (find) =>
        location.replace(addressOf({ find })),
      ),
      el("small", {}, rating && `${t("your rating")}: ${ratingWords(rating)}. `, poolTerms(pool)),
      !player.name && this.#name.form(stage),
      el(
        "div",
        { class: "pairs ways" },
        !party &&
          forPairs &&
          button("partner", t("with a partner"), () =>
            location.replace(addressOf({ find: forPairs.name, party: requestId() })),
          ),
        linkButton("cancel", t("cancel"), "#"),
      ),
    );
    return { title: t("play online"), body };
  };

  #progress() {
    const { waiting = 1, penalty, botIn, at = 0 } = this.#news;
    const others = waiting - (this.party ? 2 : 1);
    const now = performance.now();
    const isPartnerPatient = Boolean(this.party && this.#botAfter && at && !botIn);
    const countsDown = this.#botAfter && !isPartnerPatient;
    const left = botIn && at ? parseFloat(botIn) - (now - at) / 1000 : parseFloat(this.#botAfter ?? "");
    return [
      el("p", {}, t(penalty ? "kept out" : others > 0 ? "others waiting" : "nobody waiting", { count: others })),
      isPartnerPatient && el("p", {}, t("partner waits")),
      el("p", {}, t(countsDown ? "bot in" : "waited")),
      el(
        "p",
        { class: "figure", role: "timer" },
        timeWords(countsDown ? left : Math.floor((now - this.#began) / 1000)),
      ),
    ];
  }
}
