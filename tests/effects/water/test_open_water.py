"""Water at true size, in its simulation: lakes, impacts, spray, foam and wind."""

import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.effects.water.sim import breeze
from bl_ext.user_default.petrichor.addon.effects.water.sim.settings import WaterSettings
from bl_ext.user_default.petrichor.addon.effects.water.sim.water import Water
from shapes import ball, box, flat_chart, hull, moving
from waves import frames, last, rms, tap


def ran(chart, count, bodies=lambda start, end: (), touches=(), **options):
    settings = WaterSettings(**options)
    water = Water(chart, settings)
    return water, list(frames(water, settings, count, touches=touches, bodies=bodies))


def travelling(shape, start, velocity):
    start, velocity = np.array(start, float), np.array(velocity, float)
    return lambda first, end: [moving(shape, start + velocity * first, start + velocity * end)]


def test_a_harder_impact_makes_higher_waves_and_throws_more():
    chart, stone, crests, drops = flat_chart(6, 6, 64), ball(0.25), [], []
    ring = np.abs(np.linalg.norm(chart.places.read()[..., :2], axis=2) - 1.3) < 0.5
    for speed in (0.5, 3, 7):
        water, heights = ran(chart, 30, travelling(stone, (0, 0, 0.3), (0, 0, -speed)))
        crests.append(np.array(heights)[:, ring].max())
        drops.append(len(water.findings()["spray"]))
    print(f"crests of {np.round(np.array(crests) * 1000)} mm")
    assert crests[2] > 1.3 * crests[1] and crests[2] > 1.5 * crests[0]
    assert drops[0] == 0 and drops[2] > 2 * drops[1] > 0


def test_an_impact_opens_a_cavity_under_a_crown_and_closes_it_in_a_jet():
    water, heights = ran(flat_chart(4, 4, 64), 20, travelling(ball(0.25), (0, 0, 0.3), (0, 0, -7)))
    middle, drops = np.array(heights)[:15, 32, 32], water.findings()["spray"]
    assert middle.min() < -0.15 and middle[middle.argmin() :].max() > 0.1
    out = np.linalg.norm(drops["place"][:, :2] - water.plane.place(np.zeros(3))[:2], axis=1)
    crown, jet = drops[(out > 0.19) & (drops["birth"] < 0.2)], drops[(out < 0.19) & (drops["birth"] > 0.2)]
    assert len(crown) > len(jet) > 1000 and jet["birth"].min() > middle.argmin() / 24
    assert np.median(jet["launch"][:, 2] / np.linalg.norm(jet["launch"], axis=1)) > 0.99
    # The water cannot be given more energy than the stone had.
    energy = np.sum(np.pi / 6 * drops["size"] ** 3 * np.square(drops["launch"]).sum(1))
    assert energy < 4 / 3 * np.pi * 0.25**3 * 7**2
    assert drops["life"] == pytest.approx(2 * drops["launch"][:, 2] / 9.81, rel=1e-5)


def test_spray_rings_the_water_where_it_falls():
    chart, boat = flat_chart(6, 6, 96), travelling(hull(1, 0.5, 0.2), (-2, 0, 0), (5, 0, 0))
    (water, thrown), (_, plain) = (ran(chart, 14, boat, spray=amount) for amount in (1, 0))
    drops, y = water.findings()["spray"], chart.places.read()[..., 1]
    assert (drops["launch"][:, 1] * (drops["place"][:, 1] - 3) > 0).mean() > 0.9  # away from the hull
    assert rms((thrown[-1] - plain[-1])[(np.abs(y) > 0.8) & (np.abs(y) < 1.5)]) > 1e-4


def test_foam_follows_a_fast_hull_and_drifts_and_fades():
    chart, boat = flat_chart(6, 3, 48), travelling(hull(1, 0.4, 0.15), (-2, 0, 0), (4, 0, 0))
    settings, places = WaterSettings(wind=(0, 8, 0), spray=0), chart.places.read()[..., :2]
    water, foams = Water(chart, settings), []
    for _ in frames(water, settings, 60, 12, bodies=lambda start, end: boat(start, end) * (end < 0.9)):
        foams.append(water.maps()["foam"].read()[..., 0] * (np.abs(places[..., 0]) < 2.5))
    fresh, old = foams[11], foams[60]
    assert fresh.max() > 0.8 and 0 < old.max() < 0.4 * fresh.max()
    assert fresh[np.abs(places[..., 1]) < 0.7].sum() > 0.8 * fresh.sum()
    drift = np.average(places[..., 1], weights=old) - np.average(places[..., 1], weights=fresh)
    assert drift == pytest.approx(0.03 * 8 * 49 / 12, rel=0.35)


def test_gentle_ripples_make_no_foam_and_no_spray():
    slow = travelling(ball(0.15), (-0.5, 0, 0), (0.5, 0, 0))
    water, heights = ran(flat_chart(2, 2, 48), 16, slow, [tap(0.5, 0.5, 0.1)], rain=5)
    assert rms(heights[-1]) > 1e-4
    assert not water.maps()["foam"].read().any() and not len(water.findings()["spray"])


def test_each_of_two_bodies_far_apart_has_a_window_until_its_waves_have_gone():
    small = ball(0.15)
    first, second = (travelling(small, (x, 0, 0), (0.9, 0, 0)) for x in (-6, 6))
    settings = WaterSettings(is_wide=True, lifetime=0.1)
    water, counts = Water(flat_chart(20, 4, 128), settings), []
    for _ in frames(
        water, settings, 14, 6, bodies=lambda *span: (first(*span) + second(*span)) * (span[1] < 0.4)
    ):
        maps = water.maps()
        counts.append(np.count_nonzero(maps["windows"].read()[:, 1, 1]))
        if len(counts) == 3:
            one, other = np.split(maps["near"].read()[..., 2], 2)
            assert rms(one) == pytest.approx(rms(other), rel=0.1) and rms(one) > 1e-5
    assert counts[:3] == [0, 2, 2] and counts[-1] == 0


@pytest.mark.parametrize(("speed", "fetch"), [(4, 500), (10, 5000)])
def test_the_breeze_has_the_height_period_and_heading_of_its_spectrum(speed, fetch):
    made, wind, step = breeze.Breeze(speed, fetch, 0, 0), np.array([0.6, 0.8]) * speed, 0.01
    (long, fine), (later, _) = (
        [each.read().astype(float) for each in made.maps(wind, np.zeros(2), time).values()]
        for time in (0, step)
    )
    top, level = 22 * (9.81**2 / speed / fetch) ** (1 / 3), 0.076 * (speed**2 / 9.81 / fetch) ** 0.22
    omega = np.linspace(0.4, 12, 4000) * top
    raised = 3.3 ** np.exp(-((omega - top) ** 2) / (2 * np.where(omega < top, 0.07, 0.09) ** 2 * top**2))
    density = level * 9.81**2 / omega**5 * np.exp(-1.25 * (top / omega) ** 4) * raised
    height = np.sqrt(long[..., 2].var() + fine[..., 2].var())
    counts = np.hypot(*np.meshgrid(*[np.fft.fftfreq(breeze.SIDE, 1 / breeze.SIDE)] * 2))
    by_ring = np.bincount(counts.round().astype(int).ravel(), np.abs(np.fft.fft2(long[..., 2])).ravel() ** 2)
    found_top = np.sqrt(9.81 * 2 * np.pi * by_ring.argmax() / made.width)
    expected = np.sqrt(density.sum() * (omega[1] - omega[0]))
    print(f"breeze: RMS height {height / expected - 1:+.1%}, peak frequency {found_top / top - 1:+.1%}")
    assert height == pytest.approx(expected, rel=0.1) and found_top == pytest.approx(top, rel=0.05)
    heading = -np.mean((later - long)[..., 2:3] * long[..., :2], (0, 1))
    assert heading / np.linalg.norm(heading) == pytest.approx(wind / speed, abs=0.05)
    assert long[..., 3].mean() == pytest.approx(3.84e-6 * speed**3.41, rel=0.7)


def test_a_breeze_loops_and_calm_air_raises_nothing():
    made = breeze.Breeze(3, 100, 0, 2.0)
    first, middle, again = (
        made.maps(np.array([3.0, 0]), np.ones(2) * t, t)["breeze"].read() for t in (0, 1, 2)
    )
    assert rms(again - first) < 0.02 * rms(first) < 0.1 * rms(middle - first)
    assert not made.maps(np.zeros(2), np.zeros(2), 0)["breeze"].read().any()


def test_a_flat_floor_under_a_film_of_water_is_no_shore():
    floor = [moving(box(9, 9, 1), (0, 0, -0.5))]
    bare, laid = (
        ran(flat_chart(2, 2, 48), 6, bodies, [tap(0, 0, 0.2)])[1]
        for bodies in (lambda *_: [], lambda *_: floor)
    )
    assert rms(last(laid) - last(bare)) < 0.01 * rms(last(bare))
