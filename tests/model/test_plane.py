import numpy as np
import pytest
import shapely

from kippelino_sim.model.geometry import nearest_on_segment, nearest_on_segments


def test_both_forms_agree_with_shapely():
    points, starts, ends = np.random.default_rng(0).normal(0, 20, (3, 200, 2)) @ (1, 1j)
    ends[0] = starts[0]
    at_once = nearest_on_segments(points, starts, ends)
    for point, start, end, found in zip(points, starts, ends, at_once, strict=True):
        segment = shapely.LineString([(start.real, start.imag), (end.real, end.imag)])
        expected = complex(*shapely.shortest_line(segment, shapely.Point(point.real, point.imag)).coords[0])
        assert found == pytest.approx(expected, abs=1e-9)
        assert nearest_on_segment(point, start, end) == pytest.approx(expected, abs=1e-9)
