"""CheckCapture. It is told all that it needs, and so gives away no secret."""

from collections.abc import Sequence
from functools import partial

from cardtable.engine.cards import Cards, listed, parse_card
from cardtable.engine.tabinet.values import addable_cards, loose_cards
from cardtable.service.callers.access import Caller
from cardtable.service.handlers.parts import Parts
from cardtable.v1 import analysis_service_pb2 as api
from cardtable.wire.errors import ServiceError
from cardtable.wire.limits import MAX_LIST_LENGTH, check_length

_MOST_PICKED_ON_THE_LOOP = 12  # the hardest such picks take half a millisecond, and the hardest of all take ten


async def check_capture(parts: Parts, request: api.CheckCaptureRequest, caller: Caller) -> api.CheckCaptureResponse:
    card = parse_card(request.play.card)
    picked, table = _read_cards("capture", request.play.capture), _read_cards("table", request.table)
    if card in table:
        raise ServiceError("BAD_REQUEST", f"{card} is the card played, so it cannot be on the table too")
    if missing := [each for each in picked if each not in table]:
        raise ServiceError("BAD_REQUEST", f"table must have the picked cards too, and lacks {listed(missing)}")
    if len(picked) <= _MOST_PICKED_ON_THE_LOOP:
        return _check(card, picked, table)
    return await parts.offloader.run(caller.tenant, partial(_check, card, picked, table))


def _check(card: str, picked: Cards, table: Cards) -> api.CheckCaptureResponse:
    return api.CheckCaptureResponse(addable=addable_cards(card, picked, table), loose=loose_cards(card, picked))


def _read_cards(name: str, texts: Sequence[str]) -> Cards:
    check_length(name, texts, MAX_LIST_LENGTH)
    cards = tuple(map(parse_card, texts))
    if len(set(cards)) < len(cards):
        repeated = next(card for card in cards if cards.count(card) > 1)
        raise ServiceError("BAD_REQUEST", f"{name} has {repeated} more than once")
    return cards
