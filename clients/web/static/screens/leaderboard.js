// A pool's best players, and the player's own rating in it.

import { call } from "../base/api.js";
import { catalogue, poolName } from "../base/catalogue.js";
import { button, classes, el, linkButton, select } from "../base/dom.js";
import { t } from "../base/language.js";
import { asPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { playerPanel } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** As in chess, a question mark says that it is still unsure. @param {Api.Rating} rating */
export const ratingWords = ({ rating = 0, provisional }) => `${rating}${provisional ? "?" : ""}`;

/** @param {Api.Rating} rating */
export const ratingRecord = ({ matches = 0, wins = 0 }) => t("won of", { wins, matches });

/** @param {Stage} stage @param {string} asked */
export async function openLeaderboard(stage, asked) {
  const { player: me = {} } = await asPlayer(stage.signal, (caller) => call("GetPlayer", {}, caller));
  const mostPlayed = me.ratings?.toSorted((a, b) => (b.matches ?? 0) - (a.matches ?? 0))[0];
  const pool = asked || mostPlayed?.pool || "tabinet/2";
  const own = me.ratings?.find((rating) => rating.pool === pool);
  const get = (/** @type {Api.Request<"GetLeaderboard">} */ request) =>
    asPlayer(stage.signal, (caller) => call("GetLeaderboard", { pool, ...request }, caller));
  let { entries = [], nextPageToken } = await get({});
  const isRanked = own && !own.provisional;
  const around = (isRanked && (await get({ aroundPlayerId: me.id, pageSize: 3 })).entries) || [];

  const more = async () => {
    const page = await get({ pageToken: nextPageToken });
    entries = [...entries, ...(page.entries ?? [])];
    nextPageToken = page.nextPageToken;
  };
  const rows = () =>
    [...entries, ...around.filter(({ rank = 0 }) => rank > entries.length)].map(({ rank, player = {} }) =>
      el(
        "li",
        { class: classes("rank", player.id === me.id && "gold") },
        el("span", {}, rank),
        el("bdi", { class: "name" }, player.name || t("player")),
        el("small", {}, `#${player.tag}`),
        el("strong", {}, player.ratings?.[0].rating),
      ),
    );
  const ownRating = () => {
    if (!own) return el("p", {}, t("no rating"));
    const figure = el("strong", { "data-key": "rating" }, ratingWords(own));
    return [
      el("p", {}, `${t("your rating")}: `, figure, ` · ${ratingRecord(own)}`),
      !isRanked && el("small", {}, t("provisional")),
    ];
  };
  /** @returns {[string, string][]} */
  const pools = () => catalogue.pools.map((each) => [each, poolName(each)]);

  stage.present(() =>
    playerPanel(
      "leaderboard",
      select("pool", t("game"), pools(), pool, (chosen) => location.replace(addressOf({ leaderboard: chosen }))),
      ownRating(),
      entries.length ? el("ol", { class: "ranks" }, rows()) : el("p", {}, t("empty board")),
      nextPageToken && button("more", t("show more"), () => stage.attempt(more)),
      linkButton("online", t("play online"), addressOf({ find: pool }), "primary"),
    ),
  );
}
