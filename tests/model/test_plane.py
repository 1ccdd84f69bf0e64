import numpy as np
import pytest
import shapely

from kippelino_sim.model.geometry import Area, nearest_on_segment, nearest_on_segments


def test_both_forms_agree_with_shapely():
    points, starts, ends = np.random.default_rng(0).normal(0, 20, (3, 200, 2)) @ (1, 1j)
    ends[0] = starts[0]
    at_once = nearest_on_segments(points, starts, ends)
    for point, start, end, found in zip(points, starts, ends, at_once, strict=True):
        segment = shapely.LineString([(start.real, start.imag), (end.real, end.imag)])
        expected = complex(*shapely.shortest_line(segment, shapely.Point(point.real, point.imag)).coords[0])
        assert found == pytest.approx(expected, abs=1e-9)
        assert nearest_on_segment(point, start, end) == pytest.approx(expected, abs=1e-9)


def test_an_area_answers_as_shapely_does_whatever_it_was_asked_before():
    notched = [(-16, -16), (16, -16), (16, 16), (0.5, 1), (-16, 16)]
    polygon = shapely.Polygon(notched, [[(4.5, -8.5), (5.5, -8.5), (5.5, -9.5), (4.5, -9.5)]])
    area = Area(polygon)
    points = [(x / 2, y / 2) for x in range(-34, 35) for y in range(-34, 35)]  # many are on an edge
    for point in [*points, *reversed(points)]:
        assert area.contains(point) == shapely.contains_xy(polygon, *point)
    assert not Area(polygon.buffer(-20)).contains((0, 0))
