"""Nothing is lost: not to a kill, a full or read-only disk, damage, or a second window."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kippelino_sim.files import user as user_data
from kippelino_sim.files.autosaves import KEPT_GAMES, Autosave, Recovered, autosaved_games, latest_autosave
from kippelino_sim.files.io import CannotWrite, write_atomically
from kippelino_sim.files.towers import load_tower
from kippelino_sim.files.user import named_saves, read_preference, write_preference
from kippelino_sim.viewer.saving import save_under
from tests.files.samples import written

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(user_data.FOLDER_VARIABLE, str(tmp_path / "home"))
    return tmp_path / "home"


def game(title):
    return json.dumps({"title": title}).encode()


def titles(paths):
    return sorted(load_tower(path).title for path in paths)


def python(script, *arguments):
    return [sys.executable, "-c", script, *map(str, arguments)]


SAVE_FOR_EVER = """
import itertools, json, sys
from kippelino_sim.files.io import write_atomically
from kippelino_sim.files.autosaves import Autosave
autosave = Autosave("tower")
for number in itertools.count():
    data = b"{" + b" " * 2_000_000 + json.dumps({"title": number}).encode()[1:]
    write_atomically(sys.argv[1], data)
    autosave.save(data)
    print(number, flush=True)
"""


def test_a_kill_during_saves_leaves_the_last_one_or_the_next(tmp_path):
    delays = random.Random(3)
    for _ in range(5):
        command = python(SAVE_FOR_EVER, tmp_path / "save.json")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            reported = writer.stdout.readline()
            time.sleep(delays.uniform(0, 0.03))
            writer.kill()
            last = int((reported + writer.stdout.read()).split()[-1])
        recovered = latest_autosave("tower", load_tower)
        assert not recovered.set_aside
        assert int(recovered.game.title) in (last, last + 1)
        assert int(load_tower(tmp_path / "save.json").title) in (last, last + 1)


@posix_only
@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"], ids=["killed", "refused"])
def test_a_write_that_stops_half_way_leaves_the_old_file(tmp_path, action):
    path = written(tmp_path, "save.json", "old")
    script = f"""
import resource, signal, sys
from kippelino_sim.files.io import write_atomically
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
write_atomically(sys.argv[1], bytes(100_000))
"""
    result = subprocess.run(python(script, path), capture_output=True, text=True)
    assert path.read_text() == "old"
    leftovers = [each.stat().st_size for each in tmp_path.iterdir() if each != path]
    if action == "SIG_DFL":
        assert leftovers == [50_000]
    else:
        assert f"{path}: cannot be written: file too large" in result.stderr
        assert not leftovers


ON_A_SMALL_DISK = """
import json, subprocess, sys
from pathlib import Path
from kippelino_sim.files import autosaves
from kippelino_sim.viewer.saving import save_under
from kippelino_sim.files.io import CannotWrite, write_atomically
disk, trouble = Path(sys.argv[1]), sys.argv[2]
autosave = autosaves.Autosave("tower")
autosave.save(b"old")
write_atomically(disk / "save.json", b"old")
before = sorted(path for path in disk.rglob("*") if path.is_file())
if trouble == "read-only":
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
for save in (autosave.save, lambda data: write_atomically(disk / "save.json", data),
             lambda data: save_under("tower", "mine", data)):
    try:
        save(bytes(100_000))
    except CannotWrite as error:
        print(error.cause)
print(autosaves.latest_autosave("tower", Path.read_text).game, (disk / "save.json").read_text())
print(before == sorted(path for path in disk.rglob("*") if path.is_file()))
"""


@pytest.mark.parametrize(
    ("trouble", "cause"), [("full", "no space left on device"), ("read-only", "read-only file system")]
)
def test_a_real_small_disk(home, trouble, cause):
    home.mkdir()
    # The disk is mounted in a private namespace, and goes with the process.
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64k none "$0" && exec "$@"', str(home)]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot mount a private disk")
    lines = subprocess.check_output([*mounted, *python(ON_A_SMALL_DISK, home, trouble)], text=True)
    assert lines.splitlines() == [cause, cause, cause, "old old", "True"]


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("trouble", [errno.ENOSPC, errno.EROFS, KeyboardInterrupt])
def test_trouble_late_in_a_save_leaves_only_the_old_file(tmp_path, monkeypatch, call, trouble):
    def fail(*_):
        raise trouble if trouble is KeyboardInterrupt else OSError(trouble, os.strerror(trouble))

    path = written(tmp_path, "save.json", "old")
    monkeypatch.setattr(os, call, fail)
    with pytest.raises(trouble if trouble is KeyboardInterrupt else CannotWrite):
        write_atomically(path, b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@posix_only
def test_a_link_and_permissions_are_kept(tmp_path):
    path = written(tmp_path, "save.json", "old")
    path.chmod(0o600)
    (tmp_path / "link.json").symlink_to(path)
    write_atomically(tmp_path / "link.json", b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_or_a_file_in_the_way(tmp_path):
    for path in (tmp_path, written(tmp_path, "file", "") / "save.json"):
        with pytest.raises(CannotWrite, match="cannot be written"):
            write_atomically(path, b"new")


@pytest.mark.parametrize("damage", [b"", b'{"title": "thi', bytes(64)])
def test_a_damaged_autosave_is_set_aside_and_the_one_before_offered(damage):
    autosave = Autosave("tower")
    *_, second, third = (autosave.save(game(title)) for title in ("first", "second", "third"))
    third.write_bytes(damage)
    recovered = latest_autosave("tower", load_tower)
    assert (recovered.game.title, recovered.path) == ("second", second)
    assert [path.read_bytes() for path in recovered.set_aside] == [damage]
    assert not third.exists()
    assert latest_autosave("tower", load_tower).set_aside == ()


def test_no_autosave_yet():
    assert latest_autosave("tower", load_tower) == Recovered(None, None)


A_WINDOW = """
import json, sys
from kippelino_sim.files.autosaves import Autosave
from kippelino_sim.viewer.saving import save_under
autosave = Autosave("tower")
print(flush=True)
input()
for move in range(20):
    data = json.dumps({"title": f"{sys.argv[1]} {move}"}).encode()
    autosave.save(data)
    save_under("tower", "my game", data)
"""


def test_two_windows_at_once_keep_both_games(home):
    windows = [
        subprocess.Popen(python(A_WINDOW, name), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for name in "ab"
    ]
    for window in windows:
        window.stdout.readline()
    with ThreadPoolExecutor() as pool:
        pool.map(lambda window: window.communicate(b"\n"), windows)
    assert [window.returncode for window in windows] == [0, 0]
    kept = titles((home / "autosaves" / "tower").iterdir())
    assert kept == ["a 17", "a 18", "a 19", "b 17", "b 18", "b 19"]
    assert titles(each.path for each in autosaved_games("tower")) == ["a 19", "b 19"]
    assert titles(named_saves("tower")) == sorted(f"{name} {move}" for name in "ab" for move in range(20))


def test_only_the_oldest_autosaved_games_are_dropped(home):
    for number in range(KEPT_GAMES + 2):
        os.utime(Autosave("tower").save(game(f"{number:02}")), (number, number))
    kept = titles((home / "autosaves" / "tower").iterdir())
    assert kept == [f"{number + 2:02}" for number in range(KEPT_GAMES)]


@pytest.mark.parametrize("name", ["../../up", "", "NUL", "a\0b", "é" * 300, "塔" * 300, "𠀀" * 300, "."])
def test_any_name_makes_a_save_in_the_saves_folder(name):
    path = save_under("tower", name, game("mine"))
    assert named_saves("tower") == [path]
    assert titles([path]) == ["mine"]


def test_named_saves_on_a_disk_without_links(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    paths = [save_under("tower", "mine", game(title)) for title in "ab"]
    assert ([path.stem for path in paths], titles(paths)) == (["mine", "mine 2"], ["a", "b"])


def test_preferences_come_back_and_damaged_ones_give_the_default(home):
    for name, value in {"sound": False, "volume": 0.5, "player": "Zoë"}.items():
        write_preference(name, value)
        assert read_preference(name, type(value)(1)) == value
    assert read_preference("player", 3) == 3
    for damage in ("{", "NaN", "1" + "0" * 400):
        written(home / "preferences", "volume.json", damage)
        assert read_preference("volume", 1.0) == 1.0


@pytest.mark.parametrize(
    ("stored", "after"),
    [('{"version": 2, "on": true}', None), ("[1]", None), ('"auto"', None), ("{", "true")],
)
def test_a_preference_in_a_newer_form_is_left_alone_and_a_damaged_one_replaced(home, stored, after):
    write_preference("muted", False)
    path = written(home / "preferences", "muted.json", stored)
    assert read_preference("muted", False) is False
    write_preference("muted", True)
    assert path.read_text() == (after or stored)
