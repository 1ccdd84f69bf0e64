"""Finding the twists V at the end of a step. They minimise a convex cost,

    ½ Vᵀ M V − Vᵀ P + the contacts' costs,

where M is the mass matrix, and P the momentum that the bodies would have if they touched nothing. At the
least, M V = P + the contacts' impulses. Newton's method solves H d = −g for a direction d, and goes along it
to the least cost. H has a 6×6 block for each body and each touching pair, and is solved directly, so a tall
stack or a light disc under a heavy load takes no more iterations than one piece.
"""

from kippelino_sim.physics.fast.algebra import (
    FAR,
    Record,
    Stored,
    add_matrix,
    add_mul_6,
    clear,
    column,
    dot_6,
    kernel,
    mul_6,
    put_6,
    put_row,
    relative,
    row,
    six,
)
from kippelino_sim.physics.fast.contact_model import aim, impulse_of, lift_error, renew_lifts, slope_at
from kippelino_sim.physics.fast.settings import MOST_ITERATIONS, TOLERANCE
from kippelino_sim.physics.fast.world import NONE, World

_MOST_RENEWALS = 3
_LIFT_ERROR_MM = 0.1  # in one step; the next one takes it back
_MOST_SEARCHES = 30


@kernel
def solve(world: World) -> None:
    """Start from the last step's twists, and leave this step's."""
    scene, bodies = world.scene[0], world.bodies
    mass = top_speed = 0.0
    for i in range(scene.count):
        mass += bodies[i].mass
        top_speed = max(top_speed, bodies[i].speed)
    enough = mass * (TOLERANCE * (scene.gravity * scene.step + top_speed)) ** 2
    renew_lifts(world)
    renewals = 0
    for _ in range(MOST_ITERATIONS):
        _assemble(world)
        _eliminate(scene, bodies, world.blocks)
        decrement = 0.0  # −g·d: twice the cost that Newton expects to shed
        for i in range(scene.count):
            decrement -= dot_6(six(bodies[i].gradient), six(bodies[i].direction))
        alpha = _search_line(world, decrement)
        for i in range(scene.count):
            put_6(bodies[i].twist, add_mul_6(six(bodies[i].twist), six(bodies[i].direction), alpha))
        if decrement < enough:
            if (
                renewals == _MOST_RENEWALS
                or lift_error(scene, world.contacts, alpha) * scene.step < _LIFT_ERROR_MM
            ):
                return
            renew_lifts(world)
            renewals += 1


@kernel
def _assemble(world: World) -> None:
    """The gradient g and the Hessian H at the present twists."""
    scene, bodies = world.scene[0], world.bodies
    scene.block_count = 0
    for i in range(scene.count):
        body = bodies[i]
        body.first_block = NONE
        for r in range(6):
            masses = row(body.mass_matrix, r)
            put_row(body.diagonal, r, masses)
            body.gradient[r] = body.inertial_gradient[r] = (
                dot_6(masses, six(body.twist)) - body.free_momentum[r]
            )
    for k in range(scene.manifold_count):
        manifold = world.manifolds[k]
        a, b = bodies[manifold.a], bodies[manifold.b]
        linear, spin = relative(a.twist, b.twist)
        impulse = impulse_of(scene, world.contacts, manifold, linear, spin)
        if not manifold.load and not manifold.rolling:
            continue
        put_6(a.gradient, add_mul_6(six(a.gradient), impulse, -1.0))
        add_matrix(a.diagonal, scene.pair_stiffness, 1.0)
        if manifold.b < scene.count:
            put_6(b.gradient, add_mul_6(six(b.gradient), impulse, 1.0))
            add_matrix(b.diagonal, scene.pair_stiffness, 1.0)
            add_matrix(_block(scene, world.blocks, a, manifold.b).matrix, scene.pair_stiffness, -1.0)


@kernel
def _block(scene: Record, blocks: Stored, body: Record, column: int) -> Record:
    """The block of H in a body's row and a later column. One that is new is all zeros."""
    index = body.first_block
    while index != NONE:
        if blocks[index].column == column:
            return blocks[index]
        index = blocks[index].next
    if scene.block_count == len(blocks):  # the step is void, and the run ends with it
        scene.is_full = True
        return blocks[0]
    block = blocks[scene.block_count]
    block.column, block.next, body.first_block = column, body.first_block, scene.block_count
    scene.block_count += 1
    clear(block.matrix)
    return block


@kernel
def _eliminate(scene: Record, bodies: Stored, blocks: Stored) -> None:
    """Solve H d = −g by Gauss's elimination in blocks. For each body k, and later ones i ≤ j that it touches:

        H_kk = L D Lᵀ     Y_j = L⁻¹ H_kj     X_j = D⁻¹ Y_j     H_ij −= Y_iᵀ X_j
        d_k = −D⁻¹ L⁻¹ g_k     g_j += Y_jᵀ d_k

    Then, from the last body back, d_k = L⁻ᵀ (d_k − Σ X_j d_j).
    """
    for k in range(scene.count):
        put_6(bodies[k].reduced_gradient, six(bodies[k].gradient))
    for k in range(scene.count):
        body = bodies[k]
        factors, own = body.diagonal, body.reduced_gradient
        _factor(factors)
        for r in range(6):
            for c in range(r):
                own[r] -= factors[r, c] * own[c]
            body.direction[r] = -own[r] * factors[r, r]
        index = body.first_block
        while index != NONE:
            block = blocks[index]
            later = bodies[block.column]
            gradient = six(later.reduced_gradient)
            for r in range(6):
                reduced = row(block.matrix, r)
                for c in range(r):
                    reduced = add_mul_6(reduced, row(block.matrix, c), -factors[r, c])
                put_row(block.matrix, r, reduced)
                put_row(block.solved, r, mul_6(reduced, factors[r, r]))
                gradient = add_mul_6(gradient, reduced, body.direction[r])
            put_6(later.reduced_gradient, gradient)
            _take_lower_product(later.diagonal, block.matrix, block.solved)
            other = body.first_block
            while other != index:
                low, high = blocks[other], block
                if low.column > high.column:
                    low, high = high, low
                filled = _block(scene, blocks, bodies[low.column], high.column)
                _take_product(filled.matrix, low.matrix, high.solved)
                other = blocks[other].next
            index = block.next
    for k in range(scene.count - 1, -1, -1):
        body = bodies[k]
        index = body.first_block
        while index != NONE:
            block = blocks[index]
            for r in range(6):
                body.direction[r] -= dot_6(row(block.solved, r), six(bodies[block.column].direction))
            index = block.next
        for r in range(5, 0, -1):
            for c in range(r):
                body.direction[c] -= body.diagonal[r, c] * body.direction[r]


@kernel
def _factor(matrix: Stored) -> None:
    """Replace a matrix's lower half with L, and its diagonal with D⁻¹. It is positive definite: no pivots."""
    for c in range(6):
        scale = matrix[c, c] = 1 / matrix[c, c]
        for r in range(5, c, -1):
            share = matrix[r, c] * scale
            for k in range(c + 1, r + 1):
                matrix[r, k] -= share * matrix[k, c]
            matrix[r, c] = share


@kernel
def _take_product(total: Stored, first: Stored, second: Stored) -> None:
    """total −= firstᵀ second"""
    for r in range(6):
        sums = row(total, r)
        for c in range(6):
            sums = add_mul_6(sums, row(second, c), -first[c, r])
        put_row(total, r, sums)


@kernel
def _take_lower_product(total: Stored, first: Stored, second: Stored) -> None:
    """The same for a symmetric total, of which only the lower half is read."""
    for r in range(6):
        left = column(first, r)
        for c in range(r + 1):
            total[r, c] -= dot_6(left, column(second, c))


@kernel
def _search_line(world: World, decrement: float) -> float:
    """The step α along d at which the cost stops falling, by Newton's method within a bracket."""
    scene = world.scene[0]
    slope_0, curvature_0 = aim(world)
    for i in range(scene.count):
        body = world.bodies[i]
        direction = six(body.direction)
        slope_0 += dot_6(six(body.inertial_gradient), direction)
        for r in range(6):
            curvature_0 += body.direction[r] * dot_6(row(body.mass_matrix, r), direction)
    alpha, low, high = 1.0, 0.0, FAR
    for _ in range(_MOST_SEARCHES):
        slope, curvature = slope_at(scene, world.contacts, world.manifolds, alpha)
        slope += slope_0 + alpha * curvature_0
        if abs(slope) <= decrement / 10:
            break
        low, high = (low, alpha) if slope > 0 else (alpha, high)
        alpha -= slope / (curvature + curvature_0)
        if not low < alpha < high:
            alpha = (low + high) / 2 if high < FAR else 2 * low
    return alpha
