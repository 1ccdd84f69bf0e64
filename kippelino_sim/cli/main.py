"""The `kippelino` command: its subcommands, and how each of them ends."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from traceback import walk_stack
from types import FrameType
from typing import Annotated

import typer

from kippelino_sim.cli.output import (
    BAD_INPUT_STATUS,
    INTERRUPTED_STATUS,
    print_problem,
    silence,
    watched_output,
)
from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.model.version import VERSION

# Ctrl-C that waits for an import to end.
#
# trimesh catches everything while it looks for its optional libraries, and an extension module that is stopped
# as it loads raises an error of its own. Ctrl-C would then be lost, or end in a traceback.


@contextmanager
def interrupts_after_imports() -> Iterator[None]:
    """A second Ctrl-C does not wait, in case the import hangs."""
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
        with interrupts_after_imports(), watched_output():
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
            silence(sys.stderr)
        sys.exit(BAD_INPUT_STATUS)
