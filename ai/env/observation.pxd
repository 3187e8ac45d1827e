# What a seat sees, as numbers. `spaces_of` in spaces.py gives the same order.

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport EVERYONE, OWNER, Description, Layout, Picks
from cardtable.engine.core cimport CARD_CODES, Standing, seat_after


cdef inline bint counts_deals(const Standing* deal) noexcept nogil:
    return deal.target != deal.par


cdef inline float* write_cards(Description description, const uint8_t* copies, float* out) noexcept nogil:
    cdef const uint8_t* codes = description.codes
    cdef int count = description.card_count, i
    if description.codes_count_up:  # so that the loop can use vectors
        for i in range(count):
            out[i] = copies[i]
    else:
        for i in range(count):
            out[i] = copies[codes[i]]
    return out + count


cdef inline void observe(
    Description description, const Standing* deal, Picks picks, int seat, float* out
) noexcept nogil:
    cdef Layout layout
    cdef uint8_t unseen[CARD_CODES]
    cdef int owner = seat, i
    description.lay_out(deal, picks, &layout)
    description.find_unseen(&layout, deal.players, seat, unseen)
    out = write_cards(description, unseen, out)
    for i in range(description.place_slots.count):
        if description.sights[i] == OWNER:
            out = write_cards(description, layout.places[i][seat], out)
        elif description.sights[i] == EVERYONE and description.place_slots.for_each_seat[i]:
            for _ in range(deal.players):
                out = write_cards(description, layout.places[i][owner], out)
                owner = seat_after(deal, owner)
        elif description.sights[i] == EVERYONE:
            out = write_cards(description, layout.places[i][0], out)
    for i in range(description.number_slots.count):
        if description.number_slots.for_each_seat[i]:
            for _ in range(deal.players):
                out[0] = layout.numbers[i][owner]
                out, owner = out + 1, seat_after(deal, owner)
        else:
            out[0] = layout.numbers[i][0]
            out += 1
    if counts_deals(deal):
        out[0] = <float>1 / deal.deals_left
