"""A deal that may be worth testing, and the command that tests it. One game cannot show that it is hard."""

import shlex
import subprocess
import sys
from dataclasses import dataclass

from kippelino_sim.stress.run.order import order_text
from kippelino_sim.stress.run.results import Result, Tally


@dataclass(frozen=True)
class Deal:
    """The pile of one game."""

    tally: Tally
    result: Result

    @property
    def arguments(self) -> list[str]:
        """They have another seed, so that the game that drew attention is not among the repeats."""
        plan = self.tally.plan
        variant = self.tally.case.variant
        words = ["stress", variant.file_name, "--builder", self.tally.case.builder]
        for key, value in variant.fixed + variant.swept:
            words += ["--set", f"{key}={value}"]
        if plan.engine != "auto":
            words += ["--engine", plan.engine]
        return [*words, "--order", order_text(self.tally.order(self.result)), "--seed", str(plan.seed + 1)]

    @property
    def command(self) -> str:
        """Quoted for this system's shell."""
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["kippelino", *self.arguments])


def deal_to_try(tally: Tally) -> Deal | None:
    """That of the earliest loss. None if there was no loss, or only one deal."""
    losses = [result for result in tally.decided if not result.is_won]
    if not losses or tally.plan.order:
        return None
    return Deal(tally, min(losses, key=lambda result: result.boards))
