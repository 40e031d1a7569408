"""Foam. Bodies leave patches that drift, spread and fade; broken waves leave theirs on a map.

Both give a density: over 1 it is solid white, and as it falls the material opens it into lace.
"""

import math

import numpy as np

from ....arrays import Array, unit
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from ....surface.state import State
from . import spots
from .impacts import Impact
from .plane import Plane
from .waterline import Waterline
from .windows import Windows

_CRESTS, _FOAM = Pass("water/crests.glsl"), Pass("water/foam.glsl")

PATCH = np.dtype(
    [
        ("place", "f8", 2),
        ("velocity", "f4", 2),
        ("radius", "f4"),
        ("density", "f4"),
        ("birth", "f8"),
        ("life", "f4"),
    ]
)

_SLOWING = 0.9  # s in which a patch loses its own speed
_FADING = 0.8  # a second, of the foam of broken waves
_DRYING = 0.0015  # m of a bank's height in a second
_WINDAGE = 0.03  # the share of the wind's speed at which foam drifts
_MOST = 30_000


def patches(place: Array, velocity: Array, radius: Array, density: Array, birth: Array, life: Array) -> Array:
    made = np.zeros(len(place), PATCH)
    made["place"], made["velocity"], made["radius"] = place[:, :2], velocity[:, :2], radius
    made["density"], made["birth"], made["life"] = density, birth, life
    return made


def of_waterline(random: np.random.Generator, line: Waterline, start: float, seconds: float) -> Array:
    """A bow rolls it outwards, and a stern drags it along."""
    pushes, speeds = line.speeds, np.linalg.norm(line.velocities, axis=1)
    swept = np.abs(np.sum(unit(line.normals * (1, 1, 0)) * line.velocities, 1)) + 0.06 * speeds
    vigour = (((0.7 * np.abs(pushes) + 0.3 * speeds) / line.breaking_speed - 1) / 2.8).clip(0, 1) ** 0.6
    radius = float(np.clip(0.018 * line.lengths.sum(), 0.035, 0.6))
    expected = 2.5 * (vigour > 0) * line.lengths * swept * seconds / (math.pi * radius**2)
    places, which = line.scatter(random, expected * min(400 / max(expected.sum(), 1), 1))
    late, velocity, vigour = random.random(len(which)), line.velocities[which], vigour[which]
    is_bow, shares = pushes[which] > 0, random.uniform(0.15, 0.75, (len(which), 1))
    out = unit(line.normals[which] * (1, 1, 0)) * pushes[which, None]
    drift = np.where(is_bow[:, None], out * shares, 0.25 * shares * velocity)
    drift += random.normal(0, 0.03, velocity.shape) * speeds[which, None]
    return patches(
        places - velocity * ((1 - late) * seconds)[:, None],
        drift,
        radius * random.uniform(0.6, 1.4, len(which)),
        vigour * np.where(is_bow, 0.22, 0.6),
        start + late * seconds,
        (0.6 + vigour * np.where(is_bow, 1.6, 3.6)) * random.uniform(0.6, 1.4, len(which)),
    )


def of_impact(random: np.random.Generator, hit: Impact) -> Array:
    count = 8 + int(min(hit.radius * 400, 120))
    angle, far = random.uniform(0, 2 * np.pi, count), np.sqrt(random.random(count))
    out = np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) * far[:, None]
    strength = hit.hardness * min(hit.radius / 0.1, 1)
    return patches(
        hit.place + out * hit.crater,
        out * 0.12 * hit.speed,
        hit.crater * random.uniform(0.15, 0.3, count),
        np.full(count, 11 * strength / (count + 20)),
        hit.time + far * hit.opening,
        random.uniform(0.8, 2.4, count),
    )


class Foam:
    def __init__(self, plane: Plane, texels: int) -> None:
        self.crests, self._map = PingPong(plane.reduced(min(texels, 512)), 2), Field(plane.reduced(texels))
        self._patches = np.zeros(0, PATCH)

    def add(self, new: Array) -> None:
        self._patches = np.concatenate([self._patches, new])[-_MOST:]

    def step(self, height: Field, bed: Field, plane: Plane, wind: Array, now: float, seconds: float) -> None:
        drift, surf = wind * _WINDAGE * seconds, 0.0016 * float(np.linalg.norm(wind)) ** 1.5
        _CRESTS(
            self.crests,
            height=height,
            bed=bed,
            fading=(math.exp(-_FADING * seconds), _DRYING * seconds, plane.texel, surf),
            drift=drift / plane.texel * self.crests.now.size / plane.size,
        )
        self._patches = self._patches[now < self._patches["birth"] + 4 * self._patches["life"]]
        self._patches["place"] += drift

    def paint(
        self, plane: Plane, now: float, amount: float, windows: Windows | None, near: Field | None
    ) -> Field:
        """Patches that are too small for the map go in the windows' atlas, if it has them."""
        _FOAM(self._map, crests=self.crests.now, amount=amount)
        found = self._patches[self._patches["birth"] <= now]
        age = now - found["birth"]
        places = found["place"] + found["velocity"] * (-_SLOWING * np.expm1(-age / _SLOWING))[:, None]
        radii = found["radius"] * np.sqrt(1 + age)
        # A Gaussian holds its peak times its radius squared, which is kept where it has to be widened.
        held = (
            amount
            * found["density"]
            * (np.exp(-age / found["life"]) - math.exp(-4))
            * radii
            * found["radius"]
        )
        texel, left = plane.texel * plane.size[0] / self._map.size[0], np.ones(len(found), bool)

        def stamp(target: Field, chosen: Array, centres: Array, spacing: float, channel: int) -> None:
            wide = np.maximum(radii[chosen], 0.8 * spacing)
            spots.stamp(target, centres, wide / spacing, held[chosen].clip(0) / wide**2, channel)

        if windows and near:
            small = np.flatnonzero(found["radius"] < texel / 2)
            for window, _, inside in windows.levels_at(places[small], radii[small]):
                left[small[inside]] = False
                for level, first in windows.tiles_of(window):
                    nodes, reach = (
                        places[small[inside]] / level.spacing - level.low,
                        radii[small[inside]] / level.spacing,
                    )
                    fits = np.abs(nodes - level.size / 2).max(1) + 2.5 * reach + 4 < level.size[0] / 2
                    stamp(near, small[inside][fits], nodes[fits] + first + 0.5, level.spacing, 3)
        stamp(self._map, left, plane.uv(places[left]) * self._map.size, texel, 0)
        return self._map

    def state(self) -> dict[str, Array]:
        return {"crests": self.crests.now.read(), "patches": self._patches.copy()}

    def restore(self, state: State) -> None:
        self.crests.now.upload(state["crests"])
        self._patches = state["patches"].copy()
