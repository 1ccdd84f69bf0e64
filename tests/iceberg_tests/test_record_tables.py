"""Records that were kept in a spreadsheet, with columns added or moved."""

import warnings

import pytest

from iceberg import Player, RecordError, RecordWarning, load_game, parse_record
from iceberg.cli import main
from iceberg.files import is_record
from tests.iceberg_tests.support import RECORD_V1

GAME = load_game(RECORD_V1)
ROWS = [
    {"No.": number, "Colour": position.turn.label, "Move": move, "From": str(move)[:2], "To": str(move)[2:]}
    | {"Notes": "b1c2 was better", "Seconds": 12}
    for number, (position, move) in enumerate(zip(GAME.positions, GAME.moves, strict=False), 1)
]
pytestmark = pytest.mark.filterwarnings("error")


def table(columns, separator=",", rows=ROWS, header=True):
    lines = [columns] * header + [[row[column] for column in columns] for row in rows]
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("columns", "header"),
    [
        ("No. Colour Move", True),
        ("Move", True),
        ("Notes Move Colour No.", True),
        ("Colour To From Notes", True),
        ("Move Colour No.", False),
        ("Colour Move No.", False),
        ("Colour From To", False),
    ],
)
def test_columns_in_any_order(columns, header, separator):
    text = "red: Zoë\n" + table(columns.split(), separator, header=header) + f"result{separator}3-7\n"
    game = parse_record(text)
    assert (game.moves, game.red) == (GAME.moves, Player("Zoë"))


def test_a_field_with_its_value_before_its_key_is_not_taken_for_a_title():
    with pytest.warns(RecordWarning, match='line 1: "Zoë,red" is not used'):
        parse_record("Zoë,red\n" + table(["No.", "Move"]))


def test_a_title_a_note_of_two_lines_and_an_error_cell():
    text = 'sep=;\nSunday\nnotes;no;move\n"too\nslow";1;d1c1\n5" tall;2;d4e4\nx;3;a1b2\n'
    assert parse_record(text).moves == GAME.moves[:3]
    with pytest.raises(RecordError, match='line 8: "#ref!" is not a move'):
        parse_record(text + ";4;#REF!")


def test_rows_sorted_by_colour_are_played_by_number():
    rows = sorted(ROWS, key=lambda row: row["Colour"])
    assert parse_record(table(["No.", "Colour", "Move"], rows=rows)).moves == GAME.moves


@pytest.mark.parametrize(
    "text",
    [
        "#,Blue,Red\n1,d4e4,d1c1\n2,,a1b2",
        "Red, d1c1, Blue, d4e4\n# first, move\na1b2",
        "red,move\nd1c1 d4e4 a1b2",
    ],
)
def test_a_column_for_each_colour_and_lines_that_only_look_like_headers(text):
    assert parse_record(text).moves == GAME.moves[:3]


@pytest.mark.parametrize("text", ["d1c1,Blue", "move,colour\nd1c1,Blue", "no,blue,red\n1,d1c1"])
def test_a_colour_is_checked_wherever_it_stands(text):
    with pytest.raises(RecordError, match="d1c1 is given to Blue, but Red is to move"):
        parse_record(text)


def test_what_is_not_used_is_named_once():
    text = "varient: orthogonal\nIceberg record\nred;Zoë;aged 7\nblue;computer;hard\n"
    with pytest.warns(RecordWarning) as caught:
        game = parse_record(text + table(["Seconds", "Move"], ";"), "a.csv")
    assert (game.red, game.blue, game.moves) == (Player("Zoë"), Player(level="hard"), GAME.moves)
    assert [str(each.message) for each in caught] == [
        'a.csv, line 1: "varient: orthogonal" is not used',
        'a.csv, line 3: "aged 7" is not used',
        'a.csv, line 6: the column "Seconds" is not used',
    ]


def test_the_command_prints_a_warning_in_one_line(tmp_path, capsys):
    path = tmp_path / "game.csv"
    path.write_text(table(["Move", "Seconds"], rows=ROWS[:2]))
    assert is_record(path)
    with warnings.catch_warnings(action="ignore"):
        assert main(["replay", str(path), "--json"]) == 0
    assert capsys.readouterr().err == f'iceberg: warning: {path}, line 2: the column "Seconds" is not used\n'
