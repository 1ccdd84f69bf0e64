"""What a contact costs, as a convex function of the velocities. Its impulse is minus the gradient.

A contact is a spring k with a damper of time τ. Over a step h, its impulse is G = k h (h + τ) times a speed.
With the relative velocity v of its point, and the normal n:

    squeeze  y = −(v·n + bias + lift)    bias = gap / h, or gap / (h + τ) for an overlap
    slip     s = v − (v·n) n + shear     shear = the tangential spring's stretch / (h + τ)

The impulse is G (y n − s), projected onto Coulomb's cone, and the cost is its square over 2 G:

    apart    y + μ|s| ≤ 0    0
    stuck    |s| ≤ μ y       G (y² + |s|²) / 2
    sliding  otherwise       G (y + μ|s|)² / (2 (1 + μ²))

That alone would make a sliding piece glide above its support. De Saxcé's lift, μ times the sliding speed,
cancels this. It is held fixed while the solver runs, and renewed if it has gone stale.

A manifold has two more costs, in the relative spin ω across its normal. N is its load in the last step.

    rolling  N h r_roll √(|ω|² + slow²)  the support pushes r_roll ahead of a rolling piece
    rim      (rim·ω)² / 2                see `_rim_stiffness`
"""

import math

from kippelino_sim.physics.fast.algebra import (
    ZERO,
    Record,
    Six,
    Stored,
    Vec,
    add,
    add_mul,
    add_mul_6,
    clear,
    cross,
    dot,
    kernel,
    length,
    mul,
    put,
    put_row,
    relative,
    row,
    sub,
    tangential,
    vec,
)
from kippelino_sim.physics.fast.settings import SLOW_ROLL_RAD_S
from kippelino_sim.physics.fast.world import World


@kernel
def prepare(world: World) -> None:
    """Work out all that stays fixed during a step."""
    scene = world.scene[0]
    step = scene.step
    scene.gain = scene.stiffness * step * (step + scene.relax)
    for k in range(scene.manifold_count):
        manifold = world.manifolds[k]
        normal = vec(manifold.normal)
        manifold.rolling = scene.rolling_resistance * manifold.load * step
        put(manifold.rim, _rim_stiffness(world.bodies[manifold.a], normal, manifold.load, step))
        for c in range(manifold.start, manifold.stop):
            contact = world.contacts[c]
            contact.bias = contact.gap / (step if contact.gap > 0 else step + scene.relax)
            stretch = tangential(_stretch_at(manifold, vec(contact.point)), normal)
            put(contact.shear, mul(stretch, 1 / (step + scene.relax)))


@kernel
def _rim_stiffness(body: Record, normal: Vec, load: float, step: float) -> Vec:
    """The vector `rim`, for a disc that is tilted by θ.

    As the disc turns by δ about the line toward its lowest point, that point runs r δ / tan θ round the rim.
    The load follows, so this is a spring of about N r / tan θ, very stiff when the disc is nearly flat. Left
    to the next step's contacts, it would make a loaded disc chatter. Half of it is taken into this step,
    as in the trapezoidal rule: all of it would damp a true wobble.
    """
    if not body.is_disc:
        return ZERO
    lean = tangential(vec(body.z_axis), normal)
    sine, cosine = length(lean), abs(dot(vec(body.z_axis), normal))
    return mul(lean, cosine * step * math.sqrt(load * body.radius / (2 * (sine + 1e-3))) / (sine + 1e-12))


@kernel
def _stretch_at(manifold: Record, point: Vec) -> Vec:
    arm = sub(point, vec(manifold.anchor))
    return add_mul(vec(manifold.shift), cross(vec(manifold.normal), arm), manifold.turn)


@kernel
def renew_lifts(world: World) -> None:
    scene = world.scene[0]
    for k in range(scene.manifold_count):
        manifold = world.manifolds[k]
        linear, spin = relative(world.bodies[manifold.a].twist, world.bodies[manifold.b].twist)
        for c in range(manifold.start, manifold.stop):
            contact = world.contacts[c]
            velocity = add(linear, cross(spin, vec(contact.point)))
            contact.lift = scene.friction * length(tangential(velocity, vec(manifold.normal)))


@kernel
def lift_error(scene: Record, contacts: Stored, alpha: float) -> float:
    """The most by which a lift is wrong, once the solver has gone `alpha` along its direction."""
    error = 0.0
    for c in range(scene.contact_count):
        contact = contacts[c]
        at_0, half_rate, curve = vec(contact.slip_terms)
        lift = scene.friction * math.sqrt(max(0.0, at_0 + alpha * (2 * half_rate + alpha * curve)))
        if contact.squeeze + alpha * contact.squeeze_rate + max(lift, contact.lift) > 0:
            error = max(error, abs(lift - contact.lift))
    return error


@kernel
def impulse_of(scene: Record, contacts: Stored, manifold: Record, linear: Vec, spin: Vec) -> Six:
    """A manifold's impulse on body a, at a relative twist. The cost's Hessian goes to `pair_stiffness`."""
    friction, gain, normal, hessian = scene.friction, scene.gain, vec(manifold.normal), scene.pair_stiffness
    cone_gain = gain / (1 + friction * friction)
    clear(hessian)
    force = torque = firsts = squares = products = ZERO
    pressed = stuck_count = 0.0
    for c in range(manifold.start, manifold.stop):
        contact = contacts[c]
        point = vec(contact.point)
        velocity = add(linear, cross(spin, point))
        slip = add(tangential(velocity, normal), vec(contact.shear))
        squeeze, speed = -(dot(velocity, normal) + contact.bias + contact.lift), length(slip)
        put(contact.slip, slip)
        contact.squeeze, contact.stuck = squeeze, 0.0
        if squeeze + friction * speed <= 0:
            continue
        if speed <= friction * squeeze:
            impulse = mul(sub(mul(normal, squeeze), slip), gain)
            contact.stuck = squeeze
            pressed += gain * squeeze
            x, y, z = point
            stuck_count += 1
            firsts = add(firsts, point)
            squares, products = add(squares, (x * x, y * y, z * z)), add(products, (x * y, x * z, y * z))
        else:
            push, way = cone_gain * (squeeze + friction * speed), mul(slip, 1 / speed)
            cone_edge = add_mul(normal, way, -friction)
            impulse = mul(cone_edge, push)
            pressed += push
            _add_spring(hessian, point, cone_edge, cone_gain)
            _add_spring(hessian, point, cross(normal, way), friction * push / speed)
        force, torque = add(force, impulse), add(torque, cross(point, impulse))
    manifold.load = pressed / scene.step
    if stuck_count:
        _add_stuck_points(hessian, stuck_count, firsts, squares, products, gain)
    return force + add(torque, _spin_impulse(hessian, manifold, spin))


@kernel
def _add_spring(hessian: Stored, point: Vec, direction: Vec, stiffness: float) -> None:
    """H += k J Jᵀ, where J = (d, p × d)."""
    jacobian = direction + cross(point, direction)
    for i in range(6):
        put_row(hessian, i, add_mul_6(row(hessian, i), jacobian, stiffness * jacobian[i]))


@kernel
def _add_stuck_points(
    hessian: Stored, count: float, firsts: Vec, squares: Vec, products: Vec, gain: float
) -> None:
    """A stuck point resists alike in all directions, so together they have the mass matrix of points."""
    (x, y, z), (xx, yy, zz), (xy, xz, yz) = firsts, squares, products
    rows = (
        (count, 0.0, 0.0, 0.0, z, -y),
        (0.0, count, 0.0, -z, 0.0, x),
        (0.0, 0.0, count, y, -x, 0.0),
        (0.0, -z, y, yy + zz, -xy, -xz),
        (z, 0.0, -x, -xy, xx + zz, -yz),
        (-y, x, 0.0, -xz, -yz, xx + yy),
    )
    for i in range(6):
        put_row(hessian, i, add_mul_6(row(hessian, i), rows[i], gain))


@kernel
def _spin_impulse(hessian: Stored, manifold: Record, spin: Vec) -> Vec:
    """The torque of the rolling and rim costs. Their Hessian is added to `hessian`."""
    normal, rim = vec(manifold.normal), vec(manifold.rim)
    roll = tangential(spin, normal)
    squared = dot(roll, roll) + SLOW_ROLL_RAD_S**2
    drag = manifold.rolling / math.sqrt(squared)
    # Along the roll the true curvature is almost none, and Newton would overshoot. A fifth is left in.
    along = 0.8 / squared
    for i in range(3):
        for j in range(3):
            across = (i == j) - normal[i] * normal[j] - along * roll[i] * roll[j]
            hessian[3 + i, 3 + j] += drag * across + rim[i] * rim[j]
    return add_mul(mul(roll, -drag), rim, -dot(rim, spin))


@kernel
def aim(world: World) -> tuple[float, float]:
    """Put each cost in terms of the step α along the solver's direction.

    The rims' costs are quadratic, so their slope at α = 0 and their curvature are returned.
    """
    slope = curvature = 0.0
    for k in range(world.scene[0].manifold_count):
        manifold = world.manifolds[k]
        a, b, normal = world.bodies[manifold.a], world.bodies[manifold.b], vec(manifold.normal)
        linear_rate, spin_rate = relative(a.direction, b.direction)
        roll, roll_rate = tangential(relative(a.twist, b.twist)[1], normal), tangential(spin_rate, normal)
        at_0 = dot(roll, roll) + SLOW_ROLL_RAD_S**2
        put(manifold.roll_terms, (at_0, dot(roll, roll_rate), dot(roll_rate, roll_rate)))
        rim_rate = dot(roll_rate, vec(manifold.rim))
        slope += rim_rate * dot(roll, vec(manifold.rim))
        curvature += rim_rate * rim_rate
        for c in range(manifold.start, manifold.stop):
            contact = world.contacts[c]
            rate, slip = add(linear_rate, cross(spin_rate, vec(contact.point))), vec(contact.slip)
            contact.squeeze_rate = -dot(rate, normal)
            curve = max(0.0, dot(rate, rate) - contact.squeeze_rate**2)
            put(contact.slip_terms, (dot(slip, slip), dot(rate, slip), curve))
    return slope, curvature


@kernel
def slope_at(scene: Record, contacts: Stored, manifolds: Stored, alpha: float) -> tuple[float, float]:
    """The first and second derivatives by α of the contacts' and the rolling costs."""
    friction = scene.friction
    cone = 1 / (1 + friction * friction)
    slope = curvature = 0.0
    for c in range(scene.contact_count):
        contact = contacts[c]
        squeeze_rate = contact.squeeze_rate
        squeeze = contact.squeeze + alpha * squeeze_rate
        at_0, half_rate_0, curve = vec(contact.slip_terms)
        half_rate = half_rate_0 + alpha * curve
        squared = max(at_0 + alpha * (half_rate_0 + half_rate), 1e-30)
        if squeeze > 0 and squared <= (friction * squeeze) ** 2:
            slope += squeeze * squeeze_rate + half_rate
            curvature += squeeze_rate**2 + curve
        elif squeeze > 0 or friction * friction * squared > squeeze * squeeze:
            speed = math.sqrt(squared)
            speed_rate = half_rate / speed
            push, push_rate = squeeze + friction * speed, squeeze_rate + friction * speed_rate
            slope += cone * push * push_rate
            curvature += cone * (push_rate**2 + push * friction * (curve - speed_rate**2) / speed)
    slope, curvature = slope * scene.gain, curvature * scene.gain
    for k in range(scene.manifold_count):
        manifold = manifolds[k]
        if manifold.rolling > 0:
            at_0, half_rate_0, curve = vec(manifold.roll_terms)
            half_rate = half_rate_0 + alpha * curve
            inverse = 1 / math.sqrt(at_0 + alpha * (half_rate_0 + half_rate))
            slope += manifold.rolling * half_rate * inverse
            curvature += manifold.rolling * (curve - (half_rate * inverse) ** 2) * inverse
    return slope, curvature


@kernel
def stretch_springs(world: World) -> None:
    """Add this step's slip to each stuck manifold's tangential spring. Without one, a lean would creep."""
    scene = world.scene[0]
    for k in range(scene.manifold_count):
        manifold = world.manifolds[k]
        total, squares, anchor = 0.0, 0.0, ZERO
        for c in range(manifold.start, manifold.stop):
            contact = world.contacts[c]
            total += contact.stuck
            squares += contact.stuck**2
            anchor = add_mul(anchor, vec(contact.point), contact.stuck)
        if not total:  # it slides, and the spring lets go over a few steps
            put(manifold.shift, mul(vec(manifold.shift), 0.5))
            manifold.turn *= 0.5
            continue
        anchor, normal = mul(anchor, 1 / total), vec(manifold.normal)
        linear, spin = relative(world.bodies[manifold.a].twist, world.bodies[manifold.b].twist)
        stretch = add_mul(_stretch_at(manifold, anchor), add(linear, cross(spin, anchor)), scene.step)
        put(manifold.shift, tangential(stretch, normal))
        put(manifold.anchor, anchor)
        is_on_one_point = squares >= 0.9 * total * total  # about which it turns freely
        manifold.turn = 0.0 if is_on_one_point else manifold.turn + scene.step * dot(spin, normal)
