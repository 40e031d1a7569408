"""The membrane against float64 references and geometry. Run with -s to see each measured figure."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.blender.read.surface import Surface
from bl_ext.user_default.petrichor.addon.effects.membrane.sim.membrane import (
    CLASSIC_HEIGHT,
    Membrane,
    MembraneSettings,
)
from bl_ext.user_default.petrichor.addon.errors import PetrichorError
from bl_ext.user_default.petrichor.addon.surface.chart import Chart, SurfaceTriangles
from bl_ext.user_default.petrichor.addon.surface.islands import Unwrap
from bl_ext.user_default.petrichor.addon.surface.simulation import Touch
from shapes import ball, flat_chart, moving
from waves import FOREVER, frames, last, rms, tap, wavenumbers


def run(chart, count, fps=24, touches=(), bodies=lambda start, end: (), **options):
    settings = MembraneSettings(**{"lifetime": FOREVER} | options)
    return frames(Membrane(chart, settings), settings, count, fps, touches, bodies)


def chart_of_active(resolution):
    surface = Surface(bpy.context.object, bpy.context.evaluated_depsgraph_get(), Unwrap.ALL_FACES, resolution)
    return Chart(surface.layout.grid, surface.triangles)


def on_mesh(chart):
    """A mask of the texels that lie on the mesh, and their places."""
    places = chart.places.read().astype(float)
    return places[..., 3] > 0.75, places[places[..., 3] > 0.75, :3]


def test_classic_matches_the_recurrence_after_200_steps():
    chart = flat_chart(1, 0.8, 160)
    height = last(run(chart, 200, touches=[tap(0.11, 0.05, 0.1)], classic=True))
    live, places = on_mesh(chart)
    now = np.zeros(live.shape)
    now[live] = np.linalg.norm(places - (0.11, 0.05, 0), axis=1) <= 5 * chart.texel
    before = now.copy()
    for _ in range(200):
        around = sum(np.roll(now, by, axis) for by in (3, -3) for axis in (0, 1))
        now, before = (2 * now - before + 0.2 * (around - 4 * now)) * 0.999 * live, now
    error = np.abs(height / (CLASSIC_HEIGHT * chart.texel) - now).max()
    print(f"classic: off by {error:.1e}, in heights of up to {np.abs(now).max():.2f}")
    assert error < 1e-4 < 0.05 < np.abs(now).max()


@pytest.mark.parametrize(("fps", "resolution"), [(24, 160), (60, 160), (24, 320)])
def test_it_follows_the_wave_equation_in_metres_and_seconds(fps, resolution):
    chart = flat_chart(2, 2, resolution)
    first, *_, height = run(chart, fps // 2, fps, [tap(0, 0, 0.2)], speed=1.4, lifetime=2.0)
    spread = np.fft.rfft2(first) * np.cos(1.4 * 0.5 * wavenumbers(first.shape, chart.texel))
    expected = np.fft.irfft2(spread, first.shape) * np.exp(-0.5 / 2.0)
    assert rms(height - expected) < 0.1 * rms(expected)


@pytest.mark.parametrize("stretch", [[(4, 0), (0, 1)], [(1.5, 0.4), (0.4, 1.2)]], ids=["4 to 1", "sheared"])
def test_a_ring_stays_round_where_texels_are_stretched(stretch):
    square = flat_chart(2, 2, 256)
    triangles, matrix = square.triangles, np.eye(3)
    matrix[:2, :2] = stretch
    chart = Chart(
        square.grid,
        SurfaceTriangles(
            triangles.points @ matrix, triangles.normals, triangles.uv, np.eye(3), triangles.lift
        ),
    )
    height = last(run(chart, 12, touches=[tap(0, 0, 0.25)], speed=1.2))
    live, places = on_mesh(chart)
    sector = ((np.arctan2(places[:, 1], places[:, 0]) / np.pi + 1) * 8).astype(int) % 16
    trough = np.minimum(height[live], 0) ** 4
    radii = np.bincount(sector, trough * np.linalg.norm(places, axis=1)) / np.bincount(sector, trough)
    print(f"radius varies by {np.ptp(radii) / radii.mean():.2%}")
    assert np.ptp(radii) < 0.03 * radii.mean()


def test_a_ring_crosses_the_seams_of_a_sphere_as_theory_says(scene):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48)
    chart, pole = chart_of_active(256), np.array([0.48, 0.36, 0.8])
    height = last(run(chart, 24, touches=[Touch(pole, 0.4)], speed=2.0))
    live, places = on_mesh(chart)
    cosines, weights = np.polynomial.legendre.leggauss(200)
    degrees = np.arange(60)
    dent = -0.9 * 0.2 * np.exp(-(2 - 2 * cosines) / 0.2**2)
    shares = (dent * weights) @ np.polynomial.legendre.legvander(cosines, 59) * (degrees + 0.5)
    shares *= np.cos(2.0 * np.sqrt(degrees * (degrees + 1)))
    expected = np.polynomial.legendre.legval(places @ pole / np.linalg.norm(places, axis=1), shares)
    error = rms(height[live] - expected) / rms(expected)
    print(f"sphere of {len(chart.grid.islands)} islands: off by {error:.1%}")
    assert len(chart.grid.islands) >= 6 and error < 0.1


@pytest.mark.slow
def test_a_ring_crosses_suzanne_s_seams_unbroken_and_does_not_grow(scene):
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.separate(type="LOOSE")  # Her eyes are not joined to her head, so no ring reaches them.
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.objects.active = max(scene.objects, key=lambda obj: len(obj.data.vertices))
    bpy.context.object.modifiers.new("Smooth", "SUBSURF").levels = 1
    chart = chart_of_active(224)
    heights = list(run(chart, 100, touches=[tap(0, -0.4, 0.5, z=0.9)], speed=1.5))
    live, places = on_mesh(chart)
    island = np.zeros(live.shape, int)
    for index, (left, bottom, right, top) in enumerate(chart.grid.islands):
        island[bottom:top, left:right] = index
    rim = ~np.all([np.roll(live, by, axis) for by in (1, -1) for axis in (0, 1)], 0)[live]
    places, island, height = places[rim], island[live][rim], heights[16][live][rim]
    distances = np.linalg.norm(places[:, None].astype("f4") - places.astype("f4"), axis=2)
    first, second = np.nonzero((distances < 1.2 * chart.texel) & (island[:, None] < island))
    across = rms(height[first] - height[second])
    within = rms(np.diff(heights[16])[live[:, 1:] & live[:, :-1]])
    print(f"{len(chart.grid.islands)} islands: a step across a seam is {across / within:.2f} of one within")
    assert rms(height[first]) > 0.5 * rms(heights[16][live]) and across < 1.5 * within
    assert max(rms(later[live]) for later in heights[1:]) < rms(heights[0][live])


@given(st.floats(-2, 1), st.floats(0, 60), st.floats(-2, 6), st.sampled_from([6, 24, 240]), st.booleans())
def test_no_setting_blows_up(log_speed, wobble, log_lifetime, fps, absorb):
    options = {"speed": 10**log_speed, "wobble": wobble, "lifetime": 10**log_lifetime, "absorb": absorb}
    first, *later = run(flat_chart(1, 1, 32), 8, fps, [tap(0.1, 0, 0.2)], **options)
    assert np.abs(later).max() < 2 * np.abs(first).max()


def test_a_speed_that_would_never_finish_is_refused():
    with pytest.raises(PetrichorError, match="Lower Speed"):
        last(run(flat_chart(1, 1, 64), 1, speed=1e5))


def test_absorbing_edges_let_a_ring_leave():
    kept, left = (
        rms(last(run(flat_chart(1, 1, 64), 36, touches=[tap(0, 0, 0.15)], speed=1, wobble=4, absorb=absorb)))
        for absorb in (False, True)
    )
    assert left < 0.2 * kept


def test_a_body_makes_waves_while_it_presses_in_and_none_at_rest():
    chart, finger = flat_chart(2, 2, 96), ball(0.15)

    def pressing(start, end):
        return [moving(finger, *((0, 0, max(0.15 - time, 0.05)) for time in (start, end)))]

    sizes = [rms(h) for h in run(chart, 48, bodies=pressing, lifetime=0.25, wobble=4)]
    assert max(sizes) > 1e-4 and sizes[-1] < 0.01 * max(sizes)
    assert not last(run(chart, 3, bodies=lambda *_: [moving(finger, (0, 0, 0))])).any()


def test_a_dragged_touch_leaves_the_same_trail_at_any_frame_rate():
    def dragged(time):
        return [Touch(np.array([2 * time - 0.5, 0, 0]), 0.15, stroke=0)]

    slow, fast = (last(run(flat_chart(2, 1, 128), fps // 2, fps, dragged, speed=1.0)) for fps in (24, 60))
    assert rms(slow - fast) < 0.15 * rms(fast)
