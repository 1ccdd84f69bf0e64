"""The outline, holes and thickness of a flat board, from its mesh."""

from pathlib import Path

import numpy as np
import shapely

from kippelino_sim.files import limits
from kippelino_sim.files.board_shapes import tidy_shape
from kippelino_sim.files.mesh_files import read_triangles
from kippelino_sim.model.deck import Ring
from kippelino_sim.model.errors import BadInput
from kippelino_sim.model.pieces import Array

_DIGITS = 4  # of a millimetre; the 32-bit numbers of STL and GLB hold little more
_OUTLINE_TOLERANCES_MM = (0.0002, 0.005, 0.02)  # the finest is taken that leaves few enough points
_SPECK_MM2 = 0.01
_THICKEST = 0.25  # of the board's width
_FACE_TOLERANCE = 0.05  # of the thickness
_LEAST_FLAT_SHARE = 0.8  # of each face, which leaves room for a bevel or an engraving
# For the axis along which the board is thin, a turn that makes it z. With y up, the far side is -z.
_LAY_FLAT = (
    np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    np.eye(3),
)


def _in_millimetres(triangles: Array, is_glb: bool) -> Array:
    """GLB is in metres by its standard, but many programs write millimetres; no board is 15 m long."""
    length = float(np.ptp(triangles.reshape(-1, 3), axis=0).max())
    least, most = limits.MESH_LENGTH_MM
    for scale in (1000, 1) if is_glb else (1,):
        if least <= length * scale <= most:
            return triangles * scale
    unit = "metres" if is_glb else "millimetres"
    raise ValueError(
        f"is {length:.4g} {unit} long, so it seems to be in the wrong unit: "
        f"export it in {unit}, with a length from {least:g} to {most:g} mm"
    )


def _laid_flat(triangles_mm: Array) -> Array:
    """Thin along z, and centred on its bounding box."""
    points_mm = triangles_mm.reshape(-1, 3)
    centre_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    return (triangles_mm - centre_mm) @ _LAY_FLAT[np.ptp(points_mm, axis=0).argmin()].T


def _footprint(triangles_mm: Array, thickness_mm: float) -> shapely.Polygon:
    """The board's shadow, once both its faces are seen to be flat."""
    shadows = shapely.polygons(np.round(triangles_mm[:, :, :2], _DIGITS))
    areas_mm2 = shapely.area(shadows)
    tolerance_mm = max(_FACE_TOLERANCE * thickness_mm, limits.THICKNESS_MM[0])
    flat_mm2 = min(
        areas_mm2[(np.abs(triangles_mm[:, :, 2] - side * thickness_mm / 2) <= tolerance_mm).all(axis=1)].sum()
        for side in (-1, 1)
    )
    not_flat = "is not flat: a board needs two level faces, square to the x, y or z axis"
    if not flat_mm2:
        raise ValueError(not_flat)
    shadow = shapely.union_all(shadows[areas_mm2 > 1e-10])
    if flat_mm2 < _LEAST_FLAT_SHARE * shadow.area:
        raise ValueError(not_flat)
    # Closing hairline cracks joins faces that meet without sharing their corners.
    crack_mm = 10.0**-_DIGITS
    closed = shadow.buffer(crack_mm, join_style="mitre").buffer(-crack_mm, join_style="mitre")
    parts = [part for part in shapely.get_parts(closed) if part.area > _SPECK_MM2]
    if len(parts) != 1:
        raise ValueError(f"is {len(parts)} separate pieces, and a board must be one")
    holes = [hole for hole in parts[0].interiors if shapely.Polygon(hole).area > _SPECK_MM2]
    return shapely.Polygon(parts[0].exterior, holes)


def _rings(footprint: shapely.Polygon) -> tuple[Ring, tuple[Ring, ...]]:
    for tolerance_mm in _OUTLINE_TOLERANCES_MM:
        simple = footprint.normalize().simplify(tolerance_mm)
        if shapely.get_num_coordinates(simple) <= limits.DECK_POINTS // limits.BOARDS:
            break
    rounded = shapely.transform(simple, lambda points_mm: np.round(points_mm, _DIGITS) + 0.0)
    outline, *holes = (tuple(ring.coords) for ring in (rounded.exterior, *rounded.interiors))
    return tidy_shape(outline, tuple(holes))


def read_board_mesh(path: Path) -> tuple[Ring, tuple[Ring, ...], float | None]:
    """The thickness is None for a mesh that is only a surface, so that the board has the deck's."""
    triangles = read_triangles(path)
    try:
        with np.errstate(all="ignore"):
            triangles_mm = _laid_flat(_in_millimetres(triangles, is_glb=path.suffix.lower() == ".glb"))
            length_mm, width_mm, thickness_mm = np.ptp(triangles_mm.reshape(-1, 3), axis=0).tolist()
            if thickness_mm > _THICKEST * min(length_mm, width_mm):
                raise ValueError(
                    f"is not flat: it measures {length_mm:.4g} × {width_mm:.4g} × {thickness_mm:.4g} mm"
                )
            outline, holes = _rings(_footprint(triangles_mm, thickness_mm))
    except ValueError as error:
        raise BadInput(str(error), str(path)) from None
    return outline, holes, round(thickness_mm, _DIGITS) if thickness_mm >= limits.THICKNESS_MM[0] else None
