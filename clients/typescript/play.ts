// Plays a match on the server's own advice: npm install && npm start [-- URL]
// Apart from `process.argv`, the same code runs in a browser.
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { AnalysisService } from "./gen/cardtable/v1/analysis_service_pb.js";
import { Status } from "./gen/cardtable/v1/match_pb.js";
import { MatchService } from "./gen/cardtable/v1/match_service_pb.js";

const transport = createConnectTransport({ baseUrl: process.argv[2] ?? "http://localhost:8080" });
const matches = createClient(MatchService, transport);
const analysis = createClient(AnalysisService, transport);

const { matchId, seatTokens } = await matches.createMatch({
  rules: { game: { case: "tabinet", value: { target: 21 } } },
  seats: [{ name: "Me" }, { occupant: { case: "bot", value: { name: "medium" } } }],
  requestId: crypto.randomUUID(),
});
const asMe = { headers: { authorization: `Bearer ${seatTokens[0]}` } };

for await (const { state, events } of matches.watchMatch({ matchId, afterVersion: 0 }, asMe)) {
  for (const { kind } of events) {
    if (kind.case === "moved") console.log(`seat ${kind.value.seat}: ${kind.value.move?.notation}`);
  }
  if (state?.status === Status.FINISHED) console.log("Winning seats:", state.result?.winners);
  if (state?.legalMoves.length) {
    const [best] = (await analysis.suggestMove({ subject: { case: "matchId", value: matchId } }, asMe)).suggestions;
    await matches.makeMove({ matchId, expectedVersion: state.version, choice: { case: "move", value: best.move! } }, asMe);
  }
}
