"""Shows tracks: by modifiers that shape the ground, and by a node group that materials can read."""

from pathlib import Path

import bpy

from ... import compat
from ...arrays import Array
from ...bake import actions, checkpoint
from ...bake.cache import folders, links
from ...blender import records
from ...blender.effect import Findings
from ...blender.look import ReplacingLook
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import materials, outputs
from ...colours import in_working_space
from ...nodes import edits, material_outputs, overlay
from ...text import say, sentences
from . import clods, modifiers, nodes, page_files, snowfall, stains, track_nodes
from .effect import Footprints
from .page_nodes import Facts


class GroundLook(ReplacingLook[Footprints]):
    groups = nodes.snow, nodes.sand, nodes.mud, nodes.snow_over_ground

    @property
    def builds_on_material(self) -> bool:
        return not self.effect.record.replaces_material

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        """The weather's snow lies over a material that the ground keeps."""
        own = super().choose_slots(earlier)
        return own or (materials.all_slots(self.effect.object) if self._wants_snow_over() else [])

    def _wants_snow_over(self) -> bool:
        """Tells whether to lay the weather's snow on it. A material that reads the tracks shades its own."""
        effect = self.effect
        if not any(map(effect.is_weather_snow, effect.object.users_scene)):
            return False
        theirs = set(materials.shown(effect.object)) - materials.ours(self.slot_list)
        return not any(
            node.node_tree == effect.props.tracks_group
            for each in theirs
            for node in overlay.group_nodes(each)
        )

    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material:
        props = self.effect.props
        props.tracks_group = props.tracks_group or track_nodes.placeholder(self.effect.record)
        if (
            under
            and not self.effect.record.replaces_material
            and material_outputs.tree_of(under) == under.node_tree
        ):
            spec, made = self.effect.spec, self.material_to_lay_on(under, "Snowy")
            overlay.lay(made, spec.id, spec.order, lambda t, dry: nodes.lay_snow(t, dry, props.tracks_group))
            return made
        return nodes.new_material(props.ground, props.tracks_group)

    def retimed(self, context: bpy.types.Context) -> None:
        snowfall.follow_bake(self.effect.record)

    def remove(self, context: bpy.types.Context) -> None:
        """The group holds the images, so it has to go before they can."""
        group, self.effect.props.tracks_group = self.effect.props.tracks_group, None
        super().remove(context)
        records.discard(group)

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        props, record = self.effect.props, self.effect.record
        if "paging" in findings:
            facts = modifiers.attach_pages(self.effect, surface, findings, is_live)
            self._build_tracks(surface, findings, facts.lift, facts)
            record.texel, record.is_unmarked = facts.paging.texel / surface.metres, not len(findings["marks"])
        else:
            marks = modifiers.Marks(
                findings["tile_corners"], int(findings["tile_side"]), int(findings["margin"])
            )
            self._build_tracks(
                surface, findings, modifiers.attach(self.effect, surface, marks, findings, is_live)
            )
            record.is_unmarked = not len(marks.corners)
        clods.show(record, surface, findings, props.ground)
        stains.show(record, surface, findings)
        props.foot_width = float(findings["foot_width"]) / surface.metres
        if not record.replaces_material and bool(self.slot_list) != self._wants_snow_over():
            actions.apply_again(bpy.context, self.effect)
        self.sync(surface.scene)

    def sync(self, scene: bpy.types.Scene) -> None:
        props = self.effect.props
        is_adaptive = props.adaptive and compat.HAS_ADAPTIVE_SUBDIVISION
        modifiers.set_adaptive(self.effect.record, is_adaptive)
        if self.effect.record.replaces_material and any(
            not nodes.KINDS[props.ground].made(node.node_tree) for node in self.group_nodes()
        ):
            self.unshare()  # Snow's colours are no use to sand.
        for material in materials.ours(self.slot_list):
            nodes.fit_material(material, props.ground, props.tracks_group, units.metres(scene))
            nodes.show_under(
                material, next(each.original for each in self.slot_list if each.ours == material)
            )
            nodes.displace_in_shader(material, is_adaptive)
        colours = (node.inputs["Color"].default_value[:3] for node in self.group_nodes())  # type: ignore[attr-defined]
        colour = next(colours, in_working_space(nodes.colour_of(props.ground)))
        for entry in self.effect.record.outputs:
            if obj := outputs.own(self.effect.record, entry):
                nodes.tint(obj, colour)

    def _paged_findings(self) -> Findings | None:
        folder = links.folder_in_use(self.effect.record)
        is_paged = folder and "pages" in self.effect.record.maps
        return checkpoint.read_arrays(folder / folders.FINDINGS) if is_paged else None

    def other_maps(self) -> list[str]:
        return list(self.effect.spec.other_maps)

    def map_reader(self, folder: Path, side: int) -> page_files.Reader | None:
        findings, frames = self._paged_findings(), self.effect.record.frames
        lies_on_mesh = not self.effect.props.mesh_is_top
        return page_files.Reader(folder, frames, findings, side, lies_on_mesh) if findings else None

    def map_windows(self, size: tuple[int, int]) -> Array | None:
        findings = self._paged_findings()
        return (
            page_files.map_window(findings, size) if findings else modifiers.windows(self.effect.record, size)
        )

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

    def _build_tracks(
        self,
        surface: Surface,
        findings: Findings,
        lift: tuple[float, ...] | float,
        facts: Facts | None = None,
    ) -> None:
        obj, props, record, metres = self.effect.object, self.effect.props, self.effect.record, surface.metres
        scale, depth = obj.matrix_world.to_scale()[:], float(findings.get("depth", props.depth * metres))
        shape = track_nodes.Shape(
            depth, metres, scale, lift, not props.mesh_is_top, bool(self.effect.snow_depth())
        )
        group = props.tracks_group = track_nodes.build(record, shape, facts)
        if group.name.endswith(record.uid):
            edits.name(group, f"Tracks of {obj.name}")
