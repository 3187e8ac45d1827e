# What the policy is told of an auction game: what the seat to move sees, and what each of its moves would do.

from cardtable.ai.auction.contract_features cimport (
    AuctionRows,
    DecisionRows,
    ExchangeRows,
    HandRows,
    put_auction,
    put_bids,
    put_exchange,
    put_hand,
    put_raise,
    put_special,
    put_throw_in,
    put_trump,
)
from cardtable.ai.auction.counting cimport Count, count_hand, per_point
from cardtable.ai.auction.greedy cimport greedy_move
from cardtable.ai.auction.score_features cimport ScoreRows, put_score
from cardtable.ai.auction.summaries cimport BIDDER, ROLES, role_of
from cardtable.ai.auction.trick_features cimport PlayRows, Turn, TurnRows, put_play, put_turn, read_turn
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    end_option,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.engine.auction.deal cimport is_first_lead
from cardtable.engine.auction.layout cimport (
    BID,
    BIDDING,
    DECLARE,
    GIVE,
    MISDEAL,
    PASS,
    THROW_IN,
    TRICKS,
    TRUMP,
    Deal,
)
from cardtable.engine.core cimport NOBODY, Move, Moves
from cardtable.engine.tricks.cards cimport FACES

cdef struct PolicyRows:
    ScoreRows score
    Row phase[5][ROLES]
    Row bid[10]
    Row word[BID + 1 - PASS]
    Row is_greedys[5][2]  # phase, following
    HandRows hand
    AuctionRows auction
    DecisionRows decision
    ExchangeRows exchange
    TurnRows turn
    PlayRows play


cdef inline void write_policy_inputs(
    const PolicyRows* rows, const Deal* deal, const Moves* moves, FeatureBatch* batch
) noexcept nogil:
    cdef FeatureWriter out = writer_for(batch, rows)
    cdef Move greedys = greedy_move(deal, 0)
    cdef Count count = Count(deal.trump, 0)
    cdef Turn turn
    cdef int seat = deal.standing.to_move, phase = deal.phase, move, i
    put_score(&out, &rows.score, deal)
    one_hot(&out, &rows.phase[phase][<int>BIDDER if phase == BIDDING else role_of(deal, seat)])
    if phase == BIDDING:
        count = count_hand(deal, deal.tricks.hands[seat])
        put_auction(&out, &rows.auction, deal)
    else:
        two_hot(&out, rows.bid, (per_point(&deal.options) * deal.bid - 100) / 50)
    if phase == TRICKS:
        read_turn(deal, &turn)
        put_turn(&out, &rows.turn, deal, &turn)
    else:
        put_bids(&out, &rows.auction, deal)
    if count.trump != NOBODY and (phase != TRICKS or is_first_lead(deal)):
        put_hand(&out, &rows.hand, deal, count.trump)
    end_shared(batch, &out)
    for i in range(moves.count):
        move = min(moves.items[i], <Move>BID)
        put(&out, &rows.is_greedys[phase][deal.tricks.size > 0], moves.items[i] == greedys)
        if move < GIVE:
            put_play(&out, &rows.play, deal, &turn, move)
        elif move < TRUMP:
            put_exchange(&out, &rows.exchange, deal, move % FACES)
        elif move < PASS:
            put_hand(&out, &rows.hand, deal, move - TRUMP)
            put_trump(&out, &rows.decision, deal, move - TRUMP)
        else:
            one_hot(&out, &rows.word[move - PASS])
            if move == BID:
                put_raise(&out, &rows.auction, deal, count)
            elif move == THROW_IN:
                put_throw_in(&out, &rows.decision, deal)
            elif THROW_IN < move < MISDEAL:
                put_special(&out, &rows.decision, deal, move - DECLARE)
        end_option(batch, &out)
