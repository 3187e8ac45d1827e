from cardtable.engine import Match
from cardtable.v1.match_pb2 import Record
from cardtable.wire.positions import write_rules
from cardtable.wire.records import rules_of_record


def replay(record):
    """The match that a record's moves make from its decks, with every seat checked on the way."""
    match = Match(rules_of_record(record), len(record.seats), decks=[deck.cards for deck in record.decks])
    for made in range(len(record.moves) + 1):
        for concession in record.concessions:
            if concession.after_moves == made:
                match.concede(concession.side)
        if made < len(record.moves):
            assert match.to_move == record.moves[made].seat
            match.play(record.moves[made].notation)
    assert (list(match.result.winners) if match.result else []) == list(record.result.winners)
    assert bool(match.result) == record.HasField("result")
    return match


def record_of(match, player):
    """Plays a new match to its end, with the moves that `player(match)` gives."""
    record = Record(rules=write_rules(match.rules), seats=[{"seat": seat} for seat in range(match.players)])
    while (seat := match.to_move) is not None:
        if len(record.decks) < match.deal_number:
            record.decks.add(cards=match.deck)
        match.play(record.moves.add(seat=seat, notation=str(player(match))).notation)
    return record
