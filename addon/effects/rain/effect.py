"""Feeds the rain's simulation, for a pane or for an opaque surface."""

import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...arrays import Array
from ...blender import kinds
from ...blender.effect import Dependencies, Senses, Sky, Spec
from ...blender.following import Follower
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import images, materials
from ...errors import PetrichorError
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Simulation
from ...text import say, sentences
from . import wind
from .settings import PetrichorRain
from .sim import water
from .sim.classic import ClassicRain
from .sim.settings import ClassicSettings, Mask, RainSettings
from .sim.simulation import Rain

Settings = RainSettings | ClassicSettings

_COARSEST = 0.0012  # m: the texel at which most drops still show
_MELTING = 0.2  # the share of snow that stays on glass, as water
_SHELTER_SIDE = 32  # texels
_PLAIN = ("rate", "gusts", "drying_time", "wetness", "wander", "fog", "fog_time", "droplets", "droplet_time")


class RainGlass(Follower[PetrichorRain, Settings]):
    spec = Spec(
        id="RAIN",
        number=1,
        label="Rain Glass",
        icon="MATFLUID",
        add_operator="add_rain_glass",
        order=50,
        settings_name="rain",
        settings_type=PetrichorRain,
        also_reads=("lens",),
        ignores=("surface_scale",),
        unwrap=Unwrap.ONE_SIDE,
        needs_raytracing=True,
        marks_at_rest=False,
        export_map="drops",
        is_sparse=True,
        memory_bytes=135,
        disk_bytes=4.8,
    )
    own_scale = "glass_scale"  # the setting

    @property
    def drop_scale(self) -> float:
        return float(self.props.drop_scale * getattr(self.props, self.own_scale))

    @property
    def slots(self) -> list[int] | None:
        return materials.chosen_slots(self.object, self.record.slots)

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Surface:
        fronts = (other.front(depsgraph) for other in kinds.effects_on(self.object))
        front = next((each for each in fronts if each is not None), None)
        return Surface(self.object, depsgraph, self.spec.unwrap, self.resolution, self.slots, front)

    def fit_defaults(self, surface: Surface) -> None:
        """Drops are of real size, unless so many of them would pass the limit."""
        props, grid = self.props, surface.layout.grid
        crowding = surface.triangles.areas.sum() * water.DROPS_A_SQUARE_METRE / water.MAX_DROPS
        scale = math.ceil(math.sqrt(8 * crowding)) if crowding > 1 else 1
        if kinds.shares_settings(self):
            setattr(props, self.own_scale, scale / props.drop_scale)
            return
        longest = np.ptp(grid.islands.reshape(-1, 2, 2), axis=1).max() * grid.texel
        props.drop_scale, props.drop_size = scale, max(0.014 * longest, 0.004) / surface.metres

    def read_settings(self, surface: Surface) -> Settings:
        props, metres, scene = self.props, surface.metres, surface.scene
        sky = None if props.classic else self.weather(scene)
        mask = (lambda: _mask(surface, props, sky)) if props.mask_group or props.mask_image or sky else None
        if props.classic:
            size = props.drop_size * metres
            return ClassicSettings(props.coverage, size, props.lifetime, props.irregularity, props.seed, mask)
        air = np.array(props.wind) * metres + wind.at(
            np.linalg.inv(surface.from_world)[:3, 3], scene, surface.depsgraph
        )
        plain = {name: getattr(props, name) for name in _PLAIN} | {"gusts": props.gusts * metres}
        if sky:
            rate, air = sky.rain + _MELTING * sky.snow, air + sky.wind
            plain |= {"rate": rate, "gusts": sky.gusts, "wetness": props.wetness * min(rate, 1.0)}
        return RainSettings(
            **plain,
            advancing=props.advancing_angle,
            receding=props.receding_angle,
            wind=tuple(surface.from_world[:3, :3] @ air / metres),
            slipstream=props.slipstream * metres,
            touch_distance=props.touch_distance * metres,
            thickness=surface.layout.thickness,
            scale=self.drop_scale,
            seed=props.seed,
            loop=props.loop,
            mask=mask,
        )

    def make_simulation(self, chart: Chart, settings: Settings) -> Simulation[Any]:
        return Rain(chart, settings) if isinstance(settings, RainSettings) else ClassicRain(chart, settings)

    def senses(self, settings: Settings) -> Senses:
        if isinstance(settings, ClassicSettings):
            return Senses(finger_height=0.0)
        return Senses(settings.touch_distance + settings.thickness, finger_height=0.0, laps=1 + settings.loop)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies(3 * self.props.touch_distance, wind.fields(scene))

    def advice(self, scene: bpy.types.Scene) -> str:
        """What to do if the map is too coarse for real drops."""
        excess = self.record.texel * units.metres(scene) / (_COARSEST * self.drop_scale)
        if self.props.classic or excess <= 1:
            return ""
        wanted = 2 ** math.ceil(math.log2(self.resolution * excess))
        return sentences(
            say("Small drops are finer than this map"),
            say("For a close view, raise Resolution to {}", wanted) if wanted <= 8192 else "",
            say("To see drops from afar, raise Drop Scale"),
        )


class WetSurface(RainGlass):
    spec = replace(
        RainGlass.spec,
        id="WET",
        number=9,
        label="Wet Surface",
        icon="MOD_FLUIDSIM",
        add_operator="add_wet_surface",
        order=60,
        ignores=("glass_scale",),
        needs_raytracing=False,
    )
    own_scale = "surface_scale"


def _mask(surface: Surface, props: PetrichorRain, sky: Sky | None) -> Mask:
    obj, corners, group, image = surface.object, surface.triangles.uv, props.mask_group, props.mask_image
    weights = surface.weights(group) if group else np.ones(corners.shape[:2])
    if not image:
        return Mask(weights, corners, _shelter_image(surface, sky) if sky else np.ones((1, 1)))
    if sky:
        points, normals = (
            each.reshape(-1, 3) for each in (surface.triangles.points, surface.triangles.normals)
        )
        weights = weights * sky.exposure(surface, points, normals).reshape(-1, 3)
    uv = surface.own_uv()
    if uv is None or not np.ptp(uv, axis=1).any():
        raise PetrichorError(
            '"{}" has no UVs to lay the mask image by. Unwrap it, or use a vertex group', obj.name
        )
    return Mask(weights, uv, images.brightness(image))


def _shelter_image(surface: Surface, sky: Sky) -> Array:
    """Over the surface's map, from points that are strewn on it."""
    triangles, random, side = surface.triangles, np.random.default_rng(0), _SHELTER_SIDE
    chosen = random.choice(len(triangles.areas), 16 * side**2, p=triangles.areas / triangles.areas.sum())
    shares = random.dirichlet((1, 1, 1), len(chosen))[:, :, None]
    points, normals, uv = (
        (each[chosen] * shares).sum(1) for each in (triangles.points, triangles.normals, triangles.uv)
    )
    texel = (uv * side).astype(int).clip(0, side - 1) @ (1, side)
    counts, sums = (
        np.bincount(texel, each, side**2) for each in (None, sky.exposure(surface, points, normals))
    )
    return np.where(counts, sums / counts.clip(1), sums.sum() / counts.sum()).reshape(side, side)
