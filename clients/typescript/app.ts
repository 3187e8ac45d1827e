// What an app does: sign in, play now, list my matches, hear whose turn it is, and show the leaderboard.
// npm install && npm run app [-- URL]. Apart from `process`, the same code runs in a browser.
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { MatchService } from "./gen/cardtable/v1/match_service_pb.js";
import { NoticeKind, PlayerService } from "./gen/cardtable/v1/player_service_pb.js";

const transport = createConnectTransport({ baseUrl: process.argv[2] ?? "http://localhost:8080" });
const players = createClient(PlayerService, transport);
const matches = createClient(MatchService, transport);

// Keep the token on the device. An app with a sign-in of its own sends its JWT instead.
const { player, playerToken } = await players.createPlayer({ name: "Me", requestId: crypto.randomUUID() });
const asMe = { headers: { authorization: `Bearer ${playerToken}` } };

let matchId = "";
const wanted = { preset: "tabinet", botAfter: { seconds: 1n }, requestId: crypto.randomUUID() };
for await (const progress of players.findMatch(wanted, asMe)) {
  matchId = progress.matchId;
  console.log(matchId ? "Found a match" : `Waiting, with ${progress.waiting} in the queue`);
}
await matches.cut({ matchId, cut: crypto.getRandomValues(new Uint8Array(16)) }, asMe);

for (const summary of (await players.listPlayerMatches({}, asMe)).matches) {
  console.log("My match:", summary.pool, summary.toMove === summary.seat ? "my turn" : "their turn");
}

// These come while the app is open. While it is closed, a webhook tells your server when to send a push.
const leaving = new AbortController();
playing: for await (const { notices } of players.watchPlayer({}, { ...asMe, signal: leaving.signal })) {
  for (const { kind, match } of notices) {
    if (kind === NoticeKind.MATCH_ENDED) {
      console.log("My rating moved by", match?.ratingChange);
      break playing;
    }
    if (kind !== NoticeKind.YOUR_TURN) continue;
    const { state } = await matches.getState({ matchId }, asMe);
    const move = state?.legalMoves.at(-1);
    if (!move) continue;
    await matches.makeMove({ matchId, expectedVersion: state?.version, choice: { case: "move", value: move } }, asMe);
  }
}
leaving.abort();

const { entries } = await players.getLeaderboard({ pool: "tabinet/2", aroundPlayerId: player?.id }, asMe);
console.log(
  "Leaderboard:",
  entries.map(({ rank, player }) => `${rank}. ${player?.name} ${player?.ratings[0]?.rating}`),
);
process.exit(); // Node 20 forgets a stream's abort signal when it collects garbage, and would keep the watch open.
