"""Lying snow against its water budget, Tabler's drifts, and the same thing meshed in other ways."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree

from bl_ext.user_default.petrichor.addon.effects.weather.sim import blanket, drifts, snowpack, subdivision
from bl_ext.user_default.petrichor.addon.effects.weather.sim.scenery import Batch
from bl_ext.user_default.petrichor.addon.effects.weather.sim.snowfield import Fall, Snowfield
from shelters import shelter_of, solids

DEPTH = 0.1
spells = st.lists(st.tuples(st.floats(0, 50), st.floats(-15, 15), st.floats(1, 1e5)), min_size=1, max_size=8)


@given(depth=st.floats(0, 1), spells=spells)
def test_what_fell_lies_or_has_run_out(depth, spells):
    packs = snowpack.start(np.array([depth]), -2)
    water = 100 * depth
    for rate, temperature, seconds in spells:
        packs, melted = snowpack.advanced(packs, np.array([rate]), temperature, seconds)
        water += rate * seconds / 3600 - melted[0]
        assert melted[0] >= 0 and (temperature > 0 or melted[0] == 0)
    assert packs[0, snowpack.WATER] == pytest.approx(water, abs=1e-6) and water > -1e-6


def test_a_day_at_five_degrees_melts_20_millimetres_and_a_frost_brings_none_back():
    packs, melted = snowpack.advanced(snowpack.start(np.array([0.5]), -2), np.zeros(1), 5, 86_400)
    frozen = snowpack.advanced(packs, np.zeros(1), -10, 86_400)[0]
    assert melted[0] == pytest.approx(20) and snowpack.shown(packs)[0, 2] > 0.99
    assert snowpack.shown(frozen)[0, 2:] == pytest.approx([0, snowpack.shown(packs)[0, 3]])


def drifted(things, width, load, way=(1, 0)):
    points, triangles = solids(((0, 0, -0.5), (2 * width, 2 * width, 1)), *things)
    shelter, _ = shelter_of(points, triangles, is_snow=True, width=width)
    batch = Batch(points, triangles, np.eye(4)[None])
    return drifts.Drifts.find([batch], shelter, shelter.pages.windows[0], np.array(way, float), load, DEPTH)


@pytest.mark.parametrize("height", [1.0, 1.4])
def test_a_fence_that_is_half_open_fills_to_tabler_s_outline(height):
    slats = [((-15, y, height / 2), (0.02, 0.1, height)) for y in np.arange(-20, 20, 0.2)]
    heights = np.arange(-16, 36, 0.1)
    depths = (
        drifted(slats, 80.0, 1e4).at(np.column_stack([heights * height - 15, 0 * heights, 0 * heights]))
        / height
    )
    upwind, lee = depths[heights < -0.5], depths[heights > 0.5]
    assert lee.max() == pytest.approx(1.2, rel=0.1) and upwind.max() == pytest.approx(0.5, rel=0.1)
    assert heights[depths > 0.01][[0, -1]] == pytest.approx([-12, 30], abs=1.5)
    # Tabler gives a lee drift a cross-section of about 21 H².
    assert lee.sum() * 0.1 == pytest.approx(21, rel=0.15)


def test_the_wind_leaves_in_drifts_what_it_takes_from_elsewhere():
    found = drifted([((-90, 0, 0.5), (0.3, 12, 1))], 240.0, DEPTH * drifts.FETCH, way=(0.96, 0.28))
    heaped, taken = (np.abs(found.gain[sign * found.gain > 0]).sum() * found.cell**2 for sign in (1, -1))
    assert heaped > 15 and taken == pytest.approx(heaped, rel=0.03) and found.gain.min() >= -DEPTH


def test_a_gale_fills_a_wall_s_lee_and_scours_its_ends():
    found = drifted([((0, 0, 1), (0.3, 8, 2)), ((0, 14, 1), (0.1, 0.1, 2))], 40.0, DEPTH * drifts.FETCH)
    lee, windward, end, behind_a_pole = found.at(np.array([(2, 0, 0), (-2, 0, 0), (0, 4.7, 0), (2, 14, 0)]))
    assert lee > 2.5 * DEPTH > windward > 0 and end < -0.3 * DEPTH and behind_a_pole < 0.2 * lee


def snow_on(points, triangles, width=16.0, spread=0.2, depth=DEPTH, wind=(0, 0)):
    """Returns the mesh, as vertices and triangles."""
    field = Snowfield(
        shelter_of(points, triangles, spread=spread, is_snow=True, width=width, side=512)[0],
        Fall(depth, np.array(wind)),
        np.zeros(3),
        [Batch(points, triangles, np.eye(4)[None])],
    )
    points, holding = blanket.thinned(points, blanket.facing_up(points, triangles), field)
    laid = blanket.cover(
        [subdivision.Mesh(points, holding, np.zeros(len(holding), int))], field, np.zeros((1, 3))
    )
    return laid.points + laid.lifts * laid.shares[:, None] * depth, laid.triangles


def tops(mesh, places, start=9.0):
    tree = BVHTree.FromPolygons(*(each.tolist() for each in mesh))
    hits = (tree.ray_cast((x, y, start), (0, 0, -1))[0] for x, y in places)
    return np.array([hit.z if hit else np.nan for hit in hits])


def cut(points, triangles, times):
    for _ in range(times):
        ends, edge_of = subdivision.edges(triangles)
        triangles = subdivision.halved(triangles, np.zeros(len(triangles)), len(points) + edge_of)[0]
        points = np.concatenate([points, points[ends].mean(1)])
    return points, triangles


def test_a_cap_is_a_pillow_that_overhangs_however_finely_its_post_is_meshed():
    post, across = solids(((0, 0, 0.5), (0.3, 0.3, 1))), [(x, 0.003) for x in (0, 0.06, 0.1, 0.13)]
    plain, *finer = (snow_on(*cut(*post, times)) for times in (0, 3, 7))
    heights = tops(plain, across) - 1
    assert 0.7 * DEPTH < heights[0] < 1.1 * DEPTH and heights[-1] < 0.85 * heights[0]
    assert (np.diff(heights) < 0).all() and 0.155 < np.abs(plain[0][:, :2]).max() < 0.19
    for mesh in finer:
        assert tops(mesh, across) - 1 == pytest.approx(heights, abs=0.012)


def test_snow_lies_in_the_open_thins_under_a_roof_and_leaves_steep_faces():
    points, triangles = solids(((0, 0, -0.5), (12, 12, 1)), ((-3, 0, 1.5), (4, 4, 0.1)))
    steep = np.array([(3, 3, 0), (5, 3, 0), (4, 3.5, 2.0)])
    mesh = snow_on(np.vstack([points, steep]), np.vstack([triangles, len(points) + np.arange(3)]), spread=0.3)
    open_ground, edge, middle = (
        tops(mesh, [(x, y) for y in np.linspace(-1, 1, 9)], 1) for x in (3, -1.2, -3)
    )
    assert open_ground.mean() == pytest.approx(DEPTH, rel=0.2) and 0.01 < edge.mean() < 0.085
    assert np.isnan(middle).all() and mesh[0][:, 2].max() < 1.7
    assert tops(mesh, [(-3, 0)]) == pytest.approx(1.55 + DEPTH, abs=0.025)


def test_the_edge_of_a_pane_holds_hardly_any_snow():
    points = snow_on(*solids(((0, 0, 1), (1.2, 0.006, 1.5)), ((0, 2, 1), (1.2, 0.4, 1.5))), width=8.0)[0]
    assert points[points[:, 1] < 1, 2].max(initial=0) < 1.76 and points[points[:, 1] > 1, 2].max() > 1.825


def test_planks_share_one_blanket_and_snow_banks_against_a_block():
    planks = [((x, -3, 0.5), (0.145, 2, 0.03)) for x in np.arange(-1, 1, 0.15)]
    ground = (0, 0, -0.5), (12, 12, 1)
    mesh = snow_on(*solids(ground, ((0, 2, 0.25), (1, 1, 0.5)), *planks), spread=0.08)
    deck = tops(mesh, [(x, -3) for x in np.arange(-0.5, 0.5, 0.013)])
    assert deck.min() > 0.515 + 0.7 * DEPTH
    foot, even = (
        tops(each, [(0.56, y) for y in (1.8, 2, 2.2)], 0.4) for each in (mesh, snow_on(*solids(ground)))
    )
    assert (foot > 1.2 * even).all()


def test_a_gale_puts_no_snow_inside_a_house_or_on_the_walls_under_its_roof():
    walls = [((x, 0, 1), (0.2, 4, 2)) for x in (-1.9, 1.9)] + [((0, y, 1), (4, 0.2, 2)) for y in (-1.9, 1.9)]
    points, triangles = solids(((0, 0, -0.5), (16, 16, 1)), ((0, 0, 2.1), (4, 4, 0.2)), *walls)
    x, y, z = snow_on(points, triangles, depth=0.3, wind=(1.0, 0))[0].T
    assert z[(x > 2.2) & (np.abs(y) < 1)].max() > 0.9
    assert not ((np.maximum(np.abs(x), np.abs(y)) < 1.78) & (z > 0) & (z < 1.99)).any()
    assert not ((np.abs(z - 2.05) < 0.1) & (x < -2.005)).any()
