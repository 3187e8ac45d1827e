// Waiting for strangers to play a rated match with.

import { requestId, stream } from "../base/api.js";
import { poolName } from "../base/catalogue.js";
import { button, el, linkButton } from "../base/dom.js";
import { t } from "../base/language.js";
import { asPlayer, knownPlayer, syncName } from "../base/player.js";
import { timeWords } from "../table/status.js";
import { ratingWords } from "./leaderboard.js";
import { enter } from "./starting.js";
import { savedNameField } from "./widgets.js";

/** @import { Caller } from "../base/api.js" */
/** @import { Stage } from "../base/stage.js" */

/** @param {Stage} stage @param {string} pool */
export const openQueue = (stage, pool) => asPlayer(stage.signal, (caller) => wait(stage, pool, caller));

/** @param {Stage} stage @param {string} pool @param {Caller} caller */
async function wait(stage, pool, caller) {
  const player = await syncName(caller);
  const rating = player.ratings?.find((each) => each.pool === pool);
  const began = performance.now();
  let others = 0;
  let isKeptOut = false;
  let asking = new AbortController();

  /** A second request takes the place of the first in the queue. @param {string} [botAfter] */
  const find = async (botAfter) => {
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    const request = { pool, botAfter, requestId: requestId() };
    try {
      for await (const { matchId, waiting = 0, penalty } of stream("FindMatch", () => request, { ...caller, signal })) {
        if (matchId) return enter({ matchId, seated: true, playerId: knownPlayer()?.id, fresh: true }, "replace");
        isKeptOut = Boolean(penalty);
        others = waiting - 1;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };

  const findBot = () =>
    find("0.1s").catch((error) => {
      find().catch(stage.report);
      throw error;
    });

  const ticking = setInterval(stage.draw, 1000);
  stage.signal.addEventListener("abort", () => {
    clearInterval(ticking);
    asking.abort();
  });
  stage.present(() => ({
    title: t("play online"),
    body: el(
      "div",
      { class: "panel centred" },
      el("h2", {}, t("finding")),
      el("p", {}, poolName(pool)),
      el("p", { class: "figure", role: "timer" }, timeWords(Math.floor((performance.now() - began) / 1000))),
      el("p", {}, t(isKeptOut ? "kept out" : others > 0 ? "others waiting" : "nobody waiting", { count: others })),
      el("small", {}, rating && `${t("your rating")}: ${ratingWords(rating)}. `, t("rated terms")),
      !player.name && savedNameField(stage, caller),
      button("bot instead", t("bot instead"), () => stage.attempt(findBot)),
      linkButton("cancel", t("cancel"), "#"),
    ),
  }));
  await find();
}
