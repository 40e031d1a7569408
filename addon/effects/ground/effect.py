"""Feeds the simulation of a layer of snow, sand or mud."""

import dataclasses

import bpy
import numpy as np

from ...blender.effect import Dependencies, Findings, Senses, Sky, Spec
from ...blender.following import Follower
from ...blender.read.surface import Surface
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.rainfall import Exposure
from ...surface.simulation import Simulation
from . import prepass, shelter
from .settings import PetrichorFootprints
from .sim import presets
from .sim.columns import GroundSettings
from .sim.layer import Ground
from .surface import GroundSurface


class Footprints(Follower[PetrichorFootprints, GroundSettings]):
    spec = Spec(
        id="FOOTPRINTS",
        number=2,
        label="Footprints",
        icon="MOD_DYNAMICPAINT",
        add_operator="add_footprints",
        order=10,
        settings_name="footprints",
        settings_type=PetrichorFootprints,
        unwrap=Unwrap.HEIGHT_FIELD,
        displaces=True,
        memory_bytes=178,
        disk_bytes=0.3,
    )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> GroundSurface:
        return GroundSurface(self.object, depsgraph, self.resolution)

    def make_prepass(self, surface: Surface) -> prepass.ContactPrepass | None:
        assert isinstance(surface, GroundSurface)
        is_wanted = self.props.fit_map and prepass.is_big(surface)
        return prepass.ContactPrepass(surface, self.resolution) if is_wanted else None

    def fit_defaults(self, surface: Surface) -> None:
        """Ground that faces every way is a planet."""
        normals = surface.triangles.normals[:, 0]
        self.props.own_gravity = bool((normals.min(0) < -0.5).all() and (normals.max(0) > 0.5).all())

    def read_settings(self, surface: Surface) -> GroundSettings:
        values = {field.name: getattr(self.props, field.name) for field in dataclasses.fields(GroundSettings)}
        lengths = {name: values[name] * surface.metres for name in ("depth", *presets.LENGTHS)}
        if (sky := self.weather(surface.scene)) and sky.snow and not values["fill_time"]:
            values["fill_time"] = sky.burying_seconds(lengths["depth"])
        self._exposure(surface)  # It must be found while the scene is being read.
        return GroundSettings(**values | lengths)

    def _snowy_sky(self, scene: bpy.types.Scene) -> Sky | None:
        """The weather, if this layer is its snow."""
        sky = self.weather(scene)
        return sky if sky and sky.is_snowy and self.props.ground == "SNOW" and self.thickness() else None

    def _exposure(self, surface: Surface) -> Exposure | None:
        sky = self._snowy_sky(surface.scene)
        return sky.exposure(surface) if sky and surface.lift_axis is not None else None

    def thickness(self) -> float:
        return 0.0 if self.props.mesh_is_top else self.props.depth

    def make_simulation(self, chart: Chart, settings: GroundSettings) -> Ground:
        return Ground(chart, settings)

    def senses(self, settings: GroundSettings) -> Senses:
        return Senses(contact_distance=settings.contact_distance, finger_height=settings.depth)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies(2 * self.props.depth, is_sheltered=bool(self._snowy_sky(scene)))

    def findings(self, surface: Surface, simulation: Simulation[GroundSettings], is_live: bool) -> Findings:
        assert isinstance(simulation, Ground) and isinstance(surface, GroundSurface)
        depth = self.props.depth * surface.metres
        feet = [
            prepass.foot_width(body, surface.triangles, depth) for body in simulation.sample_bodies.values()
        ]
        marked = simulation.marked.tiles.all if is_live else simulation.marked
        exposure = self._exposure(surface)
        return {
            **(shelter.findings(surface, exposure, depth) if exposure else {}),
            "tile_corners": marked.corners,
            "tile_side": np.array(marked.tiles.side),
            "margin": np.array(simulation.margin),
            "foot_width": np.array(min(filter(None, feet), default=0.0)),
        }
