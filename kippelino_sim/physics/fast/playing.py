"""Playing one release on the stepper: pieces in, and pieces out."""

import numpy as np

from kippelino_sim.model.pieces import Pieces, board_indices
from kippelino_sim.model.tower import Collapse
from kippelino_sim.physics.contacts import Structure
from kippelino_sim.physics.fast.compiling import stepper
from kippelino_sim.physics.fast.world import COLLAPSED, UNDECIDED, world_of
from kippelino_sim.physics.kinematics import lengths
from kippelino_sim.physics.settings import Settings


def play(
    structure: Structure, at_least_s: float, settings: Settings
) -> tuple[Pieces, Collapse | None] | None:
    """The pieces at rest or at the collapse, or None if the stepper could not take or settle them."""
    world, order = world_of(structure, settings)
    scene, bodies = world.scene[0], world.bodies[: len(order)]
    scene["at_least"], scene["until"] = at_least_s, at_least_s + settings.give_up_s
    centres_mm, quats = bodies["centre"].copy(), bodies["quat"].copy()
    ending = stepper()(world)
    if ending == UNDECIDED:
        return None
    # A piece that has only sunk into its springs keeps its pose, so the levels under a lean stay level.
    turns_rad = 2 * lengths(bodies["quat"] - quats)
    has_moved = lengths(bodies["centre"] - centres_mm) + turns_rad * bodies["radius"] > settings.touch_mm
    pieces = list(structure.pieces)
    poses = np.hstack([bodies["centre"], bodies["quat"]]).tolist()
    for body in np.flatnonzero(has_moved).tolist():
        pieces[order[body]] = pieces[order[body]].posed(poses[body])
    if ending != COLLAPSED:
        return tuple(pieces) if has_moved.any() else structure.pieces, None
    level = board_indices(pieces).index(order[scene["fallen"]]) + 1
    is_on_plate = scene["ground"] == len(order)
    return tuple(pieces), Collapse(level, "plate" if is_on_plate else "table", after_s=float(scene["time"]))
