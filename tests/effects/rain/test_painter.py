"""The painter, against round caps worked out in NumPy."""

import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.effects.rain.sim.painter import BLOB, Painter, to_table
from bl_ext.user_default.petrichor.addon.gpu import bins
from shapes import flat_chart

ANGLE = 0.9


def round_blobs(places, radii):
    blobs = np.zeros(len(places), BLOB)
    blobs["place"][:, :2], blobs["radius"], blobs["normal"], blobs["taper"] = places, radii, (0, 0, 1), 1
    return to_table(blobs)


def scattered(count, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(-0.05, 0.05, (count, 2)), random.uniform(0.0005, 0.003, count)


@pytest.mark.parametrize("texels", [1.5, 4, 12, 230])
def test_rounding_moves_a_slope_by_under_half_a_texel(texels):
    """The largest covers so many tiles that several invocations list them."""
    chart = flat_chart(0.1, 0.1, 1024 if texels > 100 else 64)
    radius, sine = texels * chart.texel, np.sin(ANGLE)
    painted = Painter(chart).paint(round_blobs([(0, 0)], radius), ANGLE).read()
    places = chart.places.read()
    away = np.linalg.norm(places[..., :2], axis=2) / radius
    inside, outside = ((places[..., 3] > 0.75) & each for each in (away < 1 - 0.1 / texels, away > 1))
    slope = painted[inside][:, :2]
    # On a sphere, this is where that slope is.
    seen_at = -slope / np.sqrt(1 + np.sum(slope**2, 1))[:, None] * radius / sine
    assert np.abs(seen_at - places[inside][:, :2]).max() < 0.5 * chart.texel
    assert painted[inside][:, 3].min() >= 0 >= painted[outside][:, 3].max()
    assert (painted[inside][:, 3] > 0).mean() > 0.95


def test_a_map_does_not_depend_on_what_was_painted_before_or_on_the_tiles(monkeypatch):
    chart, (places, radii) = flat_chart(0.1, 0.1, 128), scattered(300)
    fresh = Painter(chart).paint(round_blobs(places, radii), ANGLE).read()
    used = Painter(chart)
    for before in (scattered(900, 1), (places[:0], radii[:0]), (places[20:], radii[20:])):
        assert used.paint(round_blobs(*before), ANGLE).read().any() == bool(len(before[0]))
        assert (used.paint(round_blobs(places, radii), ANGLE).read() == fresh).all()
    monkeypatch.setattr(bins, "MAX_ENTRIES", 450)
    assert (used.paint(round_blobs(places, radii), ANGLE).read() == fresh).all()
