"""Feeds the water's simulation."""

import dataclasses
import math
from typing import Any

import bpy
import numpy as np

from ...arrays import Array, unit
from ...blender.effect import Dependencies, Findings, Spec
from ...blender.following import shelter_image
from ...blender.read import digest, mesh, units
from ...blender.read.surface import Surface
from ...errors import PetrichorError
from ...surface.chart import GUTTER, Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Simulation
from ..waves.effect import Ripples
from ..waves.settings import PetrichorRipples
from . import ice
from .floating import riding
from .sim.plane import unevenness
from .sim.settings import WaterSettings
from .sim.shores import DEEP
from .sim.water import Water

_FLAT = 0.01  # the share of its longer side by which water may stray from a plane
_SHELTER_SIDE = 96
_SWELL = 0.15  # the same, where modifiers such as Ocean have raised a flat mesh
_WITH_BANKS, _OUTDOORS = 3.0, 7.9  # m along its longer side
_BREEZES = (10, 100), (1.2, 2.0)  # m/s, by that side
_FINE_ENOUGH = 0.016  # m: larger texels than these need windows
_RINGS_SIDE, _RINGS_TEXEL = 5.0, 0.0045  # m: beyond both, rain's rings are on a tile


def _side(surface: Surface) -> float:
    return (max(surface.layout.grid.size) - 2 * GUTTER) * surface.layout.grid.texel


class WaterRipples(Ripples[WaterSettings]):
    spec = Spec(
        id="WATER",
        number=3,
        label="Water Ripples",
        icon="MOD_OCEAN",
        add_operator="add_ripples",
        add_arguments={"medium": "WATER"},
        order=20,
        settings_name="ripples",
        settings_type=PetrichorRipples,
        ignores=("speed", "wobble", "classic"),
        unwrap=Unwrap.HEIGHT_FIELD,
        displaces=True,
        is_liquid=True,
        needs_raytracing=True,
        marks_at_rest=False,
        uses_halo_particles=True,
        memory_bytes=270,
        disk_bytes=2.0,
        nanoseconds=(12, 220),
        other_maps=("foam", "caustics"),
    )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Surface:
        surface, own = super().make_surface(depsgraph), mesh.mesh_of(self.object)
        uneven = unevenness(surface.triangles.points)
        if _FLAT < uneven < _SWELL and own.polygons:
            uneven = unevenness(mesh.points_of(own)[mesh.triangles_of(own)].astype(float))
        if uneven > _FLAT or len(surface.layout.grid.islands) > 1:
            raise PetrichorError(
                'Water needs a flat surface, and "{}" is curved. Add ripples as a Membrane instead, '
                "which runs on any mesh",
                self.object.name,
            )
        return surface

    def fit_defaults(self, surface: Surface) -> None:
        """Deep for every wave that the map holds. What is large is taken to be outdoors."""
        side = _side(surface)
        breeze = round(float(np.interp(side, *_BREEZES)), 1) * (side > _OUTDOORS)
        self.props.depth = max(float(np.ptp(surface.points, axis=0).max()) / 4, 1.0) / surface.metres
        self.props.breeze, self.props.wet_band = (
            breeze / surface.metres,
            side > _WITH_BANKS,
        )

    def read_settings(self, surface: Surface) -> WaterSettings:
        props, scene, side, texel = self.props, surface.scene, _side(surface), surface.layout.grid.texel
        sky, way = self.weather(scene), props.breeze_direction
        own_wind = props.breeze * surface.metres * np.array([math.cos(way), math.sin(way), 0])
        wind = sky.wind if sky and props.breeze else own_wind
        families = (
            obj for each in riding.floats(scene) for obj in (each.object, *each.object.children_recursive)
        )
        settings = WaterSettings(
            spray=props.spray,
            foam=props.foam,
            wind=tuple((surface.from_world[:3, :3] @ wind / surface.metres).round(6).tolist()),
            floats=tuple(sorted(obj.name_full for obj in families)),
            is_wide=side > _OUTDOORS and texel > _FINE_ENOUGH,
            has_rings=side > _RINGS_SIDE and texel > _RINGS_TEXEL and (bool(sky) or self._can_have("rain")),
            fetch=max(side, min(4 * side, 50)) * self._can_have("breeze"),
            thickness=surface.layout.thickness,
            depth=props.depth * surface.metres,
            viscosity=props.viscosity * 1e-6,
            tension=props.surface_tension * 1e-3,
            substeps=props.substeps,
            loop=(scene.frame_end - scene.frame_start + 1) * props.loop,
            frame_seconds=units.step_seconds(scene),
            # Once a floor may be using the map, it must go on existing.
            caustics=props.caustics or "caustics" in self.record.maps,
            light=self.light(surface) if props.caustics else None,
            **self.common_settings() | self._weathered(surface),
        )
        return ice.frozen(settings, sky, self.coldest(scene))

    def _can_have(self, name: str) -> bool:
        """In any frame."""
        return bool(getattr(self.props, name)) or digest.is_keyed(self.object, self.props.path_from_id(name))

    def findings(self, surface: Surface, simulation: Simulation[WaterSettings], is_live: bool) -> Findings:
        assert isinstance(simulation, Water)
        found = simulation.findings()
        found["spray"]["birth"] -= self.run_up * units.step_seconds(surface.scene)
        return found | {"to_object": np.linalg.inv(surface.from_object) @ simulation.plane.to_surface}

    def _weathered(self, surface: Surface) -> dict[str, Any]:
        sky = self.weather(surface.scene)
        if not sky:
            return {}
        sky.exposure(surface)  # It must be found while the scene is being read.
        return {"rain": sky.rain, "shelter": lambda: shelter_image(surface, sky, _SHELTER_SIDE)}

    def make_simulation(self, chart: Chart, settings: WaterSettings) -> Water:
        return Water(chart, settings)

    def for_still(self, settings: WaterSettings) -> WaterSettings:
        return dataclasses.replace(settings, loop=0)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        lamps = [self._lamp(scene)] * self.props.caustics
        return Dependencies(0.0, lamps, bool(self.weather(scene)), stale_depth=DEEP)

    def _lamp(self, scene: bpy.types.Scene) -> bpy.types.Object | None:
        lights = {obj: obj.data for obj in scene.objects if not obj.hide_render}
        suns = {obj: data.energy for obj, data in lights.items() if isinstance(data, bpy.types.SunLight)}
        return self.props.light or max(suns, key=suns.__getitem__, default=None)

    def light(self, surface: Surface) -> Array:
        """The way that light travels, in surface space: the chosen lamp's, the strongest sun's, or down."""
        lamp = self._lamp(surface.scene)
        if not lamp:
            return -surface.layout.axes[0]
        matrix = surface.from_world @ np.array(lamp.evaluated_get(surface.depsgraph).matrix_world)
        return -unit(matrix[:3, 2] if isinstance(lamp.data, bpy.types.SunLight) else matrix[:3, 3])
