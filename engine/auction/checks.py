"""Whether a match of an auction game could be in a position."""

from collections import Counter
from itertools import chain

from cardtable.engine.auction.position import CONTRACTS, PHASES, AuctionPosition
from cardtable.engine.auction.values import melds_in
from cardtable.engine.cards import SUIT_NAMES, listed
from cardtable.engine.errors import PositionError, quote
from cardtable.engine.position import (
    check_common,
    check_count,
    check_hands,
    check_history,
    require,
    require_number,
    require_one_each,
    unseen_cards,
)


def check_position(position: AuctionPosition) -> None:
    """The information set goes on to check the totals, whose turn it is to bid, and that the cards can be dealt."""
    seat, to_move = check_common(position, AuctionPosition)
    for name in ("bids", "passed_at", "meld_cards", "melds", "played", "ruled_out"):
        require_one_each(name, getattr(position, name), position.players, "seat")
    _check_cards(position, seat)
    _check_auction(position)
    _check_contract(position)
    _check_exchange(position, seat, to_move)
    _check_melds(position, seat)
    _check_tricks(position, seat, to_move)
    check_history(position.history, chain(*position.played))


def _check_cards(position: AuctionPosition, seat: int) -> None:
    pack = position.rules.pack
    others = (cards for holder, cards in enumerate(position.known_cards) if holder != seat)
    places = {"hand": position.hand, "trick": position.trick, "piles": list(chain(*position.piles))}
    unseen_cards(pack, places | {"buried": position.buried, "known_cards": list(chain(*others))})
    for name in ("kitty", "given", "received"):
        unseen_cards(pack, {name: getattr(position, name)})
    unseen_cards(pack, {"meld_cards": list(chain(*position.meld_cards))})
    for card in chain(*position.ruled_out):
        require(card in pack, f"ruled_out has {quote(card)}, which is not in the pack")
    check_hands(position, seat, position.known_cards)
    check_count(position, pack, len(position.trick))


def _check_auction(position: AuctionPosition) -> None:
    rules, bidder = position.rules, position.bidder
    require(position.phase in PHASES, f"phase is {quote(position.phase)}: it is one of {', '.join(PHASES)}")
    for name in ("bids", "passed_at"):
        for bid in getattr(position, name):
            require_number(f"each of {name}", bid, 0, 2 * rules.highest_bid)
    for bid in filter(None, position.bids):
        require(rules.is_bid(bid), f"{bid} is not a bid: {rules.bids_in_words}")
    highest = max(position.bids)
    if bidder is None:
        require(position.phase == "bidding", "after the auction, the position needs its bidder")
        require(not highest and not position.bid, "there has been a bid, so the position needs its bidder")
        return
    require_number("bidder", bidder, 0, position.players - 1)
    if highest:
        require(position.bids[bidder] == position.bid == highest, "bid and bidder must be the highest of bids")
        require(not position.passed_at[bidder], f"seat {bidder} has the bid, so it cannot have passed")
    else:
        stuck = position.phase != "bidding" and position.bid == (rules.stuck_bid or rules.least_bid)
        require(stuck, f"nobody is stuck with a bid of {position.bid}: give it in bids")


def _check_contract(position: AuctionPosition) -> None:
    rules, contract = position.rules, position.contract
    allowed = [name for name, on in zip(CONTRACTS, (True, rules.durch, rules.durch, rules.bettel), strict=True) if on]
    require(contract in allowed, f"contract is {quote(contract)}: these rules have {', '.join(allowed)}")
    if position.phase in ("bidding", "naming"):
        require(contract == "points" and not position.trump, f"while {position.phase}, there is no trump or contract")
    elif contract == "points":
        require(position.trump in SUIT_NAMES, f"trump is {quote(position.trump)}: a suit is C, D, H or S")
        is_as_named = position.seat == position.bidder and len(position.hand) == rules.hand_size + rules.kitty_size
        if rules.marriage_needed and not rules.cards_passed and is_as_named:
            has_marriage = {f"K{position.trump}", f"Q{position.trump}"} <= set(position.hand)
            require(has_marriage, f"trump needs a marriage, and the hand has none in {SUIT_NAMES[position.trump]}")
    else:
        require(not position.trump, f"a {contract} has no trump")


def _check_exchange(position: AuctionPosition, seat: int, to_move: int) -> None:
    rules, phase, bidder = position.rules, position.phase, position.bidder or 0
    spare, shown = position.hand_sizes[bidder] - rules.hand_size, 0 if phase == "bidding" else rules.kitty_size
    require(phase != "bidding" or not position.kitty, "the kitty is shown only once the auction has been won")
    require(len(position.kitty) == shown, f"kitty must have {shown} cards now, not {len(position.kitty)}")
    buried = position.stock_size if seat == position.bidder and phase != "bidding" else 0
    require(len(position.buried) == buried, f"buried must have {buried} cards for this seat")
    exchanged = rules.cards_passed if phase in ("giving", "tricks") and seat % 2 == bidder % 2 else 0
    require(max(len(position.given), len(position.received)) <= exchanged, "given or received has too many cards")
    partner = (bidder + 2) % position.players
    if phase == "giving":
        require(rules.cards_passed, "under these rules no cards are passed")
        possible = {partner: range(rules.cards_passed), bidder: range(1, rules.cards_passed + 1)}
        require(spare in possible.get(to_move, ()), "the bidder's partner passes all its cards, and then the bidder")
    elif phase == "burying":
        require(0 < spare <= rules.kitty_size, f"while burying, the bidder holds 1 to {rules.kitty_size} spare cards")
    if phase in ("naming", "burying"):
        require(to_move == bidder, f"while {phase}, the bidder is to move")
    if phase != "tricks":
        sizes = [rules.hand_size] * position.players
        sizes[bidder] += {"bidding": 0, "naming": rules.kitty_size}.get(phase, spare)
        sizes[partner] -= spare if phase == "giving" else 0
        require(list(position.hand_sizes) == sizes, f"hand_sizes must be {sizes}, not {list(position.hand_sizes)}")
    if seat == position.bidder:
        had = Counter(chain(position.hand, position.buried, position.played[seat]))
        if missing := Counter(position.kitty) - had:
            raise PositionError(f"the kitty had {listed(missing)}, which you have not kept, buried or played")


def _check_melds(position: AuctionPosition, seat: int) -> None:
    if not position.has_melded:
        require(not any(position.meld_cards) and not any(position.melds), "no melds have been shown yet")
        return
    for holder, cards in enumerate(position.meld_cards):
        melds, shown = melds_in(cards, position.trump, position.rules)
        if idle := Counter(cards) - Counter(shown):
            raise PositionError(f"meld_cards has {listed(idle)} for seat {holder}, which is in no meld")
        require(tuple(position.melds[holder]) == melds, f"melds are not what seat {holder}'s meld_cards make")
        held = position.hand if holder == seat else position.known_cards[holder]
        if lost := Counter(cards) - Counter(chain(held, position.played[holder])):
            raise PositionError(f"seat {holder} melded {listed(lost)}, which it neither holds nor has played")


def _check_tricks(position: AuctionPosition, seat: int, to_move: int) -> None:
    players, size, full = position.players, len(position.trick), position.rules.hand_size
    gone = Counter(chain(position.trick, *position.piles))
    require(gone == Counter(chain(*position.played)), "played must have the cards of the trick and the piles")
    if position.phase != "tricks":
        require(not gone and not any(position.ruled_out), f"while {position.phase}, no card has been played")
        return
    require(size < players, f"trick has {size} cards, so with {players} players it is over")
    held = position.hand_sizes[to_move]
    require(1 <= held <= full, f"the seat to move must hold 1 to {full} cards, not {held}")
    expected = [held - (1 <= (to_move - other) % players <= size) for other in range(players)]
    require(
        list(position.hand_sizes) == expected,
        f"with {size} cards in the trick and seat {to_move} to move, "
        f"hand_sizes must be {expected}, not {list(position.hand_sizes)}",
    )
    for side, pile in enumerate(position.piles):
        require(len(pile) % players == 0, f"side {side}'s pile of {len(pile)} cards is not whole tricks")
    for back, card in enumerate(reversed(position.trick), 1):
        require(
            card in position.played[(to_move - back) % players], f"played must give {card} to the seat that played it"
        )
    for holder, cards in enumerate(position.played):
        due = full - expected[holder]
        require(len(cards) == due, f"seat {holder} must have played {due}, not {len(cards)}")
        known = position.hand if holder == seat else position.known_cards[holder]
        if clash := [card for card in known if card in position.ruled_out[holder]]:
            raise PositionError(f"seat {holder} holds {listed(clash)}, against its ruled_out")
