"""The auction games written as plainly as possible from the rule book, sharing nothing with the engine."""

from collections import Counter

RANKS = "ATKQJ97"
COUNTS = {"graded": [11, 10, 4, 3, 2], "fives": [10, 10, 5, 5], "tens": [10, 10, 10], "ones": [1, 1, 1]}


class Auction:
    """Every option must be given."""

    def __init__(self, players, decks, **options):
        vars(self).update(options)
        self.players, self.decks = players, iter(decks)
        self.sides = 2 if self.partnerships else 3
        self.binokel, self.double = "binokel" in self.variant, self.variant == "double_deck"
        self.ten = 1 if self.counting == "ones" else 10
        self.scores, self.conceded, self.winners, self.number = [0] * self.sides, set(), None, 0
        self.deal(players - 1)

    def from_seat(self, first):
        return [(first + step) % self.players for step in range(self.players)]

    def deal(self, dealer):
        deck, self.dealer, self.number = list(next(self.decks)), dealer, self.number + 1
        face_down = 0 if not self.kitty else 3 if (self.players, len(deck)) == (3, 48) else 4
        self.size, self.hands = (len(deck) - face_down) // self.players, [[] for _ in range(self.players)]
        for seat in self.from_seat(dealer + 1):
            self.hands[seat], deck = deck[: self.size], deck[self.size :]
        self.dabb, self.buried, self.trick, self.given = deck, [], [], 0
        self.passed, self.spoken, self.bid, self.bidder = set(), set(), 0, None
        self.trump, self.contract, self.phase = None, None, "bid"
        self.melds, self.shown = [0] * self.players, [Counter() for _ in range(self.players)]
        self.won = [[] for _ in range(self.sides)]
        self.to_move = (dealer + 1) % self.players

    def points(self, cards):
        return sum(dict(zip(RANKS, COUNTS[self.counting], strict=False)).get(card[0], 0) for card in cards)

    def meld(self, hand):
        """Its points, and the cards that show it."""
        held, points, shown = Counter(hand), 0, Counter()

        def score(cards, scale):
            nonlocal points, shown
            many = min(held[card] for card in cards)
            if many and scale[many - 1]:
                points, shown = points + scale[many - 1], shown | Counter(cards * many)
            return many

        for suit in "CDHS":
            runs = 0
            if suit == self.trump or self.binokel:
                runs = score([rank + suit for rank in "ATKQJ"], [150 if suit == self.trump else 100, 1500, 2250, 3000])
            each = 40 if suit == self.trump else 20
            score(["K" + suit, "Q" + suit], [each * (many - runs) for many in range(1, 5)])
            extras = [card for card in ("K" + suit, "Q" + suit) if held[card] == 2]
            if self.run_extras and suit == self.trump and runs == 1 and extras:
                points, shown = points + 40, shown | Counter(extras * 2)
        for dix in ("9" + self.trump, "7" + self.trump):
            score([dix], [10, 20])
        score(["QS", "JD"], [40, 300, 600, 900])
        for rank, four in {"A": 100, "K": 80, "Q": 60, "J": 40, "T": 0}.items():
            score([rank + suit for suit in "CDHS"], [four, 1000 if self.binokel else 10 * four, 15 * four, 20 * four])
        return points * self.ten // 10, shown

    def side_meld(self, side):
        total = sum(self.melds[side :: self.sides])
        return total if total >= self.least_meld else 0

    def totals(self):
        if self.winners is not None and self.phase == "over":
            return self.scores
        gains = [self.side_meld(side) + self.points(self.won[side]) for side in range(self.sides)]
        return [score + gain * (not self.contract) for score, gain in zip(self.scores, gains, strict=True)]

    def bids(self):
        if self.to_move % self.sides in self.conceded:
            return []
        tens = [*range(1, 60), *range(60, 501, 5)] if self.double else range(1, 151)
        return [n * self.ten for n in tens if n * self.ten >= self.least_bid and n * self.ten > self.bid]

    def is_poor(self, hand):
        ranks = [card[0] for card in hand]
        poor = ranks.count("Q") + ranks.count("J") >= 13 if self.double else ranks.count("9") >= 5
        return poor and (self.misdeal == "poor_hand" or (self.misdeal == "poor_and_aceless" and "A" not in ranks))

    def beats(self, card, other):
        return RANKS.index(card[0]) < RANKS.index(other[0]) if card[1] == other[1] else card[1] == self.trump

    def winning(self):
        best = self.trick[0]
        for played in self.trick:
            best = played if self.beats(played[1], best[1]) else best
        return best

    def playable(self, hand):
        if not self.trick:
            return hand
        led, (winner, best) = self.trick[0][1][1], self.winning()
        cards = [c for c in hand if c[1] == led] or [c for c in hand if c[1] == self.trump] or hand
        must = self.must_beat == "always" or (self.must_beat == "trump_leads" and led == self.trump)
        if must and (self.beat_partner or winner % self.sides != self.to_move % self.sides):
            return [card for card in cards if self.beats(card, best)] or cards
        return cards

    def legal_moves(self):
        hand = self.hands[self.to_move]
        misdeal = ["misdeal"] * (self.to_move not in self.spoken and self.is_poor(hand))
        if self.phase == "bid":
            return ["pass", *misdeal, *(f"bid:{bid}" for bid in self.bids()[:16])]
        if self.phase == "name":
            suits = [suit for suit in "CDHS" if not self.marriage_needed or {"K" + suit, "Q" + suit} <= set(hand)]
            special = ["durch", "durch:open"] * self.durch + ["bettel"] * self.bettel + misdeal * (not self.kitty)
            return ([f"trump:{suit}" for suit in suits] or ["throw-in"]) + special
        if self.phase == "give":
            return [f"give:{card}" for card in set(hand)]
        if self.phase == "bury":
            cards = Counter(hand) - self.shown[self.to_move] or hand
            may_give_up = self.binokel and not self.contract and not self.buried
            return [f"bury:{card}" for card in set(cards)] + ["throw-in"] * may_give_up
        if self.binokel or self.trick or any(self.won):
            return list(set(self.playable(hand)))
        meld = self.side_meld(self.bidder % self.sides)
        hopeless = meld + (50 if self.double else 25) * self.ten < self.bid or meld < self.least_meld
        return ["throw-in", *([] if hopeless else set(hand))]

    def show(self, seats):
        for seat in seats:
            self.melds[seat], self.shown[seat] = self.meld(self.hands[seat])

    def play(self, move):
        seat, (word, _, rest) = self.to_move, move.partition(":")
        if word in ("bid", "pass"):
            self.call(seat, int(rest or 0))
        elif word == "misdeal":
            self.settle({})
        elif word == "throw-in":
            self.throw_in()
        elif word in ("durch", "bettel"):
            self.contract, self.phase = move, "bury"
        elif word == "trump":
            self.trump = rest
            if self.cards_passed:
                self.phase, self.to_move = "give", (seat + 2) % 4
            elif self.kitty:
                self.phase = "bury"
                self.show([] if self.binokel else range(self.players))
            else:
                self.begin_play()
        elif word == "give":
            self.hands[seat].remove(rest)
            self.hands[(seat + 2) % 4].append(rest)
            self.given += 1
            self.to_move = self.bidder if self.given >= self.cards_passed else seat
            if self.given == 2 * self.cards_passed:
                self.begin_play()
        elif word == "bury":
            self.hands[seat].remove(rest)
            self.buried.append(rest)
            self.show([] if self.binokel else [seat])
            if len(self.buried) == len(self.dabb):
                self.begin_play()
        else:
            self.play_card(seat, move)

    def call(self, seat, bid):
        self.spoken.add(seat)
        if bid:
            self.bid, self.bidder = bid, seat
        else:
            self.passed.add(seat)
        order = self.from_seat((self.dealer if self.binokel else seat) + 1)
        waiting = [each for each in order if each not in self.passed and each != self.bidder]
        is_stuck = not self.bid and not self.redeal_if_all_pass and waiting == ([] if self.binokel else [self.dealer])
        if is_stuck:
            self.bid, self.bidder = self.stuck_bid or self.least_bid, (self.dealer + self.binokel) % self.players
        elif waiting:
            self.to_move = waiting[0]
            return
        if not self.bid:
            self.settle({})
            return
        self.phase, self.to_move = "name", self.bidder
        self.hands[self.bidder] += self.dabb

    def begin_play(self):
        self.phase = "play"
        self.to_move = (self.dealer + 1) % self.players if self.binokel and not self.contract else self.bidder
        self.show([] if self.contract else range(self.players))

    def bonus(self):
        return self.bid // 2 if self.half_bid_bonus else self.throw_in_bonus

    def throw_in(self):
        self.show(range(self.players) if self.binokel else [])
        gains = {side: self.side_meld(side) + self.bonus() for side in range(self.sides)}
        self.settle(gains | {self.bidder % self.sides: -self.bid})

    def play_card(self, seat, card):
        self.hands[seat].remove(card)
        self.trick.append((seat, card))
        self.to_move = (seat + 1) % self.players
        if len(self.trick) < self.players:
            return
        self.to_move = winner = self.winning()[0]
        self.won[winner % self.sides] += [card for _, card in self.trick]
        self.trick, own = [], self.bidder % self.sides
        worth = 1500 if self.contract == "durch:open" else 1000
        if self.contract and (winner == self.bidder) == (self.contract == "bettel"):
            self.settle({own: -worth})
        elif self.contract and not self.hands[seat]:
            self.settle({own: worth}, made=True)
        elif not self.hands[seat]:
            self.score(winner % self.sides)

    def score(self, last):
        own, gains, made = self.bidder % self.sides, {}, False
        for side in range(self.sides):
            cards = self.points(self.won[side]) + (side == last) * self.ten * (2 if self.double else 1)
            saved = bool(self.won[side])
            if self.variant == "single_deck":
                saved = cards > 0 or all(card[0] == "9" for shown in self.shown[side::2] for card in shown)
            cards += self.points(self.buried) * (side == own)
            meld = self.side_meld(side) * saved
            if cards < self.least_trick_points:
                meld = cards = 0
            gains[side] = meld + ((cards + 5) // 10 * 10 if self.binokel else cards)
            made |= side == own and meld + cards >= self.bid
        if not made:
            gains = {side: gain + self.bonus() * self.bonus_after_set for side, gain in gains.items()}
            gains[own] = -self.bid * (2 if self.binokel else 1)
        self.settle(gains, made)

    def settle(self, gains, made=False):
        self.scores = [score + gains.get(side, 0) for side, score in enumerate(self.scores)]
        still_in = [side for side in range(self.sides) if side not in self.conceded]
        best = [side for side in still_in if self.scores[side] == max(self.scores[each] for each in still_in)]
        reached = [side for side in still_in if self.scores[side] >= self.target and not self.deals]
        self.phase = "over"
        if made and self.bidder % self.sides in reached:
            self.end([self.bidder % self.sides])
        elif reached and len(best) == 1 and not self.must_bid_out:
            self.end(best)
        elif self.number == (self.deals or 100):
            self.end([] if best == still_in else best)
        else:
            self.deal((self.dealer + 1) % self.players)

    def end(self, sides):
        self.winners = [seat for seat in range(self.players) if seat % self.sides in sides]

    def concede(self, side):
        self.conceded.add(side)
        if len(self.conceded) == self.sides - 1:
            self.end(set(range(self.sides)) - self.conceded)
