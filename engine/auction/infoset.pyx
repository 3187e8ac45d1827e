"""Deals out the cards that a position of an auction game has not seen.

A hand must lack what its play has ruled out, and must have had no more meld than it showed. What was in the kitty can
only be with the bidder or buried. A first deal that fits is found by matching, and each later one comes from the last
by Metropolis steps: two cards change places, or three go round, which some deals cannot be reached without.
"""

from libc.stdint cimport uint8_t, uint64_t

from cardtable.engine.auction.bidding cimport next_to_bid
from cardtable.engine.auction.clues cimport known_to, live_cards, loose_kitty
from cardtable.engine.auction.deal cimport partner_of
from cardtable.engine.auction.layout cimport BIDDING, Contract, Deal, Phase, Seat
from cardtable.engine.auction.melds cimport meld_cards
from cardtable.engine.auction.scoring cimport add_up, points_in
from cardtable.engine.auction.state cimport AuctionState
from cardtable.engine.auction.values cimport face_of, set_of, set_rules
from cardtable.engine.bits cimport lowest
from cardtable.engine.core cimport HOLDERS, KITTY, LARGEST_PACK, NOBODY, InfoSet, State, seat_players
from cardtable.engine.rng cimport Rng, below, random_bits
from cardtable.engine.tricks.cards cimport (
    Cards,
    add,
    copies,
    count,
    faces_of,
    minus,
    no_cards,
    plus,
    remove,
    whole_suit,
)
from cardtable.engine.tricks.play cimport add_to_trick

from cardtable.engine.auction.checks import check_position
from cardtable.engine.auction.position import CONTRACTS, PHASES
from cardtable.engine.cards import SUITS
from cardtable.engine.position import require

cdef enum:
    FIRST_SWEEPS = 3
    MOST_FIRST_SWEEPS = 40  # a position that was written by hand may allow no deal with so little meld
    FREE = 0xFF  # a place that has no card yet


cdef void load_seats(Deal* deal, position) except *:
    cdef Seat* own
    for seat in range(position.players):
        own = &deal.seats[seat]
        own.bid, own.passed_at = position.bids[seat], position.passed_at[seat]
        own.shown, own.known = set_of(position.meld_cards[seat]), set_of(position.known_cards[seat])
        own.played, own.ruled_out = set_of(position.played[seat]), faces_of(set_of(position.ruled_out[seat]))
        own.meld = sum([meld.points for meld in position.melds[seat]])
    deal.seats[position.seat].received = set_of(position.received)
    deal.seats[partner_of(position.seat)].received = set_of(position.given)


cdef void load(Deal* deal, position) except *:
    """Fill in all that a checked position knows."""
    cdef int players = position.players
    seat_players(&deal.standing, position.rules, players, position.deal_start)
    set_rules(&deal.options, position.rules)
    load_seats(deal, position)
    deal.standing.to_move = deal.tricks.to_move = position.to_move
    deal.phase = <Phase><int>PHASES.index(position.phase)
    deal.contract = <Contract><int>CONTRACTS.index(position.contract)
    deal.bidder, deal.bid = NOBODY if position.bidder is None else position.bidder, position.bid
    deal.trump, deal.has_melded = SUITS.index(position.trump) if position.trump else NOBODY, position.has_melded
    deal.kitty, deal.buried = set_of(position.kitty), set_of(position.buried)
    deal.tricks.rules, deal.tricks.left = deal.options.tricks, deal.options.hand_size
    deal.tricks.trumps = whole_suit(deal.trump) if position.trump else 0
    deal.tricks.hands[position.seat] = set_of(position.hand)
    for seat, card in enumerate(position.trick, position.to_move + players - len(position.trick)):
        add_to_trick(&deal.tricks, seat % players, face_of(card))
    for side, pile in enumerate(position.piles):
        deal.tricks.taken[side] = points_in(&deal.tricks.rules, set_of(pile))
        deal.tricks.won[side] = len(pile) // players
        deal.tricks.left -= deal.tricks.won[side]
    add_up(deal)


cdef void check_loaded(const Deal* deal, position) except *:
    for side, total in enumerate(position.totals):
        made = deal.standing.totals[side]
        require(total == made, f"side {side}'s score, meld and pile make a total of {made}, not {total}")
    cdef int before = (position.to_move + position.players - 1) % position.players
    require(
        deal.phase != BIDDING or next_to_bid(deal, before) == position.to_move,
        f"with these bids and passes, it is not seat {position.to_move}'s turn to bid",
    )


cdef class AuctionInfoSet(InfoSet):
    cdef Deal known  # the deal, less the unseen cards
    cdef Deal* dealt
    cdef uint8_t allowed[LARGEST_PACK]  # the holders that each of `unseen.cards` could have, as bits
    # By holder.
    cdef Cards hidden[HOLDERS]  # its share of the unseen cards
    cdef Cards rest[HOLDERS]  # the others that it had when the melds were shown
    cdef int excess[HOLDERS]  # the cards of melds that it would have had, and did not show
    cdef bint has_begun

    def __cinit__(self, position, bint trusted=False):
        cdef Rng rng = Rng(0)
        if not trusted:
            check_position(position)
        cdef AuctionState state = AuctionState.__new__(AuctionState)
        self.state, self.dealt, self.common = state, &state.deal, &self.known.standing
        load(&self.known, position)
        self.list_cards(position.seat)
        for seat, size in enumerate(position.hand_sizes):
            self.add_places(seat, size - count(self.known.tricks.hands[seat]))
        self.add_places(KITTY, position.stock_size - len(position.buried))
        if not trusted:
            check_loaded(&self.known, position)
            require(
                self.unseen.held == self.unseen.count and self.match(&rng),
                "the unseen cards cannot be dealt to agree with ruled_out, kitty and given",
            )

    cdef void list_cards(self, int viewer) noexcept:
        cdef Deal* deal = &self.known
        cdef Cards pool = live_cards(deal, viewer), loose = no_cards() if viewer == deal.bidder else loose_kitty(deal)
        cdef int seat, face, allowed
        for seat in range(deal.standing.players):
            if seat != viewer:
                deal.tricks.hands[seat] = known_to(deal, viewer, seat)
                pool = minus(pool, deal.tricks.hands[seat])
            self.rest[seat] = plus(deal.tricks.hands[seat], deal.seats[seat].played)
        while faces_of(pool):
            face, allowed = lowest(faces_of(pool)), 1 << KITTY
            for seat in range(deal.standing.players):
                if not (deal.seats[seat].ruled_out >> face) & 1 and (seat == deal.bidder or not copies(loose, face)):
                    allowed |= 1 << seat
            self.unseen.cards[self.unseen.count], self.allowed[self.unseen.count] = face, allowed
            self.unseen.count += 1
            remove(&pool, face)
            remove(&loose, face)

    cdef void add_places(self, int holder, int places) except *:
        require(places >= 0, f"seat {holder} is known to hold more cards than it has")
        for _ in range(places):
            self.unseen.holders[self.unseen.held] = holder
            self.unseen.held += 1

    cdef void remember(self, State state, position) except *:
        for side, pile in enumerate(position.piles):
            (<AuctionState>state).piles[side] = set_of(pile)

    cdef inline void swap(self, int i, int j) noexcept nogil:
        self.unseen.cards[i], self.unseen.cards[j] = self.unseen.cards[j], self.unseen.cards[i]
        self.allowed[i], self.allowed[j] = self.allowed[j], self.allowed[i]

    cdef bint find_place(self, int card, uint8_t* filling, int* tried) noexcept nogil:
        """Kuhn's step: a free place, or one whose card can move on. `filling` has the card in each place."""
        cdef int open_to = self.allowed[card] & ~tried[0], place
        tried[0] |= open_to
        for place in range(self.unseen.count):
            if filling[place] == FREE and (open_to >> self.unseen.holders[place]) & 1:
                filling[place] = card
                return True
        for place in range(self.unseen.count):
            if (open_to >> self.unseen.holders[place]) & 1 and self.find_place(filling[place], filling, tried):
                filling[place] = card
                return True
        return False

    cdef bint match(self, Rng* rng) noexcept nogil:
        """Gives each card to a holder that could have it, if that can be done."""
        cdef uint8_t filling[LARGEST_PACK]
        cdef uint8_t cards[LARGEST_PACK]
        cdef uint8_t allowed[LARGEST_PACK]
        cdef int i, tried
        for i in range(self.unseen.count):
            self.swap(i, below(rng, i + 1))
            filling[i] = FREE
        for i in range(self.unseen.count):
            cards[i], allowed[i], tried = self.unseen.cards[i], self.allowed[i], 0
            if not self.find_place(i, filling, &tried):
                return False
        for i in range(HOLDERS):
            self.hidden[i] = no_cards()
        for i in range(self.unseen.count):
            self.unseen.cards[i], self.allowed[i] = cards[filling[i]], allowed[filling[i]]
            add(&self.hidden[self.unseen.holders[i]], self.unseen.cards[i])
        for i in range(HOLDERS):
            self.excess[i] = self.excess_of(i, self.hidden[i]) if faces_of(self.hidden[i]) else 0
        return True

    cdef inline int excess_of(self, int holder, Cards hidden) noexcept nogil:
        if holder == KITTY or not self.known.has_melded:
            return 0
        cdef Cards melded = meld_cards(&self.known.options.melds, plus(self.rest[holder], hidden), self.known.trump)
        melded = minus(melded, self.known.seats[holder].shown)
        return count(melded) if faces_of(melded) else 0

    cdef inline void try_turning(self, const int* places, int length, float luck) noexcept nogil:
        """Each of these places would take the card of the next. Their holders differ."""
        cdef Cards hidden[3]
        cdef int excess[3]
        cdef float kept = 1, turned = 1
        cdef int i, holder, following, change = 0, before = 0
        for i in range(length):
            holder, following = self.unseen.holders[places[i]], places[0 if i + 1 == length else i + 1]
            if not (self.allowed[following] >> holder) & 1:
                return
            before += self.excess[holder]
            if self.belief.in_use:
                kept *= self.belief.odds[holder][self.unseen.cards[places[i]]]
                turned *= self.belief.odds[holder][self.unseen.cards[following]]
        if not before and kept * luck > turned:
            return
        for i in range(length):
            holder, following = self.unseen.holders[places[i]], places[0 if i + 1 == length else i + 1]
            hidden[i] = self.hidden[holder]
            remove(&hidden[i], self.unseen.cards[places[i]])
            add(&hidden[i], self.unseen.cards[following])
            excess[i] = self.excess_of(holder, hidden[i])
            change += excess[i]
            if change > before:
                return
        for i in range(length):
            holder = self.unseen.holders[places[i]]
            self.hidden[holder], self.excess[holder] = hidden[i], excess[i]
            if i:
                self.swap(places[i - 1], places[i])

    cdef void sweep(self, Rng* rng) noexcept nogil:
        cdef const uint8_t* holders = self.unseen.holders
        cdef uint64_t noise, total = self.unseen.count
        cdef int places[3]
        cdef int first, second, third
        cdef float luck
        for first in range(self.unseen.count):
            noise = random_bits(rng)
            second, third = (noise & 0xFFFF) * total >> 16, ((noise >> 16) & 0xFFFF) * total >> 16
            if holders[first] == holders[second]:
                continue
            places[0], places[1], places[2], luck = first, second, third, <int>(noise >> 48) / <float>0x10000
            if noise >> 32 & 1 and holders[third] != holders[first] and holders[third] != holders[second]:
                self.try_turning(places, 3, luck)
            else:
                self.try_turning(places, 2, luck)

    cdef void determinize(self, Rng* rng) noexcept nogil:
        cdef int i
        if not self.has_begun:
            self.has_begun = self.match(rng)
            for i in range(MOST_FIRST_SWEEPS):
                if i >= FIRST_SWEEPS and not self.excess[0] | self.excess[1] | self.excess[2] | self.excess[3]:
                    break
                self.sweep(rng)
        for _ in range(1 + self.belief.in_use):
            self.sweep(rng)
        self.dealt[0] = self.known
        for i in range(self.common.players):
            self.dealt.tricks.hands[i] = plus(self.known.tricks.hands[i], self.hidden[i])
        if self.known.phase == BIDDING:
            self.dealt.kitty = self.hidden[KITTY]
        else:
            self.dealt.buried = plus(self.known.buried, self.hidden[KITTY])
