from cardtable.ai.nn.features cimport Features, History
from cardtable.ai.nn.inputs cimport FeatureBatch
from cardtable.ai.nn.network cimport Network
from cardtable.engine.core cimport MAX_SEATS, Belief, Moves, Standing

cpdef enum Outputs:
    VALUE_OUTPUTS = 2 * MAX_SEATS
    POLICY_GAIN = 4  # an advantage is this times the policy's output, which keeps its weights small

# What is expected of a match, by side.
cdef struct Evaluation:
    float wins[MAX_SEATS]
    float totals[MAX_SEATS]  # when this deal ends


cdef class Model:
    cdef readonly Features features
    # Each move's advantage: how much it gains over the others, in tenths of the game's `PointScale.unit`.
    cdef readonly Network policy
    cdef readonly Network value
    # The log of the factor by which a card's odds of being in a hand differ from those of a fair shuffle.
    cdef readonly Network belief

    cdef void score_moves(
        self, const Standing* deal, const Moves* moves, FeatureBatch* batch, float* advantages
    ) noexcept nogil
    cdef void evaluate(
        self, const Standing* deal, FeatureBatch* batch, Evaluation* evaluation
    ) noexcept nogil
    # What the other seats' play suggests to the one to move.
    cdef void infer(
        self, const Standing* deal, const History* history, FeatureBatch* batch, Belief* belief
    ) noexcept nogil
