# The inputs of a network. Few of them are non-zero at once, so only those are listed.
#
# A description writes its inputs in a fixed order, and each call below reserves the next rows of
# the network whether or not it uses them. So changing a description means training again.

from cardtable.engine.core cimport MAX_MOVES

cdef enum:
    ROWS = 6144
    MOST_INPUTS = 32 * MAX_MOVES + 256

cdef struct Input:
    int row
    float amount

# Options to be scored: inputs[:ends[0]] describe what they share, and inputs[ends[i]:ends[i + 1]] option i.
cdef struct Sheet:
    int options
    int ends[MAX_MOVES + 1]
    Input inputs[MOST_INPUTS]

cdef struct Pen:
    Input* at
    int base


cdef inline Pen pen_for(Sheet* sheet) noexcept nogil:
    return Pen(&sheet.inputs[0], 0)


cdef inline int upto(int value, int most) noexcept nogil:
    return max(0, min(value, most))


cdef inline void put(Pen* pen, int which, int rows, float amount) noexcept nogil:
    """An amount, in one of `rows` rows."""
    pen.at[0] = Input(pen.base + which, amount)
    pen.at += amount != 0
    pen.base += rows


cdef inline void mark(Pen* pen, int which, int rows) noexcept nogil:
    put(pen, which, rows, 1)


cdef inline void number(Pen* pen, float amount) noexcept nogil:
    put(pen, 0, 1, amount)


cdef inline void slide(Pen* pen, float place, int rows) noexcept nogil:
    """A place along `rows` rows, shared between the two nearest, so that the response has no steps."""
    place = max(<float>0, min(place, rows - <float>1.001))
    cdef int below = <int>place
    put(pen, below, 0, 1 - (place - below))
    put(pen, below + 1, rows, place - below)


cdef inline void end_part(Sheet* sheet, const Pen* pen, int part) noexcept nogil:
    """Part 0 is what the options share, and part i + 1 is option i."""
    sheet.options = part
    sheet.ends[part] = pen.at - sheet.inputs
