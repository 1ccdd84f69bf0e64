"""The generator of the meshes in `meshes/`, in millimetres, each centred on its bounding box.

`python -m kippelino_sim.model.meshes` writes them again. Pieces with the shipped measurements are
read from those files, and all others come from the same functions.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np
import shapely
import trimesh

from kippelino_sim.model.bundled import MESHES
from kippelino_sim.model.deck import Board, Deck, Ring
from kippelino_sim.model.geometry import board_rings, circle, plate_ring

DIGITS = 6
PYRAMIDS_MM = {"small": (14.29, 25.40), "medium": (19.84, 34.93), "large": (25.40, 44.45)}  # base, height

Prism = tuple[Ring, tuple[Ring, ...], float]  # outline, holes, height


def extrude(prism: Prism) -> trimesh.Trimesh:
    outline, holes, height_mm = prism
    triangles = shapely.constrained_delaunay_triangles(shapely.Polygon(outline, holes))
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
    vertices, faces = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    mesh = trimesh.creation.extrude_triangulation(vertices, faces.reshape(-1, 3), height_mm)
    centred = np.round(mesh.vertices - (0, 0, height_mm / 2), DIGITS)
    return trimesh.Trimesh(centred, mesh.faces, process=False)


def pyramid(base_mm: float, height_mm: float) -> trimesh.Trimesh:
    """The outside of an Icehouse pyramid."""
    half = base_mm / 2
    low = -height_mm / 2
    vertices = [(half, half, low), (-half, half, low), (-half, -half, low), (half, -half, low), (0, 0, -low)]
    faces = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (0, 2, 1), (0, 3, 2)]
    return trimesh.Trimesh(vertices, faces, process=False)


def board_prism(deck: Deck, board: Board | None) -> Prism:
    return (*board_rings(deck, board), (board and board.thickness_mm) or deck.board.thickness_mm)


def disc_prism(deck: Deck) -> Prism:
    outline = tuple((x, y) for x, y in np.round(circle(deck.disc.radius_mm), DIGITS).tolist())
    return (outline, (), deck.disc.height_mm)


def plate_prism(deck: Deck) -> Prism:
    return (plate_ring(deck), (), deck.board.thickness_mm)


def _shipped_prisms() -> dict[str, Prism]:
    stock = Deck("stock", ())
    return {"board": board_prism(stock, None), "disc": disc_prism(stock), "plate": plate_prism(stock)}


def shipped_mesh(name: str) -> trimesh.Trimesh:
    """One of the files in `meshes/`, such as "disc" or "pyramid-small"."""
    return trimesh.load_mesh(MESHES / f"{name}.obj", process=False)


@lru_cache(maxsize=256)
def prism_mesh(name: str, prism: Prism) -> trimesh.Trimesh:
    """The mesh of a "board", "disc" or "plate". It is shared: copy it before changing it."""
    return shipped_mesh(name) if prism == _shipped_prisms()[name] else extrude(prism)


def write_meshes(folder: Path) -> None:
    meshes = {name: extrude(prism) for name, prism in _shipped_prisms().items()}
    meshes |= {f"pyramid-{size}": pyramid(*measures) for size, measures in PYRAMIDS_MM.items()}
    for name, mesh in meshes.items():
        text = trimesh.exchange.obj.export_obj(mesh, include_normals=False, digits=DIGITS, header="units: mm")
        (folder / f"{name}.obj").write_text(text, encoding="ascii", newline="\n")


if __name__ == "__main__":
    write_meshes(MESHES)
