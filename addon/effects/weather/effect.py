"""Feeds the weather's simulation. An empty carries its bake, and the scene has its settings."""

import functools
from typing import cast

import bpy
import numpy as np

from ...blender.effect import Findings, Senses, SimulatedEffect, Sky, Spec
from ...blender.read import units
from ...blender.read.surface import Surface
from ...errors import PetrichorError
from ...surface.chart import Chart
from ...surface.simulation import Simulation
from ...surface.state import nested
from ...text import say
from . import exposure
from .region import Region, Survey
from .settings import PetrichorWeather
from .sim import air, puddles, shelter, snow, wetting
from .sim.simulation import Weather, WeatherSettings
from .statics import LeftOut

SCENE = "petrichor_scene"  # a custom property of the empty
_UNEVENNESS = 0.007  # m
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
    def left_out(self) -> LeftOut:
        return LeftOut(self.props.leave_out)

    def _checked_props(self) -> PetrichorWeather:
        props = self.props
        for name in ("rate", "wind", "gusts", "pace", "snow_depth", "puddles"):
            if not (np.abs(getattr(props, name)) < _LARGEST).all():
                raise PetrichorError(
                    "The weather's {} is not a number, or is far too large. Set it again, or mend its driver",
                    say(props.bl_rna.properties[name].name),
                )
        return props

    def outside_settings(self, scene: bpy.types.Scene) -> list[bpy.types.PropertyGroup]:
        return [self.props]

    def sky(self) -> Sky:
        props, metres = self._checked_props(), units.metres(self.scene)
        wind, gusts = np.array([*props.wind[:2], 0]) * metres, props.gusts * metres
        shears = shelter.shears(shelter.lean(wind[:2], self.is_snow), shelter.spread(gusts, self.is_snow))
        return Sky(
            rain=props.rate * (not self.is_snow),
            snow=props.rate * self.is_snow,
            wind=wind,
            gusts=gusts,
            burying_seconds=functools.partial(wetting.snow_seconds, snow=max(props.rate * props.pace, 1e-9)),
            is_snowy=self.is_snow,
            find_exposure=lambda surface: exposure.of_surface(surface, shears, self.left_out),
            exposure_at=lambda depsgraph, place: exposure.at(depsgraph, place, shears, self.left_out),
        )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Region:
        return Region(self.object, depsgraph)

    def make_prepass(self, surface: Surface) -> Survey:
        assert isinstance(surface, Region)
        return Survey(surface, self.left_out, self.resolution)

    def read_settings(self, surface: Surface) -> WeatherSettings:
        assert isinstance(surface, Region)
        props, metres, camera = self._checked_props(), surface.metres, surface.scene.camera
        return WeatherSettings(
            site=lambda: surface.site,
            is_snow=self.is_snow,
            rate=props.rate,
            wind=(props.wind[0] * metres, props.wind[1] * metres),
            gusts=props.gusts * metres,
            mean_wind=(float(surface.mean_wind[0]), float(surface.mean_wind[1])),
            pace=props.pace,
            snow_depth=props.snow_depth * metres,
            seed=props.seed,
            camera=np.array(camera.evaluated_get(surface.depsgraph).matrix_world, float) if camera else None,
        )

    def make_simulation(self, chart: Chart, settings: WeatherSettings) -> Weather:
        return Weather(settings)

    def senses(self, settings: WeatherSettings) -> Senses:
        return Senses(contact_distance=0.0)

    def findings(self, surface: Surface, simulation: Simulation[WeatherSettings], is_live: bool) -> Findings:
        """All that is the same in every frame."""
        assert isinstance(surface, Region)
        site, props, rate = surface.site, self.props, surface.heaviest
        found = {
            "origin": surface.origin,
            "width": np.array(surface.width),
            "shears": site.shelter.shears,
            "mean_wind": surface.mean_wind,
            "heaviest": np.array(rate),
            "movers": np.array([obj.name_full for obj in surface.rows], str),
            "rows": np.array(list(surface.rows.values()), int),
            "shelter": shelter.atlas(site.shelter.tops, shelter.EMPTY),
            "falling": air.falling(rate, self.is_snow, props.seed),
        }
        if self.is_snow:
            still, depth = surface.still, max(props.snow_depth * surface.metres, snow.LEAST_DEPTH)
            cover = snow.cover(still.points, still.snowy, site.shelter, surface.origin, depth, props.seed)
            lying = dict(zip(("points", "triangles", "shares"), cover, strict=True))
            return found | nested(lying=lying) | surface.riding
        flood = puddles.flood_map(site.tops, surface.width, surface.origin, _UNEVENNESS, props.seed)
        return found | {
            "flood": shelter.atlas(flood, (3.0, 1.0, shelter.EMPTY, 1.0)),
            "splashes": air.splashes(rate, props.seed),
            "drips": air.drips(site, props.seed),
        }
