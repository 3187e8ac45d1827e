# The search tree, as an open-addressed hash table. A node's key is a hash of the moves that lead
# to it, so finding the child for a move is one probe, with no links to follow or store.

from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from cardtable.engine.core cimport Move
from cardtable.engine.rng cimport scramble


cdef extern from * nogil:
    void prefetch "__builtin_prefetch" (const void* address)

cdef struct Node:
    uint64_t key  # 0 in an empty slot
    uint32_t visits
    uint32_t available  # how often its move was legal when its parent was visited
    double reward  # the sum, for the side that made the move

cdef struct Tree:
    Node* nodes
    int bits  # there are 2**bits slots, and at most half are used
    int count


cdef inline uint64_t child_key(uint64_t parent, Move move) noexcept nogil:
    return scramble(parent + (move + 1) * 0x9E3779B97F4A7C15ULL) | 1


cdef inline void fetch_early(const Tree* tree, uint64_t key) noexcept nogil:
    prefetch(&tree.nodes[key >> (64 - tree.bits)])


cdef inline Node* slot_for(const Tree* tree, uint64_t key) noexcept nogil:
    """The node with this key, or the empty slot where it would go."""
    cdef uint64_t index = key >> (64 - tree.bits)
    while min(tree.nodes[index].key ^ key, tree.nodes[index].key):  # one branch, since either end is as likely
        index = (index + 1) & ((1 << tree.bits) - 1)
    return &tree.nodes[index]


cdef inline bint is_full(const Tree* tree) noexcept nogil:
    return 2 * tree.count >= 1 << tree.bits


cdef inline void resize(Tree* tree, int bits) noexcept nogil:
    """Moves every node. If there is no memory, the tree stays as it is."""
    cdef Tree larger = Tree(<Node*>calloc(1 << bits, sizeof(Node)), bits, tree.count)
    cdef int i
    if not larger.nodes:
        return
    for i in range(1 << tree.bits if tree.nodes else 0):
        if tree.nodes[i].key:
            slot_for(&larger, tree.nodes[i].key)[0] = tree.nodes[i]
    free(tree.nodes)
    tree[0] = larger
