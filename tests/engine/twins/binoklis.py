"""Binoklis written as plainly as possible from the rule book, sharing nothing with the engine."""

from dataclasses import dataclass, field

RANKS = "ATKQJ9"
POINTS = dict(zip(RANKS, [11, 10, 4, 3, 2, 0], strict=True))


@dataclass(eq=False)
class FaceUp:
    card: str
    best: dict = field(default_factory=dict)  # by family, the most that a meld with it has scored


class Binoklis:
    target, hand_size, partnerships, spade_double, double_points, grand_points = 1000, 12, False, False, 120, 180
    nine_exchange, declare_before_draw, must_beat, round_up_from = False, False, "never", 5
    deals = number = 0

    def __init__(self, players, decks, **options):
        vars(self).update(options)
        self.players, self.decks = players, iter(decks)
        self.sides = 2 if self.partnerships else players
        self.scores = [0] * self.sides
        self.conceded = set()
        self.winners = None
        self.deal(players - 1)

    def from_seat(self, first):
        return [(first + step) % self.players for step in range(self.players)]

    def deal(self, dealer):
        self.dealer, self.number = dealer, self.number + 1
        deck = list(next(self.decks))
        turned = deck[-1]
        self.concealed = [[] for _ in range(self.players)]
        for seat in self.from_seat(dealer + 1):
            self.concealed[seat], deck = deck[: self.hand_size], deck[self.hand_size :]
        turned = deck[0] if deck else turned
        self.stock = deck[1:] + deck[:1]
        self.trump = turned[1]
        if turned[0] == "9":
            self.scores[dealer % self.sides] += 10
        self.face_up = [[] for _ in range(self.players)]
        self.taken = [0] * self.sides
        self.trick = []
        self.free_melding = self.may_declare = not self.stock
        self.may_show_nine = self.must_draw = False
        self.to_move = (dealer + 1) % self.players

    @property
    def hands(self):
        return [hand + [up.card for up in ups] for hand, ups in zip(self.concealed, self.face_up, strict=True)]

    def totals(self):
        return [score + taken for score, taken in zip(self.scores, self.taken, strict=True)]

    def melds(self):
        jack = "JS" if self.spade_double else "JD"
        melds = {
            "run": ([rank + self.trump for rank in "ATKQJ"], 150, "sequence"),
            "binoklis": (["QS", "JD"], 40, "binoklis"),
            "double-binoklis": (["QS", "QS", jack, jack], self.double_points, "binoklis"),
            "grand-binoklis": (["KS", "QS", "JD"], self.grand_points, "binoklis"),
        }
        for suit in "CDHS":
            melds[f"marriage:{suit}"] = (["K" + suit, "Q" + suit], 40 if suit == self.trump else 20, "sequence")
        for rank, value in zip("AKQJ", [100, 80, 60, 40], strict=True):
            melds[f"four:{rank}"] = ([rank + suit for suit in "CDHS"], value, "set")
            melds[f"eight:{rank}"] = ([rank + suit for suit in "CCDDHHSS"], 10 * value, "set")
        return melds

    def copies_for(self, meld):
        """The face-up and the concealed copies that a meld takes, or None if it is not legal."""
        cards, value, family = meld
        concealed = list(self.concealed[self.to_move])
        reused, laid = [], []
        for card in cards:
            ups = self.face_up[self.to_move]
            usable = [up for up in ups if up.card == card and up not in reused and up.best.get(family, 0) < value]
            if usable:
                reused.append(usable[0])
            elif card in concealed:
                concealed.remove(card)
                laid.append(card)
            else:
                return None
        if laid:
            return reused, laid
        for up in sorted(reused, key=lambda up: (RANKS.index(up.card[0]), up.card[1])):
            if up.card in concealed:
                reused.remove(up)
                return reused, [up.card]
        return None

    def legal_moves(self):
        moves = set(self.hands[self.to_move])
        if self.trick and not self.stock:
            following = {card for card in moves if card[1] == self.trick[0][1][1]}
            moves = following or {card for card in moves if card[1] == self.trump} or moves
            if self.must_beat == "always" or (self.must_beat == "trump_leads" and self.trick[0][1][1] == self.trump):
                moves = {card for card in moves if self.winner([*self.trick, ("me", card)]) == "me"} or moves
        if self.must_draw:
            moves = {"draw"}
        if self.may_show_nine and "9" + self.trump in self.concealed[self.to_move]:
            moves.add("nine")
        if self.may_declare:
            moves |= {name for name, meld in self.melds().items() if self.copies_for(meld)}
        side = self.to_move % self.sides
        if self.totals()[side] >= self.target and side not in self.conceded and not self.deals:
            moves.add("claim")
        return list(moves)

    def win(self, sides):
        self.winners = [seat for seat in range(self.players) if seat % self.sides in sides]

    def concede(self, side):
        self.conceded.add(side)
        if len(self.conceded) == self.sides - 1:
            self.win(set(range(self.sides)) - self.conceded)

    def play(self, move):
        if move == "claim":
            self.win({self.to_move % self.sides})
        elif move == "nine":
            self.show_nine()
        elif move == "draw":
            self.may_declare = self.may_show_nine = self.must_draw = False
            self.draw()
        elif move in self.melds():
            self.declare(self.melds()[move])
        else:
            self.play_card(move)

    def declare(self, meld):
        _, value, family = meld
        reused, laid = self.copies_for(meld)
        for card in laid:
            self.concealed[self.to_move].remove(card)
            self.face_up[self.to_move].append(FaceUp(card, {family: value}))
        for up in reused:
            up.best[family] = value
        self.scores[self.to_move % self.sides] += value
        self.may_declare = self.free_melding

    def show_nine(self):
        nine, hand = "9" + self.trump, self.concealed[self.to_move]
        hand.remove(nine)
        if self.stock and self.stock[-1] != nine:
            hand.append(self.stock.pop())
            self.stock.append(nine)
        else:
            self.face_up[self.to_move].append(FaceUp(nine))
        self.scores[self.to_move % self.sides] += 10
        self.may_show_nine = False

    def draw(self):
        for seat in self.from_seat(self.to_move):
            self.concealed[seat].append(self.stock.pop(0))

    def pick_up(self):
        self.concealed = self.hands
        self.face_up = [[] for _ in range(self.players)]

    def play_card(self, card):
        seat = self.to_move
        if not self.stock and not self.free_melding:
            self.pick_up()
        if ups := [up for up in self.face_up[seat] if up.card == card]:
            self.face_up[seat].remove(ups[0])
        else:
            self.concealed[seat].remove(card)
        self.trick.append((seat, card))
        self.may_declare, self.may_show_nine = self.free_melding, False
        self.to_move = (seat + 1) % self.players
        if len(self.trick) == self.players:
            self.end_trick()

    def winner(self, trick):
        led = trick[0][1][1]
        return min(trick, key=lambda p: (p[1][1] != self.trump, p[1][1] != led, RANKS.index(p[1][0])))[0]

    def end_trick(self):
        winner = self.winner(self.trick)
        self.taken[winner % self.sides] += sum(POINTS[card[0]] for _, card in self.trick)
        self.trick, self.to_move = [], winner
        self.may_declare = bool(self.stock)
        if self.free_melding:
            self.free_melding = False
            self.pick_up()
        if self.stock:
            self.may_show_nine, self.must_draw = self.nine_exchange, self.declare_before_draw
            if not self.must_draw:
                self.draw()
        if not any(self.hands):
            self.taken[winner % self.sides] += 10
            self.end_deal()

    def end_deal(self):
        for side, taken in enumerate(self.taken):
            self.scores[side] += taken - taken % 10 + (10 if taken % 10 >= self.round_up_from else 0)
        self.taken = [0] * self.sides
        contenders = set(range(self.sides)) - self.conceded
        best = max(self.scores[side] for side in contenders)
        leaders = {side for side in contenders if self.scores[side] == best}
        if self.number == self.deals:
            self.win(set() if leaders == contenders else leaders)
        elif best >= self.target and not self.deals:
            self.win(leaders)
        else:
            self.deal((self.dealer + 1) % self.players)
