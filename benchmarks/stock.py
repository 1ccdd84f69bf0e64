"""The plate model against scikit-fem, on boards drawn at random: python -m benchmarks.stock [BOARDS] [SEED]

The reference is Argyris's quintic triangle on a mesh that follows the outline. It shares only the places of
the discs and the weights with the model.
"""

import math
import random
import sys
from dataclasses import replace

import numpy as np
import shapely
import skfem
from scipy.sparse.linalg import splu
from skfem.helpers import dd, ddot, trace

from kippelino_sim import load_deck
from kippelino_sim.analysis.bending import POISSON
from kippelino_sim.analysis.stock import bends_of, load_above_n, placements
from kippelino_sim.model.deck import Board
from kippelino_sim.model.geometry import board_polygon

KINDS = ("card", "notched", "holed", "star", "ring", "built-in")
TRIANGLES = 900


def outline_of(kind, rng):
    length, width = rng.uniform(70, 130), rng.uniform(45, 85)
    card = shapely.box(-length / 2, -width / 2, length / 2, width / 2)
    if kind == "notched":
        x, half = rng.uniform(-0.2, 0.2) * length, rng.uniform(3, 10)
        return card - shapely.box(x - half, rng.uniform(-0.1, 0.25) * width, x + half, width)
    if kind == "holed":
        for sign in (-1, 1):
            centre = shapely.Point(sign * rng.uniform(0.18, 0.3) * length, rng.uniform(-0.15, 0.15) * width)
            card -= centre.buffer(rng.uniform(5, 11), quad_segs=3)
    if kind == "star":
        corners = 2 * rng.randint(3, 6)
        radii = [rng.uniform(*((0.28, 0.4) if n % 2 else (0.5, 0.6))) * length for n in range(corners)]
        angles = np.arange(corners) * math.tau / corners
        return shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * np.c_[radii])
    if kind == "ring":
        outer, inner = (
            shapely.Point(0, 0).buffer(length * r, quad_segs=5) for r in (0.5, rng.uniform(0.1, 0.2))
        )
        return outer - inner
    return card


def random_case(kind, rng):
    """A deck, and the board of it to bend."""
    deck = load_deck(rng.choice(("classic", "hard", "treehouse")))
    if kind == "built-in":
        return deck, rng.choice(deck.boards)
    polygon = outline_of(kind, rng)
    spots = []
    while len(spots) < 4:
        spot = (rng.uniform(-65, 65), rng.uniform(-65, 65))
        if polygon.buffer(-5).contains(shapely.Point(spot)) and all(math.dist(spot, s) > 15 for s in spots):
            spots.append(spot)
    outline, *holes = (tuple(ring.coords[:-1]) for ring in shapely.get_rings(polygon))
    board = Board("new", ("red", "green"), tuple(spots), outline, tuple(holes), mass_g=rng.uniform(1, 8))
    return replace(deck, boards=(board, *deck.boards[1:])), board


def mesh_of(polygon):
    step = math.sqrt(2 * polygon.area / TRIANGLES)
    edge = shapely.get_coordinates(shapely.segmentize(polygon, step))
    left, bottom, right, top = polygon.bounds
    grid = np.mgrid[left:right:step, bottom:top:step].reshape(2, -1).T
    inner = grid[shapely.contains_xy(polygon.buffer(-0.6 * step), grid)]
    triangles = shapely.get_parts(shapely.delaunay_triangles(shapely.multipoints(np.vstack([edge, inner]))))
    is_kept = shapely.contains(polygon, shapely.centroid(triangles)) & (shapely.area(triangles) > 1e-6)
    corners = shapely.get_coordinates(triangles[is_kept]).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    nodes, numbers = np.unique(corners, axis=0, return_inverse=True)
    return skfem.MeshTri(nodes.T.copy(), numbers.reshape(-1, 3).T.copy())


@skfem.BilinearForm
def bending(u, v, _):
    return (1 - POISSON) * ddot(dd(u), dd(v)) + POISSON * trace(dd(u)) * trace(dd(v))


def reference(deck, board):
    """The sag and the tilt at a D of 1 N·mm."""
    mesh = mesh_of(board_polygon(deck, board))
    basis = skfem.Basis(mesh, skfem.ElementTriArgyris(), intorder=6)
    corner = basis.nodal_dofs[:3, mesh.nvertices // 2]  # a deflection and two slopes, which bear nothing
    free = np.setdiff1d(np.arange(basis.N), corner)
    solver = splu(bending.assemble(basis)[free][:, free].tocsc())
    x, y = np.asarray(basis.global_coordinates())
    points, planes = x + 1j * y, np.stack([np.ones_like(x), x, y])
    values = np.array([np.asarray(each[0]) for each in basis.basis])

    def deflect(forces):
        load = np.bincount(basis.element_dofs.ravel(), (values * forces).sum(axis=2).ravel())
        weights = np.zeros(basis.N)
        weights[free] = solver.solve(load[free])
        return weights, np.einsum("ie,ieq->eq", weights[basis.element_dofs], values)

    def shares(*centres):
        nearest = [points.flat[np.abs(points - centre).argmin()] for centre in centres]
        faces = [basis.dx * (np.abs(points - centre) <= deck.disc.radius_mm) for centre in nearest]
        return sum(face / face.sum() for face in faces) / len(faces)

    def fitted(weights, field):
        """The plane nearest to a field."""
        moments = np.einsum("aeq,beq,eq->ab", planes, planes, weights)
        return np.linalg.solve(moments, np.einsum("aeq,eq->a", planes, field))

    def pressure(weights, resultant):
        moments = np.einsum("aeq,beq,eq->ab", planes, planes, weights)
        return weights * np.tensordot(np.linalg.solve(moments, resultant), planes, 1)

    sags, tilts = [], []
    for upper, lowers in placements(deck, board):
        load = load_above_n(deck, board) * shares(*upper)
        load += 9.81e-3 * deck.board_mass_g(board) * basis.dx / basis.dx.sum()
        for lower in lowers:
            under = shares(*lower)
            weights, shape = deflect(load - pressure(under, (planes * load).sum(axis=(1, 2))))
            plane = fitted(under, under * shape)
            sags.append((weights[basis.nodal_dofs[0]] - plane[0] - plane[1:] @ mesh.p).max())
        for moment in np.eye(3)[1:]:
            forces = pressure(shares(*upper), moment) - pressure(shares(*lowers[1]), moment)
            tilts.append((forces * deflect(forces)[1]).sum())
    return np.mean(sags), np.mean(tilts)


def main(boards=30, seed=1):
    rng = random.Random(seed)
    errors = []
    print("board        sag   tilt")
    for number in range(boards):
        kind = KINDS[number % len(KINDS)]
        deck, board = random_case(kind, rng)
        errors.append(np.array(bends_of(deck, board)) / reference(deck, board) - 1)
        print(f"{kind:9} {errors[-1][0]:+6.1%} {errors[-1][1]:+6.1%}", flush=True)
    for name, sizes in (("median", np.median(np.abs(errors), axis=0)), ("worst", np.abs(errors).max(axis=0))):
        print(f"{name:9} {sizes[0]:6.1%} {sizes[1]:6.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
