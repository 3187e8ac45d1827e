from cardtable.ai.nn.features cimport Features, History
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.network cimport ScoringNetwork, ValueNetwork
from cardtable.engine.core cimport MAX_SEATS, InfoSet, Moves, Standing

# What is expected of a match, by side.
cdef struct Evaluation:
    float wins[MAX_SEATS]
    float totals[MAX_SEATS]  # when this deal ends


cdef class Model:
    cdef readonly Features features
    # Each move's advantage: how much it gains over the others, in tenths of the game's `PointScale.unit`.
    cdef readonly ScoringNetwork policy
    cdef readonly ValueNetwork value
    # The log of the factor by which a card's odds of being in a hand differ from those of a fair shuffle.
    cdef readonly ScoringNetwork belief

    cdef void score_moves(
        self, const Standing* deal, const Moves* moves, FeatureBatch* batch, float* advantages
    ) noexcept nogil
    # `hidden` may be NULL.
    cdef void evaluate(
        self, const Standing* deal, FeatureBatch* batch, Evaluation* evaluation, float* hidden
    ) noexcept nogil
    # Makes `info_set` deal as the other seats' play suggests.
    cdef void infer(self, InfoSet info_set, const History* history, FeatureBatch* batch) noexcept nogil
