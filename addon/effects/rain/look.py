"""The materials that show rain. One that builds on the artist's own is a copy of it."""

import bpy
import numpy as np

from ...arrays import Array
from ...blender import kinds
from ...blender.look import MaterialLook
from ...blender.read import units
from ...blender.write import images, materials
from ...nodes import chart, material, overlay
from ...nodes.builder import Out, Tree
from ...nodes.refraction import prepare_material
from . import nodes
from .effect import RainGlass

Material = bpy.types.Material


class _RainLook(MaterialLook[RainGlass]):
    def maps(self, t: Tree) -> dict[str, Out]:
        """Image nodes, by the names of the groups' inputs."""
        uv = chart.read_uv(t, self.effect.record.uv_suffix)
        slope, thickness = chart.read_map(
            uv, images.ensure_map(self.effect.record, "drops"), "Cubic", outputs=2
        )
        fog, droplets = (self.read_map(uv, name) for name in ("fog", "droplets"))
        return {"slope": slope, "thickness": thickness, "fog": fog, "droplets": droplets}

    def sync(self, scene: bpy.types.Scene) -> None:
        for node in self.group_nodes():
            overlay.set_input(node, "Scale", self.effect.drop_scale / units.metres(scene))

    def heights(self, values: Array) -> Array:
        return np.maximum(values[..., 3], 0) / 1000


class GlassLook(_RainLook):
    groups = nodes.rain_glass, nodes.wet_lens, nodes.rain_drops

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        return earlier or kinds.glass_slots(self.under) or materials.glass_slots(self.effect.object)

    def make_material(self, under: Material | None) -> Material:
        """Rain Glass, with the holes of the material that it replaces. A lens is wetted, not replaced."""
        if overlay.bending_node(under):
            return self._wet_lens(self.material_to_lay_on(under, "Wet"))
        if under and _holes(under):
            made = under.copy()
            made.name, t = "Rain Glass", Tree(made.node_tree)
            # Alpha is also how exporters say that glass is clear, so only next to none makes a hole.
            solid = Out(t, _holes(made)).ramp(0.01, 0.05)
            _replace_surface(t, t.group(nodes.rain_glass(), **self.maps(t), alpha=solid))
        else:
            colour = 0.7, 0.82, 0.9, 0.35
            made = material.new("Rain Glass", colour, lambda t: t.group(nodes.rain_glass(), **self.maps(t)))
        prepare_material(made)
        return made

    def _wet_lens(self, ours: Material) -> Material:
        t, dry = Tree(ours.node_tree), overlay.bending_node(ours)
        targets = [link.to_socket for link in dry.outputs[0].links]
        wet = t.group(nodes.wet_lens(), *(Out(t, socket) for socket in dry.outputs[:3]), **self.maps(t))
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
        overlay.lay(
            made, spec.id, spec.order, lambda t, dry: t.group(nodes.wet_surface(), dry, **self.maps(t))
        )
        return made


def _holes(owner: Material) -> bpy.types.NodeSocket | None:
    """The socket that feeds the material's Alpha."""
    shaders = (
        [n for n in owner.node_tree.nodes if n.type == "BSDF_PRINCIPLED"] if overlay.outputs(owner) else []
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
