"""The materials that show rain. One that builds on the artist's own is a copy of it."""

import bpy
import numpy as np

from ...arrays import Array
from ...blender import kinds
from ...blender.effect import Findings
from ...blender.look import MaterialLook
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import materials, traits
from ...errors import PetrichorError
from ...nodes import material, material_outputs, overlay
from ...nodes.builder import Out, Tree, Value
from ...nodes.group import Group
from ...nodes.refraction import prepare_material, use_thickness
from ...surface.state import part_of
from . import backdrop, drips, frost, nodes, reader
from .effect import RainGlass

Material = bpy.types.Material


class _RainLook(MaterialLook[RainGlass]):
    def wet(self, t: Tree, recipe: Group, *values: Value, **named: Value) -> Out:
        """Adds a group, and feeds it this surface's rain."""
        made = t.group(recipe(), *values, **named)
        maps = t.group(reader.ensure(self.effect.record))
        t.move_last(made.node)
        for name in [each.name for each in reader.OUTPUTS if each.name in made.node.inputs]:
            t.feed(made.node.inputs[name], maps[name])
        return made

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        record = self.effect.record
        if "texel" in findings:
            record.texel = float(findings["texel"]) / surface.metres
        if record.reader:
            atlas = part_of(findings, "atlas").items()
            reader.fit(
                record, {name: tuple(each.tolist()) if each.ndim else float(each) for name, each in atlas}
            )
        drips.show(record, findings, surface.scene)
        self.sync(surface.scene)

    def sync(self, scene: bpy.types.Scene) -> None:
        for node in [node for node in self.group_nodes() if "Scale" in node.inputs]:
            overlay.set_input(node, "Scale", self.effect.drop_scale / units.metres(scene))
        for entry in self.effect.record.outputs:
            for modifier in entry.object.modifiers if entry.object else ():
                modifier.show_render = modifier.show_viewport = self.effect.props.drips

    def check_export(self) -> None:
        if "cover" in self.effect.record.maps:
            raise PetrichorError(
                '"{}" is too wide for one map of its drops. Turn on Whole Maps, raise Drop Scale, and '
                "bake again",
                self.effect.object.name,
            )

    def heights(self, values: Array) -> Array:
        return np.maximum(values[..., 3], 0) / 1000


class GlassLook(_RainLook):
    groups = nodes.rain_glass, nodes.wet_lens, nodes.rain_drops, frost.window_frost

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        return earlier or kinds.glass_slots(self.under) or materials.glass_slots(self.effect.object)

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        """EEVEE takes solid glass for a ball or a slab."""
        is_chunky = float(findings.get("thickness", 0)) > 0.1 * np.ptp(surface.points, axis=0).min()
        areas = surface.triangles.areas
        for made in materials.ours(self.slot_list) if self.effect.props.solid else ():
            made.thickness_mode = "SPHERE" if is_chunky and areas.max() < 0.02 * areas.sum() else "SLAB"
        super().fit(surface, findings, is_live)

    def sync(self, scene: bpy.types.Scene) -> None:
        super().sync(scene)
        self.coat([nodes.rain_glass, nodes.wet_lens], frost.window_frost, "frost")
        props = self.effect.props
        narrowest = float(np.ptp(np.array(self.effect.object.bound_box), axis=0).min())
        backdrop.show(self.effect.record, scene, props.backdrop)
        for node in [node for node in self.group_nodes() if "Solid" in node.inputs]:
            overlay.set_input(node, "Solid", float(props.solid))
            overlay.set_input(node, "Depth", narrowest)
            use_thickness(node.outputs["Thickness"], props.solid)

    def make_material(self, under: Material | None) -> Material:
        """Rain Glass, with the holes of the material that it replaces. A lens is wetted, not replaced."""
        if overlay.bending_node(under):
            return self._wet_lens(self.material_to_lay_on(under, "Wet"))
        if under and _holes(under):
            made = under.copy()
            made.name, t = "Rain Glass", Tree(made.node_tree)
            # Alpha is also how exporters say that glass is clear, so only next to none makes a hole.
            solid = Out(t, _holes(made)).ramp(0.01, 0.05)
            _replace_surface(t, self.wet(t, nodes.rain_glass, alpha=solid))
        else:
            colour = 0.7, 0.82, 0.9, 0.35
            made = material.new("Rain Glass", colour, lambda t: self.wet(t, nodes.rain_glass))
        prepare_material(made)
        return made

    def _wet_lens(self, ours: Material) -> Material:
        t, dry = Tree(ours.node_tree), overlay.bending_node(ours)
        targets = [link.to_socket for link in dry.outputs[0].links]
        wet = self.wet(t, nodes.wet_lens, *(Out(t, socket) for socket in dry.outputs[:3]))
        overlay.mark(wet.node, self.effect.spec.id, self.effect.spec.order)
        t.finish((dry.location_absolute.x - 500, dry.location_absolute.y - 1200))
        for target in targets:
            t.feed(target, wet)
        return ours


class WetLook(_RainLook):
    groups = (nodes.wet_surface,)

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        """Left to itself it takes all but glass, which has rain of its own. A bake cannot take on more."""
        record, every = self.effect.record, materials.all_slots(self.effect.object)
        allowed = earlier if earlier and (record.baked or not record.takes_any_slot) else every
        glass = kinds.glass_slots(self.under) if record.takes_any_slot else []
        return [index for index in allowed if index not in glass] or allowed

    def make_material(self, under: Material | None) -> Material:
        made, spec = self.material_to_lay_on(under, "Wet"), self.effect.spec

        def build(t: Tree, dry: Out) -> Out:
            shader = self.wet(t, nodes.wet_surface, dry)
            traits.give(t, shader.node, {"Roughness": "Dry Roughness", "Soaks": "Soaks"}, doubts=True)
            t.move_last(shader.node)
            return shader

        overlay.lay(made, spec.id, spec.order, build)
        return made


def _holes(owner: Material) -> bpy.types.NodeSocket | None:
    """The socket that feeds the material's Alpha."""
    shaders = (
        [n for n in owner.node_tree.nodes if n.type == "BSDF_PRINCIPLED"]
        if material_outputs.with_surface(owner)
        else []
    )
    return next((link.from_socket for shader in shaders for link in shader.inputs["Alpha"].links), None)


def _replace_surface(t: Tree, shader: Out) -> None:
    """Lays the new nodes out where the output stood, and deletes those that no longer lead to it."""
    outputs = [node for node in t.tree.nodes if node.type == "OUTPUT_MATERIAL"]
    t.finish((outputs[0].location.x, outputs[0].location.y))
    for output in outputs:
        t.feed(output.inputs["Surface"], shader)
        output.location.x = shader.node.location.x + 260
    while idle := [n for n in t.tree.nodes if n.outputs and not any(out.is_linked for out in n.outputs)]:
        for node in idle:
            t.tree.nodes.remove(node)
    overlay.follow(t.tree)
