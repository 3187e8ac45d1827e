"""The checked Python face of the contract in core.pxd. Each game subclasses both classes."""

from cpython.object cimport PyObject_GenericSetAttr

from cardtable.engine.errors import PositionError, quote
from cardtable.engine.events import Ending as EndingName, Exit, Result

ENDINGS = tuple(EndingName)


cdef object assemble(kind, dict common, dict own):
    made = object.__new__(kind)
    for name, value in common.items():
        PyObject_GenericSetAttr(made, name, value)
    for name, value in own.items():
        PyObject_GenericSetAttr(made, name, value)
    return made


cdef void require_game(State state, state_type, user) except *:
    if not isinstance(state, state_type):
        raise TypeError(f"{type(user).__name__} is not for a {type(state).__name__}")


cdef void seat_players(Standing* standing, rules, int players, start) except *:
    """Fill in a standing from a `DealStart` that has been checked."""
    standing.players = players
    standing.sides = rules.sides(players)
    standing.side_mask = 1 if standing.sides < players else 3
    standing.target, standing.par = rules.goal, rules.target
    standing.deals_left = rules.last_deal and rules.last_deal - start.number + 1
    standing.dealer = start.dealer
    standing.out = sum([1 << side for side in start.out])
    standing.winners = 0
    standing.ending = PLAYING
    for side, score in enumerate(start.scores):
        standing.scores[side] = standing.totals[side] = score


cdef class State:
    def __cinit__(self):
        if type(self) is State:
            raise TypeError("State is abstract: use a game's subclass")
        self.exits = ()

    cdef void list_moves(self, Moves* moves) noexcept nogil:
        moves.count = 0
        moves.more = False

    cdef bint allows(self, Move move) noexcept nogil:
        return False

    cdef void apply(self, Move move) noexcept nogil:
        pass

    cdef Move as_seen(self, Move move, int seat) noexcept nogil:
        return move

    cdef bint is_gamble(self, Move move) noexcept nogil:
        return False

    cdef list perform(self, Move move):
        raise NotImplementedError

    cdef void copy_deal(self, State twin) except *:
        raise NotImplementedError

    cdef dict common_view(self, seat, tuple history):
        """The fields of a position that do not depend on the game's cards."""
        if seat is not None and not (type(seat) is int and 0 <= seat < self.standing.players):
            raise PositionError(f"there is no seat {quote(seat)} among {self.standing.players} players")
        return {
            "rules": self.rules,
            "players": self.standing.players,
            "seat": seat,
            "to_move": self.to_move,
            "dealer": self.standing.dealer,
            "deal_number": self.start.number,
            "scores": self.scores,
            "totals": self.totals,
            "out": self.out,
            "history": history,
        }

    @property
    def to_move(self):
        return None if self.standing.to_move == NOBODY else self.standing.to_move

    @property
    def scores(self):
        return tuple([self.standing.scores[side] for side in range(self.standing.sides)])

    @property
    def totals(self):
        return tuple([self.standing.totals[side] for side in range(self.standing.sides)])

    @property
    def out(self):
        return tuple([side for side in range(self.standing.sides) if is_out(self.standing, side)])

    @property
    def result(self):
        cdef Standing* standing = self.standing
        if standing.ending == PLAYING:
            return None
        seats = [s for s in range(standing.players) if standing.winners >> side_of(standing, s) & 1]
        earlier = self.start.exits if self.start else ()
        return Result(tuple(seats), ENDINGS[standing.ending], earlier + self.exits)

    def next_dealer(self):
        return seat_after(self.standing, self.standing.dealer)

    def moves(self):
        """The packed legal moves in a fixed order, and whether there are more."""
        cdef Moves moves
        if self.standing.to_move == NOBODY:
            return [], False
        self.list_moves(&moves)
        return sorted([moves.items[i] for i in range(moves.count)]), moves.more

    def play(self, Move move):
        """Make a packed move and return its events, or return None if it is not legal."""
        if self.standing.to_move == NOBODY or not self.allows(move):
            return None
        return self.perform(move)

    def gambles(self, Move move):
        """Whether a packed move is legal, and its scores depend on cards that the seat to move cannot see."""
        return self.standing.to_move != NOBODY and self.allows(move) and self.is_gamble(move)

    def concede(self, int side, cause):
        if self.standing.to_move == NOBODY or not 0 <= side < self.standing.sides:
            raise ValueError(f"side {side} cannot concede")
        put_out(self.standing, side)
        self.exits += (Exit(side, cause, self.standing.totals[side]),)

    def copy(self):
        cdef State twin = type(self).__new__(type(self))
        twin.rules, twin.start, twin.exits = self.rules, self.start, self.exits
        self.copy_deal(twin)
        return twin

    def opening_events(self):
        """What happened as the cards were dealt. Valid until the first move."""
        raise NotImplementedError

    def score_items(self, side):
        """What a side has gained in this deal, by kind of points."""
        raise NotImplementedError

    def position(self, seat, history):
        """What `seat` knows, or a spectator if it is None."""
        raise NotImplementedError

    def hidden_cards(self):
        """Every hand, and the stock from the top, or the kitty."""
        raise NotImplementedError

    def rearrange(self, hands, stock):
        """Puts other cards where `hidden_cards` finds them. Nothing checks that they make up the pack."""
        raise NotImplementedError


cdef class InfoSet:
    def __cinit__(self):
        if type(self) is InfoSet:
            raise TypeError("InfoSet is abstract: use a game's subclass")

    cdef void determinize(self, Rng* rng) noexcept nogil:
        pass

    cdef void remember(self, State state, position) except *:
        pass

    def resume(self, position, uint64_t seed):
        """A deal that agrees with `position`, which this was made from, as a state that can be played on."""
        cdef Rng rng = Rng(seed)
        self.determinize(&rng)
        cdef State state = self.state.copy()
        state.rules = position.rules
        state.start = position.deal_start
        self.remember(state, position)
        return state

    def sample(self, uint64_t seed):
        """One deal that agrees with the position: every hand, and the stock from the top."""
        cdef Rng rng = Rng(seed)
        self.determinize(&rng)
        return self.state.hidden_cards()
