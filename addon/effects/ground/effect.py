"""Footprints: a layer of snow, sand or mud."""

import dataclasses
from typing import Any

import numpy as np

from ... import compat
from ...arrays import Array
from ...bake.effects.base import Effect
from ...blender import records
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import images, materials
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...text import say
from . import modifiers as refine
from . import nodes as ground
from . import prepass, track_nodes
from .sim import maps, presets
from .sim.columns import GroundSettings
from .sim.layer import Ground
from .terrain import Terrain


class Footprints(Effect):
    label = "Footprints"
    fit = Unwrap.HEIGHT_FIELD
    displaced = True
    memory_bytes, disk_bytes = 178, 0.3

    def dress(self, obj: Any, **options: Any) -> None:
        props = obj.petrichor.footprints
        if options["replace_material"] or not any(slot.material for slot in obj.material_slots):
            # The group is built again once the ground is laid out.
            group = props.tracks_group or _build_tracks(obj, 1.0, 1.0)
            materials.assign(obj, ground.new_material(props.ground, group))

    def undress(self, obj: Any, scene: Any) -> None:
        """The group holds the images, so it has to go before they can."""
        props, made = obj.petrichor.footprints, materials.ours(obj)
        group, props.tracks_group = props.tracks_group, None
        materials.restore(obj)
        records.discard(*made, group)

    def surface(self, obj: Any, depsgraph: Any) -> Terrain:
        return Terrain(obj, depsgraph)

    def survey(self, surface: Terrain) -> prepass.ContactPrepass | None:
        is_wanted = surface.object.petrichor.footprints.fit_map and prepass.is_big(surface)
        return prepass.ContactPrepass(surface) if is_wanted else None

    def suit(self, surface: Surface, scene: Any) -> None:
        """Ground that faces every way is a planet."""
        normals = surface.triangles.normals[:, 0]
        is_round = (normals.min(0) < -0.5).all() and (normals.max(0) > 0.5).all()
        surface.object.petrichor.footprints.own_gravity = bool(is_round)

    def settings(self, surface: Surface, scene: Any) -> GroundSettings:
        props, metres = surface.object.petrichor.footprints, units.metres(scene)
        values = {field.name: getattr(props, field.name) for field in dataclasses.fields(GroundSettings)}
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
        feet = [prepass.foot_width(body, surface.triangles, depth) for body in simulation.visitors.values()]
        marked = simulation.marked.tiles.all if is_live else simulation.marked
        return {
            "tile_corners": marked.corners,
            "tile_side": np.array(marked.tiles.side),
            "margin": np.array(simulation.margin),
            "foot_width": np.array(min(filter(None, feet), default=0.0)),
        }

    def displace(self, surface: Terrain, findings: dict[str, Array], scene: Any, is_live: bool) -> None:
        obj, metres = surface.object, units.metres(scene)
        props = obj.petrichor.footprints
        layer = 0.0 if props.mesh_is_top else props.depth * metres
        marks = refine.Marks(findings["tile_corners"], int(findings["tile_side"]), int(findings["margin"]))
        _build_tracks(obj, metres, refine.attach(surface, images.of(obj, "height"), marks, layer, is_live))
        records.of(obj).is_unmarked = not len(marks.corners)
        props.foot_width = float(findings["foot_width"]) / metres

    def sync(self, obj: Any, scene: Any) -> None:
        props = obj.petrichor.footprints
        is_adaptive = props.adaptive and compat.HAS_ADAPTIVE_SUBDIVISION
        refine.set_adaptive(obj, is_adaptive)
        for material in materials.ours(obj):
            ground.fit_material(material, props.ground, props.tracks_group, units.metres(scene))
            ground.displace_in_shader(material, is_adaptive)

    def warning(self, obj: Any) -> str:
        width, texel = obj.petrichor.footprints.foot_width, records.of(obj).texel
        if not 0 < width < 3 * texel:
            is_unmarked = records.of(obj).baked and records.of(obj).is_unmarked
            return "Nothing touched the ground. Move a body down to it, or deepen the layer" * is_unmarked
        return say(
            "The narrowest foot is only {:.1f} texels wide, so its prints are lost or blurred. Raise "
            "the resolution, or put only the bodies that matter in Bodies",
            width / texel,
        )


def _build_tracks(obj: Any, metres: float, lift: tuple[float, ...] | float) -> Any:
    props, uid = obj.petrichor.footprints, records.of(obj).uid
    found = {name: images.of(obj, name) for name in maps.NAMES}
    scale = tuple(obj.matrix_world.to_scale())
    group = props.tracks_group = track_nodes.build(uid, found, props.depth * metres, metres, scale, lift)
    if group.name.endswith(uid):
        group.name = f"Tracks of {obj.name}"
    return group
