"""Players' records on the disk."""

from concurrent.futures import ThreadPoolExecutor

from kippelino_sim.files.records import PlayerRecord, add_to_record, all_records, load_record
from kippelino_sim.files.user import data_folder
from tests.files.samples import FORMATS


def only_file():
    (path,) = data_folder().glob("players/*.json")
    return path


def test_version_1_opens():
    record = load_record(FORMATS.parent / "players/player-v1.json")
    assert (record.name, record.daily, record.days) == (
        "Jörg",
        {"2026-12-25": 7},
        ("2026-12-24", "2026-12-25"),
    )
    assert ([*record.heights.values()], sum(record.stars.values()), len(record.finished)) == ([12], 5, 1)


def test_version_2_opens():
    record = load_record(FORMATS.parent / "players/player-v2.json")
    assert (record.daily, record.daily_with_catches) == ({"2026-12-25": 7}, {"2026-12-25": 4})
    assert [*record.heights.values(), *record.heights_with_catches.values()] == [12, 9]


def test_nothing_is_lowered_or_counted_twice_however_the_name_is_typed():
    add_to_record(PlayerRecord("Ada/..", {"deck": 7}, stars={"one": 3}, finished=("a",), days=("1",)))
    add_to_record(
        PlayerRecord(" ADA/..", {"deck": 5}, stars={"one": 1, "two": 2}, finished=("a",), days=("1", "2"))
    )
    whole = PlayerRecord("Ada/..", {"deck": 7}, {}, {"one": 3, "two": 2}, ("a",), ("1", "2"))
    assert all_records() == ([whole], [])


def test_writers_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_to_record, (PlayerRecord("Ada", stars={str(n): 1}) for n in range(12))))
    assert len(load_record(only_file()).stars) == 12


def test_a_damaged_file_is_reported_and_set_aside():
    add_to_record(PlayerRecord("Ada"))
    only_file().write_text('{"name": "Ada", "stars": 3')
    records, (problem,) = all_records()
    assert not records and only_file().name in str(problem)
    add_to_record(PlayerRecord("Ada", stars={"one": 1}))
    (kept,) = data_folder().glob("players/*.damaged")
    assert kept.read_text().endswith('"stars": 3') and load_record(only_file()).stars == {"one": 1}


def test_a_newer_release_s_file_is_left_alone():
    add_to_record(PlayerRecord("Ada"))
    only_file().write_text(text := '{"version": 3, "name": "Ada", "medals": 4}')
    add_to_record(PlayerRecord("Ada", stars={"one": 1}))
    assert only_file().read_text() == text and "is newer than" in str(*all_records()[1])
