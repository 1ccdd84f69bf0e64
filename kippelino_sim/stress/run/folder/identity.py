"""run.json: which run a folder belongs to."""

import hashlib
import inspect
import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kippelino_sim.files.decks import deck_to_data
from kippelino_sim.game.builders.loading import load_builder, stated_numbers
from kippelino_sim.physics.stamp import engine_stamp
from kippelino_sim.stress.run.plan import Plan, setting_text

RUN = "run.json"
_FORMAT = "kippelino-stress"
# Version 1 had no ledger of its files, and its physics called some falls standing.
# Version 2 tied its results to the number of games.
_VERSION = 3
_RUN_BYTES = 2**20
_ENGINE = "engine or its version"


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _builder_identity(spec: str) -> Any:
    """A built-in builder's numbers, or a hash of the module that holds a user's own."""
    if numbers := stated_numbers(load_builder(spec)):
        return numbers
    with suppress(KeyError, OSError, TypeError):
        module = sys.modules[spec.partition(":")[0].strip().removesuffix(".py")]
        return _hash(Path(inspect.getfile(module)).read_bytes())
    return None


def identity_of(plan: Plan) -> dict[str, Any]:
    """Everything that decides how game n goes, which the number of games does not.

    Each key finishes the sentence "it differs in its ...".
    """
    variants = plan.variants
    identity = {
        "seed": plan.seed,
        "order of the pile": plan.order,
        "decks": [variant.name for variant in variants],
        "settings": [setting_text(variant.fixed + variant.swept) for variant in variants],
        "house rules": [asdict(variant.rules) for variant in variants],
        "decks' content": [
            _hash(json.dumps(deck_to_data(variant.deck_to_play)).encode()) for variant in variants
        ],
        "builders": plan.builders,
        "builders' numbers or code": [_builder_identity(spec) for spec in plan.builders],
        _ENGINE: asdict(engine_stamp(plan.engine)),
    }
    return dict(json.loads(json.dumps(identity)))


def identity_bytes(identity: dict[str, Any]) -> bytes:
    return json.dumps({"format": _FORMAT, "version": _VERSION, "run": identity}, indent=1).encode()


def why_not_ours(folder: Path, identity: dict[str, Any]) -> str | None:
    """For a folder that has a run.json: what it holds, unless that is the run with this identity."""
    try:
        with (folder / RUN).open("rb") as stream:
            theirs = json.loads(stream.read(_RUN_BYTES))
        if theirs["format"] == _FORMAT and theirs["version"] != _VERSION:
            which = "an earlier" if theirs["version"] < _VERSION else "a later"
            return (
                f"holds a run by {which} version of kippelino-sim, whose games cannot be mixed with new ones"
            )
        differences = [key for key, value in identity.items() if theirs["run"][key] != value]
        differences.sort(key=lambda key: key != _ENGINE)  # no change to the command mends that one
    except (ValueError, KeyError, TypeError, RecursionError):
        return f"has a {RUN} that is damaged or not ours"
    return f"holds another run, which differs in its {differences[0]}" if differences else None
