// Whole matches against a bot: k6 run clients/k6.js [-e TARGET=host:port] [--vus 10 --duration 30s]
import { check, fail } from "k6";
import grpc from "k6/net/grpc";

export const options = { vus: 4, duration: "10s", thresholds: { checks: ["rate==1"], grpc_req_duration: ["p(99)<500"] } };

const client = new grpc.Client();

function call(rpc, request, token) {
  const metadata = token ? { authorization: `Bearer ${token}` } : {};
  if (__ENV.CARDTABLE_API_KEY) metadata["x-api-key"] = __ENV.CARDTABLE_API_KEY;
  const response = client.invoke(`cardtable.v1.MatchService/${rpc}`, request, { metadata });
  if (!check(response, { [rpc]: ({ status }) => status === grpc.StatusOK })) fail(response.error.message);
  return response.message;
}

export default function () {
  if (__ITER === 0) client.connect(__ENV.TARGET || "localhost:50051", { plaintext: true, reflect: true });
  const seats = [{}, { bot: { name: "medium" } }];
  const { matchId, seatTokens: [token], ownerToken } = call("CreateMatch", { rules: { tabinet: {} }, seats, ttl: "600s" });
  let { state } = call("GetState", { matchId, waitForTurn: true }, token);
  while (state.status !== "STATUS_FINISHED") {
    const move = state.legalMoves.at(-1);
    const next = move ? { expectedVersion: state.version, notation: move.notation } : {};
    ({ state } = call(move ? "MakeMove" : "GetState", { matchId, waitForTurn: true, ...next }, token));
  }
  call("DeleteMatch", { matchId }, ownerToken);
}
