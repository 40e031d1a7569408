"""A layer on pages does what one on a single map does, and costs what moves."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.effects.ground import page_files
from bl_ext.user_default.petrichor.addon.effects.ground.sim import archive, footfall, paged
from bl_ext.user_default.petrichor.addon.effects.ground.sim.columns import GroundSettings, Paging
from bl_ext.user_default.petrichor.addon.effects.ground.sim.ground import Ground
from bl_ext.user_default.petrichor.addon.effects.ground.sim.presets import preset
from bl_ext.user_default.petrichor.addon.effects.ground.sim.terrain import Terrain
from bl_ext.user_default.petrichor.addon.errors import PetrichorError
from bl_ext.user_default.petrichor.addon.surface.simulation import StepInput
from shapes import DOWN, ball, box, flat_chart, hilly_chart, moving

DEPTH = 0.06
BALL, BLOCK = ball(0.1), box(0.1, 0.1, 0.3)


class Unwritten(page_files.Reader):
    """Reads a simulation's maps as it would their files."""

    def __init__(self, ground, paging):
        maps = {name: field.read().astype(np.float16) for name, field in ground.maps().items()}
        maps |= {name: each.whole() for name, each in ground.area.archive.final_maps().items()}
        self.maps = {name: each.astype(float) for name, each in maps.items()}
        findings = {
            "paging": np.array([paging.texel, *paging.extent]),
            "marks": np.array([(0, 0), paging.extent]),
        }
        super().__init__(None, range(1), findings, 10**6, True)

    def _read(self, name, frame):
        return self.maps[name]


def paged_settings(chart, kind, texel=None, **changes):
    paging = Paging(texel or chart.texel, tuple(np.array(chart.size) * chart.texel))
    return GroundSettings(DEPTH, **preset(kind, DEPTH) | {"throw": 0} | changes, paging=paging)


def along(shape, start, end, count):
    return [[moving(shape, a, b)] for a, b in itertools.pairwise(np.linspace(start, end, count + 1))]


def run(chart, settings, steps):
    ground = Ground(chart, settings)
    for bodies in steps:
        ground.step(StepInput(1 / 24, DOWN, bodies), settings)
    return ground


def heights(chart, settings, steps):
    ground = run(chart, settings, steps)
    if not settings.paging:
        return ground.maps()["height"].read()[4:-4, 4:-4, 0]
    return Unwritten(ground, settings.paging)(0, "height")[128:, 128:][
        4 : chart.size[1] - 4, 4 : chart.size[0] - 4
    ]


@pytest.mark.parametrize(
    ("kind", "changes"),
    [("SNOW", {}), ("SAND", {}), ("CLASSIC", {"fill_time": 2.5}), ("SNOW", {"fill_time": 2.5})],
)
def test_a_track_that_is_put_away_and_crossed_is_that_of_one_map(kind, changes):
    chart = hilly_chart(2.0, 320)
    steps = [*along(BALL, (-0.7, -0.5, 0.1), (0.6, 0.4, 0.1), 10), *[[]] * 16]
    steps += along(BLOCK, (0.1, -0.6, 0.15), (-0.3, 0.5, 0.15), 6)
    settings = paged_settings(chart, kind, **changes)
    whole, pages = heights(chart, replace(settings, paging=None), steps), heights(chart, settings, steps)
    is_marked = np.abs(whole - DEPTH) > 1e-3
    assert is_marked.sum() > 5000
    assert np.sqrt(np.mean((pages - whole)[is_marked] ** 2)) < 0.005 * DEPTH
    assert np.abs(pages - whole).max() < 0.08 * DEPTH


def test_the_atlas_grows_for_a_crowd_and_every_print_is_alike():
    chart, places = flat_chart(8, 8, 1024), list(itertools.product(range(10), repeat=2))
    settings, first = paged_settings(chart, "CLASSIC"), 64 * chart.texel - 4
    crowd = [
        moving(BALL, (first + 96 * chart.texel * x, first + 96 * chart.texel * y, 0.1)) for x, y in places
    ]
    found = heights(chart, settings, [crowd[:3], crowd, *[[]] * 3])
    prints = np.array([found[23 + 96 * y :, 23 + 96 * x :][:80, :80] for x, y in places])
    assert prints[0].min() < 0.002 and np.ptp(prints, axis=0).max() < 0.002


@pytest.mark.slow
def test_a_frame_holds_as_few_pages_after_a_long_trail_as_after_a_short_one():
    chart = flat_chart(400, 400, 64)
    settings, counts = paged_settings(chart, "CLASSIC", 0.01), []
    ground = Ground(chart, settings)
    for bodies in along(BLOCK, (-30, -20, 0.15), (30, 20, 0.15), 120):
        ground.step(StepInput(1 / 24, DOWN, bodies), settings)
        counts.append(np.count_nonzero(ground.maps()["pages"].read().reshape(-1, 4)[2:, 0] == archive.LIVE))
    assert 0 < max(counts[60:]) < 1.3 * max(counts[:30])
    assert ground.area.layer.columns.chart.size == (2048, 128)
    for _ in range(10):
        ground.step(StepInput(1 / 24, DOWN), settings)
    assert ground.maps()["live"].size == (1, 1)


def test_too_much_ground_at_once_is_refused(monkeypatch):
    monkeypatch.setattr(paged, "MAX_PAGES", 64)
    chart = flat_chart(40, 40, 64)
    with pytest.raises(PetrichorError, match="too much ground"):
        run(chart, paged_settings(chart, "CLASSIC", 0.005), along(box(4, 4, 1), (0, 0, 0.5), (1, 0, 0.5), 1))


@given(st.integers(0, 2**22), st.floats(0, 5000))
def test_two_half_floats_hold_a_count_and_a_time(count, seconds):
    found = archive.numbers_of(archive.halves(np.array([count, seconds])))
    assert found[0] == count and found[1] == pytest.approx(seconds, abs=2e-3)


@given(*[st.floats(-8, 8)] * 4)
def test_a_sweep_finds_the_squares_on_its_way_and_few_others(x0, y0, x1, y1):
    chart = flat_chart(20, 20, 64)
    terrain = Terrain(chart.triangles, np.array(chart.size) * chart.texel, 0.05)
    body = moving(BLOCK, (x0, y0, 0.15), (x1, y1, 0.15))
    way = np.concatenate([body.points(time) for time in np.linspace(0, 1, 200)])
    crossed = np.unique(footfall.keys_of(terrain.locate(way)[:, :2] // 0.1))
    found = footfall.find(body, terrain, 0.1, DEPTH).keys
    assert np.isin(crossed, found).all() and len(found) <= 4 * len(crossed)
    assert not len(footfall.find(moving(BLOCK, (x0, y0, 0.5), (x1, y1, 0.5)), terrain, 0.1, DEPTH).keys)
