"""The solver on the GPU against the one in NumPy."""

import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.effects.rain.sim import landing
from bl_ext.user_default.petrichor.addon.effects.rain.sim.environment import Environment
from bl_ext.user_default.petrichor.addon.effects.rain.sim.glass import Glass
from bl_ext.user_default.petrichor.addon.effects.rain.sim.physics import Cap
from bl_ext.user_default.petrichor.addon.effects.rain.sim.settings import RainSettings
from bl_ext.user_default.petrichor.addon.effects.rain.sim.water import Water
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from bl_ext.user_default.petrichor.addon.surface.simulation import StepInput
from reference_rain import water as reference
from shapes import DOWN, flat_chart

UPRIGHT = np.array([0, -9.81, 0])


def both(settings, gravity, steps, drops=None, seconds=1 / 24):
    """From the same drops."""
    chart = flat_chart(0.4, 0.4, 64)
    glass, trails = Glass(chart, 1.0, None), Field(chart.size)
    environment = Environment(glass, StepInput(1 / 24, gravity), settings)
    drops = drops or landing.standing(glass, Cap.from_settings(settings), 1.0, np.random.default_rng(0))
    ours, theirs = Water(glass, 0), reference.Water(glass, 0)
    ours.add(*drops), theirs.add(*drops)
    for _ in range(steps):
        ours.step(seconds, environment, settings, trails)
        theirs.step(seconds, environment, settings)
    return ours, theirs


def test_heavy_drops_take_the_same_ways():
    """As far as their first bead, whose size is a matter of chance."""
    places = np.column_stack([np.linspace(-0.17, 0.17, 12), np.full(12, 0.18), np.zeros(12)])
    ours, theirs = both(
        RainSettings(rate=0), UPRIGHT, 1, (np.ones(12, int), places, np.full(12, 1.5e-7)), 0.01
    )
    assert (places[:, 1] - theirs.drops["place"][:12, 1]).min() > 0.003
    assert np.abs(ours.drops["place"][:12] - theirs.drops["place"][:12]).max() < 1e-5


def test_the_same_drops_join_and_dry():
    random = np.random.default_rng(0)
    triangle, place = Glass(flat_chart(0.4, 0.4, 64), 1.0, None).scatter(np.ones(2), 600, random)
    drops = triangle, place, random.uniform(1e-9, 2e-8, 600)
    ours, theirs = (each.drops for each in both(RainSettings(rate=0, drying_time=5), DOWN, 3, drops))
    _, mine, other = np.intersect1d(ours["id"], theirs["id"], return_indices=True)
    assert len(theirs) < 570 and len(mine) > 0.99 * max(len(ours), len(theirs))
    assert np.isclose(ours["volume"][mine], theirs["volume"][other], rtol=1e-4, atol=0).mean() > 0.99


@pytest.mark.parametrize(
    "options", [{"rate": 110, "gusts": 5}, {"slipstream": 17}], ids=["downpour", "train"]
)
def test_long_rain_leaves_the_same_kind_of_glass(options):
    def figures(water):
        volume = water.drops["volume"]
        return [len(volume), volume.sum(), np.median(volume), water.budget.run_off + water.budget.dried]

    ours, theirs = both(RainSettings(**options), UPRIGHT, 96)
    print(np.divide(figures(ours), figures(theirs)))
    assert figures(ours) == pytest.approx(figures(theirs), rel=0.15, abs=0)
