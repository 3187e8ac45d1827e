"""Single-observer information-set Monte Carlo tree search, for any game.

This is the SO-ISMCTS of Cowling, Powley and Whitehouse (2012). Each iteration determinizes the unseen cards, walks
the tree by UCB1 with availability counts, adds one node, plays the deal out by a rollout policy, and credits each move
on the way to the side that made it. A move whose card the searching seat would not see is left to the rollout policy,
so the tree never depends on it.
"""

from libc.limits cimport INT_MAX
from libc.math cimport exp, logf, sqrtf
from libc.stdint cimport uint64_t
from libc.stdlib cimport free

from cardtable.ai.search.constants cimport (
    ISMCTS_EXPLORATION,
    ISMCTS_ITERATIONS_BETWEEN_CHECKS,
    LARGEST_TREE_BITS,
    SMALLEST_TREE_BITS,
)
from cardtable.ai.search.policy cimport Policy
from cardtable.ai.search.stop cimport Stop, read_clock
from cardtable.ai.search.tree cimport Node, Tree, child_key, fetch_early, is_full, resize, slot_for
from cardtable.engine.core cimport (
    MAX_MOVES,
    MAX_SEATS,
    MOST_MOVES_IN_A_DEAL,
    NOBODY,
    PLAYING,
    Move,
    Moves,
    Standing,
    State,
    InfoSet,
    behind_by,
    is_out,
    require_game,
    share_of_win,
    side_of,
)
from cardtable.engine.rng cimport Rng, below

from cardtable.ai.search.results import MoveResult

cdef enum:
    TABULATED = 16384
    LOGISTICS = 256

cdef struct Logistic:
    int behind
    double reward

# The two factors of the UCB bonus, for the small counts that nearly all nodes have.
cdef float[TABULATED] SQRT_LOG
cdef float[TABULATED] INVERSE_SQRT
cdef int n
for n in range(1, TABULATED):
    SQRT_LOG[n] = sqrtf(logf(n))
    INVERSE_SQRT[n] = 1 / sqrtf(n)


cdef inline float upper_bound(const Node* node) noexcept nogil:
    cdef float spread = SQRT_LOG[node.available] if node.available < TABULATED else sqrtf(logf(node.available))
    cdef float doubt = INVERSE_SQRT[node.visits] if node.visits < TABULATED else 1 / sqrtf(node.visits)
    return doubt * (<float>node.reward * doubt + ISMCTS_EXPLORATION * spread)


cdef inline double reward_for(const Standing* standing, int side, double lead_scale, Logistic* known) noexcept nogil:
    """1 or 0 for a finished match, else the logistic of the lead over the best side still in."""
    if standing.ending != PLAYING or is_out(standing, side):
        return share_of_win(standing, side)
    cdef int behind = behind_by(standing, side)
    known += behind & (LOGISTICS - 1)
    if known.behind != behind or not known.reward:
        known[0] = Logistic(behind, 1 / (1 + exp(behind / lead_scale)))
    return known.reward


cdef class Ismcts:
    """A search from one position. One thread at a time may use it."""

    cdef InfoSet info_set
    cdef State state
    cdef Policy policy
    cdef double lead_scale
    cdef Logistic logistics[LOGISTICS]  # the latest that were worked out
    cdef Rng rng
    cdef Tree tree
    cdef Moves root
    cdef int seat, side
    cdef int total_at_root
    cdef double points[MAX_MOVES]  # the sum of what the side went on to gain, for each root move
    cdef readonly int iterations

    def __cinit__(self, InfoSet info_set not None, Policy policy not None, double lead_scale, uint64_t seed):
        require_game(info_set.state, policy.state_type, policy)
        self.info_set, self.state, self.policy, self.lead_scale = info_set, info_set.state, policy, lead_scale
        self.rng = Rng(seed)
        resize(&self.tree, SMALLEST_TREE_BITS)
        if not self.tree.nodes:
            raise MemoryError
        info_set.determinize(&self.rng)
        policy.list_moves(self.state, &self.root)
        self.seat = self.state.standing.to_move
        self.side = side_of(self.state.standing, self.seat)
        self.total_at_root = self.state.standing.totals[self.side]

    def __dealloc__(self):
        free(self.tree.nodes)

    @property
    def move_count(self):
        return self.root.count

    @property
    def tree_slots(self):
        return 1 << self.tree.bits

    def run(self, int iterations, double seconds, bint cpu_time, Stop stop not None):
        """Search until `iterations` are done in all, or `seconds` have passed. Returns whether it was stopped first.

        With 0 `iterations`, only the time counts.
        """
        cdef double deadline = read_clock(cpu_time) + seconds
        cdef int bits = self.tree.bits
        while 1 << bits < 2 * <long long>iterations and bits < LARGEST_TREE_BITS:
            bits += 1
        iterations = iterations or INT_MAX
        with nogil:
            if bits > self.tree.bits:  # the final size is known, which saves growing to it
                resize(&self.tree, bits)
            while self.iterations < iterations:
                if is_full(&self.tree) and self.tree.bits < LARGEST_TREE_BITS:
                    resize(&self.tree, self.tree.bits + 1)
                self.iterate()
                self.iterations += 1
                if self.iterations % ISMCTS_ITERATIONS_BETWEEN_CHECKS == 0:
                    if stop.requested or read_clock(cpu_time) >= deadline:
                        break
        return bool(stop.requested) and self.iterations < iterations

    def results(self):
        """For each move that was tried. Its chance of winning is its mean reward."""
        cdef Node* node
        cdef list rows = []
        for i in range(self.root.count):
            node = slot_for(&self.tree, child_key(0, self.root.items[i]))
            if node.key:
                self.info_set.determinize(&self.rng)
                is_sure = not self.state.is_gamble(self.root.items[i])
                self.state.apply(self.root.items[i])
                wins = is_sure and bool((self.state.standing.winners >> self.side) & 1)
                reward, points = node.reward / node.visits, self.points[i] / node.visits
                rows.append(MoveResult(self.root.items[i], node.visits, reward, points, wins_now=wins))
        return rows

    cdef inline int select(self, uint64_t* key, const Moves* moves, Node** child) noexcept nogil:
        """The index of the move to follow, to whose node `key` moves on. If it is untried, `child` is an empty slot."""
        cdef unsigned char untried[MAX_MOVES]
        cdef uint64_t keys[MAX_MOVES]
        cdef Node* nodes[MAX_MOVES]
        cdef Tree tree = self.tree
        cdef uint64_t parent = key[0]
        cdef int untried_count = 0, i, best = 0
        cdef float bound, best_bound = -1
        for i in range(moves.count):
            keys[i] = child_key(parent, moves.items[i])
            fetch_early(&tree, keys[i])
        for i in range(moves.count):
            nodes[i] = slot_for(&tree, keys[i])
            nodes[i].available += 1  # in an empty slot, this is written over before it is read
            untried[untried_count] = i
            untried_count += not nodes[i].key
        if untried_count:
            best = untried[below(&self.rng, untried_count)]
        else:
            for i in range(moves.count):
                bound = upper_bound(nodes[i])
                best = i if bound > best_bound else best
                best_bound = max(bound, best_bound)
        key[0], child[0] = keys[best], nodes[best]
        return best

    cdef inline bint list_next_moves(self, Moves* moves, uint64_t* key) noexcept nogil:
        """First makes any hidden moves that are due. Returns whether the deal goes on."""
        cdef Move seen
        while self.state.standing.to_move != NOBODY:
            self.policy.list_moves(self.state, moves)
            seen = self.state.as_seen(moves.items[0], self.seat)
            if seen == moves.items[0]:
                return True
            key[0] = child_key(key[0], seen)
            self.state.apply(self.policy.choose(self.state, &self.rng))
        return False

    cdef void iterate(self) noexcept nogil:
        cdef Standing* standing = self.state.standing
        cdef Node* path[MOST_MOVES_IN_A_DEAL]
        cdef int movers[MOST_MOVES_IN_A_DEAL]
        cdef double rewards[MAX_SEATS]
        cdef Moves listed
        cdef Moves* moves = &self.root
        cdef Node* node
        cdef uint64_t key = 0
        cdef int depth = 0, first = 0, chosen, i
        cdef bint new

        self.info_set.determinize(&self.rng)
        while True:
            chosen = self.select(&key, moves, &node)
            new = not node.key
            if new:
                if is_full(&self.tree):
                    break
                node.key, node.available = key, 1
                self.tree.count += 1
            first = first if depth else chosen
            path[depth], movers[depth] = node, side_of(standing, standing.to_move)
            depth += 1
            self.state.apply(moves.items[chosen])
            moves = &listed
            if new or not self.list_next_moves(moves, &key):
                break

        self.policy.play_out(self.state, &self.rng)
        for i in range(standing.sides):
            rewards[i] = reward_for(standing, i, self.lead_scale, self.logistics)
        for i in range(depth):
            path[i].visits += 1
            path[i].reward += rewards[movers[i]]
        self.points[first] += standing.totals[self.side] - self.total_at_root
