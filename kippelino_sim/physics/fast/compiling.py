"""Compiling the stepper once, and keeping the machine code in the user's cache folder.

numba's own cache lies beside the source, and notices a change only in the file of the function that is
called. This one is named after every file of the stepper, so any install of the same code shares it.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import platformdirs

CACHE_VARIABLE = "KIPPELINO_CACHE_DIR"
KERNEL_FILES = (
    "algebra",
    "settings",
    "world",
    "distance",
    "collision",
    "contact_model",
    "solver",
    "stepping",
)

Progress = Callable[[float], None]  # the share that is done, from 0 to 1


@cache
def is_available() -> bool:
    """Whether numba loads. Some machines have no wheel for it, and it refuses a numpy that is too new."""
    try:
        import_module("numba")
    except (ImportError, OSError):
        return False
    return True


def is_compiled() -> bool:
    """Whether the stepper is ready without a compile."""
    return is_available() and (stepper.cache_info().currsize > 0 or any(cache_folder().glob("*.nbc")))


def compile_once(on_progress: Progress | None = None) -> None:
    """Fill the cache, unless it is full. Call this before starting workers, lest they wait in silence."""
    if not is_available() or is_compiled():
        return
    with _reporting(on_progress or (lambda _share: None)):
        stepper()


@cache
def stepper() -> Callable[..., int]:
    """`stepping.run`, compiled. Processes that ask at the same time wait for the first."""
    import numba
    from filelock import FileLock

    from kippelino_sim.physics.fast.algebra import OPTIONS
    from kippelino_sim.physics.fast.stepping import run
    from kippelino_sim.physics.fast.world import empty_world

    signature = (numba.typeof(empty_world()),)
    if not _is_writable(cache_folder()):
        return numba.njit(signature, **OPTIONS)(run)
    with FileLock(cache_folder() / "lock"), _own_cache():
        return numba.njit(signature, cache=True, **OPTIONS)(run)


def cache_folder() -> Path:
    chosen = os.environ.get(CACHE_VARIABLE)
    root = Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("kippelino", appauthor=False)
    return root / f"fast-{_fingerprint()}"


@cache
def _fingerprint() -> str:
    import numba

    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    for name in KERNEL_FILES:
        digest.update(Path(__file__).with_name(f"{name}.py").read_bytes())
    return digest.hexdigest()[:16]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


class Locator:
    """Tells numba where the cache is. The names of the methods are numba's."""

    @classmethod
    def from_function(cls, _function: object, _file: str) -> "Locator":
        return cls()

    def ensure_cache_path(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return _fingerprint()

    def get_disambiguator(self) -> str:
        return "0"


@contextmanager
def _own_cache() -> Iterator[None]:
    """The setting is the whole process's, so it is put back for the sake of a user's own numba code."""
    config: Any = import_module("numba").config
    before, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.Locator"
    try:
        yield
    finally:
        config.CACHE_LOCATOR_CLASSES = before


@contextmanager
def _reporting(on_progress: Progress) -> Iterator[None]:
    """Report the share of the stepper's functions that numba has finished."""
    from numba.core import event

    from kippelino_sim.physics.fast.algebra import KERNELS

    import_module("kippelino_sim.physics.fast.stepping")

    class Listener(event.Listener):
        def on_start(self, _event: event.Event) -> None:
            pass

        def on_end(self, _event: event.Event) -> None:
            on_progress(sum(bool(kernel.signatures) for kernel in KERNELS) / (len(KERNELS) + 1))

    on_progress(0.0)
    with event.install_listener("numba:compile", Listener()):
        yield
    on_progress(1.0)
