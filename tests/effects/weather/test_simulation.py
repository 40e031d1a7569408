"""The weather against physics, ray casts and slow references."""

import heapq

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree

from bl_ext.user_default.petrichor.addon.effects.weather.sim import air, puddles, wetting, windows
from bl_ext.user_default.petrichor.addon.surface import rings
from shelters import shelter_of, solids

UP = np.array([0.0, 0, 1])
GROUND = (0, 0, -0.5), (60, 60, 1)


def on_the_ground(found, places):
    places = np.column_stack([places, np.zeros(len(places))])
    return found.exposure(places, np.tile(UP, (len(places), 1)))


@pytest.mark.parametrize("lean", [(0, 0), (0.6, -0.3)])
def test_the_ground_gets_the_share_that_rays_say(lean):
    points, triangles = solids(
        GROUND, ((0, 0, 3), (4, 3, 0.1)), ((4, 3, 1.5), (2, 2, 1)), ((10, -3, 4), (6, 6, 1))
    )
    found, ways = shelter_of(points, triangles, lean, is_snow=True, side=512)
    tree = BVHTree.FromPolygons(points.tolist(), triangles.tolist())
    places = np.random.default_rng(0).uniform(-7, 7, (1500, 2))
    rays = [[tree.ray_cast((*at, 0.01), (*shear, 1))[0] is None for shear in ways.shears] for at in places]
    errors = np.abs(on_the_ground(found, places) - np.mean(rays, 1))
    assert 0.05 < 1 - np.mean(rays) < 0.5 and errors.mean() < 0.02 and np.quantile(errors, 0.99) < 0.25


@pytest.mark.parametrize("wall", [0.002, 0.2])
def test_a_gale_wets_a_house_s_wall_and_the_foot_of_it_but_nothing_indoors(wall):
    sides = [
        ((x, y, 1.5), (wall if x else 6, wall if y else 6, 3)) for x, y in ((3, 0), (-3, 0), (0, 3), (0, -3))
    ]
    found, _ = shelter_of(*solids(GROUND, *sides, ((0, 0, 3), (6, 6, 0.1))), lean=(1, 0))
    along = np.linspace(-2.5, 2.5, 41)
    assert on_the_ground(found, np.random.default_rng(0).uniform(-2.85, 2.85, (2000, 2))).max() == 0
    assert on_the_ground(found, np.column_stack([0 * along + 3.002 + wall / 2, along])).min() > 0.7
    for out, wanted in ((1, 1), (-1, 0)):
        places = np.column_stack([0 * along + 3 + out * wall / 2, along, 1.5 + along / 2])
        assert found.exposure(places, np.tile((out, 0, 0), (41, 1))) == pytest.approx(wanted, abs=0.05)


def test_instances_shelter_as_their_own_meshes_would():
    places = [(x, y, 1.0) for x in (-4, 0, 4) for y in (-3, 3)]
    matrices = np.tile(np.eye(4), (7, 1, 1))
    matrices[:6, :3, 3], matrices[6] = places, np.diag([30, 30, 1, 1])
    instanced, _ = shelter_of(*solids(((0, 0, -0.05), (2, 2, 0.1))), matrices=matrices)
    real, _ = shelter_of(*solids(GROUND, *(((x, y, 0.95), (2, 2, 0.1)) for x, y, _ in places)))
    probes = np.random.default_rng(0).uniform(-7, 7, (2000, 2))
    wanted = on_the_ground(real, probes)
    assert wanted.min() == 0 and on_the_ground(instanced, probes) == pytest.approx(wanted, abs=0.02)


@given(journey=st.floats(0, 2000), count=st.integers(1, 6), seed=st.integers(0, 99))
def test_every_place_that_is_seen_lies_inside_its_window(journey, count, seed):
    random = np.random.default_rng(seed)
    spots = np.repeat(random.uniform(-0.5, 0.5, (count, 3)) * (journey, journey, 0), 50, 0)
    points = spots + random.normal(0, 2, spots.shape) * (1, 1, 0)
    whole = windows.Window.around(np.array([-1100, -1100, 0.0]), np.array([1100, 1100, 0.0]))
    pages = windows.choose(whole, windows.Seen(points, np.full(len(points), 4.0), np.full(len(points), 0.02)))
    numbers = pages.window_at(points)
    inside = (points[:, :2] - pages.lows[numbers]) / pages.widths[numbers, None]
    assert len(pages.windows) <= windows.MAX_WINDOWS and inside.min() > 0 and inside.max() < 1
    assert np.median(pages.widths[numbers]) <= max(1.13 * windows.FINEST, journey / 20)


def test_hollows_fill_to_where_a_priority_flood_spills():
    ground = np.random.default_rng(0).random((24, 24), np.float32)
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
    ground = (-0.02 * np.exp(-8 * (x * x + y * y))).astype(np.float32)
    hollows = puddles.Hollows.find(ground, np.ones_like(ground))
    under = (hollows.level < 1) & (hollows.level**2 * hollows.capacity < millimetres)
    surface = ground[under].max()
    assert ground[~under].min() >= surface - 1e-6
    landed, full = millimetres / 1000 * (hollows.basin >= 0).sum(), (ground[0, 100] - ground).clip(0).sum()
    assert (surface - ground[under]).sum() == pytest.approx(min(landed, full), rel=0.03)


def test_dead_flat_ground_gets_puddles_and_a_slope_gets_none():
    def share(slope):
        points, triangles = solids(GROUND)
        found, _ = shelter_of(points + np.outer(slope * points[:, 0], UP), triangles, width=24.0, side=384)
        puddles.flood(found, np.zeros(3), 0.33, 0)
        return (found.columns[0].under[..., 3] > 0).mean()

    assert 0.05 < share(0) < 0.4 and share(0.05) == 0


@given(rate=st.floats(0.1, 200), seconds=st.floats(1, 3000))
def test_what_landed_is_held_or_has_drained(rate, seconds):
    rows, drained, rain = np.zeros((1, 3)), 0.0, np.array([rate])
    for _ in range(200):
        before, rows = rows[0, wetting.WATER], wetting.advanced(rows, rain, seconds / 200)
        drained += (before + rows[0, wetting.WATER]) / 2 / wetting.DRAINING * seconds / 200
    assert rows[0, wetting.WATER] + drained == pytest.approx(rate / 3600 * seconds, rel=1e-3)
    assert wetting.advanced(np.zeros((1, 3)), rain, seconds) == pytest.approx(rows)


def test_the_shine_dries_before_the_darkness():
    rows = wetting.advanced(wetting.steady(np.array([10.0])), np.zeros(1), 600)[0]
    assert rows[wetting.FILM] < 0.15 and rows[wetting.DAMP] > 0.6


@pytest.mark.parametrize("rate", [1, 10, 50])
def test_drops_have_marshall_and_palmer_s_sizes_and_atlas_s_speeds(rate):
    table, slope = air.falling(rate, False, 0), 4.1 * rate**-0.21
    for side in np.unique(table["box"]):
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
