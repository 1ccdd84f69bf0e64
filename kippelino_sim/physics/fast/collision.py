"""Finding the contacts of one step, and any board that touches the table or the plate.

A contact is made before the pieces meet, wherever the gap could close within the step. So nothing tunnels
through a thin board. Two convex parts share one normal and up to seven points: a manifold.
"""

import math

from kippelino_sim.physics.fast.algebra import (
    FAR,
    ZERO,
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
    relative,
    sign,
    sub,
    tangential,
    to_own,
    to_world,
    vec,
)
from kippelino_sim.physics.fast.distance import OVERLAPPING, core_distance, depth_in_outline, support
from kippelino_sim.physics.fast.world import NONE, World

_SIN_60 = math.sqrt(0.75)
_HEXAGON = ((1.0, 0.0), (0.5, _SIN_60), (0.5, -_SIN_60), (-0.5, _SIN_60), (-0.5, -_SIN_60), (-1.0, 0.0))
# Cosines between a contact's normal and a flat side's.
_FACING = 0.7  # within 45°, the flat side bears rather than the edge
_ON_FACE = 0.999
_PARALLEL = 0.999999  # what is left is GJK's rounding
_LEAST_REACH_MM = 0.1
_SAME_POINT_MM = 0.2


@kernel
def collide(world: World) -> None:
    """Make this step's manifolds, in the order of their keys."""
    scene, bodies = world.scene[0], world.bodies
    for k in range(scene.manifold_count):
        world.earlier[k] = world.manifolds[k]
    scene.earlier_count, scene.earlier_cursor = scene.manifold_count, 0
    scene.manifold_count = scene.contact_count = 0
    plate, table = scene.count, scene.count + 1
    for i in range(plate + 1):
        _bound_heights(scene, bodies[i])
    for i in range(scene.count):
        a = bodies[i]
        for j in range(i + 1, plate + 1):
            b = bodies[j]
            if a.floor < b.ceiling and b.floor < a.ceiling and _are_in_reach(scene, a, b):
                _collide_pair(world, i, j)
        scene.reach = _reach(scene, a.speed)
        up = vec(bodies[table].z_axis)
        if a.is_disc and dot(vec(a.centre), up) < a.radius + a.half_height + scene.reach:
            start = scene.contact_count
            _rim_on_plane(scene, world.contacts, a, up, 0.0)
            _add_manifold(world, i, table, _key(i, table, a.hull, a.hull), start, up)


@kernel
def look_under_boards(world: World) -> None:
    """Note a board that touches the table, which passes through the origin. It ends the run there."""
    scene = world.scene[0]
    table = scene.count + 1
    up = vec(world.bodies[table].z_axis)
    for i in range(scene.count):
        body = world.bodies[i]
        if not body.is_disc and dot(vec(body.centre), up) < body.radius + body.half_height + scene.touch:
            lowest = support(world.points, body, world.prisms[body.hull], mul(up, -1.0), 0.0)
            _note_touch(scene, i, table, dot(lowest, up))


@kernel
def _note_touch(scene: Record, board: int, ground: int, gap: float) -> None:
    if gap < scene.touch and (scene.fallen == NONE or gap < scene.fallen_gap):
        scene.fallen, scene.ground, scene.fallen_gap = board, ground, gap


@kernel
def _reach(scene: Record, speed: float) -> float:
    """The gap that this speed could close in a step, with room for what a blow or gravity adds."""
    return _LEAST_REACH_MM + 2 * scene.gravity * scene.step**2 + 1.2 * scene.step * speed


@kernel
def _bound_heights(scene: Record, body: Record) -> None:
    sine = math.sqrt(body.z_axis[0] ** 2 + body.z_axis[1] ** 2)
    half_height = body.half_height + body.radius * sine + _reach(scene, body.speed)
    body.floor, body.ceiling = body.centre[2] - half_height, body.centre[2] + half_height


@kernel
def _are_in_reach(scene: Record, a: Record, b: Record) -> bool:
    """Rule out most pairs, by the slab between each one's flat sides. Sets `scene.reach` for the rest."""
    offset = sub(vec(a.centre), vec(b.centre))
    cosine = abs(dot(vec(a.z_axis), vec(b.z_axis)))
    sine = math.sqrt(max(0.0, 1 - cosine * cosine))
    gap = max(
        abs(dot(offset, vec(b.z_axis))) - b.half_height - a.half_height * cosine - a.radius * sine,
        abs(dot(offset, vec(a.z_axis))) - a.half_height - b.half_height * cosine - b.radius * sine,
    )
    if gap > _reach(scene, a.speed + b.speed):
        return False
    linear, spin = relative(a.twist, b.twist)
    small = a if a.radius < b.radius else b
    speed = length(add(linear, cross(spin, vec(small.centre))))
    scene.reach = _reach(scene, speed + length(spin) * (small.radius + small.half_height))
    gap = max(gap, length(offset) - a.radius - b.radius - a.half_height - b.half_height)
    return gap <= scene.reach


@kernel
def _collide_pair(world: World, i: int, j: int) -> None:
    """Discs come first, so if only one of the two is a disc, it is a."""
    scene, a, b = world.scene[0], world.bodies[i], world.bodies[j]
    hull_a, hull_b = world.prisms[a.hull], world.prisms[b.hull]
    face = mul(vec(b.z_axis), sign(dot(sub(vec(a.centre), vec(b.centre)), vec(b.z_axis))))
    axis = world.axes[i, j]
    if a.is_disc and not b.is_disc:
        # Nearly every contact is a disc that is wholly over or under a board.
        width = a.radius + a.half_height * length(cross(vec(a.z_axis), face))
        if depth_in_outline(world.points, b, hull_b, vec(a.centre)) > width:
            put(axis, face)
            start = scene.contact_count
            _rim_on_plane(scene, world.contacts, a, face, dot(face, vec(b.centre)) + b.half_height)
            _add_manifold(world, i, j, _key(i, j, a.hull, b.hull), start, face)
            return
    guess = vec(axis) if dot(vec(axis), vec(axis)) else face
    distance, normal, on_a = core_distance(scene, world.points, a, hull_a, b, hull_b, guess)
    put(axis, normal)
    if distance == FAR:
        return
    if not hull_a.part_count and not hull_b.part_count:
        _collide_parts(world, i, j, a.hull, b.hull, distance, normal, on_a)
        return
    for p in range(a.hull + min(1, hull_a.part_count), a.hull + hull_a.part_count + 1):
        part_a = world.prisms[p]
        middle_a = add(vec(a.centre), to_world(a, vec(part_a.middle)))
        seen_from_b = to_own(b, sub(middle_a, vec(b.centre)))
        reach = scene.reach + part_a.radius + a.half_height + b.half_height
        for q in range(b.hull + min(1, hull_b.part_count), b.hull + hull_b.part_count + 1):
            part_b = world.prisms[q]
            if length(sub(seen_from_b, vec(part_b.middle))) > reach + part_b.radius:
                continue
            earlier = _find_earlier(scene, world.earlier, _key(i, j, p, q))
            guess = face if earlier == NONE else vec(world.earlier[earlier].normal)
            distance, normal, on_a = core_distance(scene, world.points, a, part_a, b, part_b, guess)
            if distance != FAR:
                _collide_parts(world, i, j, p, q, distance, normal, on_a)


@kernel
def _collide_parts(
    world: World, i: int, j: int, p: int, q: int, distance: float, normal: Vec, on_a: Vec
) -> None:
    """The manifold of two convex parts, from their cores' nearest points."""
    scene, points, a, b = world.scene[0], world.points, world.bodies[i], world.bodies[j]
    part_a, part_b = world.prisms[p], world.prisms[q]
    skins = part_a.skin + part_b.skin
    if distance == OVERLAPPING:  # they are pushed apart the way that they came together
        deepest_a = support(points, a, part_a, mul(normal, -1.0), 0.0)
        deepest_b = support(points, b, part_b, normal, 0.0)
        gap = dot(normal, sub(deepest_a, deepest_b))
        point = deepest_a if part_a.radius < part_b.radius else deepest_b
    else:
        gap, point = distance - skins, add_mul(on_a, normal, -part_a.skin)
    if j == scene.count and not a.is_disc:
        _note_touch(scene, i, j, gap)
    facing_a, facing_b = abs(dot(normal, vec(a.z_axis))), abs(dot(normal, vec(b.z_axis)))
    # A side of a part that lies inside its board is a seam, which nothing can touch.
    for body, facing, at in ((a, facing_a, point), (b, facing_b, add_mul(point, normal, -gap))):
        hull = world.prisms[body.hull]
        if hull.part_count and facing < _ON_FACE and depth_in_outline(points, body, hull, at) > scene.overlap:
            return
    if max(facing_a, facing_b) > _PARALLEL:
        axis = vec(b.z_axis) if facing_b > _PARALLEL else vec(a.z_axis)
        normal = mul(axis, sign(dot(normal, axis)))
    start, least = scene.contact_count, FAR
    if facing_b > _FACING and (a.is_disc or facing_b >= facing_a):
        least = _clip_sides(world, b, part_b, a, part_a, normal)
    elif facing_a > _FACING:
        least = _clip_sides(world, a, part_a, b, part_b, mul(normal, -1.0))
    if least > gap + scene.touch / 2:  # edges meet, and no flat side does
        _add_contact(scene, world.contacts, point, max(gap, -skins))
    _add_manifold(world, i, j, _key(i, j, p, q), start, normal)


@kernel
def _rim_on_plane(scene: Record, contacts: Stored, disc: Record, normal: Vec, level: float) -> None:
    """A disc on the plane normal·p = level: the lowest point of its rim, and five more round from there."""
    axis = vec(disc.z_axis)
    cosine = dot(axis, normal)
    to_side = mul(axis, -sign(cosine) * disc.half_height)
    down = tangential(mul(normal, -1.0), axis)
    down = (
        mul(down, disc.radius / length(down)) if length(down) > 1e-9 else mul(vec(disc.x_axis), disc.radius)
    )
    across = cross(axis, down)
    for x, y in _HEXAGON:
        point = add_mul(add_mul(add(vec(disc.centre), to_side), down, x), across, y)
        _add_contact(scene, contacts, point, dot(point, normal) - level)
    if abs(cosine) < _FACING:  # on its edge, it rolls on both rims
        point = add(sub(vec(disc.centre), to_side), down)
        _add_contact(scene, contacts, point, dot(point, normal) - level)


@kernel
def _clip_sides(world: World, base: Record, base_part: Record, other: Record, part: Record, up: Vec) -> float:
    """Contacts where `other` is over the flat side of `base` that faces `up`. Returns the least gap."""
    cosine = dot(up, vec(other.z_axis))
    side, facing = sign(dot(up, vec(base.z_axis))), abs(dot(up, vec(base.z_axis)))
    scene, least = world.scene[0], FAR
    for end in range(2 if other.is_disc and abs(cosine) < _FACING else 1):
        height = (2 * end - 1) * sign(cosine) * part.half_height
        polygon, spare = world.polygons[0], world.polygons[1]
        count = _flat_side(world.points, polygon, base, side, other, part, height)
        # Sutherland and Hodgman: cut away what is too high, and then what is beyond each side.
        kept = _cut(polygon, count, (0.0, 0.0, side), base.half_height + 2 * scene.reach / facing, spare)
        if kept != NONE:
            polygon, spare, count = spare, polygon, kept
        x, y, half_x, half_y = _box_round(polygon, count)
        for k in range(base_part.corners, base_part.corners + base_part.corner_count):
            out_x, out_y, limit = world.points[k, 2], world.points[k, 3], world.points[k, 4]
            if count and out_x * x + out_y * y + abs(out_x) * half_x + abs(out_y) * half_y > limit:
                kept = _cut(polygon, count, (out_x, out_y, 0.0), limit, spare)
                if kept != NONE:
                    polygon, spare, count = spare, polygon, kept
        if count:
            least = min(least, _keep_corners(scene, world.contacts, polygon, count, base, side, facing))
    return least


@kernel
def _flat_side(
    points: Stored, polygon: Stored, base: Record, side: float, body: Record, part: Record, height: float
) -> int:
    """Fill `polygon` with a part's outline at a height, in the frame of `base`. Returns its length."""
    centre = to_own(base, sub(add_mul(vec(body.centre), vec(body.z_axis), height), vec(base.centre)))
    x_axis, y_axis = to_own(base, vec(body.x_axis)), to_own(base, vec(body.y_axis))
    slope = math.sqrt(x_axis[2] ** 2 + y_axis[2] ** 2)
    if body.is_disc and slope > 1e-9:  # turned, so that the rim's lowest point is a corner
        x, y = -side * x_axis[2] / slope, -side * y_axis[2] / slope
        x_axis, y_axis = add_mul(mul(x_axis, x), y_axis, y), add_mul(mul(y_axis, x), x_axis, -y)
    for k in range(part.corner_count):
        x, y = points[part.corners + k, 0], points[part.corners + k, 1]
        put(polygon[k], add_mul(add_mul(centre, x_axis, x), y_axis, y))
    return part.corner_count


@kernel
def _box_round(polygon: Stored, count: int) -> tuple[float, float, float, float]:
    """The middle and the half sides of a box round a polygon's x and y. Most sides miss it."""
    low_x = low_y = FAR
    high_x = high_y = -FAR
    for k in range(count):
        low_x, high_x = min(low_x, polygon[k, 0]), max(high_x, polygon[k, 0])
        low_y, high_y = min(low_y, polygon[k, 1]), max(high_y, polygon[k, 1])
    return (low_x + high_x) / 2, (low_y + high_y) / 2, (high_x - low_x) / 2, (high_y - low_y) / 2


@kernel
def _cut(polygon: Stored, count: int, plane: Vec, limit: float, rest: Stored) -> int:
    """Fill `rest` with the part where plane·p ≤ limit, and return its length, or NONE if that is all."""
    is_cut = False
    for k in range(count):
        polygon[k, 3] = dot(vec(polygon[k]), plane) - limit
        is_cut |= polygon[k, 3] > 0
    if not is_cut:
        return NONE
    kept, last = 0, count - 1
    for k in range(count):
        before, now = polygon[last, 3], polygon[k, 3]
        if kept + 2 > len(rest):  # only rounding could make so many corners
            break
        if (before > 0) != (now > 0):
            start = vec(polygon[last])
            put(rest[kept], add_mul(start, sub(vec(polygon[k]), start), before / (before - now)))
            kept += 1
        if now <= 0:
            put(rest[kept], vec(polygon[k]))
            kept += 1
        last = k
    return kept


@kernel
def _keep_corners(
    scene: Record, contacts: Stored, polygon: Stored, count: int, base: Record, side: float, facing: float
) -> float:
    """Make contacts of the lowest corner, and then of each that is furthest from those so far."""
    chosen = 0
    for k in range(count):
        polygon[k, 3] = math.inf
        if side * polygon[k, 2] < side * polygon[chosen, 2]:
            chosen = k
    least = (side * polygon[chosen, 2] - base.half_height) * facing
    if least < -scene.overlap:  # it passes beside the base, and not through it
        return FAR
    for _ in range(len(_HEXAGON)):
        corner = vec(polygon[chosen])
        gap = (side * corner[2] - base.half_height) * facing
        _add_contact(scene, contacts, add(vec(base.centre), to_world(base, corner)), gap)
        chosen, furthest = NONE, _SAME_POINT_MM**2
        for k in range(count):
            offset = sub(vec(polygon[k]), corner)
            polygon[k, 3] = min(polygon[k, 3], dot(offset, offset))
            if polygon[k, 3] > furthest and (side * polygon[k, 2] - base.half_height) * facing < scene.reach:
                chosen, furthest = k, polygon[k, 3]
        if chosen == NONE:
            break
    return least


@kernel
def _add_contact(scene: Record, contacts: Stored, point: Vec, gap: float) -> None:
    if gap >= scene.reach:
        return
    if scene.contact_count == len(contacts):
        scene.is_full = True
        return
    contact = contacts[scene.contact_count]
    put(contact.point, point)
    contact.gap = gap
    scene.contact_count += 1


@kernel
def _key(i: int, j: int, p: int, q: int) -> int:
    """One number for two bodies and a prism of each, which rises in the order that they are tried."""
    return i << 48 | j << 36 | p << 18 | q


@kernel
def _find_earlier(scene: Record, earlier: Stored, key: int) -> int:
    """The last step's manifold with this key, or NONE. Keys must be asked for in rising order."""
    while scene.earlier_cursor < scene.earlier_count and earlier[scene.earlier_cursor].key < key:
        scene.earlier_cursor += 1
    is_found = scene.earlier_cursor < scene.earlier_count and earlier[scene.earlier_cursor].key == key
    return scene.earlier_cursor if is_found else NONE


@kernel
def _add_manifold(world: World, i: int, j: int, key: int, start: int, normal: Vec) -> None:
    """Make a manifold of the contacts from `start` on. If it bore a load, it goes on from the last step's."""
    scene = world.scene[0]
    if scene.manifold_count == len(world.manifolds):
        scene.is_full, scene.contact_count = True, start
    if scene.contact_count == start:
        return
    manifold = world.manifolds[scene.manifold_count]
    earlier = _find_earlier(scene, world.earlier, key)
    if earlier != NONE and world.earlier[earlier].load > 0:
        world.manifolds[scene.manifold_count] = world.earlier[earlier]
    else:
        manifold.load = manifold.turn = 0.0
        put(manifold.anchor, ZERO)
        put(manifold.shift, ZERO)
    manifold.key, manifold.a, manifold.b = key, i, j
    manifold.start, manifold.stop = start, scene.contact_count
    put(manifold.normal, normal)
    scene.manifold_count += 1
