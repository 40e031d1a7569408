"""Feeds the weather's simulation. An empty carries its bake, and the scene has its settings."""

import functools
from typing import cast

import bpy
import numpy as np

from ...arrays import Array
from ...blender.effect import Dependencies, Findings, Senses, SimulatedEffect, Sky, Snowfall, Spec
from ...blender.read import digest, units
from ...blender.read.surface import Surface
from ...errors import PetrichorError
from ...surface.chart import Chart
from ...surface.simulation import Simulation
from ...text import say
from . import exposure, findings, roles, views
from .region import Region, Survey
from .roles import LeftOut
from .settings import USUAL_TEMPERATURES, PetrichorWeather, has_temperature
from .sim import snowpack
from .sim.simulation import Weather, WeatherSettings
from .sim.snowfield import Fall
from .sim.ways import Ways

SCENE = "petrichor_scene"  # a custom property of the empty
_LARGEST = 1e6  # of any setting


class SceneWeather(SimulatedEffect[PetrichorWeather, WeatherSettings]):
    spec = Spec(
        id="WEATHER",
        number=7,
        label="Weather",
        icon="OUTLINER_DATA_VOLUME",
        add_operator="add_weather",
        order=55,
        settings_name="weather",
        settings_type=PetrichorWeather,
        on_mesh=False,
        on_scene=True,
        set_before_adding=("leave_out",),
        ignores=("haze", "overcast", "lightning", "viewport_amount"),
        takes_touches=False,
        needs_raytracing=True,
        export_map="",
        memory_bytes=40,
        disk_bytes=0.6,
        nanoseconds=(30, 150),
    )

    @property
    def scene(self) -> bpy.types.Scene:
        return self.object.get(SCENE) or bpy.context.scene

    @property
    def props(self) -> PetrichorWeather:
        return cast(PetrichorWeather, self.scene.path_resolve("petrichor.weather"))

    @property
    def resolution_holder(self) -> PetrichorWeather:  # type: ignore[override]
        return self.props

    @property
    def is_snow(self) -> bool:
        return self.props.kind == "SNOW"

    @property
    def temperature(self) -> float:
        props = self.props
        return props.temperature if has_temperature(props) else USUAL_TEMPERATURES[props.kind]

    @property
    def left_out(self) -> LeftOut:
        return LeftOut(self.props.leave_out)

    def _checked_props(self) -> PetrichorWeather:
        props = self.props
        for name in (
            "rate",
            "wind",
            "gusts",
            "pace",
            "snow_depth",
            "puddles",
            "start_wetness",
            "temperature",
        ):
            if not (np.abs(getattr(props, name)) < _LARGEST).all():
                raise PetrichorError(
                    "The weather's {} is not a number, or is far too large. Set it again, or mend its driver",
                    say(props.bl_rna.properties[name].name),
                )
        return props

    def outside_settings(self, scene: bpy.types.Scene) -> list[bpy.types.PropertyGroup]:
        return [self.props]

    def _start_depth(self) -> float:
        """Returns the metres of snow if this frame were the first. A rate keyed from 0 is yet to begin."""
        is_to_come = not self.props.rate and digest.is_keyed(self.scene, "petrichor.weather.rate")
        return self.props.snow_depth * units.metres(self.scene) * (self.is_snow and not is_to_come)

    def _snowfall(self, snow: float, wind: Array, gusts: float, ways: Ways) -> Snowfall:
        props = self.props
        fall = Fall.of(props.snow_depth * units.metres(self.scene), wind, gusts, self.temperature, props.seed)
        return Snowfall(
            depth=fall.depth,
            start_depth=self._start_depth(),
            conditions=(props.rate, self.temperature, props.pace),
            history=snowpack.history,
            burying_seconds=functools.partial(snowpack.burying_seconds, snow=max(snow * props.pace, 1e-9)),
            find_shares=lambda surface: exposure.snow_on(surface, ways, self.left_out, fall),
        )

    def sky(self) -> Sky:
        props, metres = self._checked_props(), units.metres(self.scene)
        wind, gusts = np.array([*props.wind[:2], 0]) * metres, props.gusts * metres
        ways = Ways.of_shot(wind[None, :2], np.ones(1), gusts, self.is_snow)
        snow = props.rate * self.is_snow * snowpack.snow_share(self.temperature)
        return Sky(
            rain=props.rate - snow,
            snow=snow,
            wind=wind,
            gusts=gusts,
            temperature=self.temperature,
            snowfall=self._snowfall(snow, wind, gusts, ways) if self.is_snow else None,
            find_exposure=lambda surface: exposure.of_surface(surface, ways, self.left_out),
            exposure_at=lambda depsgraph, place: exposure.at(depsgraph, place, ways, self.left_out),
        )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Region:
        return Region(self.object, depsgraph)

    def make_prepass(self, surface: Surface) -> Survey:
        assert isinstance(surface, Region)
        return Survey(surface, self.left_out, self.resolution)

    def read_settings(self, surface: Surface) -> WeatherSettings:
        assert isinstance(surface, Region)
        props, metres, scene = self._checked_props(), surface.metres, surface.scene
        return WeatherSettings(
            site=lambda: surface.surveyed.site,
            is_snow=self.is_snow,
            rate=props.rate,
            wind=(props.wind[0] * metres, props.wind[1] * metres),
            gusts=props.gusts * metres,
            mean_wind=(float(surface.mean_wind[0]), float(surface.mean_wind[1])),
            pace=props.pace,
            snow_depth=self._start_depth(),
            temperature=self.temperature,
            seed=props.seed,
            start_wetness=props.start_wetness,
            has_puddles=props.puddles > 0,
            now=scene.frame_current * units.step_seconds(scene),
            eye=views.eye(scene, surface.depsgraph, surface.from_world),
            cameras=() if surface.is_surveyed else views.of_frame(scene, surface.depsgraph),
        )

    def make_simulation(self, chart: Chart, settings: WeatherSettings) -> Weather:
        return Weather(settings)

    def senses(self, settings: WeatherSettings) -> Senses:
        return Senses(contact_distance=0.0)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        chosen = ((obj, roles.chosen(obj)) for obj in bpy.data.objects if obj.is_property_set("petrichor"))
        given = [(obj, role) for obj, role in chosen if role != "AUTO"]
        return Dependencies(objects=[obj for obj, _ in given], choices=[role for _, role in given])

    def findings(self, surface: Surface, simulation: Simulation[WeatherSettings], is_live: bool) -> Findings:
        assert isinstance(surface, Region) and isinstance(simulation, Weather)
        return findings.gather(surface, simulation, self.props)
