"""Rain against physics. Run with -s to see each measured figure."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import studio
from bl_ext.user_default.petrichor.addon.blender.read.surface import Surface
from bl_ext.user_default.petrichor.addon.effects.rain.sim import landing, overlaps
from bl_ext.user_default.petrichor.addon.effects.rain.sim.settings import RainSettings
from bl_ext.user_default.petrichor.addon.effects.rain.sim.simulation import Rain
from bl_ext.user_default.petrichor.addon.errors import PetrichorError
from bl_ext.user_default.petrichor.addon.surface.chart import Chart
from bl_ext.user_default.petrichor.addon.surface.islands import Unwrap
from bl_ext.user_default.petrichor.addon.surface.simulation import StepInput
from shapes import DOWN, box, flat_chart, moving

UPRIGHT = np.array([0, -9.81, 0])  # gravity along a flat chart
DRY = RainSettings(rate=0, wetness=0, drying_time=1e9)
MICROLITRE = 1e-9


def start(chart, settings, gravity=UPRIGHT, places=(), volumes=(), **facts):
    rain = Rain(chart, settings)
    rain.step(StepInput(0, gravity, **facts), settings)
    if len(places):
        places = np.array(places, float)
        below_diagonal = places[:, 1] / chart.high[1] < places[:, 0] / chart.high[0]
        rain.water.add(np.where(below_diagonal, 0, 1), places, np.array(volumes) * MICROLITRE)
    return rain


def run(rain, settings, count, gravity=UPRIGHT, fps=24, bodies=lambda index: (), **facts):
    for index in range(count):
        rain.step(StepInput(1 / fps, gravity, bodies(index), **facts), settings)
    return rain


def wet(rain):
    return rain.maps()["drops"].read()[..., 3] > 0


def leader(rain):
    drops = rain.water.drops
    return drops["place"][drops["id"] == 1][0]


def imbalance(rain):
    budget = rain.water.budget
    kept = rain.water.drops["volume"].sum(dtype=float) + budget.run_off + budget.dried + budget.wiped
    return abs(kept - budget.landed) / max(budget.landed, 1e-30)


@pytest.mark.parametrize(
    ("angles", "tilt", "furmidge"),
    [((30, 10), 90, 4.4), ((60, 40), 90, 8.9), ((110, 90), 90, 6.9), ((60, 40), 30, 8.9 * 2**1.5)],
)
def test_a_drop_runs_at_furmidges_volume(angles, tilt, furmidge):
    settings = replace(DRY, advancing=math.radians(angles[0]), receding=math.radians(angles[1]))
    gravity = -9.81 * np.array([0, math.sin(math.radians(tilt)), math.cos(math.radians(tilt))])
    volumes = furmidge * np.linspace(0.6, 1.4, 81)
    places = np.column_stack([np.linspace(-0.9, 0.9, 81), np.zeros((81, 2))])
    rain = run(start(flat_chart(2, 0.2, 64), settings, gravity, places, volumes), settings, 1, gravity)
    ran = rain.water.drops["place"][:81, 1] < 0
    least, most = volumes[ran].min() / furmidge, volumes[~ran].max() / furmidge
    print(f"{angles}: drops ran from {least:.2f} of Furmidge's volume, and held up to {most:.2f}")
    assert least >= 0.8 and most <= 1.2


def test_level_glass_catches_the_set_rainfall_and_nothing_runs():
    settings = replace(DRY, rate=40)
    rain = start(flat_chart(0.5, 0.5, 32), settings, DOWN)
    for _ in range(24):
        assert not run(rain, settings, 1, DOWN, fps=4).water.drops["speed"].any()
    assert rain.water.budget.landed == pytest.approx(40 / 3.6e6 * 0.25 * 6, rel=0.1)
    assert rain.water.budget.run_off == 0


@given(
    rate=st.floats(0, 300), wind=st.tuples(*[st.floats(-30, 30)] * 3), advancing=st.floats(0.1, 2.6),
    receding=st.floats(0.1, 2.6), drying_time=st.floats(0.1, 200), fps=st.sampled_from([6, 24, 60]),
    gravity=st.sampled_from([UPRIGHT, DOWN, -DOWN, 0 * DOWN]),
)  # fmt: skip
def test_all_water_is_accounted_for(fps, gravity, **options):
    settings, blade = RainSettings(**options), box(0.005, 0.04, 0.01)
    rain = start(flat_chart(0.06, 0.06, 48), settings, gravity)
    run(rain, settings, 4, gravity, fps, lambda i: [moving(blade, (i / 100, 0, 0), (i / 100 + 0.01, 0, 0))])
    assert imbalance(rain) < 1e-6
    assert all(np.isfinite(field.read()).all() for field in rain.maps().values())


def measure_a_trail(seed):
    """Checks what holds for every run. Gives the mean speed, the trail's width and its beads' edges."""
    settings, chart = replace(DRY, seed=seed), flat_chart(0.06, 0.2, 512)
    rain = run(start(chart, settings, places=[(0, 0.09, 0), (0, 0.085, 0)], volumes=[40, 5]), settings, 12)
    speed = (0.09 - leader(rain)[1]) / 0.5
    assert 2 not in rain.water.drops["id"] and speed < 0.55
    mask = wet(rain)
    rows = np.flatnonzero(mask.any(1))
    assert len(rows) > 0.97 * np.ptp(rows), "the trail has gaps"
    widths = mask.sum(1)[rows]
    assert widths.argmax() < 0.3 * len(rows), "the head is not the widest part"

    later = wet(run(rain, settings, 48)).any(1)[rows[0] : rows[-1]]
    assert 0.1 < later.mean() < 0.8
    assert np.ptp(rain.water.drops["place"][:, 0]) > 0.002
    return speed, np.median(widths[len(rows) // 2 :]) / widths.max(), np.count_nonzero(np.diff(later))


@pytest.mark.slow
def test_a_run_wanders_swallows_drops_and_leaves_a_trail_that_beads():
    # About one drop in eight catches on the glass early, and has no trail to measure yet.
    speed, width, bead_edges = np.median([measure_a_trail(seed) for seed in range(9)], axis=0)
    print(f"the median run: {speed:.2f} m/s, a trail {width:.2f} of its head wide, {bead_edges:.0f} edges")
    assert speed > 0.02 and width < 0.4 and bead_edges > 8


def test_a_drop_near_its_limit_stops_and_starts():
    places = [(x, 0.09, 0) for x in np.linspace(-0.2, 0.2, 12)]
    rain, speeds = start(flat_chart(0.5, 0.2, 32), DRY, places=places, volumes=[30] * 12), []
    for _ in range(72):
        speeds.append(run(rain, DRY, 1).water.drops["speed"][:12] > 0)
    assert (np.diff(np.array(speeds, int), axis=0) > 0).sum() >= 6


def test_a_fast_drop_clears_an_unbroken_path_through_fog_which_returns():
    settings, chart = replace(DRY, fog=1.0, fog_time=0.1), flat_chart(0.06, 0.3, 256)
    rain = run(start(chart, settings), settings, 12)
    assert rain.maps()["fog"].read().min() > 0.99
    rain.water.add(np.array([1]), np.array([(0, 0.14, 0.0)]), np.array([200 * MICROLITRE]))
    clear = run(rain, replace(settings, fog_time=60), 8).maps()["fog"].read()[..., 0].min(1) < 0.1
    rows = np.flatnonzero(clear)
    assert len(rows) * chart.texel > 0.1 and len(rows) == np.ptp(rows) + 1
    assert run(rain, settings, 60).maps()["fog"].read()[rows].mean() > 0.99


def test_wind_and_the_panes_own_motion_push_alike():
    def drift(settings, **facts):
        rain = start(flat_chart(1, 1, 32), settings, places=[(0, 0, 0)], volumes=[12])
        drops = run(rain, settings, 6, **facts).water.drops
        return np.average(drops["place"], 0, drops["volume"])

    travelling = np.zeros((3, 4))
    travelling[0, 3] = -25
    assert not drift(DRY).any()
    blown = drift(replace(DRY, wind=(25, 0, 0)))
    assert blown[0] > 0.02 and blown[0] > -2 * blown[1]
    assert drift(DRY, velocity=travelling) == pytest.approx(blown)
    assert drift(replace(DRY, wind=(0, 25, 0)))[1] > 0.02


@pytest.mark.parametrize(("height", "wipes"), [(0.006, True), (-0.012, True), (0.02, False), (-0.03, False)])
def test_a_blade_on_either_face_pushes_water_ahead_of_it(height, wipes):
    settings = RainSettings(rate=0, fog=1, fog_time=1e5, thickness=0.006)
    chart, blade = flat_chart(0.2, 0.1, 128), box(0.006, 0.2, 0.01)
    rain = start(chart, settings, DOWN)
    before = rain.water.drops["volume"].sum()
    run(
        rain,
        settings,
        4,
        DOWN,
        24,
        lambda i: [moving(blade, (i * 0.03 - 0.12, 0, height), (i * 0.03 - 0.09, 0, height))],
    )
    x, volume = rain.water.drops["place"][:, 0], rain.water.drops["volume"]
    behind, ridge, beyond = (
        volume[(x > a) & (x < b)].sum() / (b - a) / (before / 0.2)
        for a, b in ((-0.1, -0.005), (0, 0.015), (0.03, 0.1))
    )
    fog = rain.maps()["fog"].read()[..., 0]
    assert imbalance(rain) < 1e-6 and 0.6 < beyond < 1.5 and fog[:, 75:].min() > 0.99
    if wipes:
        assert behind == 0 and ridge > 2 and fog[5:-5, 5:60].max() < 0.01 and rain.water.budget.wiped > 0
    else:
        assert behind > 0.6 and fog.min() > 0.99


@pytest.mark.parametrize(("side", "resolution"), [(0.1, 512), (0.3, 512)])
def test_a_drop_is_painted_at_its_true_size(side, resolution):
    chart = flat_chart(side, side, resolution)
    thickness = start(chart, DRY, DOWN, [(0.01, 0, 0)], [30]).maps()["drops"].read()[..., 3].clip(0)
    assert thickness.sum() / 1000 * chart.texel**2 == pytest.approx(30 * MICROLITRE, rel=0.06)


def test_water_gathers_at_the_lower_edge_and_then_drips():
    rain = run(start(flat_chart(0.1, 0.1, 32), DRY, places=[(0, -0.045, 0)], volumes=[45]), DRY, 48)
    assert leader(rain)[1] == pytest.approx(-0.05) and not len(rain.drips)
    rain.water.add(np.array([0]), leader(rain)[None], np.array([45 * MICROLITRE]))
    run(rain, DRY, 120, fps=8)
    assert rain.drips[:, 1] == pytest.approx([-0.05]) and rain.water.budget.run_off > 70 * MICROLITRE


def test_every_drop_that_falls_from_an_underside_is_a_drip():
    places = np.column_stack([np.linspace(-0.9, 0.9, 300), np.zeros((300, 2))])
    rain = run(start(flat_chart(2, 0.2, 32), DRY, -DOWN, places, [400] * 300), DRY, 1, -DOWN)
    assert rain.drips[:, :3] == pytest.approx(places, abs=1e-6) and not len(rain.water.drops)


def test_droplets_grow_smoothly_on_open_glass_and_in_few_steps_behind_a_drop():
    settings = replace(DRY, wetness=0.25, droplets=0.0, droplet_time=4)
    rain = start(flat_chart(0.03, 0.1, 128), settings, places=[(0, 0.04, 0)], volumes=[100])
    for index in range(1, 5):
        droplets = run(rain, replace(settings, droplets=0.37), 2).maps()["droplets"].read()
        assert droplets.max() == pytest.approx(0.37 * (1 - math.exp(-index / 24)))
    assert 3 < len(np.unique(droplets)) < 8


def test_a_running_drop_is_drawn_out_by_its_way_while_the_shutter_is_open():
    chart = flat_chart(0.03, 0.3, 512)
    rain = run(start(chart, DRY, places=[(0, 0.1, 0)], volumes=[200]), DRY, 2)
    rain.water.drops = head = rain.water.drops[:1]
    lengths = []
    for shutter in (0, 0.02):
        rain.step(StepInput(0, UPRIGHT), replace(DRY, shutter=shutter))
        lengths.append(wet(rain).any(1).sum() * chart.texel)
    assert lengths[1] - lengths[0] == pytest.approx(0.02 * head["speed"][0], rel=0.35)


def test_the_first_frame_is_wet_with_drops_of_many_sizes_whatever_the_pane():
    small, large = (
        start(flat_chart(side, side, 64), RainSettings(), DOWN).water.drops for side in (0.2, 0.4)
    )
    assert len(large) == pytest.approx(4 * len(small), rel=0.1)
    sizes = [np.percentile(np.cbrt(each["volume"]), (10, 50, 99)) for each in (small, large)]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.1) and sizes[0][2] > 3 * sizes[0][0]


def test_a_drop_runs_down_a_sphere_across_seams_and_stays_whole(scene):
    surface = Surface(studio.sphere(0.04), bpy.context.evaluated_depsgraph_get(), Unwrap.ONE_SIDE, 384)
    chart = Chart(surface.layout.grid, surface.triangles)
    rain, middles = start(chart, DRY, DOWN), surface.triangles.points.mean(1)
    first = np.linalg.norm(middles - (0.018, 0.016, 0.032), axis=1).argmin()
    rain.water.add(np.array([first]), middles[[first]], np.array([160 * MICROLITRE]))
    places = chart.places.read()
    heights, shares = [], []
    while len(heights) < 60 and (not heights or heights[-1] > -0.03):
        head = leader(run(rain, DRY, 1, DOWN))
        under = (np.linalg.norm(places[..., :3] - head, axis=2) < 0.0022) & (places[..., 3] > 0.75)
        heights.append(head[2])
        shares.append(wet(rain)[under].mean())
        assert np.linalg.norm(head) == pytest.approx(0.04, rel=0.02)
    assert len(chart.grid.islands) == 6 and heights[-1] < -0.03 and min(shares) > 0.95


def test_a_seed_gives_the_same_rain_again():
    chart = flat_chart(0.1, 0.1, 64)
    first, again, other = (wet(run(start(chart, s), s, 3)) for s in (RainSettings(seed=n) for n in (1, 1, 2)))
    assert (first == again).all() and (first != other).mean() > 0.05


def test_too_many_drops_are_refused_at_once():
    with pytest.raises(PetrichorError, match="the limit is 400,000"):
        start(flat_chart(10, 10, 32), RainSettings())


def test_drops_that_gather_past_the_limit_dry_and_the_bake_goes_on(monkeypatch):
    monkeypatch.setattr(landing, "MAX_DROPS", 300)
    settings = replace(DRY, rate=60)
    rain = run(start(flat_chart(0.2, 0.2, 32), settings, DOWN), settings, 24, DOWN, fps=4)
    assert 250 < len(rain.water.drops) <= 300 and imbalance(rain) < 1e-6


@given(st.integers(0, 1000), st.sampled_from([(1, 1, 1), (5, 5, 0), (0, 3, 3), (1, 0, 0)]), st.booleans())
def test_overlaps_are_those_of_a_full_search(seed, extent, has_outliers):
    random = np.random.default_rng(seed)
    places, radii = random.uniform(-0.02, 0.02, (200, 3)), random.uniform(0, 0.004, 200)
    places *= extent
    if has_outliers:
        places[-1], radii[0] = (40, -7, 3), 0.02
    touch = np.linalg.norm(places[:50, None] - places, axis=2) < radii[:50, None] + radii
    found = overlaps.overlaps(places, radii, places[:50], radii[:50])
    assert sorted(zip(*found, strict=True)) == sorted(zip(*np.nonzero(touch), strict=True))
