// Which screen the address asks for. What an address carries is after the #, which no server or log sees.

import { connection } from "./base/api.js";
import { loadCatalogue } from "./base/catalogue.js";
import { closeDialogs, notice } from "./base/dialogs.js";
import { el, linkButton } from "./base/dom.js";
import { explain, t } from "./base/language.js";
import { ignoreSlips } from "./base/slips.js";
import { Stage } from "./base/stage.js";
import { openJoining, openWatching } from "./screens/joining.js";
import { openLeaderboard } from "./screens/leaderboard.js";
import { openLobby } from "./screens/lobby.js";
import { openMatch } from "./screens/match.js";
import { openMatches } from "./screens/matches.js";
import { openDeviceLink, openProfile } from "./screens/profile.js";
import { openQueue } from "./screens/queue.js";
import { openReplay } from "./screens/replay.js";
import { openReview } from "./screens/review.js";

/** @type {Record<string, (stage: Stage, subject: string, address: URLSearchParams) => unknown>} */
const SCREENS = {
  match: openMatch,
  join: openJoining,
  watch: openWatching,
  find: openQueue,
  replay: openReplay,
  review: openReview,
  matches: openMatches,
  leaderboard: openLeaderboard,
  profile: openProfile,
  player: openDeviceLink,
};

let leaving = new AbortController();

function newStage() {
  leaving.abort();
  leaving = new AbortController();
  closeDialogs();
  notice("");
  return new Stage(leaving.signal);
}

async function route() {
  const stage = newStage();
  const address = new URLSearchParams(location.hash.slice(1));
  const name = Object.keys(SCREENS).find((each) => address.has(each));
  try {
    await loadCatalogue(stage.signal);
    await (name ? SCREENS[name](stage, address.get(name) ?? "", address) : openLobby(stage));
  } catch (error) {
    if (stage.signal.aborted) return;
    newStage().present(() => {
      const words = el("p", { role: "alert" }, explain(error));
      return { body: el("div", { class: "panel" }, words, linkButton("lobby", t("new match"), "#", "primary")) };
    });
  }
}

let isLost = false;
connection.addEventListener("lost", () => {
  isLost = true;
  notice(t("reconnecting"));
});
connection.addEventListener("found", () => {
  if (isLost) notice("");
  isLost = false;
});
addEventListener("hashchange", route);
ignoreSlips();
route();
