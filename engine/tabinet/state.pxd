from cardtable.engine.core cimport State
from cardtable.engine.tabinet.cards cimport Cards
from cardtable.engine.tabinet.deal cimport Deal


cdef class TabinetState(State):
    cdef Deal deal

    cdef list hands_dealt(self)


cdef void set_rules(Deal* deal, rules) except *
cdef tuple names(Cards cards)
cdef Cards set_of(cards) except? 0
