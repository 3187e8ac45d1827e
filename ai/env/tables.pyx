"""The compiled half of `Env`: many matches, stepped together without the GIL."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from cardtable.ai.description cimport MOST_ACTIONS, DealCopy, Description, Picks
from cardtable.ai.env.observation cimport observe
from cardtable.ai.search.policy cimport Policy
from cardtable.engine.core cimport MAX_SEATS, NOBODY, PLAYING, Move, Standing, State, require_game, side_of
from cardtable.engine.rng cimport Rng, scramble

cdef struct Table:
    Rng decks
    Rng luck  # the opponent's
    Picks picks
    int seat  # the agent's, if there is an opponent
    uint8_t mask[MOST_ACTIONS]
    DealCopy deal

# What a step has brought each seat.
cdef struct Outcome:
    float rewards[MAX_SEATS]
    float points[MAX_SEATS]
    bint done


cdef inline void add_totals(const Standing* deal, Outcome* outcome, int sign) noexcept nogil:
    cdef int seat
    for seat in range(deal.players):
        outcome.points[seat] += sign * deal.totals[side_of(deal, seat)]


cdef inline void reward(const Standing* deal, Outcome* outcome) noexcept nogil:
    cdef int seat
    cdef bint is_decided = 0 < deal.winners < (1 << deal.sides) - 1
    for seat in range(deal.players):
        outcome.rewards[seat] = is_decided * (2 * ((deal.winners >> side_of(deal, seat)) & 1) - 1)
    outcome.done = True


cdef class Tables:
    """It takes `state`, a first deal, for its own. It does not check its arrays' shapes."""

    cdef Description description
    cdef State state  # each table's deal in turn
    cdef Policy opponent
    cdef DealCopy first
    cdef Table* tables
    cdef int count
    cdef readonly long long moves

    def __cinit__(
        self, Description description not None, State state not None, Policy opponent, int count, uint64_t seed
    ):
        cdef Table* table
        cdef int i
        require_game(state, description.state_type, description)
        if opponent is not None:
            require_game(state, opponent.state_type, opponent)
        self.description, self.state, self.opponent, self.count = description, state, opponent, count
        memcpy(&self.first, state.standing, description.deal_size)
        self.tables = <Table*>calloc(count, sizeof(Table))
        if not self.tables:
            raise MemoryError
        for i in range(count):
            table = &self.tables[i]
            table.decks, table.luck = Rng(scramble(scramble(seed) + 2 * i)), Rng(scramble(scramble(seed) + 2 * i + 1))
            table.seat = i % state.standing.players

    def __dealloc__(self):
        free(self.tables)

    def first_illegal(self, const int64_t[::1] actions):
        """The first table whose action is not legal, or None."""
        cdef int i
        for i in range(self.count):
            if not (0 <= actions[i] < MOST_ACTIONS and self.tables[i].mask[actions[i]]):
                return i
        return None

    def step(
        self,
        const int64_t[::1] actions,
        float[:, ::1] observations,
        uint8_t[:, ::1] masks,
        int32_t[::1] seats,
        float[:, ::1] rewards,
        float[:, ::1] points,
        uint8_t[::1] dones,
    ):
        """The actions must be legal. With None, every table begins a new match."""
        cdef Standing* deal = self.state.standing
        cdef Table* table
        cdef Outcome outcome
        cdef bint resets = actions is None
        cdef int i
        with nogil:
            for i in range(self.count):
                table = &self.tables[i]
                memset(&outcome, 0, sizeof(outcome))
                if not resets:
                    self.act(table, actions[i], &outcome)
                if resets or outcome.done:
                    self.start_match(table)
                memcpy(&table.deal, deal, self.description.deal_size)
                memset(table.mask, 0, MOST_ACTIONS)
                self.description.mark_actions(self.state, table.picks, table.mask)
                observe(self.description, deal, table.picks, deal.to_move, &observations[i, 0])
                memcpy(&masks[i, 0], table.mask, self.description.action_count)
                memcpy(&rewards[i, 0], outcome.rewards, deal.players * sizeof(float))
                memcpy(&points[i, 0], outcome.points, deal.players * sizeof(float))
                seats[i], dones[i] = deal.to_move, outcome.done

    cdef void start_match(self, Table* table) noexcept nogil:
        """One that the opponent wins before the agent has moved is dealt again."""
        table.picks.begun = False
        while True:
            self.description.start_match(self.state.standing, &self.first, &table.decks)
            self.play_on(table)
            if self.state.standing.ending == PLAYING:
                break

    cdef void act(self, Table* table, int action, Outcome* outcome) noexcept nogil:
        cdef Standing* deal = self.state.standing
        memcpy(deal, &table.deal, self.description.deal_size)
        table.picks.begun = not self.description.pick(deal, action, &table.picks)
        if table.picks.begun:
            return
        add_totals(deal, outcome, -1)
        self.apply(table.picks.move)
        self.play_on(table)
        add_totals(deal, outcome, 1)
        if deal.ending != PLAYING:
            reward(deal, outcome)

    cdef void play_on(self, Table* table) noexcept nogil:
        """To the next turn of the agent's, or the end of the match."""
        cdef Standing* deal = self.state.standing
        while deal.ending == PLAYING:
            if deal.to_move == NOBODY:
                self.description.carry_over(deal)
                self.description.shuffle_and_deal(deal, &table.decks)
            elif self.opponent is not None and side_of(deal, deal.to_move) != side_of(deal, table.seat):
                self.apply(self.opponent.choose(self.state, &table.luck))
            else:
                break

    cdef inline void apply(self, Move move) noexcept nogil:
        self.state.apply(move)
        self.moves += 1
