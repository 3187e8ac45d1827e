// Which screen the address asks for. What an address carries is after the #, which no server or log sees.

import { connection, isRefusal } from "./base/api.js";
import { loadCatalogue } from "./base/catalogue.js";
import { closeDialogs, notice } from "./base/dialogs.js";
import { linkButton } from "./base/dom.js";
import { inbox } from "./base/inbox.js";
import { explain, language, loadLanguage, t } from "./base/language.js";
import { ignoreSlips } from "./base/slips.js";
import { fieldsIn, Stage } from "./base/stage.js";
import { openCoach } from "./coach/coach.js";
import { openSetUp } from "./coach/set-up.js";
import { openChallenge, openJoining, openWatching } from "./screens/joining.js";
import { openLeaderboard } from "./screens/leaderboard.js";
import { openLobby } from "./screens/lobby.js";
import { openMatch } from "./screens/match.js";
import { openMatches } from "./screens/matches.js";
import { drawNews } from "./screens/news.js";
import { openPeople } from "./screens/people.js";
import { openDeviceLink, openProfile } from "./screens/profile.js";
import { openQueue } from "./screens/queue.js";
import { openReplay } from "./screens/replay.js";
import { openCoachsReview, openReview } from "./screens/review.js";
import { openStandings } from "./screens/standings.js";
import { openTournaments } from "./screens/tournaments.js";
import { deadEnd } from "./screens/widgets.js";

/** @type {Record<string, (stage: Stage, subject: string, address: URLSearchParams) => unknown>} */
const SCREENS = {
  match: openMatch,
  join: openJoining,
  challenge: openChallenge,
  watch: openWatching,
  find: openQueue,
  replay: openReplay,
  review: openReview,
  tournament: openStandings,
  tournaments: openTournaments,
  follow: openSetUp,
  coach: openCoach,
  "coach-review": openCoachsReview,
  matches: openMatches,
  people: openPeople,
  leaderboard: openLeaderboard,
  profile: openProfile,
  player: openDeviceLink,
};
/** These are as good for the next player as for one who has just been deleted. */
const FOR_ANYONE = ["join", "watch", "tournament", "follow", "coach", "coach-review"];

let leaving = new AbortController();
let screenName = "";

function newStage() {
  leaving.abort();
  leaving = new AbortController();
  closeDialogs();
  notice();
  return new Stage(leaving.signal);
}

async function route() {
  const stage = newStage();
  const address = fieldsIn(location.hash);
  const name = Object.keys(SCREENS).find((each) => address.has(each));
  screenName = name ?? "";
  try {
    await loadCatalogue(stage.signal);
    drawNews();
    await (name ? SCREENS[name](stage, address.get(name) ?? "", address) : openLobby(stage));
  } catch (error) {
    const toProfile = () => isRefusal(error, "PLAYER_BANNED") && linkButton("profile", t("profile"), "#profile");
    if (!stage.signal.aborted) newStage().present(() => deadEnd(explain(error), toProfile()));
  }
}

function startAfresh() {
  if (screenName === "player") return;
  if (!FOR_ANYONE.includes(screenName)) history.replaceState(null, "", "#");
  route();
}

let isLost = false;
connection.addEventListener("lost", () => {
  isLost = true;
  notice(() => t("reconnecting"), "lasting");
});
connection.addEventListener("found", () => {
  if (isLost) notice();
  isLost = false;
});

ignoreSlips();
await loadLanguage(language);
addEventListener("hashchange", route);
addEventListener("player", () => inbox.watch());
addEventListener("deleted", startAfresh);
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key !== "player") return;
  inbox.watch(); // another tab has changed the player
  if (!newValue) dispatchEvent(new Event("deleted"));
  else if (oldValue) startAfresh();
});
inbox.watch();
route();
