// One tournament: the way to its next board, the player's results beside the others', and the standings.

import { levelName, termsOf } from "../base/catalogue.js";
import { button, el, linkButton } from "../base/dom.js";
import { inbox } from "../base/inbox.js";
import { percent, signed, t } from "../base/language.js";
import { recall } from "../base/memory.js";
import { callAsPlayer } from "../base/player.js";
import { addressOf } from "../base/stage.js";
import { isolated, joined } from "../table/phrases.js";
import { nameAndTag, personRow } from "./people.js";
import { playBoard } from "./starting.js";
import { closingWords, isOpen, keepCode, tournamentName } from "./tournaments.js";
import { firstOf, Listing, linkTo, linkToShare, NameDraft, textToShare } from "./widgets.js";

/** @import { Stage } from "../base/stage.js" */

/** @typedef {Api.Response<"GetStandings">} Standings */

/** Others' results are not announced, and what `expert` scored takes a moment to work out. */
const LOOK_AGAIN_MS = 15_000;
const EXPERT_MS = 1500;
const CODE = /^\w{4}-\w{4}-\w{4}$/;

const scoreWords = (/** @type {number | undefined} */ score) => (score === undefined ? "–" : signed(Math.round(score)));

/** @param {Standings} standings */
function rankWords({ own = {}, entrants = 0 }) {
  const rank = t("rank of", { rank: own.rank, entrants });
  return entrants > 1 ? `${rank} · ${percent((own.percent ?? 0) / 100)}` : rank;
}

/** @param {Standings} standings */
function boardsSheet({ tournament = {}, own = {}, boards = [] }) {
  const heads = ["you", "average", "best", "level expert"].map((key) => el("th", { scope: "col" }, t(key)));
  const rows = boards.map(({ board = 1, meanScore, bestScore, expertsScore }) => {
    const score = own.results?.find((result) => result.board === board)?.score;
    const matchId = tournament.matchIds?.[board - 1];
    const name = t("board", { number: board });
    const label = matchId ? el("a", { href: addressOf({ match: matchId }), "data-key": `board-${board}` }, name) : name;
    const cells = [score, meanScore, bestScore, expertsScore].map((each) => el("td", {}, scoreWords(each)));
    return el("tr", {}, el("th", { scope: "row" }, label), cells);
  });
  const sheet = el("table", { class: "sheet boards" }, el("tr", {}, el("td"), heads), rows);
  return rows.length > 0 && [sheet, el("small", {}, t("score is"))];
}

/** It has no card in it. @param {Standings} standings @param {string} link */
function resultToShare(standings, link) {
  const { tournament = {}, own = {} } = standings;
  const scores = (own.results ?? []).map(({ score }) => scoreWords(score)).join(" ");
  const text = `${tournamentName(tournament)}: ${scores} · ${rankWords(standings)} ${link}`;
  return textToShare("result", t("share result"), text);
}

/** @param {Stage} stage @param {Api.Standing} standing @param {number} boards */
function row(stage, { rank, player, percent: share = 0, boardsFinished = 0, results }, boards) {
  const progress = boards > 1 ? `${boardsFinished} / ${boards}` : results && scoreWords(results[0].score);
  const name = player ? nameAndTag(player) : el("em", {}, t("deleted player"));
  const content = [el("span", {}, rank), name, el("small", {}, progress), el("strong", {}, percent(share / 100))];
  return personRow(stage, player, "rank", content);
}

/** @param {Stage} stage @param {string} subject Its id or its code. */
export async function openStandings(stage, subject) {
  const { signal } = stage;
  const which = CODE.test(subject) ? { code: subject } : { tournamentId: subject };
  const name = new NameDraft();
  const hadName = Boolean(recall("name"));
  let expertsTimer = 0;
  const play = () => {
    name.keep();
    return playBoard(which, signal);
  };

  const listing = new Listing(stage, async (count) => {
    /** @type {Standings} */
    let standings = {};
    const { found, hasMore } = await firstOf(count, async (page) => {
      standings = await callAsPlayer("GetStandings", { ...which, ...page }, signal);
      return [standings.standings, standings.nextPageToken];
    });
    const { tournament = {}, own } = standings;
    const { id = "", daily, rules = {}, players = 0, level, boards = 0, boardsFinished = 0, openToAll } = tournament;
    if (which.code) keepCode(id, which.code);
    clearTimeout(expertsTimer);
    const awaitsExpert = standings.boards?.some(({ scores, expertsScore }) => scores && expertsScore === undefined);
    if (awaitsExpert && isOpen(tournament)) expertsTimer = setTimeout(lookAgain, EXPERT_MS);
    const code = recall("codes")?.[id];
    const address = { tournament: code ?? (daily ? `daily-${daily}` : openToAll ? id : undefined) };
    const mayPlay = isOpen(tournament) && boardsFinished < boards;
    const isFurtherDown = own && !found.some(({ player }) => player?.id === own.player?.id);

    return () => {
      const next = boards > 1 ? t("play board", { number: boardsFinished + 1, boards }) : t("play the deal");
      const terms = [
        boards > 1 && `${t("tournament boards")}: ${boards}`,
        termsOf(rules, players),
        levelName(level?.name ?? ""),
        closingWords(tournament),
      ];
      const invitation = code && isOpen(tournament) && linkToShare("tournament-link", t("tournament link"), address);
      const body = el(
        "div",
        { class: "panel top" },
        el("h2", {}, isolated(tournamentName(tournament))),
        el("small", {}, joined(terms)),
        !own && el("p", {}, t("tournament terms")),
        own && el("p", { class: "figure", "data-key": "own rank" }, rankWords(standings)),
        !hadName && mayPlay && name.field(),
        mayPlay && button("play board", next, () => stage.attempt(play), { class: "primary large" }),
        boardsSheet(standings),
        own && !mayPlay && resultToShare(standings, address.tournament ? linkTo(address) : ""),
        !own && invitation,
        found.length > 0 && el("h2", {}, t("standings")),
        el(
          "div",
          { class: "ranks" },
          [...found, ...(isFurtherDown ? [own] : [])].map((each) => row(stage, each, boards)),
        ),
        hasMore && listing.moreButton(),
        own && [!hadName && !mayPlay && name.form(stage), invitation],
        linkButton("tournaments", t("all tournaments"), "#tournaments"),
      );
      return { title: t(daily ? "daily deal" : "tournament"), body };
    };
  });
  function lookAgain() {
    if (!document.hidden && !signal.aborted) listing.reload();
  }
  await listing.load();
  inbox.follow(signal, listing.reload);
  stage.every(LOOK_AGAIN_MS, lookAgain);
}
