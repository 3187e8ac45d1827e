// The bar at the top, and which screen the address asks for.

import { call, connection } from "./api.js";
import { ask, button, el, notice, show } from "./dom.js";
import { PACES } from "./events.js";
import { watchLink } from "./invite.js";
import { explain, language, LANGUAGES, setLanguage, t } from "./language.js";
import { Joining, Lobby, titleOf } from "./lobby.js";
import { Match } from "./match.js";
import { keep, keepTicket, recall, ticketFor } from "./memory.js";
import { showRules } from "./rules.js";

const screen = document.getElementById("screen");
let page;
let leaving = new AbortController();
let online = true;

function drawBar() {
  const view = page?.view;
  const languages = Object.entries(LANGUAGES).map(([code, words]) => el("option", { value: code, lang: code, selected: code === language }, words.language));
  const translate = (event) => {
    setLanguage(event.target.value);
    drawBar();
    page?.draw();
  };
  document.title = view ? `${titleOf(view.game)} · cardtable` : "cardtable";
  show(
    document.getElementById("bar"),
    el("a", { href: "#", class: "home", "data-key": "home", "aria-label": t("new match") }, view ? `‹ ${titleOf(view.game)}` : "cardtable"),
    view && button("rules", t("rules"), () => showRules(view.game, view.rules)),
    view && button("menu", t("menu"), showMenu),
    el("select", { "data-key": "language", "aria-label": t("choose language"), onchange: translate }, languages),
  );
}

async function showMenu() {
  const match = page;
  const paces = Object.keys(PACES).map((pace) => el("option", { value: pace, selected: pace === (recall("pace") ?? "normal") }, t(`pace ${pace}`)));
  const body = [el("label", {}, t("pace"), el("select", { "data-key": "pace", onchange: (event) => keep("pace", event.target.value) }, paces)), match.ticket.spectatorToken && watchLink(match.ticket)];
  const choices = [...(match.canResign ? [["resign", t("resign")]] : []), ["close", t("close")]];
  if ((await ask(t("menu"), body, choices)) === "resign") await match.resign();
}

async function open(wanted, signal) {
  if (wanted.has("watch")) {
    const matchId = wanted.get("watch");
    if (!ticketFor(matchId)) keepTicket({ matchId, token: wanted.get("token") });
    location.replace(`#${new URLSearchParams({ match: matchId })}`);
  } else if (wanted.has("match")) {
    const ticket = ticketFor(wanted.get("match"));
    if (!ticket) throw new Error(t("error TOKEN_MISSING"));
    page = new Match(ticket, screen, signal, drawBar);
    await page.follow();
  } else {
    page = wanted.has("join") ? new Joining(wanted.get("join"), screen, signal) : new Lobby((await call("ListGames", {}, "", signal)).games, screen, signal);
    page.draw();
  }
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  page = undefined;
  notice("");
  show(screen);
  drawBar();
  try {
    await open(new URLSearchParams(location.hash.slice(1)), signal);
  } catch (error) {
    if (signal.aborted) return;
    leaving.abort();
    show(screen, el("div", { class: "panel" }, el("p", { role: "alert" }, explain(error)), el("a", { class: "button primary", href: "#" }, t("new match"))));
  }
}

connection.onChange = (up) => {
  if (!up || !online) notice(up ? "" : t("reconnecting"));
  online = up;
};
addEventListener("hashchange", route);
route();
