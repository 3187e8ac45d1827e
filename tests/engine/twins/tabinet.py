"""Tabinet written as plainly as possible from the rule book, sharing nothing with the engine."""

from functools import cache
from itertools import combinations

RANKS = "A23456789TJQK"
VALUE = dict(zip(RANKS, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14], strict=True))


def in_order(cards):
    return sorted(cards, key=lambda card: (RANKS.index(card[0]), card[1]))


def played_value(card):
    return 11 if card[0] == "A" else VALUE[card[0]]


def is_group(ranks, value):
    low = sum(VALUE[rank] for rank in ranks)
    return any(low + 10 * high == value for high in range(ranks.count("A") + 1))


@cache
def splits(ranks, value):
    """Whether these ranks, as a sorted string, fall into groups: try every group that has the first."""
    if not ranks:
        return True
    others = range(1, len(ranks))
    for size in range(len(ranks)):
        for chosen in combinations(others, size):
            if is_group(ranks[0] + "".join(ranks[i] for i in chosen), value) and splits(
                "".join(ranks[i] for i in others if i not in chosen), value
            ):
                return True
    return False


def can_take(card, cards):
    return splits("".join(sorted(taken[0] for taken in cards)), played_value(card))


def captures(card, table):
    table = in_order(table)
    subsets = (subset for size in range(1, len(table) + 1) for subset in combinations(table, size))
    return [f"{card}:{'+'.join(subset)}" for subset in subsets if can_take(card, subset)]


class Tabinet:
    target, partnerships, exact_target, double_ten, refusals = 51, False, True, "H", 2
    deals = finished = 0
    tablas_cancel, last_card_tabla, most_cards, leftovers_to_dealer = True, True, False, False

    forced_leftovers = False

    def __init__(self, players, decks, **options):
        vars(self).update(options)
        self.exact_target &= not self.deals
        self.players, self.decks = players, iter(decks)
        self.sides = 2 if self.partnerships else players
        self.scores = [0] * self.sides
        self.burnt = set()
        self.winners = None
        self.scoreless = 0
        self.deal(players - 1)

    def deal(self, dealer):
        self.dealer = dealer
        seats = [(dealer + step) % self.players for step in range(1, self.players + 1)]
        self.order = [seat for seat in seats if seat % self.sides not in self.burnt]
        self.stock = list(next(self.decks))
        self.hands = [[] for _ in seats]
        self.deal_hands()
        self.table = self.take(4)
        self.piles = [[] for _ in self.scores]
        self.tablas = [0] * self.sides
        self.for_cards = [0] * self.sides
        self.last_capturer = None
        self.refusals_left = self.refusals
        self.to_move = self.order[0]

    def take(self, count):
        taken, self.stock = self.stock[:count], self.stock[count:]
        return taken

    def deal_hands(self):
        count = min(6, len(self.stock) // len(self.order))
        for seat in self.order:
            self.hands[seat] = self.take(count)

    def points(self, cards):
        return sum(2 if card == "T" + self.double_ten else card[0] in "ATJQK" or card == "2C" for card in cards)

    def totals(self):
        parts = zip(self.scores, map(self.points, self.piles), self.tablas, self.for_cards, strict=True)
        return [sum(part) for part in parts]

    def legal_moves(self):
        hand = self.hands[self.to_move]
        return (
            hand
            + [move for card in hand for move in captures(card, self.table)]
            + ["refuse"] * bool(self.refusals_left)
        )

    def win(self, sides):
        self.winners = [seat for seat in range(self.players) if seat % self.sides in sides]

    def concede(self, side):
        self.burnt.add(side)
        if len(self.burnt) == self.sides - 1:
            self.win(set(range(self.sides)) - self.burnt)

    def judge(self):
        """Returns whether the match is over."""
        for side, total in enumerate(self.totals() if self.exact_target else []):
            if side not in self.burnt and total == self.target:
                self.win({side})
            elif side not in self.burnt and total > self.target:
                self.concede(side)
        return self.winners is not None

    def play(self, move):
        if move == "refuse":
            self.stock += self.table
            self.table = self.take(4)
            self.refusals_left -= 1
            return
        self.refusals_left = 0
        side = self.to_move % self.sides
        card, _, taken = move.partition(":")
        self.hands[self.to_move].remove(card)
        self.to_move = self.order[(self.order.index(self.to_move) + 1) % len(self.order)]
        if not taken:
            self.table.append(card)
        else:
            self.table = [left for left in self.table if left not in taken.split("+")]
            self.piles[side] += [card, *taken.split("+")]
            self.last_capturer = side
            if not self.table and (self.last_card_tabla or self.stock or any(self.hands)):
                rivals = [other for other, tablas in enumerate(self.tablas) if tablas and other != side]
                rivals = rivals if self.tablas_cancel else []
                self.tablas[rivals[0] if rivals else side] += -1 if rivals else 1
            if self.judge():
                return
        if not any(self.hands):
            self.deal_hands() if self.stock else self.end_deal()

    def points_for_cards(self, piles):
        needed = sorted(map(len, piles))[-2] + 1 if self.most_cards else 27
        return [3 if len(pile) >= needed else 0 for pile in piles]

    def would_burn(self, side, cards):
        total = self.totals()[side] + self.points(cards)
        if not self.exact_target or side in self.burnt or total == self.target:
            return False
        piles = [pile + cards if owner == side else pile for owner, pile in enumerate(self.piles)]
        return total + self.points_for_cards(piles)[side] > self.target

    def end_deal(self):
        taker = self.dealer % self.sides if self.leftovers_to_dealer else self.last_capturer
        if taker is not None:
            spared = self.would_burn(taker, self.table) and not self.would_burn(taker, [])
            self.piles[taker] += self.table if self.forced_leftovers or not spared else []
        if self.judge():
            return
        self.for_cards = self.points_for_cards(self.piles)
        if self.judge():
            return
        ranked = sorted((total, side) for side, total in enumerate(self.totals()) if side not in self.burnt)
        self.finished += 1
        if self.finished == self.deals:
            leaders = {side for total, side in ranked if total == ranked[-1][0]}
            self.win(set() if len(leaders) == len(ranked) else leaders)
            return
        if not self.deals and not self.exact_target and ranked[-1][0] >= self.target and ranked[-1][0] > ranked[-2][0]:
            self.win({ranked[-1][1]})
            return
        self.scoreless = self.scoreless + 1 if self.totals() == self.scores else 0
        if self.scoreless == 3 and not self.deals:
            self.win(set())
            return
        self.scores = self.totals()
        dealer = (self.dealer + 1) % self.players
        while dealer % self.sides in self.burnt:
            dealer = (dealer + 1) % self.players
        self.deal(dealer)
