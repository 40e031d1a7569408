"""The weather against physics, ray casts and slow references."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree

from bl_ext.user_default.petrichor.addon.effects.weather.sim import (
    air,
    puddles,
    shelter,
    snow,
    wetting,
)
from bl_ext.user_default.petrichor.addon.surface import rings
from shapes import box

UP = np.array([0.0, 0, 1])


def solids(*boxes):
    """One mesh, from the middle and the size of each box."""
    shapes = [(box(*size), middle) for middle, size in boxes]
    firsts = np.cumsum([0, *(len(shape.points) for shape, _ in shapes)])
    points = [shape.points + middle for shape, middle in shapes]
    triangles = [shape.triangles + first for (shape, _), first in zip(shapes, firsts, strict=False)]
    return np.concatenate(points), np.concatenate(triangles)


@pytest.mark.parametrize("lean", [(0, 0), (0.6, -0.3)])
def test_the_edge_of_shelter_is_where_rays_say(lean):
    points, triangles = solids(((0, 0, 3), (4, 3, 0.1)), ((3, 2, 1), (1, 1, 2)), ((14, 0, 4), (6, 6, 1)))
    shears = shelter.shears(np.array(lean), 0.2)
    found = shelter.Shelter.of_mesh(points, triangles, shears, 16.0, 512, 2)
    tree, places = (
        BVHTree.FromPolygons(points.tolist(), triangles.tolist()),
        np.random.default_rng(0).random((1500, 3)),
    )
    places = places * (26, 12, 2.5) - (6, 6, 0)
    rays = np.array([[tree.ray_cast(place, (*shear, 1))[0] is None for shear in shears] for place in places])
    assert 0.1 < (~rays).mean() < 0.5 and (found.is_open(places) != rays).mean() < 0.005


def test_hollows_fill_to_where_a_priority_flood_spills():
    ground = np.random.default_rng(0).random((24, 24))
    level = np.full_like(ground, np.inf)
    edge = [(ground[y, x], y, x) for y in range(24) for x in range(24) if {x, y} & {0, 23}]
    heapq.heapify(edge)
    while edge:
        height, y, x = heapq.heappop(edge)
        if np.isinf(level[y, x]):
            level[y, x] = height
            for v, u in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
                if 0 <= v < 24 and 0 <= u < 24:
                    heapq.heappush(edge, (max(height, ground[v, u]), v, u))
    assert np.array_equal(puddles.spill_heights(ground), level) and (level > ground).mean() > 0.1


@pytest.mark.parametrize("millimetres", [0.3, 1.0, 50.0])
def test_a_puddle_is_level_and_holds_what_landed_until_it_spills(millimetres):
    x, y = np.meshgrid(*[np.linspace(-1, 1, 201)] * 2)
    ground = -0.02 * np.exp(-8 * (x * x + y * y))
    hollows = puddles.Hollows.find(ground)
    under = (hollows.level < 1) & (hollows.level**2 * hollows.capacity < millimetres)
    surface = ground[under].max()
    assert ground[~under].min() >= surface - 1e-6
    landed, full = millimetres / 1000 * (hollows.basin >= 0).sum(), (ground[0, 100] - ground).clip(0).sum()
    assert (surface - ground[under]).sum() == pytest.approx(min(landed, full), rel=0.03)


def test_dead_flat_ground_gets_puddles_and_a_slope_gets_none():
    def share(ground):
        level, capacity, *_ = np.moveaxis(
            puddles.flood_map(ground[None], 12.0, np.zeros(3), 0.007, 0)[0], 2, 0
        )
        return ((level < 1) & (level**2 * capacity < 0.33)).mean()

    assert 0.05 < share(np.zeros((192, 192))) < 0.4
    assert share(np.tile(np.linspace(0, 1.2, 192), (192, 1))) == 0


@given(rate=st.floats(0.1, 200), seconds=st.floats(1, 3000))
def test_what_landed_is_held_or_has_drained(rate, seconds):
    rows, drained, rain, none = np.zeros((1, 4)), 0.0, np.array([rate]), np.zeros(1)
    for _ in range(200):
        before, rows = rows[0, wetting.WATER], wetting.advanced(rows, rain, none, seconds / 200)
        drained += (before + rows[0, wetting.WATER]) / 2 / wetting.DRAINING * seconds / 200
    assert rows[0, wetting.WATER] + drained == pytest.approx(rate / 3600 * seconds, rel=1e-3)
    assert wetting.advanced(np.zeros((1, 4)), rain, none, seconds) == pytest.approx(rows)


def test_the_shine_dries_before_the_darkness():
    rows = wetting.advanced(wetting.steady(np.array([10.0]), np.zeros(1)), np.zeros(1), np.zeros(1), 600)[0]
    assert rows[wetting.FILM] < 0.15 and rows[wetting.DAMP] > 0.6


@pytest.mark.parametrize("rate", [1, 10, 50])
def test_drops_have_marshall_and_palmer_s_sizes_and_atlas_s_speeds(rate):
    table, slope = air.falling(rate, False, 0), 4.1 * rate**-0.21
    for side in air.BOXES:
        millimetres = 1000 * table["size"][table["box"] == side]
        for least in np.quantile(millimetres, (0.1, 0.8)):
            if least < 5.9:
                expected = 8000 / slope * np.exp(-slope * least) * side**3
                assert (millimetres > least).sum() == pytest.approx(expected, rel=0.15)
    assert table["speed"] == pytest.approx(9.65 - 10.3 * np.exp(-600 * table["size"]), rel=0.04)
    flakes = air.falling(rate, True, 0)["speed"]
    assert flakes.min() >= 1 and flakes.max() <= 2


def test_a_ring_s_calm_middle_grows_at_the_slowest_group_speed(monkeypatch):
    tile, places = rings.Rings(0), (np.indices((rings.SIDE,) * 2) - rings.SIDE / 2) * rings.TEXEL
    radius = np.hypot(*places)
    one = np.array([(rings.SIDE / 2, rings.SIDE / 2, 0.006 / rings.TEXEL, 0.003)])
    for number, crater in enumerate([one, one[:0], one[:0]]):
        monkeypatch.setattr(rings, "craters", lambda *_, crater=crater: crater)
        tile.step(number, 0.2, 10)
    steepness = np.hypot(*np.moveaxis(tile.slopes().read()[..., :2], 2, 0))
    # On water 1 cm deep it is 0.19 m/s, and the first crest lies a little inside.
    assert 0.1 < radius[steepness > 0.3 * steepness.max()].min() / 0.6 < 0.21


def test_snow_lies_in_the_open_thins_under_a_roof_and_leaves_steep_faces():
    points, triangles = solids(((0, 0, -0.5), (12, 12, 1)), ((-3, 0, 1.5), (4, 4, 0.1)))
    steep = np.array([(3, 3, 0), (5, 3, 0), (4, 3.5, 2.0)])
    points, triangles = np.vstack([points, steep]), np.vstack([triangles, len(points) + np.arange(3)])
    cover = shelter.Shelter.of_mesh(points, triangles, shelter.shears(np.zeros(2), 0.3), 16.0, 256, 1)
    places, _, shares = snow.cover(points, snow.facing_up(points, triangles), cover, np.zeros(3), 0.1, 0)
    inside, on_ground = np.abs(places[:, :2] - (-3, 0)).max(1), places[:, 2] < 0.01
    assert np.median(shares[on_ground & (inside > 3)]) == pytest.approx(1, abs=0.15)
    assert 0.1 < shares[on_ground & (np.abs(inside - 1.8) < 0.15)].mean() < 0.85
    assert not (on_ground & (inside < 1)).any() and not (places[:, 2] > 1.6).any()
    assert np.median(shares[~on_ground & (inside < 1.5)]) > 0.8


def test_the_edge_of_a_pane_holds_hardly_any_snow():
    points, triangles = solids(((0, 0, 1), (1.2, 0.006, 1.5)), ((0, 2, 1), (1.2, 0.4, 1.5)))
    cover = shelter.Shelter.of_mesh(points, triangles, shelter.shears(np.zeros(2), 0.1), 8.0, 256, 1)
    places, _, shares = snow.cover(points, snow.facing_up(points, triangles), cover, np.zeros(3), 0.1, 0)
    assert shares[places[:, 1] < 1].max() < 0.1 and shares[places[:, 1] > 1].max() > 0.75
