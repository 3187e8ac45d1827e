// The API's messages as JSON, from the types that `npm run check` generates.

import type { MessageJsonType } from "@bufbuild/protobuf";
import type * as analysis from "./gen/cardtable/v1/analysis_service_pb.js";
import type * as auction from "./gen/cardtable/v1/auction_pb.js";
import type * as binoklis from "./gen/cardtable/v1/binoklis_pb.js";
import type * as effect from "./gen/cardtable/v1/effect_pb.js";
import type * as event from "./gen/cardtable/v1/event_pb.js";
import type * as match from "./gen/cardtable/v1/match_pb.js";
import type * as matches from "./gen/cardtable/v1/match_service_pb.js";
import type * as move from "./gen/cardtable/v1/move_pb.js";
import type * as players from "./gen/cardtable/v1/player_service_pb.js";
import type * as position from "./gen/cardtable/v1/position_pb.js";
import type * as seat from "./gen/cardtable/v1/seat_pb.js";
import type * as signal from "./gen/cardtable/v1/signal_pb.js";
import type * as tabinet from "./gen/cardtable/v1/tabinet_pb.js";
import type * as tournaments from "./gen/cardtable/v1/tournament_service_pb.js";

type Methods = typeof matches.MatchService.method &
  typeof analysis.AnalysisService.method &
  typeof players.PlayerService.method &
  typeof tournaments.TournamentService.method;

/** JSON may write a double as one of these words, and the service never sends one. */
type Finite<T> = T extends "NaN" | "Infinity" | "-Infinity" ? never : { [Field in keyof T]: Finite<T[Field]> };

declare global {
  namespace Api {
    type Rpc = Capitalize<keyof Methods>;
    type Request<R extends Rpc> = MessageJsonType<Methods[Uncapitalize<R>]["input"]>;
    type Response<R extends Rpc> = Finite<MessageJsonType<Methods[Uncapitalize<R>]["output"]>>;

    type Blocked = effect.BlockedJson;
    type Decision = Finite<analysis.ReviewMatchResponseJson>;
    type Effect = effect.EffectJson;
    type Emote = signal.EmoteJson;
    type Event = event.EventJson;
    type Exit = event.ExitJson;
    type MatchRecord = match.RecordJson;
    type Meld = auction.MeldJson;
    type Move = move.MoveJson;
    type Player = players.PlayerJson;
    type Pool = matches.PoolJson;
    type Position = position.PositionJson;
    type Question = analysis.QuestionJson;
    type Rating = players.RatingJson;
    type Reason = Finite<analysis.ReasonJson>;
    type Result = event.ResultJson;
    type Rules = position.RulesJson;
    type Seat = seat.SeatJson;
    type SeatRecord = analysis.SeatRecordJson;
    type SeatState = seat.SeatStateJson;
    type SeatSummary = Finite<analysis.SeatSummaryJson>;
    type SideScore = event.SideScoreJson;
    type Signal = signal.SignalJson;
    type Standing = Finite<tournaments.StandingJson>;
    type State = match.StateJson;
    type Statistics = players.StatisticsJson;
    type Step = analysis.StepJson;
    type Suggestion = Finite<analysis.SuggestionJson>;
    type Summary = match.MatchSummaryJson;
    type Tournament = tournaments.TournamentJson;
    /** The options of any game. */
    type Options = auction.AuctionRulesJson & binoklis.BinoklisRulesJson & tabinet.TabinetRulesJson;
  }

  /** What an element can be given to hold. A string becomes text. */
  type Child = Node | string | number | false | null | undefined | Child[];
}
