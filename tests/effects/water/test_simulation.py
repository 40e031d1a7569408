"""Water against theory. Run with -s to see each measured figure."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bl_ext.user_default.petrichor.addon.effects.water.sim.settings import WaterSettings
from bl_ext.user_default.petrichor.addon.effects.water.sim.shores import SWASH
from bl_ext.user_default.petrichor.addon.effects.water.sim.water import Water
from bl_ext.user_default.petrichor.addon.surface import rainfall
from bl_ext.user_default.petrichor.addon.surface.sweep import Shape
from shapes import ball, box, flat_chart, hull, moving
from waves import FOREVER, frames, frequency, last, open_water, rms, tap, wavenumbers


def run(chart, count, fps=24, touches=(), bodies=lambda start, end: (), **options):
    settings = WaterSettings(**{"lifetime": FOREVER, "frame_seconds": 1 / fps, "spray": 0} | options)
    return frames(Water(chart, settings), settings, count, fps, touches, bodies)


def sailing(shape, x, speed, z=0.0):
    return lambda start, end: [moving(shape, (x + speed * start, 0, z), (x + speed * end, 0, z))]


@pytest.mark.parametrize(("side", "depth", "fps"), [(0.2, 1.0, 500), (20.0, 5.0, 24), (4.0, 0.05, 60)])
def test_phase_speed_from_eight_texels_to_a_quarter_of_the_map(side, depth, fps):
    chart = flat_chart(side, side, 128)
    touch = [tap(0, 0, 6 * chart.texel)]
    a, b, c = (np.fft.rfft2(h) for h in list(run(chart, 4, fps, touch, depth=depth, absorb=True))[::2])
    k = wavenumbers(chart.size, chart.texel)
    errors = []
    for waves in range(4, 17):
        measured = np.arccos(((a + c) / b / 2)[0, waves].real) * fps / 2
        errors.append(abs(measured / frequency(k[0, waves], depth) - 1))
    print(f"phase speed: worst error {max(errors):.2%}")
    assert max(errors) < 0.03


def test_a_drop_makes_a_train_of_rings_round_a_calm_centre():
    chart = flat_chart(0.4, 0.4, 192)
    first, *_, height = run(chart, 12, touches=[tap(0, 0, 0.016)], absorb=True, substeps=1)
    assert rms(height - open_water(first, chart.texel, 2.0)(0.5)) < 0.03 * rms(height)
    ray = height[96, 96:]
    calm = int(0.7 * 0.178 * 0.5 / chart.texel)
    assert np.abs(ray[:calm]).max() < 0.05 * np.abs(ray).max()
    crests = (ray[1:-1] > np.maximum(ray[:-2], ray[2:])) & (ray[1:-1] > 0.05 * ray.max())
    assert crests.sum() >= 4


@pytest.mark.slow
def test_a_hull_draws_a_kelvin_wake():
    chart, speed = flat_chart(6, 3.6, 192), 0.9
    height = last(run(chart, 72, 12, bodies=sailing(hull(0.4, 0.16, 0.06), -2.7, speed), absorb=True))
    x, y = chart.places.read()[..., :2].transpose(2, 0, 1)
    behind = 2.7 - x
    track = height[len(height) // 2][(behind[0] > 0.6) & (behind[0] < 2.4)]
    spectrum = np.abs(np.fft.rfft((track - track.mean()) * np.hanning(len(track)), 8192))
    length = 8192 / spectrum.argmax() * chart.texel
    inside = np.abs(y) < np.tan(np.radians(19.47)) * behind + 0.3
    share = np.square(height[inside]).sum() / np.square(height).sum()
    print(
        f"transverse waves {length:.4f} m against {2 * np.pi * speed**2 / 9.81:.4f}; {share:.1%} in the wedge"
    )
    assert length == pytest.approx(2 * np.pi * speed**2 / 9.81, rel=0.05)
    assert share > 0.95


@pytest.mark.parametrize("speed", [2.5, 6.0])
def test_a_wake_has_no_beads(speed):
    chart = flat_chart(4, 0.8, 384)
    height = last(run(chart, round(3.3 / speed * 24), bodies=sailing(ball(0.15), -1.7, speed), absorb=True))
    slope = np.gradient(height[len(height) // 2, 100:290], chart.texel)
    spectrum = np.abs(np.fft.rfft(slope * np.hanning(len(slope)))) * 4 / len(slope)
    beads = spectrum[np.fft.rfftfreq(len(slope), chart.texel) > 0.8 * 24 / speed + 2].max()
    steepest = np.abs(np.gradient(height[:, 100:290], chart.texel, axis=0)).max()
    print(f"beads: {beads / steepest:.2%} of the wake's slope")
    assert beads < 0.02 * steepest


def test_a_still_body_makes_no_waves():
    rock = ball(0.2)
    assert not last(run(flat_chart(2, 2, 64), 5, bodies=lambda *_: [moving(rock, (0, 0, 0))])).any()


def test_a_body_that_falls_through_between_frames_leaves_rings_where_it_struck():
    chart, stone = flat_chart(1, 1, 96), ball(0.01)

    def falling(start, end):
        return [moving(stone, (0.2, -0.1, 0.3 - 5 * start), (0.2, -0.1, 0.3 - 5 * end))]

    energy = last(run(chart, 6, bodies=falling, substeps=1)) ** 2
    assert np.average(chart.places.read()[..., :2].reshape(-1, 2), 0, energy.ravel()) == pytest.approx(
        (0.2, -0.1), abs=0.01
    )


@pytest.mark.parametrize(("size", "depth"), [(0.64, 2.0), (0.64, 0.1), (0.3, 2.0)])
def test_absorbing_edges_return_under_two_percent(size, depth):
    """The larger touch has most of its energy in waves a quarter of the map long."""
    chart = flat_chart(4, 4, 96)
    heights = list(run(chart, 120, 12, [tap(0.7, 0.3, size)], absorb=True, depth=depth))
    theory = open_water(heights[0], chart.texel, depth)
    # Half of a travelling wave's energy is in its height.
    returned = (
        max(2 * rms(heights[n] - theory(n / 12)) ** 2 for n in range(0, 121, 12)) / rms(heights[0]) ** 2
    )
    print(f"absorbing edges return {returned:.2%}")
    assert returned < 0.02


def test_reflecting_edges_send_a_ring_back_and_not_round_the_map():
    """The touch is by the right edge. Its echo is the ring of its mirror image, the right way up."""
    chart = flat_chart(4, 4, 96)
    first, *_, height = run(chart, 48, touches=[tap(1.4, 0, 0.4)])
    image = last(run(chart, 0, touches=[tap(0, 0, 0.4)]))
    direct = open_water(first, chart.texel, 2.0)(2.0)
    wide = open_water(np.pad(image, ((0, 0), (0, 96))), chart.texel, 2.0)(2.0)
    echoes = [np.roll(wide, round(2.6 / chart.texel) + by, 1)[3:-3, 48:93] for by in (-2, -1, 0)]
    echo = (height - direct)[3:-3, 48:93]
    likeness = max(np.corrcoef(echo.ravel(), each.ravel())[0, 1] for each in echoes)
    returned = (rms(echo) / rms(echoes[1])) ** 2
    print(f"a reflecting edge returns {returned:.0%}, with a likeness of {likeness:.2f}")
    assert likeness > 0.9 and 0.8 < returned < 1.05
    assert rms(height[:, :12]) < 0.05 * rms(echo)


@pytest.mark.parametrize("turn", [0, 0.5])
def test_a_wall_two_centimetres_thick_stops_waves_of_every_length(turn):
    """It is thinner than a texel."""
    chart, wall = flat_chart(3, 3, 64), moving(box(0.02, 9, 1), (0.013, 0, 0))
    wall.start[:2, :2] = wall.end[:2, :2] = [(np.cos(turn), -np.sin(turn)), (np.sin(turn), np.cos(turn))]
    touches = [tap(-0.8, 0, 0.15), tap(-0.9, -0.3, 0.5)]
    heights = np.array(list(run(chart, 36, 12, touches, lambda *_: [wall])))[:, 3:-3, 3:-3]
    across = chart.places.read()[3:-3, 3:-3, :2] @ (np.cos(turn), np.sin(turn))
    passed = (
        np.abs(heights[:, across > 0.08]).max() / np.abs(heights[:, (across < 0) & (across > -0.3)]).max()
    )
    print(f"a wall lets {passed:.2%} of the height through")
    assert passed < 0.001


def test_waves_slow_and_grow_in_shallows():
    """A long, low hump runs up a channel whose bed rises from 16 cm to 4."""
    chart = flat_chart(16, 0.8, 320)
    x, depths = np.array([-9, -4, 4, 9.0]), np.array([0.16, 0.16, 0.04, 0.04])
    points = np.array([(along, y, -depth) for along, depth in zip(x, depths, strict=True) for y in (-1, 1)])
    triangles = np.array([(i, i + 1, i + 2) for i in range(6)])
    bed = [moving(Shape(points, triangles, triangles[:, :2]), (0, 0, 0))]
    touches = [tap(-6.5, y, 1.3, 0.01) for y in (-0.3, 0, 0.3)]
    heights = np.array(list(run(chart, 150, 10, touches, lambda *_: bed, viscosity=0, tension=0)))[:, 10]
    places = chart.places.read()[10, :, 0]
    deep, shallow = (heights[:, np.abs(places - at).argmin()] for at in (-4.5, 4.5))
    deep = deep * (np.arange(len(deep)) < 35)  # The other half of the hump comes back from the end wall.
    shallow = shallow * (np.arange(len(deep)) < np.square(shallow).argmax() + 12)
    arrivals = [np.average(np.arange(len(each)) / 10, weights=each**2) for each in (deep, shallow)]
    way = np.linspace(-4.5, 4.5, 200)
    expected = np.mean(9 / np.sqrt(9.81 * np.interp(way, x, depths)))
    growth = rms(shallow) / rms(deep)
    print(f"shoaling takes {np.ptp(arrivals):.2f} s against {expected:.2f}, and grows {growth:.2f} times")
    assert np.ptp(arrivals) == pytest.approx(expected, rel=0.15)
    assert growth == pytest.approx(4**0.25, rel=0.15)


def test_a_bank_that_is_one_sheet_is_a_shore_and_a_room_is_not():
    slope = np.array([(-2, -2, -1.0), (2, -2, 0.6), (2, 2, 0.6), (-2, 2, -1.0)])
    bank = Shape(slope, np.array([(0, 1, 2), (0, 2, 3)]), np.array([(0, 1), (1, 2), (2, 3), (3, 0)]))
    standing, chart = [moving(bank, (0, 0, 0)), moving(box(9, 9, 9), (0, 0, 0))], flat_chart(2, 2, 64)
    height = last(run(chart, 36, touches=[tap(0, 0, 0.3)], bodies=lambda *_: standing))
    x = chart.places.read()[..., 0]
    assert not height[x > 0.5 + SWASH / 0.4 + 2 * chart.texel].any() and height[x > 0.52].any()
    assert rms(height[(x > 0.3) & (x < 0.46)]) > 0.3 * rms(height) > 0


SOURCES = {
    "touch": {"touches": [tap(0.3, 0.1, 0.2)]},
    "hull": {"bodies": sailing(hull(0.5, 0.2, 0.06), -0.7, 1.0)},
    "rain": {"rain": 2.0, "lifetime": 1.0},
}


@pytest.mark.parametrize("source", SOURCES)
def test_resolution_and_frame_rate_keep_the_rms_height(source):
    base, finer, faster = (
        rms(last(run(flat_chart(2, 1, resolution), fps * 5 // 4, fps, **SOURCES[source])))
        for resolution, fps in ((96, 24), (192, 24), (96, 60))
    )
    print(f"{source}: {finer / base - 1:+.1%} at twice the resolution, {faster / base - 1:+.1%} at 60 fps")
    assert finer == pytest.approx(base, rel=0.15)
    assert faster == pytest.approx(base, rel=0.15)


@pytest.mark.slow
def test_no_growth_and_no_drift_in_2000_frames():
    rock = [moving(ball(0.5), (1, 0.5, 0))]
    heights = np.array(
        list(run(flat_chart(6, 4, 40), 2000, 24, [tap(-1, 0, 1.5)], lambda *_: rock, viscosity=0))
    )
    stretches = heights[1:].reshape(10, -1)
    levels, sizes = stretches.mean(1), np.sqrt(np.square(stretches).mean(1))
    print(
        f"RMS falls to {sizes[-1] / sizes[0]:.0%}; the level strays by {np.abs(levels).max() / sizes[0]:.2%}"
    )
    # Walls take nothing, so the height swings a little as the energy passes between it and motion.
    assert (np.diff(sizes.reshape(2, 5).mean(1)) < 0).all() and sizes.max() < 1.02 * sizes[0]
    assert sizes[-1] > 0.05 * sizes[0]
    assert np.abs(levels).max() < 0.01 * sizes[0]


@given(st.floats(-1, 2), st.floats(-2.5, 1), st.sampled_from([6, 24, 120]), st.booleans())
def test_no_setting_makes_waves_grow(log_side, log_depth, fps, absorb):
    side = 10**log_side
    posts = [moving(box(side / 40, side / 3, side), (x * side, 0, 0)) for x in (-0.2, 0.1, 0.2)]
    options = {"depth": 10**log_depth, "viscosity": 0, "absorb": absorb, "substeps": 1}
    sizes = [
        rms(h)
        for h in run(flat_chart(side, side, 40), 50, fps, [tap(0, 0, side / 9)], lambda *_: posts, **options)
    ]
    assert max(sizes) < 1.05 * sizes[0]


def test_rain_loops_without_a_seam():
    heights = list(run(flat_chart(0.8, 0.5, 64), 13, rain=1.0, loop=12, lifetime=4.0, substeps=2))
    assert rms(heights[12] - heights[0]) < 1e-4 * rms(heights[0])
    jumps = [rms(b - a) for a, b in pairwise(heights)]
    assert max(jumps) < 1.6 * min(jumps)


@pytest.mark.parametrize("rate", [0.2, 5, 80])
def test_raindrops_add_up_to_the_rate(rate):
    diameters, flux = rainfall.impacts(rate)
    assert flux @ (np.pi / 6 * diameters**3) * 3.6e6 == pytest.approx(rate)
    density = flux / rainfall.fall_speed(diameters) / 0.01
    assert density == pytest.approx(8000 * np.exp(-4100 * rate**-0.21 * diameters), rel=0.2)


def test_caustics_follow_the_surface_s_curvature_and_keep_the_light():
    chart, settings = (
        flat_chart(1, 1, 128),
        WaterSettings(depth=0.2, caustics=True, light=np.array([0, 0, -1.0])),
    )
    water = Water(chart, settings)
    height = last(frames(water, settings, 6, touches=[tap(0, 0, 0.2, 0.03)]))
    light = water.maps()["caustics"].read()[..., 0]
    curvature = sum(
        np.gradient(np.gradient(height, chart.texel, axis=a), chart.texel, axis=a) for a in (0, 1)
    )
    expected = 1 / (1 + 0.2 * (1 - 1 / 1.333) * curvature)
    assert rms((light - expected)[8:-8, 8:-8]) < 0.15 * rms(expected - 1)
    assert light.mean() == pytest.approx(1, abs=0.002)
