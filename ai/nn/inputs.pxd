# The inputs of a network. Few of them are non-zero at once, so only those are listed.
#
# A network's layout is a struct whose members are named blocks: arrays of `Row`, of any shape, or structs of them.
# A `Row` is one byte and holds nothing. So its offset in the layout is its row in the network's first layer, and the
# layout's size is the number of rows. The compiler works both out, and the sanitizer build checks every subscript:
#
#     one_hot(out, &rows.suit_length[is_trump][clamp(length, 7)])

from libc.stdint cimport uint64_t

from cardtable.engine.core cimport MAX_MOVES


cdef extern from "cardtable/ai/nn/inputs.h" nogil:
    const int WHOLE_AMOUNT

    ctypedef struct Row:
        pass

    ctypedef struct Input:
        int row
        int amount  # in parts of WHOLE_AMOUNT

    ctypedef struct FeatureWriter:
        Input* next
        const char* layout

    # An amount is from -32 to 32, and a larger one is cut to that. 0 writes nothing, but its row must be in the block.
    void put "PUT_INPUT" (FeatureWriter* out, const Row* row, float amount)
    void one_hot "PUT_ONE_HOT" (FeatureWriter* out, const Row* row)
    # A place along a whole block of one dimension, shared between the two nearest rows, so the response has no steps.
    void two_hot "PUT_TWO_HOT" (FeatureWriter* out, const Row* block, float place)

cdef enum:
    MOST_INPUTS = 64 * MAX_MOVES + 256

# Options to be scored: inputs[:ends[0]] describe what they share, and inputs[ends[i]:ends[i + 1]] option i.
cdef struct FeatureBatch:
    int options
    int ends[MAX_MOVES + 1]
    Input inputs[MOST_INPUTS]
    uint64_t memo[16]  # for a game to keep what took long to work out for the last batch


cdef inline FeatureWriter writer_for(FeatureBatch* batch, const void* layout) noexcept nogil:
    batch.options = 0
    return FeatureWriter(&batch.inputs[0], <const char*>layout)


cdef inline void end_shared(FeatureBatch* batch, const FeatureWriter* out) noexcept nogil:
    batch.ends[0] = out.next - batch.inputs


cdef inline void end_option(FeatureBatch* batch, const FeatureWriter* out) noexcept nogil:
    batch.options += 1
    batch.ends[batch.options] = out.next - batch.inputs


cdef inline int clamp(int value, int most) noexcept nogil:
    return max(0, min(value, most))
