"""The connection to PyBullet. No other module imports it."""

import os
import sys
import threading
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from kippelino_sim.model.errors import KippelinoError
from kippelino_sim.physics.bullet.colliders import UNIT_MM, hull_vertices
from kippelino_sim.physics.geometry.contacts import Patch
from kippelino_sim.physics.geometry.shapes import Shape
from kippelino_sim.physics.geometry.structure import Structure

IN_USE = threading.RLock()  # threads take turns
if sys.platform != "win32":  # a fork waits for its turn too: the thread that has it is not in the child
    os.register_at_fork(before=IN_USE.acquire, after_in_parent=IN_USE.release, after_in_child=IN_USE.release)
POINT_ON_A, POINT_ON_B, NORMAL_ON_B, DISTANCE, FORCE = range(5, 10)  # fields of a contact point


@cache
def library() -> Any:
    """Imported late, and with its banner, which C prints, sent nowhere."""
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        standard_error = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            return _imported()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def _imported() -> Any:
    try:
        return import_module("pybullet")
    except ImportError as error:
        failure = error
    if sys.platform != "win32":
        raise KippelinoError(f"PyBullet cannot be loaded: {failure}. Install Kippelino again.")
    # It needs MSVCP140.dll, which neither Windows nor Python brings. The package msvc-runtime has a copy.
    from importlib import metadata

    files = (file for found in metadata.distributions(name="msvc-runtime") for file in found.files or ())
    for dll in (Path(file.locate()).resolve() for file in files if file.name == "msvcp140.dll"):
        with suppress(ImportError, OSError), os.add_dll_directory(str(dll.parent)):
            return import_module("pybullet")
    raise KippelinoError(
        f"PyBullet cannot be loaded: {failure}. Install Microsoft's Visual C++ Redistributable (x64)."
    )


@cache
def connection(purpose: str) -> dict[str, int]:
    """One connection a purpose, as the keyword that selects it."""
    bullet = library()
    client_id = bullet.connect(bullet.DIRECT)
    # Otherwise it builds a mesh to draw for every body.
    bullet.configureDebugVisualizer(bullet.COV_ENABLE_TINY_RENDERER, 0, physicsClientId=client_id)
    return {"physicsClientId": client_id}


def convex_shapes(shape: Shape, client: dict[str, int]) -> list[int]:
    bullet, (x, y, z) = library(), (shape.half_size_mm / UNIT_MM).tolist()
    if shape.primitive == "cylinder":
        return [bullet.createCollisionShape(bullet.GEOM_CYLINDER, radius=x, height=2 * z, **client)]
    if shape.primitive == "box":
        return [bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=(x, y, z), **client)]
    return [bullet.createCollisionShape(bullet.GEOM_MESH, vertices=hull, **client) for hull in _hulls(shape)]


@lru_cache(maxsize=256)
def _hulls(shape: Shape) -> list[list[list[float]]]:
    """PyBullet never lets go of the vertex lists that it is given, so it gets the same ones each time."""
    return [hull.tolist() for hull in hull_vertices(shape)]


def closest_points(
    structure: Structure, pairs: list[tuple[int, int]], within_mm: float
) -> list[tuple[Patch, float]]:
    """Where each pair of pieces comes nearest, and the gap there, negative for an overlap."""
    found = []
    with IN_USE:
        bullet, client = library(), connection("queries")
        bullet.resetSimulation(**client)
        shapes = {structure.solids[piece].shape for pair in pairs for piece in pair}
        shape_ids = {shape: convex_shapes(shape, client) for shape in shapes}
        for lower, upper in pairs:
            a, b = structure.solids[upper], structure.solids[lower]
            poses = {
                "collisionShapePositionA": [part / UNIT_MM for part in a.piece.at_mm],
                "collisionShapePositionB": [part / UNIT_MM for part in b.piece.at_mm],
                "collisionShapeOrientationA": a.piece.quat,
                "collisionShapeOrientationB": b.piece.quat,
            }
            for part_a in shape_ids[a.shape]:
                for part_b in shape_ids[b.shape]:
                    for point in bullet.getClosestPoints(
                        -1,
                        -1,
                        within_mm / UNIT_MM,
                        collisionShapeA=part_a,
                        collisionShapeB=part_b,
                        **poses,
                        **client,
                    ):
                        at_mm, normal = (
                            np.array([point[POINT_ON_B]]) * UNIT_MM,
                            np.array([point[NORMAL_ON_B]]),
                        )
                        found.append((Patch(lower, upper, at_mm, normal), point[DISTANCE] * UNIT_MM))
    return found
