"""Shapes round the camera that stand for all the air out to the horizon. Their objects measure in metres.

Cycles drops a volume from a ray that meets no face of it, so they lie just within the camera's clip end.
"""

from collections.abc import Callable

import bpy

from ....nodes import material
from ....nodes.builder import Out, Tree
from ....nodes.chart import joined, store, switch
from ....nodes.group import Socket
from ....nodes.view import View

GEOMETRY = Socket("Geometry", "Geometry", "The table of points")
MATERIAL = Socket("Material", "Material", "For what is drawn")
DENSITY = 20.0  # of a shell, in a metre
MOST_DEPTH = 16.0  # a shell's optical depth

_DEPTH = "petrichor_depth"  # on a shell's inner face: its optical depth
_FARTHEST, _IN_VIEWPORT = 3000.0, 450.0  # m


class Dome:
    def __init__(self, t: Tree) -> None:
        self._t, view = t, View(t)
        clip_end = t.mix(view.exists, _FARTHEST, view.length("Clip End"))
        most = t.mix(t.add("GeometryNodeIsViewport"), _FARTHEST, _IN_VIEWPORT)
        room = 2 * MOST_DEPTH / DENSITY + 0.2  # for two shells
        self.eye = view.eye
        self.radius = t.math("MAXIMUM", t.math("MINIMUM", clip_end * 0.99 - room, most), 1.0)
        self.way = t.add("GeometryNodeInputPosition")
        sphere, (x, y, z) = t.add("GeometryNodeMeshUVSphere", 48, 40), self.way.parts()
        # Its rings crowd at the horizon, where the depth of air changes fastest.
        way = t.vector(x, y, z * (z * z + 0.03)).unit()
        self.sphere = t.add("GeometryNodeSetPosition", sphere, position=way)

    def shell(self, depth: Out, is_outer: bool = False) -> Out:
        """Returns two spheres that are so far apart as to have this optical depth, which is a field of `way`."""
        t = self._t
        depth = depth.mapped(0.0, MOST_DEPTH, 0.0, MOST_DEPTH)
        radius = self.radius + 0.05 + is_outer * (MOST_DEPTH / DENSITY + 0.1)
        inner = store(t, t.add("GeometryNodeFlipFaces", self.sphere), "POINT", _DEPTH, depth)
        thickness = t.math("MAXIMUM", depth / DENSITY, self.radius * 1e-6)
        spheres = (
            t.add("GeometryNodeSetPosition", sphere, position=self.eye + self.way * reach)
            for sphere, reach in ((inner, radius), (self.sphere, radius + thickness))
        )
        return joined(t, *spheres)

    def shown(self, geometry: Out, made_of: Out, is_on: Out) -> Out:
        """Returns it as an instance, which View All and the selection's outline pass over."""
        t = self._t
        geometry = t.add(
            "GeometryNodeSetShadeSmooth", t.add("GeometryNodeSetMaterial", geometry, material=made_of)
        )
        return switch(t, "GEOMETRY", is_on, None, t.add("GeometryNodeGeometryToInstance", geometry))


def new_material(
    name: str, volume: Callable[[Tree], Out], surface: Callable[[Tree], Out] | None = None
) -> bpy.types.Material:
    """EEVEE cannot draw a thin volume, so it takes the surface if there is one, as opaque as the shell."""

    def outputs(t: Tree) -> None:
        t.place(
            "ShaderNodeOutputMaterial", None, volume(t), options={"target": "CYCLES" if surface else "ALL"}
        )
        if surface:
            depth = t.add("ShaderNodeAttribute", options={"attribute_name": _DEPTH})[2]
            shader = t.mix(t.math("EXPONENT", -depth), surface(t), t.add("ShaderNodeBsdfTransparent"))
            t.place("ShaderNodeOutputMaterial", shader, options={"target": "EEVEE"})

    made = material.with_outputs(name, (0.8, 0.8, 0.8, 0.0), outputs)
    made.surface_render_method, made.volume_intersection_method = "BLENDED", "ACCURATE"
    if hasattr(getattr(made, "cycles", None), "homogeneous_volume"):  # Blender 5 finds that out itself.
        made.cycles.homogeneous_volume = True  # type: ignore[attr-defined]
    return made


def keep_out_of_the_way(obj: bpy.types.Object) -> None:
    obj.display_type, obj.lineart.usage = "BOUNDS", "EXCLUDE"
    obj.hide_probe_volume = obj.hide_probe_sphere = obj.hide_probe_plane = True
