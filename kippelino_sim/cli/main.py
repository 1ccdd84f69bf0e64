"""The `kippelino` command: its subcommands, and how each of them ends."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from traceback import walk_stack
from types import FrameType
from typing import Annotated, Any, TextIO, cast

import typer

from kippelino_sim.cli.output import BAD_INPUT_STATUS, INTERRUPTED_STATUS, print_problem
from kippelino_sim.files.io import CannotWrite, describe_os_error
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.version import VERSION

COMMANDS = ("play", "demo", "check", "review", "replay", "stress", "deck", "design", "iceberg")
EXAMPLES = """\
kippelino
kippelino demo --seed 7
kippelino check tower.json
kippelino stress classic --games 200 --out report
"""
_CLOSED_PIPE_STATUS = 141


def _epilog(examples: str) -> str:
    # \b keeps the lines from being joined into a paragraph.
    return "\b\nExamples:\n" + "\n".join(f"  {line.strip()}" for line in examples.strip().splitlines())


def _without_command(
    context: typer.Context,
    *,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Kippelino and King of the Sinking Iceberg, in 3D. With no command, open the window."""
    if version:
        print(f"kippelino {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        import_module("kippelino_sim.cli.play").play_or_demo()


def make_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        epilog=_epilog(EXAMPLES),
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_without_command)
    for name in names:
        module = import_module(f"kippelino_sim.cli.{name}")
        app.command(name, epilog=_epilog(module.EXAMPLES))(getattr(module, name))
    return app


def main() -> None:
    # The arrays here are tiny, and idle BLAS threads cost start-up time and spin on other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        with interrupts_after_imports(), _watched_output():
            names = tuple(name for name in COMMANDS if name in sys.argv[1:2]) or COMMANDS
            make_app(names)(prog_name="kippelino")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)
    except (BrokenPipeError, SystemExit) as ending:
        # Typer and rich turn a closed pipe into status 1, which here means that a replay differs.
        if not isinstance(ending, BrokenPipeError) and not isinstance(ending.__context__, BrokenPipeError):
            raise
        sys.exit(_CLOSED_PIPE_STATUS)
    except (KippelinoError, OSError) as error:
        try:
            print_problem(error)
        except OSError:  # standard error is on the same full disk
            _silence(sys.stderr)
        sys.exit(BAD_INPUT_STATUS)


@contextmanager
def interrupts_after_imports() -> Iterator[None]:
    """Make Ctrl-C wait for an import to end. A second one does not wait, in case the import hangs.

    trimesh catches everything while it looks for its optional libraries, and an extension module that is
    stopped as it loads raises an error of its own. Ctrl-C would then be lost, or end in a traceback.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, _on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _on_interrupt(_number: int, frame: FrameType | None) -> None:
    stack = [each for each, _line in walk_stack(frame)]
    imports = [each for each in stack if each.f_code.co_filename == "<frozen importlib._bootstrap>"]
    if not imports or imports[-1].f_trace is _interrupt_on_return:
        raise KeyboardInterrupt
    imports[-1].f_trace = _interrupt_on_return  # the outermost
    sys.settrace(lambda *_: None)  # a frame's own trace function runs only while tracing is on


def _interrupt_on_return(_frame: FrameType, event: str, _value: object) -> None:
    if event == "return":
        raise KeyboardInterrupt  # which also turns tracing off


class _Failure(Exception):
    """A fault of standard output. It is no OSError, so that no library or command takes it for its own."""

    def __init__(self, error: OSError) -> None:
        self.error = error


class _Watched:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            raise _Failure(error) from None

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            raise _Failure(error) from None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _watched_output() -> Iterator[None]:
    """Tell a fault of standard output from any other: as BrokenPipeError, or else as CannotWrite."""
    if sys.stdout is None:  # closed from the start, or under pythonw
        yield
        return
    watched = _Watched(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, watched)):
            try:
                yield
            finally:
                watched.flush()
    except _Failure as failure:
        _silence(sys.stdout)
        # Windows calls a closed pipe an invalid argument.
        if failure.error.errno == errno.EPIPE or (os.name == "nt" and failure.error.errno == errno.EINVAL):
            raise BrokenPipeError from None
        raise CannotWrite("standard output", describe_os_error(failure.error)) from None


def _silence(stream: TextIO) -> None:
    """Discard a failed stream, which Python would flush on its way out and complain of again."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
