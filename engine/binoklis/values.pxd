from cardtable.engine.binoklis.cards cimport Cards
from cardtable.engine.binoklis.layout cimport Deal

cdef dict NAMES  # by face

cdef int face_of(card) except -1
cdef Cards set_of(cards) except? 0
cdef tuple names(Cards cards)
cdef void set_rules(Deal* deal, rules, int trump_card) except *
