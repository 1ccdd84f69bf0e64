"""Stepping a world from rest until it rests again or a board touches the ground. Every piece is free."""

import math

from kippelino_sim.physics.fast.algebra import (
    ZERO,
    ZERO_6,
    Record,
    Stored,
    Vec,
    add,
    add_mul,
    cross,
    dot,
    kernel,
    length,
    mul,
    put,
    put_6,
    put_row,
    six,
    sub,
    to_own,
    to_world,
    vec,
)
from kippelino_sim.physics.fast.collision import collide, look_under_boards
from kippelino_sim.physics.fast.contact_model import prepare, stretch_springs
from kippelino_sim.physics.fast.settings import (
    LATE_S,
    REST_MM_S,
    REST_S,
    SEATING_STEP_S,
    STEP_TRAVEL_MM,
)
from kippelino_sim.physics.fast.solver import solve
from kippelino_sim.physics.fast.world import AT_REST, COLLAPSED, NONE, UNDECIDED, World

_UNIT_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_SEATING_STEPS = 3
_NOISE_MM_S = REST_MM_S / 100


def run(world: World) -> int:
    """Let go. Returns AT_REST, COLLAPSED, or UNDECIDED once `scene.until` has come or an array is full."""
    scene, bodies = world.scene[0], world.bodies
    scene.fallen = NONE
    for i in range(len(bodies)):
        _turn_axes(bodies[i])
        put(
            bodies[i].mass_centre,
            add(vec(bodies[i].centre), to_world(bodies[i], vec(bodies[i].own_mass_centre))),
        )
    steps, speed = 0, 0.0
    quiet_since = quiet_speed = still_since = 0.0
    while scene.time < scene.until:
        # The springs start slack. A hand lets them take the load, so the first steps leave no speed behind.
        is_seating = steps < _SEATING_STEPS
        scene.step = SEATING_STEP_S if is_seating else _step_for(scene, speed)
        _step(world)
        steps += 1
        speed = _top_speed(world)
        if scene.is_full or not math.isfinite(speed):
            break
        if is_seating:
            speed = 0.0
            for i in range(scene.count):
                _stop(bodies[i])
        else:
            scene.time += scene.step
        if scene.fallen != NONE:
            return COLLAPSED
        if speed > min(REST_MM_S, max(1.1 * quiet_speed, _NOISE_MM_S)):
            quiet_since, quiet_speed = scene.time, speed
        if scene.time < LATE_S or _has_stirred(scene, bodies):
            still_since = scene.time
            _mark_poses(bodies)
        is_at_rest = scene.time - quiet_since >= REST_S or scene.time - still_since >= scene.still_span
        if is_at_rest and scene.time >= scene.at_least:
            return AT_REST
    return UNDECIDED


@kernel
def _step_for(scene: Record, speed: float) -> float:
    """The h at which h (speed + g h / 2) is the travel that a step may have."""
    step = (math.sqrt(speed * speed + 2 * scene.gravity * STEP_TRAVEL_MM) - speed) / scene.gravity
    return min(scene.longest_step, max(scene.shortest_step, step))


@kernel
def _step(world: World) -> None:
    """Semi-implicit Euler: the new velocities come first, and the bodies then move at them."""
    scene = world.scene[0]
    for i in range(scene.count):
        _weigh(world.bodies[i], scene.gravity * scene.step)
    collide(world)
    prepare(world)
    solve(world)
    stretch_springs(world)
    for i in range(scene.count):
        _move(world.bodies[i], scene.step)
    look_under_boards(world)


@kernel
def _weigh(body: Record, fall_speed: float) -> None:
    """A body's mass matrix and free momentum. With its centre of mass at x, a twist (u, ω) has

    the linear momentum p = m (u + ω × x), and the angular momentum I ω + x × p about the origin.
    """
    x = vec(body.mass_centre)
    momentum = mul(sub(vec(body.velocity), (0.0, 0.0, fall_speed)), body.mass)
    put_6(body.free_momentum, momentum + add(vec(body.spin_momentum), cross(x, momentum)))
    for k in range(3):
        axis = _UNIT_AXES[k]
        momentum = mul(axis, body.mass)
        put_row(body.mass_matrix, k, momentum + cross(x, momentum))
        momentum = mul(cross(axis, x), body.mass)
        put_row(body.mass_matrix, 3 + k, momentum + add(_spin_momentum(body, axis), cross(x, momentum)))


@kernel
def _spin_momentum(body: Record, spin: Vec) -> Vec:
    own, inertia = to_own(body, spin), body.own_inertia
    return to_world(body, (dot(vec(inertia[0]), own), dot(vec(inertia[1]), own), dot(vec(inertia[2]), own)))


@kernel
def _move(body: Record, step: float) -> None:
    """Move along the twist's screw, so that pieces with one twist stay one rigid stack. With θ = |ω| h:

        x += h v + h² (1 − cos θ) / θ² ω × v + h³ (θ − sin θ) / θ³ ω × (ω × v)
        q = (ω h sin(θ/2) / θ, cos(θ/2)) q

    The sines are series, as libraries round them differently.
    """
    twist = six(body.twist)
    spin = twist[3:]
    velocity = add(twist[:3], cross(spin, vec(body.mass_centre)))
    put(body.velocity, velocity)
    put(body.spin_momentum, _spin_momentum(body, spin))
    body.speed = length(velocity) + length(spin) * max(body.radius, body.half_height)
    squared = dot(spin, spin) * step * step
    bend = cross(spin, velocity)
    moved = add_mul(mul(velocity, step), bend, step * step / 2 * (1 - squared / 12))
    put(
        body.mass_centre,
        add(vec(body.mass_centre), add_mul(moved, cross(spin, bend), step * step * step / 6)),
    )
    turn = mul(spin, step / 2 * (1 - squared / 24 * (1 - squared / 80)))
    cosine = 1 - squared / 8 * (1 - squared / 48)
    axial, scalar = vec(body.quat), body.quat[3]
    axial, scalar = (
        add(add_mul(mul(axial, cosine), turn, scalar), cross(turn, axial)),
        cosine * scalar - dot(turn, axial),
    )
    scale = 1 / math.sqrt(dot(axial, axial) + scalar * scalar)
    put(body.quat, mul(axial, scale))
    body.quat[3] = scalar * scale
    _turn_axes(body)
    put(body.centre, sub(vec(body.mass_centre), to_world(body, vec(body.own_mass_centre))))


@kernel
def _turn_axes(body: Record) -> None:
    x, y, z, w = body.quat[0], body.quat[1], body.quat[2], body.quat[3]
    put(body.x_axis, (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)))
    put(body.y_axis, (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)))
    put(body.z_axis, (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)))


@kernel
def _stop(body: Record) -> None:
    put(body.velocity, ZERO)
    put(body.spin_momentum, ZERO)
    put_6(body.twist, ZERO_6)
    body.speed = 0.0


@kernel
def _top_speed(world: World) -> float:
    """That of the fastest point of any piece that is not astray."""
    scene, bodies = world.scene[0], world.bodies
    for i in range(scene.count):
        bodies[i].is_on_table = bodies[i].touches_piece = False
    for k in range(scene.manifold_count):
        manifold = world.manifolds[k]
        if manifold.b == scene.count + 1:
            bodies[manifold.a].is_on_table = True
        else:
            bodies[manifold.a].touches_piece = bodies[manifold.b].touches_piece = True
    speed = 0.0
    for i in range(scene.count):
        body = bodies[i]
        if math.isnan(body.speed):
            return math.nan
        if not _is_astray(body):
            speed = max(speed, body.speed)
    return speed


@kernel
def _is_astray(body: Record) -> bool:
    """A disc on the table that is out of any piece's reach is not waited for. It can roll for metres."""
    return body.is_on_table != 0 and body.touches_piece == 0


@kernel
def _has_stirred(scene: Record, bodies: Stored) -> bool:
    for i in range(scene.count):
        body = bodies[i]
        has_moved = length(sub(vec(body.centre), vec(body.marked_centre))) > scene.still_travel
        has_tilted = length(sub(vec(body.z_axis), vec(body.marked_z_axis))) > scene.still_tilt
        if not _is_astray(body) and (has_moved or (has_tilted and not body.is_disc)):
            return True
    return False


@kernel
def _mark_poses(bodies: Stored) -> None:
    for i in range(len(bodies)):
        put(bodies[i].marked_centre, vec(bodies[i].centre))
        put(bodies[i].marked_z_axis, vec(bodies[i].z_axis))
