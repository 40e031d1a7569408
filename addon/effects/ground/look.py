"""Shows tracks: by modifiers that shape the ground, and by a node group that materials can read."""

import bpy

from ... import compat
from ...arrays import Array
from ...blender import records
from ...blender.effect import Findings
from ...blender.look import ReplacingLook
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import images, materials
from ...nodes import edits
from ...text import say, sentences
from . import modifiers, nodes, track_nodes
from .effect import Footprints
from .sim import maps


class GroundLook(ReplacingLook[Footprints]):
    groups = nodes.snow, nodes.sand, nodes.mud

    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material:
        props = self.effect.props
        # The group is built again once the ground is laid out.
        return nodes.new_material(props.ground, props.tracks_group or self._build_tracks(1.0, 1.0))

    def remove(self, context: bpy.types.Context) -> None:
        """The group holds the images, so it has to go before they can."""
        group, self.effect.props.tracks_group = self.effect.props.tracks_group, None
        super().remove(context)
        records.discard(group)

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        props, record = self.effect.props, self.effect.record
        marks = modifiers.Marks(findings["tile_corners"], int(findings["tile_side"]), int(findings["margin"]))
        self._build_tracks(surface.metres, modifiers.attach(self.effect, surface, marks, is_live))
        modifiers.show_shelter(record, surface, findings)
        record.is_unmarked = not len(marks.corners)
        props.foot_width = float(findings["foot_width"]) / surface.metres
        self.sync(surface.scene)

    def sync(self, scene: bpy.types.Scene) -> None:
        props = self.effect.props
        is_adaptive = props.adaptive and compat.HAS_ADAPTIVE_SUBDIVISION
        modifiers.set_adaptive(self.effect.record, is_adaptive)
        if any(not nodes.KINDS[props.ground].made(node.node_tree) for node in self.group_nodes()):
            self.unshare()  # Snow's colours are no use to sand.
        for material in materials.ours(self.slot_list):
            nodes.fit_material(material, props.ground, props.tracks_group, units.metres(scene))
            nodes.show_under(
                material, next(each.original for each in self.slot_list if each.ours == material)
            )
            nodes.displace_in_shader(material, is_adaptive)

    def map_windows(self) -> Array | None:
        return modifiers.windows(self.effect.record)

    def warning(self) -> str:
        record, width = self.effect.record, self.effect.props.foot_width
        if 0 < width < 3 * record.texel:
            return say(
                "The narrowest foot is only {:.1f} texels wide, so its prints are lost or blurred. Raise "
                "the resolution, or put only the bodies that matter in Bodies",
                width / record.texel,
            )
        if record.baked and record.is_unmarked:
            remedy = record.unmarked_reason or say("Move a body down to it, or deepen the layer")
            return sentences(say("Nothing touched the ground"), remedy)
        return ""

    def _build_tracks(self, metres: float, lift: tuple[float, ...] | float) -> bpy.types.NodeTree:
        obj, props, record = self.effect.object, self.effect.props, self.effect.record
        found = {name: images.ensure_map(record, name) for name in maps.NAMES}
        scale = obj.matrix_world.to_scale()[:]
        group = props.tracks_group = track_nodes.build(
            record, found, props.depth * metres, metres, scale, lift
        )
        if group.name.endswith(record.uid):
            edits.name(group, f"Tracks of {obj.name}")
        return group
