import pytest

from cardtable.engine import Claim, Declare, NotationError, Play, Refuse, parse_card, parse_move


@pytest.mark.parametrize("text", ["TH", "th", "10H", "10♥", "T♥️", "t♡", " 1 0 h\n", "T\u00a0H"])
def test_a_card_is_read_however_it_is_typed(text):
    assert parse_card(text) == "TH"


@pytest.mark.parametrize("text", ["", "H", "1H", "11H", "HT", "THH", "TX", "T\0H", None, 7, b"TH"])
def test_what_is_no_card_is_refused(text):
    with pytest.raises(NotationError):
        parse_card(text)


@pytest.mark.parametrize(
    ("text", "move", "written"),
    [
        ("7h", Play("7H"), "7H"),
        ("q♠ : 10c + 3d", Play("QS", ["3D", "TC"]), "QS:3D+TC"),
        ("4S:4H+4C+AS", Play("4S", ["AS", "4C", "4H"]), "4S:AS+4C+4H"),
        (" Marriage: ♥", Declare("marriage:H"), "marriage:H"),
        ("FOUR:a", Declare("four:A"), "four:A"),
        ("Grand-Binoklis", Declare("grand-binoklis"), "grand-binoklis"),
        ("Refuse", Refuse(), "refuse"),
        ("claim ", Claim(), "claim"),
    ],
)
def test_a_move_is_read_loosely_and_written_one_way(text, move, written):
    assert (parse_move(text), str(move)) == (move, written)
