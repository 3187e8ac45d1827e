"""Deals out the cards that a Binoklis position has not seen.

Suits shown out can leave so few deals that shuffling until one fits would take hundreds of
thousands of tries. So the deals that fit are counted, and each card goes to a seat with a chance
in proportion to the number of ways to finish from there.
"""

from libc.string cimport memcpy

from cardtable.engine.binoklis.cards cimport PACK_SIZE, Faces, once, plus, points
from cardtable.engine.binoklis.deal cimport add_to_trick
from cardtable.engine.binoklis.layout cimport Deal
from cardtable.engine.binoklis.melds cimport TRUE_MELDS, TRUMP_NINE, kind_of
from cardtable.engine.binoklis.state cimport BinoklisState, Memory
from cardtable.engine.binoklis.values cimport face_of, set_of, set_rules
from cardtable.engine.bits cimport bit
from cardtable.engine.core cimport NOBODY, State, InfoSet, shuffle_unseen, seat_players
from cardtable.engine.rng cimport Rng, fraction

from cardtable.engine.binoklis.position import cards_not_held, check_position, is_opening_melds, unseen_in
from cardtable.engine.binoklis.rules import MELDS
from cardtable.engine.cards import SUITS
from cardtable.engine.position import require

cdef enum:
    OTHERS = 3
    LARGEST_HAND = 12


cdef void load(Deal* deal, position) except *:
    """Fill in all that a checked position knows."""
    cdef int players = position.players, face, uses
    seat_players(&deal.standing, position.rules, players, position.deal_start)
    deal.standing.to_move = position.to_move
    deal.stock_size = position.stock_size
    deal.stock[0] = face_of(position.trump_card)
    set_rules(deal, position.rules, deal.stock[0])
    deal.tricks_left = (PACK_SIZE - sum(map(len, position.piles))) // players
    deal.declarable = TRUE_MELDS * position.may_declare | position.may_show_nine << TRUMP_NINE
    deal.must_draw = position.must_draw
    deal.opening_melds = is_opening_melds(position)
    for seat, card in enumerate(position.trick, position.to_move + players - len(position.trick)):
        add_to_trick(deal, seat % players, face_of(card))
    for seat, face_up in enumerate(position.face_up):
        deal.face_up[seat] = set_of([up.card for up in face_up])
        deal.clues[seat].known = set_of(position.known_cards[seat])
        deal.hands[seat] = plus(deal.face_up[seat], deal.clues[seat].known)
        deal.clues[seat].ruled_out = once(set_of(position.ruled_out[seat])) if position.ruled_out else 0
        deal.clues[seat].void_suits = sum({1 << SUITS.index(suit) for suit in position.void_suits[seat]})
        for up in face_up:
            face = face_of(up.card)
            uses = sum({1 << kind_of(MELDS.index(meld)) for meld in up.melds})
            deal.uses[seat][face] |= uses << 8 if deal.uses[seat][face] else uses
    deal.hands[position.seat] = set_of(position.hand)
    for side, pile in enumerate(position.piles):
        deal.taken[side] = sum([points(face_of(card)) for card in pile])
        deal.standing.totals[side] += deal.taken[side]
        require(
            position.totals[side] == deal.standing.totals[side],
            f"side {side}'s score and pile make a total of {deal.standing.totals[side]}, not {position.totals[side]}",
        )


cdef class BinoklisInfoSet(InfoSet):
    cdef Deal known  # the deal, less the unseen cards
    cdef Deal* dealt
    # The other seats. With fewer than three, the spare entries lack nothing.
    cdef int seats[OTHERS]
    cdef int lacking[OTHERS]
    cdef Faces barred[OTHERS]  # what each has shown that it does not hold
    cdef bint constrained  # only ever once the stock is gone
    # ways[i][a][b]: how many ways there are to deal cards[i:] when the first two seats lack a and b
    # cards, and the third lacks the rest.
    cdef double ways[OTHERS * LARGEST_HAND + 1][LARGEST_HAND + 1][LARGEST_HAND + 1]

    def __cinit__(self, position, bint trusted=False):
        unseen = unseen_in(position) if trusted else check_position(position)
        cdef BinoklisState state = BinoklisState.__new__(BinoklisState)
        self.state, self.dealt, self.common = state, &state.deal, &self.known.standing
        load(&self.known, position)
        self.unseen.count = len(unseen)
        for i, card in enumerate(unseen):
            self.unseen.cards[i] = face_of(card)
        for i, seat in enumerate([seat for seat in range(position.players) if seat != position.seat]):
            self.seats[i] = seat
            self.lacking[i] = position.hand_sizes[seat] - len(position.face_up[seat]) - len(position.known_cards[seat])
            for _ in range(self.lacking[i]):
                self.unseen.holders[self.unseen.held] = seat
                self.unseen.held += 1
            self.barred[i] = once(set_of(cards_not_held(position, seat)))
            self.constrained |= self.barred[i] != 0
        if self.constrained:
            require(self.count_ways() > 0, "the unseen cards cannot be dealt to agree with void_suits and ruled_out")

    cdef void remember(self, State state, position) except *:
        cdef Memory* memory = &(<BinoklisState>state).memory
        memory.trump_card, memory.last_trick_side = face_of(position.trump_card), NOBODY
        for side, pile in enumerate(position.piles):
            memory.piles[side] = set_of(pile)

    cdef inline double ways_after(self, int i, int other, int a, int b) noexcept nogil:
        """The ways to deal cards[i:] that give cards[i] to seats[other]."""
        cdef int lacks = a if other == 0 else b if other == 1 else self.unseen.count - i - a - b
        if lacks <= 0 or (self.barred[other] >> self.unseen.cards[i]) & 1:
            return 0
        return self.ways[i + 1][a - (other == 0)][b - (other == 1)]

    cdef double count_ways(self) noexcept nogil:
        cdef int i, a, b, other
        self.ways[self.unseen.count][0][0] = 1
        for i in range(self.unseen.count - 1, -1, -1):
            for a in range(self.lacking[0] + 1):
                for b in range(self.lacking[1] + 1):
                    for other in range(OTHERS):
                        self.ways[i][a][b] += self.ways_after(i, other, a, b)
        return self.ways[0][self.lacking[0]][self.lacking[1]]

    cdef inline void give(self, int seat, int face) noexcept nogil:
        self.dealt.hands[seat] = plus(self.dealt.hands[seat], bit(face))

    cdef void deal_by_counting(self, Rng* rng) noexcept nogil:
        cdef int a = self.lacking[0], b = self.lacking[1], i, other, chosen = 0
        cdef double left, ways
        for i in range(self.unseen.count):
            left = fraction(rng) * self.ways[i][a][b]
            for other in range(OTHERS):
                ways = self.ways_after(i, other, a, b)
                # Rounding may leave a little over at the end, which falls to the last seat that fits.
                if ways > 0 and left >= 0:
                    chosen = other
                left -= ways
            self.give(self.seats[chosen], self.unseen.cards[i])
            a -= chosen == 0
            b -= chosen == 1

    cdef void determinize(self, Rng* rng) noexcept nogil:
        cdef int i
        self.dealt[0] = self.known
        if self.constrained:
            self.deal_by_counting(rng)
            return
        shuffle_unseen(rng, &self.belief, &self.unseen)
        for i in range(self.unseen.held):
            self.give(self.unseen.holders[i], self.unseen.cards[i])
        memcpy(&self.dealt.stock[1], &self.unseen.cards[self.unseen.held], self.unseen.count - self.unseen.held)
