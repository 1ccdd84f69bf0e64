"""The engines by name, and every tolerance of the physics with its trade-off.

Elsewhere there are only guards against rounding, of a millionth or less.
"""

import platform
import sys
from dataclasses import asdict, dataclass
from functools import cache, cached_property

from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.tower import EngineStamp
from kippelino_sim.model.version import VERSION

ENGINES = ("auto", "bullet", "fast")
MOST_SECONDS = 600.0  # that a tower may be left for
GRAVITY_MM_S2 = 9810.0
_LIBRARIES = ("pybullet", "pybullet-arm64", "numpy", "shapely", "highspy")


def _slops(multiple: float) -> cached_property[float]:
    """A length that is a multiple of the slop."""
    return cached_property(lambda settings: round(multiple * settings.slop_mm, 9))


@dataclass(frozen=True)
class Settings:
    """The numbers that a result depends on. The lengths that are tolerances follow from `slop_mm`."""

    # The least length that PyBullet resolves: the margin that it gives every shape.
    slop_mm: float = 0.02
    # A rolling disc's support pushes this far ahead of its centre. docs/physics.md has the source.
    rolling_resistance_mm: float = 0.045
    # PyBullet also applies it to a piece that tips over an edge, as if the support reached beyond that edge,
    # which holds up thin margins. So in `auto` it starts after this time, in which a topple gets under way.
    topple_s: float = 0.5

    # Stepping.
    # PyBullet's own 240 Hz fells every sound tower. A step over `relax_s` damps a blow, which hides falls.
    step_s: float = 0.0005
    # Steps shrink so that no point travels further in one. Bullet sees a contact coming about 1 mm ahead.
    step_travel_mm = _slops(40)
    # The world is looked at this often. Longer is faster, and smears a bump over more time.
    chunk_s: float = 0.01
    most_steps_a_chunk: int = 200  # however fast a piece flies
    # With too few, a free disc under a heavy load rolls over. `bullet`, which locks nothing, needs more.
    solver_iterations: int = 30
    unlocked_iterations: int = 50
    # An iteration passes a blow on by one contact, so `auto` gives a tall free stack more.
    iterations_a_body: int = 5
    # What the solver leaves unsolved makes a lean creep downhill at some mm/s. So a lean that has moved for
    # `linger_s`, and has become this slow, gets this many. With fewer, sound leans creep off.
    # So does the solver with round cones, since it starts each step from no forces.
    thorough_below_mm_s: float = 80.0
    thorough_iterations: int = 100
    # Above this speed, that of a drop by one level, blows set joints sliding, so `auto` takes round cones.
    violent_mm_s: float = 280.0
    # The share of last step's contact forces that `bullet` starts from. At 1 a tall stack rings for ever,
    # and at PyBullet's own 0.1 it sags.
    warm_start: float = 0.85
    # How far a new disc's rim is dipped, unstepped, so that PyBullet finds its contact points.
    rock_mm = _slops(1.5)
    board_rock_share: float = 0.4  # of that angle, for the wider boards
    # A verdict warns above this ratio of a piece's load to its own mass. At 700, sound towers lean.
    most_mass_ratio: float = 200.0

    # Contacts.
    # A contact is a spring, of `stiffness_g_s2`, with a damper of this time. One piece of a full tower sinks
    # by d = 0.001 mm, and the damper is critical for it: 2 √(d / g). Rigid contacts would swallow all of a
    # blow, and let friction wedge a piece by a squeeze that nothing applied.
    relax_s: float = 0.00064
    # The table is hard, which in PyBullet takes a damper of many steps. On a spring, a rolling disc also
    # bears on the last step's contact point, behind it, and loses up to a third of its rolling resistance.
    table_relax_s: float = 0.01
    # A board this near the table or the plate touches it, and a tilted rim bears over this width.
    touch_mm = _slops(1)
    # Statics counts a gap this small as contact. Less rejects the solver's own noise; more freezes early.
    contact_mm = _slops(2.5)
    # An overlap this deep between two faces means that the pieces lie side by side instead.
    overlap_mm = _slops(15)
    # The width that gives a point or a line of contact an outline.
    sliver_mm = _slops(0.005)
    # Faces this near to parallel lie flat on each other. Beyond it, a seated disc is asked whether it
    # would tip: at 1° it rolls over too late, which can hide a fall.
    flat_deg: float = 0.25
    # Beyond this tilt a face has no useful outline from above, and only PyBullet judges it.
    steep_cosine: float = 0.3
    # Two crossed edges that are nearer to parallel than this sine count as an edge on a face.
    crossed_edges_sine: float = 0.05

    # Lowering a piece.
    # What lies within this distance and angle of a board comes along when it is lifted.
    # A disc that is tilted further shows its side from above.
    grip_mm = _slops(15)
    grip_deg: float = 1.0
    # How often a board may pivot on an obstacle.
    most_pivots: int = 3

    # Locks.
    # A locked joint is freed once its real load would have moved it this far. Whether a blow topples a
    # level depends on how the other joints give, so this is about what a contact's spring gives under a load.
    lock_slip_mm = _slops(0.2)
    # The braking that is assumed for a joint which gravity does not bring back.
    least_braking_mm_s2: float = 100.0
    # A freed joint that holds is locked again if it moves less than `lock_slip_mm` in a chunk.
    # This is how often that is asked. The solver lets a tall stack of free bodies sway, and is slow on it.
    relock_s: float = 0.05
    # A contact point this near to a disc is on it.
    disc_skin_mm = _slops(5)

    # Rest.
    # `auto` asks statics for a proof once nothing has moved this far in this time.
    quiet_mm = _slops(25)
    quiet_s: float = 0.02
    # Small margins call for less than `quiet_mm`, down to this, which is the solver's own noise.
    dead_mm = _slops(2)
    # Or for staying within this distance for this long, in which a topple would show.
    linger_mm = _slops(15)
    linger_s: float = 0.1
    # With no proof, and always in `bullet`, which jitters for ever, this counts as rest.
    still_mm = _slops(50)
    still_deg: float = 0.5
    still_s: float = 0.5
    give_up_s: float = 10.0
    # How often a tower is let go in all, if it rests with no proof. Each time costs a jolt of about 1 mm.
    most_releases: int = 2
    # A recorded collapse is played on for this long after the touch,
    # or until nothing has moved this far in `linger_s`.
    play_out_s: float = 1.5
    played_out_mm = _slops(10)

    def stiffness_g_s2(self, tower_g: float) -> float:
        """That of a contact: the whole tower on one point sinks by the slop."""
        return tower_g * GRAVITY_MM_S2 / self.slop_mm


SETTINGS = Settings()


def require_engine(engine: str) -> None:
    if not isinstance(engine, str) or engine not in ENGINES:
        raise BadInput(f"there is no engine {engine!r:.40}; choose auto, bullet or fast")


@cache
def engine_stamp(engine: str) -> EngineStamp:
    """What a result's last bit depends on: the engine, the build and the settings."""
    from importlib import metadata  # late: only saves need it

    require_engine(engine)
    libraries = (*_LIBRARIES, "numba") if engine == "fast" else _LIBRARIES
    versions = [
        f"{name} {found.version}" for name in libraries for found in metadata.distributions(name=name)
    ]
    build = ", ".join(
        [f"kippelino-sim {VERSION}", *dict.fromkeys(versions), f"{sys.platform} {platform.machine()}"]
    )
    return EngineStamp(engine, build, tuple((key, float(value)) for key, value in asdict(SETTINGS).items()))
