"""The auction games, as the networks see them."""

from cardtable.ai.auction.belief_features cimport BeliefRows, write_belief_inputs
from cardtable.ai.auction.counting cimport per_point
from cardtable.ai.auction.policy_features cimport PolicyRows, write_policy_inputs
from cardtable.ai.auction.value_features cimport ValueRows, write_value_inputs
from cardtable.ai.nn.features cimport Features, HiddenCards, History, PointScale
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.processor cimport WideVoid, wide
from cardtable.engine.auction.layout cimport Deal
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.core cimport Moves, Standing

cdef PolicyRows POLICY
cdef ValueRows VALUE
cdef BeliefRows BELIEF


cdef WideVoid write_policy_inputs_wide(const Deal* deal, const Moves* moves, FeatureBatch* batch) noexcept nogil:
    write_policy_inputs(&POLICY, deal, moves, batch)


cdef WideVoid write_value_inputs_wide(const Deal* deal, FeatureBatch* batch) noexcept nogil:
    write_value_inputs(&VALUE, deal, batch)


cdef class AuctionFeatures(Features):
    def __cinit__(self):
        self.game, self.state_type, self.has_kitty = "auction", AuctionState, True
        self.scale = PointScale(unit=200, points_a_deal=200)

    def layouts(self):
        return POLICY, VALUE, BELIEF

    cdef PointScale scale_for(self, const Standing* deal) noexcept nogil:
        cdef float scale = per_point(&(<const Deal*>deal).options)
        return PointScale(self.scale.unit / scale, self.scale.points_a_deal / scale)

    cdef void for_policy(self, const Standing* deal, const Moves* moves, FeatureBatch* batch) noexcept nogil:
        if wide:
            write_policy_inputs_wide(<const Deal*>deal, moves, batch)
        else:
            write_policy_inputs(&POLICY, <const Deal*>deal, moves, batch)

    cdef void for_value(self, const Standing* deal, FeatureBatch* batch) noexcept nogil:
        if wide:
            write_value_inputs_wide(<const Deal*>deal, batch)
        else:
            write_value_inputs(&VALUE, <const Deal*>deal, batch)

    cdef void for_belief(
        self, const Standing* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
    ) noexcept nogil:
        write_belief_inputs(&BELIEF, <const Deal*>deal, history, seat, batch, hidden)
