"""The networks' inputs for any game, from its description alone: a plane of cards for each place, and its numbers.

Seats are counted from the one to move. The policy and the belief get what that seat sees, and the value every place.
"""

from libc.stdint cimport uint8_t

from cardtable.ai.description cimport EVERYONE, LONGEST_MOVE, OWNER, Description, Layout, Picks
from cardtable.ai.nn.features cimport Features, HiddenCards, History, PointScale, side_after, table_kind
from cardtable.ai.nn.inputs cimport (
    FeatureBatch,
    FeatureWriter,
    Row,
    end_option,
    end_shared,
    one_hot,
    put,
    two_hot,
    writer_for,
)
from cardtable.engine.core cimport CARD_CODES, MAX_SEATS, NOBODY, Moves, Standing, is_out

from cardtable.ai.nn.layout import layout_of, rows_in

cdef enum:
    STEPS = 17  # from 0 to 1, for a number

cdef struct Scale:
    Row steps[STEPS]

# Every layout begins with these.
cdef struct StandingRows:
    Row table_kind[4]
    Row total[MAX_SEATS][STEPS]  # between deals, by side
    Row is_out[MAX_SEATS]

cdef StandingRows STANDING


def _block(*shape):
    """As Cython gives an array of `Row`."""
    return [_block(*shape[1:])] * shape[0] if shape else {}


cdef class Planes(Features):
    """`unit` and `points_a_deal` are as in `PointScale`."""

    cdef Description description
    cdef bytes memory
    cdef const Row* rows

    def __cinit__(self, Description description not None, float unit, float points_a_deal):
        self.description, self.game, self.state_type = description, description.game, description.state_type
        self.scale = PointScale(unit, points_a_deal)
        self.memory = bytes(max(map(rows_in, layout_of(self))))
        self.rows = <const Row*><const char*>self.memory

    def layouts(self):
        game, seats = self.description, int(MAX_SEATS)
        plane = (len(game.cards), game.copies)
        view = {
            "standing": STANDING,
            "numbers": {each.name: _block(seats if each.for_each_seat else 1, STEPS) for each in game.numbers},
            "places": {each.name: _block(seats if each.for_each_seat else 1, *plane) for each in game.places},
            "unseen": _block(*plane),
        }
        policy = view | {"action": _block(len(game.actions))}
        return policy, view, view | {"seat": _block(seats), "card": _block(*plane)}

    cdef const Row* put_plane(self, FeatureWriter* out, const Row* rows, const uint8_t* held) noexcept nogil:
        """Each of these returns the first row after its own. `held` is NULL for a place that is not seen."""
        cdef int copies = self.description.copies, i, copy
        for i in range(self.description.card_count if held else 0):
            for copy in range(held[self.description.codes[i]]):
                one_hot(out, &rows[i * copies + copy])
        return rows + self.description.pack_size

    cdef const Row* put_view(
        self, FeatureWriter* out, const Standing* deal, const Layout* layout, bint sees_all, uint8_t* unseen
    ) noexcept nogil:
        cdef const Row* rows = self.rows + sizeof(StandingRows)
        cdef int i, steps, seat
        cdef bint is_seen, each_seat
        one_hot(out, &(<const StandingRows*>self.rows).table_kind[table_kind(deal)])
        for i in range(self.description.number_slots.count):
            each_seat = self.description.number_slots.for_each_seat[i]
            for steps in range(MAX_SEATS if each_seat else 1):
                seat = (deal.to_move + steps) % deal.players if each_seat else 0
                if steps < deal.players and layout.numbers[i][seat]:
                    two_hot(out, (<const Scale*>rows).steps, layout.numbers[i][seat] * (STEPS - 1))
                rows += STEPS
        for i in range(self.description.place_slots.count):
            each_seat = self.description.place_slots.for_each_seat[i]
            for steps in range(MAX_SEATS if each_seat else 1):
                seat = (deal.to_move + steps) % deal.players if each_seat else 0
                is_seen = self.description.sights[i] == EVERYONE or (self.description.sights[i] == OWNER and not steps)
                is_seen = steps < deal.players and (is_seen or sees_all)
                rows = self.put_plane(out, rows, &layout.places[i][seat][0] if is_seen else NULL)
        self.description.find_unseen(layout, deal.players, deal.to_move, unseen)
        return self.put_plane(out, rows, NULL if sees_all else unseen)

    cdef void for_policy(self, const Standing* deal, const Moves* moves, FeatureBatch* batch) noexcept nogil:
        cdef FeatureWriter out = writer_for(batch, self.rows)
        cdef Layout layout
        cdef uint8_t unseen[CARD_CODES]
        cdef int actions[LONGEST_MOVE]
        cdef int i, j
        self.description.lay_out(deal, Picks(False, 0), &layout)
        cdef const Row* rows = self.put_view(&out, deal, &layout, False, unseen)
        end_shared(batch, &out)
        for i in range(moves.count):
            for j in range(self.description.spell(moves.items[i], actions)):
                one_hot(&out, &rows[actions[j]])
            end_option(batch, &out)

    cdef void for_value(self, const Standing* deal, FeatureBatch* batch) noexcept nogil:
        cdef FeatureWriter out = writer_for(batch, self.rows)
        cdef const StandingRows* rows = <const StandingRows*>self.rows
        cdef Layout layout
        cdef uint8_t unseen[CARD_CODES]
        cdef int steps, side
        if deal.to_move == NOBODY:
            one_hot(&out, &rows.table_kind[table_kind(deal)])
            for steps in range(deal.sides):
                side = side_after(deal, steps)
                two_hot(&out, rows.total[steps], <float>(STEPS - 1) * deal.totals[side] / deal.par)
                put(&out, &rows.is_out[steps], is_out(deal, side))
        else:
            self.description.lay_out(deal, Picks(False, 0), &layout)
            self.put_view(&out, deal, &layout, True, unseen)
        end_shared(batch, &out)

    cdef void for_belief(
        self, const Standing* deal, const History* history, int seat, FeatureBatch* batch, HiddenCards* hidden
    ) noexcept nogil:
        cdef FeatureWriter out = writer_for(batch, self.rows)
        cdef Layout layout
        cdef uint8_t unseen[CARD_CODES]
        cdef int held = 0, elsewhere = 0, i, code, option
        self.description.lay_out(deal, Picks(False, 0), &layout)
        cdef const Row* rows = self.put_view(&out, deal, &layout, False, unseen)
        one_hot(&out, &rows[(seat + deal.players - deal.to_move) % deal.players])
        end_shared(batch, &out)
        for code in range(CARD_CODES):
            held += layout.places[0][seat][code]
            elsewhere += unseen[code] - layout.places[0][seat][code]
        hidden.base_odds = held / <float>max(1, elsewhere)
        for i in range(self.description.card_count if held and elsewhere else 0):
            code, option = self.description.codes[i], batch.options
            if unseen[code]:
                hidden.card[option], hidden.copies[option] = code, unseen[code]
                hidden.held[option] = layout.places[0][seat][code]
                one_hot(&out, &rows[MAX_SEATS + i * self.description.copies + unseen[code] - 1])
                end_option(batch, &out)
