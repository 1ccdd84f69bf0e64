"""How far apart two convex prisms are, by the method of Gilbert, Johnson and Keerthi (GJK).

The distance between A and B is that from the origin to the set A − B. Its furthest point along d is
support(A, d) − support(B, −d). A simplex of such points is moved toward the origin until it gets no nearer.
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
    sign,
    sub,
    to_own,
    to_world,
    vec,
)

OVERLAPPING = -1.0
_MOST_ITERATIONS = 40
_PRECISION_MM = 1e-5


@kernel
def support(points: Stored, body: Record, prism: Record, direction: Vec, inset: float) -> Vec:
    """A prism's furthest point along a direction. `inset` is 0, or its skin for that of its core."""
    x, y, z = to_own(body, direction)
    height = sign(z) * (prism.half_height - inset)
    if prism.is_disc:
        scale = (prism.radius - inset) / math.sqrt(x * x + y * y + 1e-30)
        return add(vec(body.centre), to_world(body, (x * scale, y * scale, height)))
    first, count = (prism.core, prism.core_count) if inset else (prism.corners, prism.corner_count)
    best, furthest = first, -math.inf
    for i in range(first, first + count):
        along = points[i, 0] * x + points[i, 1] * y
        if along > furthest:
            best, furthest = i, along
    return add(vec(body.centre), to_world(body, (points[best, 0], points[best, 1], height)))


@kernel
def core_distance(
    scene: Record, points: Stored, a: Record, prism_a: Record, b: Record, prism_b: Record, guess: Vec
) -> tuple[float, Vec, Vec]:
    """The distance between two cores, the direction from b to a, and the nearest point of a's.

    The distance is FAR if the prisms are out of reach, and OVERLAPPING if the cores meet.
    """
    reach = scene.reach + prism_a.skin + prism_b.skin
    nearest, squared, on_a, size = guess, math.inf, ZERO, 0
    for _ in range(_MOST_ITERATIONS):
        corner_a = support(points, a, prism_a, mul(nearest, -1.0), prism_a.skin)
        corner = sub(corner_a, support(points, b, prism_b, nearest, prism_b.skin))
        along, scale = dot(nearest, corner), length(nearest)
        if along > reach * scale:
            return FAR, mul(nearest, 1 / scale), on_a
        if squared - along < _PRECISION_MM * scale:
            break
        put(scene.simplex[size], corner)
        put(scene.simplex_on_a[size], corner_a)
        candidate = _nearest_on_simplex(scene, size)
        if dot(candidate, candidate) >= squared:
            break
        nearest, squared = candidate, dot(candidate, candidate)
        if squared < 1e-8:
            return OVERLAPPING, guess, on_a
        on_a, kept = ZERO, 0
        for i in range(size + 1):
            if scene.weights[i] > 0:
                on_a = add_mul(on_a, vec(scene.simplex_on_a[i]), scene.weights[i])
                put(scene.simplex[kept], vec(scene.simplex[i]))
                put(scene.simplex_on_a[kept], vec(scene.simplex_on_a[i]))
                kept += 1
        size = kept
    return math.sqrt(squared), mul(nearest, 1 / math.sqrt(squared)), on_a


@kernel
def _nearest_on_simplex(scene: Record, newest: int) -> Vec:
    """The simplex's nearest point to the origin, whose weights go to `scene.weights`.

    It lies on a face that has the newest corner s. With edges e and f from s, and n = e × f, the nearest
    point of a line is s + t e, where t = −s·e / e·e. That of a plane is s + t e + u f, where
    t = −(s × f)·n / n·n and u = −(e × s)·n / n·n. Each counts only if it is within its face.
    """
    corner = vec(scene.simplex[newest])
    if newest == 3:
        e = sub(vec(scene.simplex[0]), corner)
        f = sub(vec(scene.simplex[1]), corner)
        g = sub(vec(scene.simplex[2]), corner)
        scale = -1 / dot(e, cross(f, g))
        t = scale * dot(corner, cross(f, g))
        u = scale * dot(corner, cross(g, e))
        v = scale * dot(corner, cross(e, f))
        if t >= 0 and u >= 0 and v >= 0 and t + u + v <= 1:
            return ZERO
    best, first, second, first_weight, second_weight = corner, newest, newest, 0.0, 0.0
    for i in range(newest):
        e = sub(vec(scene.simplex[i]), corner)
        for j in range(i + 1):
            f = sub(vec(scene.simplex[j]), corner)
            if i == j:
                t, u = -dot(corner, e) / dot(e, e), 0.0
            else:
                n = cross(e, f)
                t, u = -dot(cross(corner, f), n) / dot(n, n), -dot(cross(e, corner), n) / dot(n, n)
            point = add_mul(add_mul(corner, e, t), f, u)
            if t >= 0 and u >= 0 and t + u <= 1 and dot(point, point) < dot(best, best):
                best, first, second, first_weight, second_weight = point, i, j, t, u
    for i in range(4):
        scene.weights[i] = 0.0
    scene.weights[first] += first_weight
    scene.weights[second] += second_weight
    scene.weights[newest] = 1 - first_weight - second_weight
    return best


@kernel
def depth_in_outline(points: Stored, body: Record, hull: Record, point: Vec) -> float:
    """How far inside a board's outline and clear of its holes a point is, seen along the board's normal."""
    x, y, _ = to_own(body, sub(point, vec(body.centre)))
    least = math.inf
    if not hull.part_count:
        for i in range(hull.corners, hull.corners + hull.corner_count):
            least = min(least, points[i, 4] - points[i, 2] * x - points[i, 3] * y)
        return least
    is_inside = False
    for i in range(hull.edges, hull.edges + hull.edge_count):
        dx, dy, edge_x, edge_y = x - points[i, 0], y - points[i, 1], points[i, 2], points[i, 3]
        if (dy < 0) != (dy < edge_y) and (dx * edge_y < dy * edge_x) == (edge_y > 0):
            is_inside = not is_inside  # a ray along x crosses this edge
        t = max(0.0, min(1.0, (dx * edge_x + dy * edge_y) / (edge_x * edge_x + edge_y * edge_y)))
        least = min(least, (dx - t * edge_x) ** 2 + (dy - t * edge_y) ** 2)
    return math.sqrt(least) if is_inside else -math.sqrt(least)
