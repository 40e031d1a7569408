"""Footprints: a layer of snow, sand or mud."""

import dataclasses
from typing import Any

import numpy as np

from ... import compat
from ...arrays import Array
from ...gpu.chart import Chart
from ...nodes import ground, tracks
from ...scene import images, materials, record, refine, space, survey
from ...scene.islands import Fit
from ...scene.surface import Surface
from ...scene.terrain import Terrain
from ...sim.ground import maps, presets
from ...sim.ground.columns import GroundSettings
from ...sim.ground.layer import Ground
from .base import Effect


class Footprints(Effect):
    label = "Footprints"
    fit = Fit.LAYER
    displaced = True
    memory_bytes, disk_bytes = 178, 0.3

    def dress(self, obj: Any, **options: Any) -> None:
        given = obj.petrichor.footprints
        if options["replace_material"] or not any(slot.material for slot in obj.material_slots):
            # The group is built again once the ground is laid out.
            group = given.tracks_group or _build_tracks(obj, 1.0, 1.0)
            materials.assign(obj, ground.new_material(given.ground, group))

    def undress(self, obj: Any, scene: Any) -> None:
        """The group holds the images, so it has to go before they can."""
        given, made = obj.petrichor.footprints, materials.ours(obj)
        group, given.tracks_group = given.tracks_group, None
        materials.restore(obj)
        record.discard(*made, group)

    def surface(self, obj: Any, depsgraph: Any) -> Terrain:
        return Terrain(obj, depsgraph)

    def survey(self, surface: Terrain) -> survey.Survey | None:
        is_wanted = surface.object.petrichor.footprints.fit_map and survey.is_big(surface)
        return survey.Survey(surface) if is_wanted else None

    def suit(self, surface: Surface, scene: Any) -> None:
        """Ground that faces every way is a planet."""
        normals = surface.patch.normals[:, 0]
        is_round = (normals.min(0) < -0.5).all() and (normals.max(0) > 0.5).all()
        surface.object.petrichor.footprints.own_gravity = bool(is_round)

    def settings(self, surface: Surface, scene: Any) -> GroundSettings:
        given, metres = surface.object.petrichor.footprints, space.metres(scene)
        values = {field.name: getattr(given, field.name) for field in dataclasses.fields(GroundSettings)}
        return GroundSettings(
            **values | {name: values[name] * metres for name in ("depth", *presets.LENGTHS)}
        )

    def simulation(self, chart: Chart, settings: GroundSettings) -> Ground:
        return Ground(chart, settings)

    def reach(self, settings: GroundSettings) -> float:
        return settings.reach

    def finger_height(self, settings: GroundSettings) -> float:
        return settings.depth

    def farthest(self, obj: Any) -> float:
        return float(2 * obj.petrichor.footprints.depth)

    def findings(self, surface: Terrain, simulation: Ground, is_live: bool = False) -> dict[str, Array]:
        depth = surface.object.petrichor.footprints.depth * surface.metres
        feet = [survey.foot_width(body, surface.patch, depth) for body in simulation.visitors.values()]
        marked = simulation.marked.tiles.all if is_live else simulation.marked
        return {
            "tile_corners": marked.corners,
            "tile_side": np.array(marked.tiles.side),
            "margin": np.array(simulation.margin),
            "foot_width": np.array(min(filter(None, feet), default=0.0)),
        }

    def displace(self, surface: Terrain, findings: dict[str, Array], scene: Any, is_live: bool) -> None:
        obj, metres = surface.object, space.metres(scene)
        given = obj.petrichor.footprints
        layer = 0.0 if given.mesh_is_top else given.depth * metres
        marks = refine.Marks(findings["tile_corners"], int(findings["tile_side"]), int(findings["margin"]))
        _build_tracks(obj, metres, refine.attach(surface, images.of(obj, "height"), marks, layer, is_live))
        record.of(obj).is_unmarked = not len(marks.corners)
        given.foot_width = float(findings["foot_width"]) / metres

    def sync(self, obj: Any, scene: Any) -> None:
        given = obj.petrichor.footprints
        is_adaptive = given.adaptive and compat.HAS_ADAPTIVE_SUBDIVISION
        refine.set_adaptive(obj, is_adaptive)
        for material in materials.ours(obj):
            ground.fit_material(material, given.ground, given.tracks_group, space.metres(scene))
            ground.displace_in_shader(material, is_adaptive)

    def warning(self, obj: Any) -> str:
        width, texel = obj.petrichor.footprints.foot_width, record.of(obj).texel
        if not 0 < width < 3 * texel:
            is_unmarked = record.of(obj).baked and record.of(obj).is_unmarked
            return "Nothing touched the ground. Move a body down to it, or deepen the layer" * is_unmarked
        return (
            f"The narrowest foot is only {width / texel:.1f} texels wide, so its prints are lost or blurred. "
            "Raise the resolution, or put only the bodies that matter in Bodies"
        )


def _build_tracks(obj: Any, metres: float, lift: tuple[float, ...] | float) -> Any:
    given, uid = obj.petrichor.footprints, record.of(obj).uid
    found = {name: images.of(obj, name) for name in maps.NAMES}
    scale = tuple(obj.matrix_world.to_scale())
    group = given.tracks_group = tracks.build(uid, found, given.depth * metres, metres, scale, lift)
    if group.name.endswith(uid):
        group.name = f"Tracks of {obj.name}"
    return group
