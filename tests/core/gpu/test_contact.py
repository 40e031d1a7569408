import bmesh
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.surface import sweep
from bl_ext.user_default.petrichor.addon.surface.contact import Contact
from bl_ext.user_default.petrichor.addon.surface.sweep import Motion
from shapes import at, ball, box, flat_chart, moving, shape_of

REACH = 0.1


def gaps(bodies, **times):
    chart = flat_chart(2, 1, 256)
    gap = Contact(chart).gap(bodies, 0.0, REACH, **times).read()[..., 0]
    return gap, chart.places.read()[..., :3].astype(float)


def under_capsule(places, start, end, radius):
    """The float64 height of the underside of a level capsule."""
    start, end = np.array(start), np.array(end)
    way = (end - start)[:2]
    along = np.clip((places[..., :2] - start[:2]) @ way / max(way @ way, 1e-12), 0, 1)
    off = np.linalg.norm(places[..., :2] - start[:2] - along[..., None] * way, axis=-1)
    return np.clip(start[2] - np.sqrt(np.maximum(radius**2 - off**2, 0)), 0, REACH)


place = st.tuples(st.floats(-0.9, 0.9), st.floats(-0.4, 0.4))


@given(place, place, st.floats(0.13, 0.22))
def test_a_moving_ball_sweeps_a_capsule(start, end, height):
    start, end = (*start, height), (*end, height)
    gap, places = gaps([moving(ball(0.15), start, end)])
    assert np.abs(gap - under_capsule(places, start, end, 0.15)).max() < 0.004


def test_part_of_a_frame_sweeps_that_part():
    gap, places = gaps([moving(ball(0.15), (-0.8, 0, 0.15), (0.8, 0, 0.15))], start=0.25, end=0.5)
    assert np.abs(gap - under_capsule(places, (-0.4, 0, 0.15), (0, 0, 0.15), 0.15)).max() < 0.004


def test_a_body_underneath_leaves_nothing_even_with_another_overhead():
    gap, _ = gaps([moving(ball(0.2), (0, 0, -0.3)), moving(ball(0.2), (0, 0, 0.6))])
    assert gap.min() == pytest.approx(REACH)


def test_a_post_through_the_surface_presses_to_the_floor():
    gap, places = gaps([moving(box(0.2, 0.2, 2), (0.3, 0, 0))])
    texel = places[0, 1, 0] - places[0, 0, 0]
    assert (1 - gap / REACH).sum() * texel**2 == pytest.approx(0.04, rel=0.05)


def test_a_tall_body_costs_its_neighbour_no_precision_that_shows():
    gap, _ = gaps(
        [moving(box(0.2, 0.2, 0.1), (0.5, 0, 0.0873)), moving(box(0.2, 0.2, 300), (-0.5, 0, 150.06))]
    )
    assert (gap[64, 190], gap[64, 64]) == pytest.approx((0.0373, 0.06), abs=1e-4)


def test_a_room_round_the_surface_is_not_standing_on_it():
    gap, _ = gaps([moving(box(10, 10, 10), (0, 0, 0))])
    assert gap.min() == pytest.approx(REACH)


@pytest.mark.parametrize("turn", [0.0, 0.03])
def test_an_outline_sweeps_what_all_edges_do(monkeypatch, turn):
    mesh = bmesh.new()
    bmesh.ops.create_monkey(mesh)  # It has hollows, holes and loose parts.
    bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::3])
    head, found = shape_of(mesh), []
    start, end = (at(place) @ np.diag([0.2, 0.25, 0.12, 1]) for place in ((-0.5, 0, 0.13), (0.4, 0.1, 0.11)))
    end[:2, :2] = [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]] @ end[:2, :2]
    for few, draws in ((0, 2), (10**9, 1)):
        monkeypatch.setattr(sweep, "_FEW_EDGES", few)
        body = Motion(head, head, start, end)
        found.append(gaps([body])[0])
        assert len(body.geometry(0, 1)) == draws
    assert (found[0] < REACH / 2).mean() > 0.05
    assert np.abs(found[0] - found[1]).max() < 1e-4
