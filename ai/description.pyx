"""The base of the contract in description.pxd."""

from libc.string cimport memcpy, memset

from cardtable.engine.core cimport Moves, is_out, seat_after, side_of
from cardtable.engine.rng cimport shuffle

from collections import namedtuple

Place = namedtuple("Place", "name for_each_seat seen_by is_memory", defaults=(False, "everyone", False))
Number = namedtuple("Number", "name for_each_seat", defaults=(False,))

cdef tuple SIGHTS = ("everyone", "owner", "no one")
cdef tuple COMMON_NUMBERS = ("total", "score", "out", "to_move", "dealer", "hand_size")  # each for each seat


cdef class Description:
    def describe(self, game, dict codes, int copies, actions, places, numbers):
        """For a game's `__cinit__`. `codes` are the engine's, by card, and `actions` are names, "" for any not in use.

        The first of the `places` is the hands.
        """
        self.game, self.cards, self.copies, self.actions = game, tuple(codes), copies, tuple(actions)
        self.places, self.numbers = tuple(places), (*numbers, *[Number(name, True) for name in COMMON_NUMBERS])
        if len(self.actions) > MOST_ACTIONS or len(self.places) > MOST_PLACES or len(self.numbers) > MOST_NUMBERS:
            raise ValueError("a game has too many actions, places or numbers: see description.pxd")
        if copies * len(codes) > LARGEST_PACK or not all([0 <= code < CARD_CODES for code in codes.values()]):
            raise ValueError(f"a pack has up to {<int>LARGEST_PACK} cards, with codes below {<int>CARD_CODES}")
        if not sizeof(Standing) <= self.deal_size <= sizeof(DealCopy):
            raise ValueError(f"set deal_size first, to at most {sizeof(DealCopy)} bytes")
        self.card_count, self.action_count, self.own_numbers = len(codes), len(self.actions), len(numbers)
        self.pack_size, self.place_slots.count = copies * len(codes), len(self.places)
        self.number_slots.count = len(self.numbers)
        for i, code in enumerate([*codes.values()] * copies):
            self.pack[i] = self.codes[i % len(codes)] = code
        self.codes_count_up = [*codes.values()] == [*range(len(codes))]
        for i, each in enumerate(self.places):
            self.place_slots.for_each_seat[i] = each.for_each_seat
            self.are_memories[i] = each.is_memory
            self.sights[i] = <Sight><int>SIGHTS.index(each.seen_by)
        for i, each in enumerate(self.numbers):
            self.number_slots.for_each_seat[i] = each.for_each_seat

    cdef void begin_deal(self, Standing* deal, const uint8_t* deck) noexcept nogil:
        pass

    cdef void locate(self, const Standing* deal, Picks picks, Layout* layout) noexcept nogil:
        pass

    cdef void carry_over(self, Standing* deal) noexcept nogil:
        memcpy(deal.scores, deal.totals, sizeof(deal.scores))
        deal.dealer = seat_after(deal, deal.dealer)
        deal.deals_left -= deal.deals_left > 0

    cdef void mark_actions(self, State state, Picks picks, uint8_t* mask) noexcept nogil:
        cdef Moves moves
        cdef int i
        state.list_moves(&moves)
        for i in range(moves.count):
            mask[moves.items[i]] = 1

    cdef bint pick(self, const Standing* deal, int action, Picks* picks) noexcept nogil:
        picks.move = action
        return True

    cdef int spell(self, Move move, int* actions) noexcept nogil:
        actions[0] = move
        return 1

    cdef void lay_out(self, const Standing* deal, Picks picks, Layout* layout) noexcept nogil:
        cdef int first = self.own_numbers, seat, side, code
        cdef uint8_t held
        memset(layout, 0, sizeof(layout.numbers) + self.place_slots.count * sizeof(layout.places[0]))
        self.locate(deal, picks, layout)
        for seat in range(deal.players):
            side, held = side_of(deal, seat), 0
            for code in range(CARD_CODES):
                held += layout.places[0][seat][code]
            layout.numbers[first][seat] = deal.totals[side] / <float>deal.par
            layout.numbers[first + 1][seat] = deal.scores[side] / <float>deal.par
            layout.numbers[first + 2][seat] = is_out(deal, side)
            layout.numbers[first + 3][seat] = seat == deal.to_move
            layout.numbers[first + 4][seat] = seat == deal.dealer
            layout.numbers[first + 5][seat] = <float>4 * held / self.pack_size

    cdef void find_unseen(self, const Layout* layout, int players, int seat, uint8_t* unseen) noexcept nogil:
        cdef uint8_t found[CARD_CODES]
        cdef int i, owner, code
        memset(found, 0, CARD_CODES)
        for i in range(self.place_slots.count):
            if self.are_memories[i]:
                continue
            for owner in range(players if self.place_slots.for_each_seat[i] else 1):
                if self.sights[i] == NO_ONE or (self.sights[i] == OWNER and owner != seat):
                    for code in range(CARD_CODES):
                        found[code] += layout.places[i][owner][code]
        memcpy(unseen, found, CARD_CODES)

    cdef void shuffle_and_deal(self, Standing* deal, Rng* rng) noexcept nogil:
        cdef uint8_t deck[LARGEST_PACK]
        memcpy(deck, self.pack, self.pack_size)
        shuffle(rng, deck, self.pack_size)
        self.begin_deal(deal, deck)

    cdef void start_match(self, Standing* deal, const DealCopy* first, Rng* rng) noexcept nogil:
        memcpy(deal, first, self.deal_size)
        memset(deal.scores, 0, sizeof(deal.scores))
        memset(deal.totals, 0, sizeof(deal.totals))
        self.shuffle_and_deal(deal, rng)
