"""Feeds the simulation of a layer of snow, sand or mud."""

import dataclasses

import bpy
import numpy as np

from ...arrays import Array
from ...blender.effect import Dependencies, Findings, Senses, Spec
from ...blender.following import Follower
from ...blender.read import units
from ...blender.read.bodies import NearBodies
from ...blender.read.scene import SceneReader
from ...blender.read.surface import Surface
from ...strips import Strips
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Simulation
from ...surface.tiles import SIDE
from . import cover, prepass, shelter
from .scenery import Standing
from .settings import PetrichorFootprints
from .sim import presets
from .sim.columns import GroundSettings
from .sim.ground import Ground
from .sim.paged import PagedMap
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
        waits_for_maps=True,
        memory_bytes=178,
        disk_bytes=0.3,
        nanoseconds=(15, 100),
        other_maps=("compaction", "age"),
    )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> GroundSurface:
        return GroundSurface(self.object, depsgraph, self.resolution)

    def make_prepass(self, surface: Surface) -> prepass.FootPrepass | None:
        assert isinstance(surface, GroundSurface)

        def near_bodies(reader: SceneReader) -> NearBodies:
            return NearBodies(reader, surface, self.spec, self.object_props.bodies)

        def find_cover(standing: Standing) -> Array | None:
            sky = self.weather(surface.scene)
            return cover.find(surface, standing, sky.wind if sky else np.zeros(3))

        is_wanted = self.props.fit_map and surface.is_big
        return prepass.FootPrepass(surface, self.resolution, near_bodies, find_cover) if is_wanted else None

    def fit_defaults(self, surface: Surface) -> None:
        """Ground that faces every way is a planet."""
        normals = surface.triangles.normals[:, 0]
        self.props.own_gravity = bool((normals.min(0) < -0.5).all() and (normals.max(0) > 0.5).all())

    def read_settings(self, surface: Surface) -> GroundSettings:
        assert isinstance(surface, GroundSurface)
        names = [
            field.name
            for field in dataclasses.fields(GroundSettings)
            if field.name not in {"paging", "cover"}
        ]
        values = {name: getattr(self.props, name) for name in names}
        lengths = {name: values[name] * surface.metres for name in ("depth", *presets.LENGTHS)}
        if (sky := self.weather(surface.scene)) and (snowfall := sky.snowfall):
            if self.snow_depth() and surface.lift_axis is not None:
                lengths["depth"] = snowfall.depth
                surface.snow_log.note(surface.scene.frame_current, snowfall)
                # They must be found while the scene is being read.
                surface.snow_shares = surface.snow_shares or snowfall.find_shares(surface)
            if sky.snow and not values["fill_time"]:
                values["fill_time"] = snowfall.burying_seconds(lengths["depth"])
        return GroundSettings(**values | lengths, paging=surface.paging, cover=surface.get_cover)

    def is_weather_snow(self, scene: bpy.types.Scene) -> bool:
        return self.props.ground == "SNOW" and bool((sky := self.weather(scene)) and sky.snowfall)

    def snow_depth(self) -> float:
        return self.thickness() * (self.props.ground == "SNOW" and self.props.follow_weather)

    def thickness(self) -> float:
        return 0.0 if self.props.mesh_is_top else self.props.depth

    def make_simulation(self, chart: Chart, settings: GroundSettings) -> Ground:
        return Ground(chart, settings)

    def senses(self, settings: GroundSettings) -> Senses:
        return Senses(
            contact_distance=max(settings.contact_distance, 0.7 * settings.carry_distance),
            finger_height=settings.depth,
        )

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies(
            2 * self.props.depth, is_sheltered=bool(self.snow_depth()) and self.is_weather_snow(scene)
        )

    def final_maps(self, simulation: Simulation[GroundSettings]) -> dict[str, Strips]:
        assert isinstance(simulation, Ground)
        return simulation.area.archive.final_maps() if isinstance(simulation.area, PagedMap) else {}

    def findings(self, surface: Surface, simulation: Simulation[GroundSettings], is_live: bool) -> Findings:
        assert isinstance(simulation, Ground) and isinstance(surface, GroundSurface)
        snow, layer = surface.snow_log.findings(surface.scene), simulation.area.layer
        depth = float(snow.get("depth", self.props.depth * surface.metres))
        feet = [
            prepass.foot_width(body, surface.triangles, depth) for body in simulation.visitors.bodies.values()
        ]
        found = snow | {
            "margin": np.array(layer.maps.margin),
            "foot_width": np.array(min(filter(None, feet), default=0.0)),
            "clods": simulation.clods.births(),
            "gravity": simulation.clods.gravity,
            "stains": simulation.stains.corners(),
        }
        for name in ("clods", "stains"):
            found[name]["birth"] -= self.run_up * units.step_seconds(surface.scene)
        if isinstance(simulation.area, PagedMap):
            return found | self._paged_findings(surface, simulation, simulation.area, is_live)
        marked = layer.marked.tiles.all if is_live else layer.marked
        return found | {
            **(shelter.findings(surface) if surface.snow_shares else {}),
            "tile_corners": marked.corners,
            "tile_side": np.array(marked.tiles.side),
        }

    def _paged_findings(
        self, surface: GroundSurface, simulation: Ground, area: PagedMap, is_live: bool
    ) -> Findings:
        assert surface.paging
        texel, marks, found = surface.paging.texel, area.marked(), {}
        if surface.cover is not None:
            found["cover"] = surface.cover[..., None].astype(np.float16)
            found["cover_marks"] = cover.marks(surface.cover, surface.extent)
        side = SIDE * texel
        if is_live and len(surface.visited):
            marks, side = np.concatenate([marks, surface.visited[:, :2]]), max(side, surface.visited[0, 2])
        return found | {
            "paging": np.array([texel, *surface.paging.extent]),
            "longest_side": np.array(area.longest_side()),
            "marks": marks,
            "mark_side": np.array(side),
            "mark_places": simulation.terrain().on_floor(marks),
        }
