"""Writes one input, at whatever subscripts it is given."""

from cardtable.ai.nn.inputs cimport FeatureBatch, FeatureWriter, Row, one_hot, writer_for

cdef struct Rows:
    Row before[5]
    Row block[2][3]
    Row after[5]

cdef Rows ROWS


cdef void write(FeatureWriter* out, const Rows* rows, int first, int second) noexcept nogil:
    one_hot(out, &rows.block[first][second])


def row_of(int first, int second):
    cdef FeatureBatch batch
    cdef FeatureWriter out = writer_for(&batch, &ROWS)
    write(&out, &ROWS, first, second)
    return batch.inputs[0].row
