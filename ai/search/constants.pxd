# The constants of the searches. Those that differ by game are in each game's `GameAI`.
#
# Cython has no constants of type float, so each is declared as the C literal that it stands for.
# "Advantage" is the policy's scale: a tenth of the game's `PointScale.unit`.

cdef extern from *:
    # ismcts.pyx. This one is part of the fixed baseline.
    const float ISMCTS_EXPLORATION "0.4f"

    # utility.pxd
    const float LEAD_SHARE "0.01f"  # of a win, for each unit of a small lead
    const float LARGEST_LEAD "4.f"  # in units: more of a lead adds less and less
    const float LEAST_SLOPE "0.04f"  # of the utility by the lead, in a match that is as good as over

    # dealer.pyx
    const float HERDING "0.7f"  # the log of the factor by which dealing a card to a seat lowers its odds of that

    # guided.pyx, at the root
    const float PRIOR_ROUNDS "10.f"  # a move's advantage counts as this many deals,
    const float PRIOR_SHARE "0.1f"  # and as this share of those played
    const float NARROWED_BY "0.6f"  # the share of the budget after which two moves are left
    const float CLEAR_GAP "2.5f"  # a move is dropped sooner if it trails by this many standard errors,
    const float CLEAR_GAP_IN_PLAY "0.24f"  # or if only the best matters, by this times the log of the budget
    const float HOPELESS "3.f"  # and then one that the policy puts this far behind is not tried
    const float FAULT_WEIGHT "1000.f"  # in advantage, so more than any other difference
    const float UNSEEN_SWING "20.f"  # a few deals may all miss a rare swing, so the error allows for one this large

    const float SHARE_FOR_ALL "0.25f"  # the most of the budget that ROUNDS_FOR_ALL may take
    const float TIED_WITHIN "2.f"  # standard errors of the best move,
    const float TIED_GAP "0.008f"  # or this much of a win in an even match, which the model's own error can make,
    const float WIDEST_TIE "0.02f"  # and the search must have shown that it loses no more than this

    # guided.pyx, below the root
    const float PRIOR_VISITS "30.f"  # a move's advantage counts as this many visits
    const float TREE_EXPLORATION "1.f"
    const float PLAYOUT_TEMPERATURE "0.05f"  # in advantage

    # solver.pyx
    const double DOUBT "1e-6"  # the model can round to certainty, which is kept for a proof
    const double GROWTH "1.65"  # of the positions in a usual ending, for each card

cdef enum:
    # ismcts.pyx
    ISMCTS_ITERATIONS_BETWEEN_CHECKS = 32  # of the clock and the stop

    # guided.pyx
    MOST_ARMS = 32
    SETTLING_DEALS = 2  # each deal is made from the last by swaps, so the first few do not yet follow the belief
    TREE_DEPTH = 4  # in the seat's own decisions
    VISITS_BEFORE_CHOOSING = 24  # until then, the policy plays at a node
    ROUNDS_FOR_ALL = 8  # in advice, before any move is dropped
    ROUNDS_FOR_ALL_IN_A_HINT = 4
    ROUNDS_IN_A_WORLD = 4  # before the next guess at a partial position has its turn
    GUIDED_ITERATIONS_BETWEEN_CHECKS = 6

    # lines.pyx
    LINES_FORESEEN = 24

    # luck.pyx
    SHUFFLES_FOR_LUCK = 32

    # ai/training
    LONGEST_MATCH = 30  # in deals

    # tree.pxd
    SMALLEST_TREE_BITS = 8
    LARGEST_TREE_BITS = 21  # 48 MB. A search that fills it goes on without adding nodes.

    # solver.pyx
    LARGEST_TABLE_BITS = 18
    ORDERED_FROM = 9  # cards left. With fewer, asking the policy costs more than it saves.
    POSITIONS_BETWEEN_CHECKS = 1024

# When a guided search may end before its budget is spent.
cpdef enum Goal:
    WHOLE_BUDGET
    CLEAR_RANKING  # once every move has a figure, and one is clearly the best
    CLEAR_BEST  # the same, with no figures for the others

# How a budget is shared out, and how a time is turned into a size of search, which then sets its shape.
cpdef enum Allowance:
    SOLVED_FOR_AN_ITERATION = 200  # positions
    SOLVED_IN_A_SECOND = 5_000_000
    SOLVER_PERCENT_OF_TIME = 70
    ITERATIONS_IN_A_SECOND = 70_000
    OWN_SOLVER_CARDS_IN_A_MS = 22  # and two more each time that the time is trebled
