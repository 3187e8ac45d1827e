"""What a move of Binoklis is played for, where that lies a move or more ahead."""

from collections import Counter

from cardtable.ai.advice import Reason
from cardtable.ai.binoklis.reasons import meld_told, trick_of, wins_to_declare
from cardtable.ai.reasons import Foresee, Option, Plan
from cardtable.engine import BinoklisPosition, Declare, Play
from cardtable.engine.binoklis.infoset import BinoklisInfoSet
from cardtable.engine.binoklis.state import BinoklisState, pack_move
from cardtable.engine.cards import Cards

_WORTH_OF_THE_TURNED_CARD = 10


def plan(
    position: BinoklisPosition, unseen: Cards, best: Option, others: list[Option], foresee: Foresee
) -> Plan | None:
    move, effect = best
    turned_card_is_high = position.stock_size > 0 and position.trump_card[0] != "9"
    if str(move) == "nine" and turned_card_is_high:
        return _exchange(position)
    if not isinstance(move, Play):
        return None
    if effect.melds_ready and effect.wins_trick:
        reason = wins_to_declare(position, effect.melds_ready)
        return Plan(reason, reason.amount, lambda _: True)  # `contrasts` says who misses it
    could_win = effect.beats_trick if position.trick else _is_high(position, best)
    if effect.melds_ready and could_win and (found := _to_declare(position, effect.melds_ready, foresee)):
        return found
    ducks = not effect.wins_trick and any(other.effect.wins_trick for other in others)
    if ducks and turned_card_is_high and position.stock_size == position.players == 2:
        text = f"loses the trick, and so draws the turned {position.trump_card}"
        reason = Reason("draws_turned_card", text, cards=(position.trump_card,))
        return Plan(reason, _WORTH_OF_THE_TURNED_CARD, lambda other: not other.effect.wins_trick)
    return trick_of(position, unseen).plan(best, others)


def _is_high(position: BinoklisPosition, option: Option) -> bool:
    move = option.move
    return isinstance(move, Play) and (move.card[0] in "AT" or move.card[1] == position.trump_card[1])


def _to_declare(position: BinoklisPosition, melds: tuple[str, ...], foresee: Foresee) -> Plan | None:
    """If the seat's next move is mostly to declare."""
    lines = foresee(1)
    next_moves = Counter(str(move) for line in lines for seat, move in line if seat == position.seat)
    if next_moves["nine"] + sum(next_moves[meld] for meld in melds) <= len(lines) / 2:
        return None
    points, cards, words = meld_told(position, meld := max(melds, key=next_moves.__getitem__))
    text = f"is likely to win the trick, and so to declare {words}"
    reason = Reason("plays_to_declare", text, points, cards, meld=meld)
    return Plan(
        reason, points / 2, lambda other: other.effect.beats_trick if position.trick else _is_high(position, other)
    )


def _exchange(position: BinoklisPosition) -> Plan:
    turned, state = position.trump_card, BinoklisInfoSet(position, True).resume(position, 0)
    assert isinstance(state, BinoklisState)
    ready = state.ready_melds()
    state.play(pack_move(Declare("nine")))
    if not (completed := [(*meld_told(position, meld), meld) for meld in state.ready_melds() if meld not in ready]):
        return Plan(
            Reason("takes_turned_card", f"takes the turned {turned}", cards=(turned,)), _WORTH_OF_THE_TURNED_CARD
        )
    points, _, words, meld = max(completed)
    text = f"takes the turned {turned}, which completes {words}"
    return Plan(Reason("completes_meld", text, points, (turned,), meld=meld), points)
