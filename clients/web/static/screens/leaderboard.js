// A pool's best players, and the player's own rating in it.

import { catalogue, poolName } from "../base/catalogue.js";
import { el, linkButton, select } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { t } from "../base/language.js";
import { callAsPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { Choice } from "./choice.js";
import { nameAndTag, personRow } from "./people.js";
import { firstOf, Listing, playerPanel } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** As in chess, a question mark says that it is still unsure. @param {Api.Rating} rating */
export const ratingWords = ({ rating = 0, provisional }) => `${rating}${provisional ? "?" : ""}`;

/** @param {{matches?: number, wins?: number}} record */
export const recordWords = ({ matches = 0, wins = 0 }) => t("won of", { wins, matches });

/** @param {Api.Rating | undefined} own */
function ownRating(own) {
  if (!own) return el("p", {}, t("no rating"));
  const figure = el("strong", { "data-key": "rating" }, ratingWords(own));
  return [
    el("p", {}, `${t("your rating")}: `, figure, ` · ${recordWords(own)}`),
    own.provisional && el("small", {}, t("provisional")),
  ];
}

/** @param {Stage} stage @param {string} asked */
export async function openLeaderboard(stage, asked) {
  const { signal } = stage;
  const listing = new Listing(stage, async (count) => {
    const { player: me = {} } = await callAsPlayer("GetPlayer", {}, signal);
    const mostPlayed = me.ratings?.toSorted((a, b) => (b.matches ?? 0) - (a.matches ?? 0))[0];
    const pool = asked || mostPlayed?.pool || new Choice().pool;
    const own = me.ratings?.find((rating) => rating.pool === pool);
    const { found, hasMore } = await firstOf(count, async (page) => {
      const { entries, nextPageToken } = await callAsPlayer("GetLeaderboard", { pool, ...page }, signal);
      return [entries, nextPageToken];
    });
    const isFurtherDown = (own?.rank ?? 0) > found.length;
    const near = isFurtherDown
      ? await callAsPlayer("GetLeaderboard", { pool, aroundPlayerId: me.id, pageSize: 3 }, signal)
      : {};
    const entries = [...found, ...(near.entries ?? []).filter(({ rank = 0 }) => rank > found.length)];
    return () => {
      const rows = entries.map(({ rank, player = {} }) =>
        personRow(stage, player, "rank", [
          el("span", {}, rank),
          nameAndTag(player),
          el("strong", {}, player.ratings?.[0].rating),
        ]),
      );
      /** @type {[string, string][]} */
      const pools = catalogue.pools.flatMap(({ name = "", rated }) => (rated ? [[name, poolName(name)]] : []));
      return playerPanel(
        "leaderboard",
        select("pool", t("game"), pools, pool, (chosen) => location.replace(addressOf({ leaderboard: chosen }))),
        ownRating(own),
        rows.length ? el("div", { class: "ranks" }, rows) : el("p", {}, t("empty board")),
        hasMore && listing.moreButton(),
        linkButton("online", t("play online"), addressOf({ find: pool }), "primary"),
      );
    };
  });
  await listing.load();
  inbox.follow(signal, listing.reload);
}
