"""Feeds the rain's simulation, for a pane or for an opaque surface."""

import functools
import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...bake import estimates
from ...blender import kinds
from ...blender.effect import Dependencies, Findings, Senses, Sky, Spec
from ...blender.following import Follower
from ...blender.read import digest, units
from ...blender.read.surface import Surface
from ...blender.write import materials
from ...nodes import group
from ...strips import Strips
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Simulation
from ...surface.state import nested
from ...text import say, sentences
from . import backdrop, drips, freezing, masks, reader, wind
from . import surface as surfaces
from .settings import PetrichorRain
from .sim.classic import ClassicRain
from .sim.frost import Frost
from .sim.settings import ClassicSettings, FrostSettings, RainSettings
from .sim.simulation import Rain
from .sim.wide import WideRain
from .surface import CameraPrepass, RainSurface

Settings = RainSettings | ClassicSettings

_COARSEST = 0.00126  # m: the texel at which most drops still show
_OF_THE_LOOK = "solid", "backdrop", "drips"  # settings
_PLAIN = ("rate", "gusts", "drying_time", "wetness", "wander", "fog", "fog_time", "droplets", "droplet_time")


def has_begun(effect: kinds.AnyEffect, rate: float, follows_weather: bool) -> float:
    """A rate that is 0 throughout means that the rain is over, and a keyed one that it is yet to come."""
    is_keyed = digest.is_keyed(effect.object, f"petrichor.{effect.spec.settings_name}.rate")
    return min(rate, 1.0) if follows_weather or is_keyed else 1.0


def shutter_seconds(scene: bpy.types.Scene) -> float:
    return scene.render.use_motion_blur * scene.render.motion_blur_shutter * units.step_seconds(scene)


def _frost_of(simulation: Simulation[Settings]) -> Frost | None:
    return simulation.frost if isinstance(simulation, Rain | WideRain) else None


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
        ignores=("surface_scale", *_OF_THE_LOOK),
        unwrap=Unwrap.ONE_SIDE,
        needs_raytracing=True,
        marks_at_rest=False,
        export_map="drops",
        other_maps=("fog", "droplets", "film"),
        steady_map="drops",
        memory_bytes=210,
        disk_bytes=0.6,
        nanoseconds=(6, 100),
    )
    own_scale = "glass_scale"  # the setting
    is_glass = True

    @property
    def drop_scale(self) -> float:
        return float(self.props.drop_scale * getattr(self.props, self.own_scale))

    @property
    def slots(self) -> list[int] | None:
        return materials.chosen_slots(self.object, self.record.slots)

    def _simulated_slots(self, depsgraph: bpy.types.Depsgraph) -> list[int] | None:
        """Where paint meets glass, both effects work out the same drops on both, so that those cross."""
        every = [each.slots for each in kinds.effects_on(self.object) if isinstance(each, RainGlass)]
        if len(every) > 1 and all(every) and surfaces.share_an_edge(self.object, depsgraph, *every):
            return sorted({*every[0], *every[1]})
        return self.slots

    def wants_whole_maps(self) -> bool:
        """As the artist's own image nodes do, and the materials of release 0.1.0."""
        entry = self.record.maps.get("drops")
        if self.props.whole_maps or not entry or not entry.images:
            return self.props.whole_maps
        users = bpy.data.user_map(subset=entry.images, value_types={"MATERIAL", "NODETREE", "TEXTURE"})
        return any(not group.key_of(user).startswith("Drops ") for each in users.values() for user in each)

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> RainSurface:
        fronts = (other.front(depsgraph) for other in kinds.effects_on(self.object))
        front = next((each for each in fronts if each is not None), None)
        scale = None if self.props.classic or self.wants_whole_maps() else self.drop_scale
        return RainSurface(
            self.object, depsgraph, self.resolution, self._simulated_slots(depsgraph), front, scale
        )

    def make_prepass(self, surface: Surface) -> CameraPrepass | None:
        assert isinstance(surface, RainSurface)
        return CameraPrepass(surface) if surface.is_wide else None

    def texels(self) -> float:
        return 2.0 * self.resolution**2 if "cover" in self.record.maps else super().texels()

    def fit_defaults(self, surface: Surface) -> None:
        props, grid = self.props, surface.layout.grid
        if not kinds.shares_settings(self):
            longest = np.ptp(grid.islands.reshape(-1, 2, 2), axis=1).max() * grid.texel
            props.drop_size = max(0.014 * longest, 0.004) / surface.metres
        if self.is_glass:
            own = (
                RainSurface(self.object, surface.depsgraph, self.resolution, self.slots, None, None)
                if kinds.shares_settings(self)
                else surface
            )
            assert isinstance(own, RainSurface)
            props.solid = own.solid_thickness() > 0
            props.backdrop = backdrop.is_needed(surface.scene, self.object)

    def read_settings(self, surface: Surface) -> Settings:
        assert isinstance(surface, RainSurface)
        props, metres, scene = self.props, surface.metres, surface.scene
        sky = None if props.classic else self.weather(scene)
        is_masked = props.mask_group or props.mask_image or sky
        mask = functools.cache(lambda: masks.read(surface, props, sky)) if is_masked else None
        film = None if self.is_glass else float(not sky)  # The weather gives its own.
        if props.classic:
            size = props.drop_size * metres
            return ClassicSettings(
                props.coverage, size, props.lifetime, props.irregularity, props.seed, mask, film
            )
        air = np.array(props.wind) * metres + wind.at(
            np.linalg.inv(surface.from_world)[:3, 3], scene, surface.depsgraph
        )
        plain: dict[str, Any] = {name: getattr(props, name) for name in _PLAIN} | {
            "gusts": props.gusts * metres
        }
        if sky:
            plain, air = plain | {"rate": sky.rate_on_glass, "gusts": sky.gusts}, air + sky.wind
        liquid = freezing.liquid_share(freezing.amount(props, sky))
        plain |= {name: plain[name] * liquid for name in ("rate", "wetness", "droplets")}
        return RainSettings(
            **plain,
            has_begun=has_begun(self, plain["rate"], bool(sky)),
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
            shutter=shutter_seconds(scene),
            film=film,
            frost=self._frost(surface, sky),
            plan=surface.plan,
            shown=functools.partial(surface.in_slots, slots) if (slots := self.slots) else None,
        )

    def _frost(self, surface: Surface, sky: Sky | None) -> FrostSettings | None:
        props = self.props
        if not self.is_glass or not freezing.is_possible(props, sky, self.coldest(surface.scene)):
            return None
        mask = (
            functools.partial(masks.read, surface, props, None)
            if props.mask_group or props.mask_image
            else None
        )
        return FrostSettings(freezing.amount(props, sky), props.frost_time, tuple(surface.up.tolist()), mask)

    def make_simulation(self, chart: Chart, settings: Settings) -> Simulation[Any]:
        if isinstance(settings, ClassicSettings):
            return ClassicRain(chart, settings)
        if settings.plan:
            estimates.check_memory(
                self.spec, (settings.plan.size[0] + chart.size[0] // 2, settings.plan.side)
            )
        return WideRain(chart, settings) if settings.plan else Rain(chart, settings)

    def final_maps(self, simulation: Simulation[Settings]) -> dict[str, Strips]:
        frost = _frost_of(simulation)
        return (simulation.final_maps if isinstance(simulation, WideRain) else {}) | (
            frost.final_maps if frost else {}
        )

    def findings(self, surface: Surface, simulation: Simulation[Settings], is_live: bool) -> Findings:
        assert isinstance(surface, RainSurface)
        rain = simulation.rain if isinstance(simulation, WideRain) else simulation
        found = drips.findings(
            surface, rain.drips if isinstance(rain, Rain) else np.zeros((0, 4)), self.run_up
        )
        if self.is_glass:
            found["thickness"] = np.array(surface.solid_thickness())
        if plan := surface.plan:
            seconds = units.step_seconds(surface.scene) * (
                not self.props.loop
            )  # Streams would not come round.
            found |= {"texel": np.array(plan.texel)} | nested(
                atlas=reader.parameters(plan, self.drop_scale, seconds)
            )
        if (frost := _frost_of(simulation)) and frost.repeats is not None:
            found |= nested(atlas={reader.FERN_REPEATS: np.append(frost.repeats, 0)})
        return found

    def senses(self, settings: Settings) -> Senses:
        if isinstance(settings, ClassicSettings):
            return Senses(finger_height=0.0)
        return Senses(settings.touch_distance + settings.thickness, finger_height=0.0, laps=1 + settings.loop)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        is_sheltered = not self.props.classic and bool(self.weather(scene))
        return Dependencies(3 * self.props.touch_distance, wind.fields(scene), is_sheltered)

    def advice(self, scene: bpy.types.Scene) -> str:
        """What to do if frost has melted, or the map is too coarse for real drops."""
        if self.is_glass and self.props.frost and not freezing.amount(self.props, self.weather(scene)):
            return say("The weather is too warm for frost. Lower its Temperature, or turn off Follow Weather")
        excess = self.record.texel * units.metres(scene) / (_COARSEST * self.drop_scale)
        if self.props.classic or excess <= 1:
            return ""
        wanted = 2 ** math.ceil(math.log2(self.resolution * excess))
        remedy = say("For a close view, raise Resolution to {}", wanted) if wanted <= 8192 else ""
        return sentences(say("Small drops are finer than this map"), remedy)


class WetSurface(RainGlass):
    spec = replace(
        RainGlass.spec,
        id="WET",
        number=9,
        label="Wet Surface",
        icon="MOD_FLUIDSIM",
        add_operator="add_wet_surface",
        order=60,
        ignores=("glass_scale", *_OF_THE_LOOK),
        needs_raytracing=False,
    )
    own_scale = "surface_scale"
    is_glass = False
