from cardtable.engine.auction.layout cimport Options
from cardtable.engine.auction.melds cimport MeldValues
from cardtable.engine.tricks.cards cimport Cards, Faces

cdef dict NAMES

cdef int face_of(card) except -1
cdef Cards set_of(cards) except *
cdef tuple names(Cards cards)
cdef tuple names_of_faces(Faces faces)
cdef void set_rules(Options* options, rules) except *
cdef tuple list_melds(const MeldValues* values, Cards hand, int trump)
