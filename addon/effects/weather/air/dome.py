"""Shapes round the camera that stand for all the air out to the horizon. Their objects measure in metres.

Cycles drops a volume from a ray that meets no face of it, so they lie just within the camera's clip end.
"""

import bpy
import numpy as np

from ....blender.read import units
from ....nodes.builder import Out, Tree
from ....nodes.chart import joined, store, switch
from ....nodes.group import Socket
from ....nodes.view import View

GEOMETRY = Socket("Geometry", "Geometry", "The table of points")
MATERIAL = Socket("Material", "Material", "For what is drawn")
NO_POINTS = np.zeros(0, [("place", "f4", 3)])
DENSITY = 20.0  # of a shell, in a metre
PARAMETER = "Density"  # of a volume's material, in the scene's units

_MOST_DEPTH = 12.0  # a shell's optical depth
_DEPTH = "petrichor_depth"  # on a shell's inner face: its optical depth
_ROOM = _MOST_DEPTH / DENSITY + 0.1  # m that a shell may take
FARTHEST, _IN_VIEWPORT = 3000.0, 450.0  # m


class Dome:
    def __init__(self, t: Tree) -> None:
        self._t, view = t, View(t)
        clip_end = t.mix(view.exists, FARTHEST, view.length("Clip End"))
        most = t.mix(t.add("GeometryNodeIsViewport"), FARTHEST, _IN_VIEWPORT)
        self.eye = view.eye
        self.radius = t.math("MAXIMUM", t.math("MINIMUM", clip_end * 0.99 - _ROOM, most), 1.0)
        self.way = t.add("GeometryNodeInputPosition")
        sphere, (x, y, z) = t.add("GeometryNodeMeshUVSphere", 48, 40), self.way.parts()
        # Its rings crowd at the horizon, where the depth of air changes fastest.
        way = t.vector(x, y, z * (z * z + 0.03)).unit()
        self.sphere = t.add("GeometryNodeSetPosition", sphere, position=way)

    def _sphere(self, radius: Out, depth: Out | None = None) -> Out:
        t = self._t
        sphere = (
            store(t, t.add("GeometryNodeFlipFaces", self.sphere), "POINT", _DEPTH, depth)
            if depth
            else self.sphere
        )
        return t.add("GeometryNodeSetPosition", sphere, position=self.eye + self.way * radius)

    def shell(self, depth: Out) -> Out:
        """Returns two spheres that are so far apart as to have an optical depth, a field of `way`."""
        depth, radius = depth.mapped(0.0, _MOST_DEPTH, 0.0, _MOST_DEPTH), self.radius + 0.05
        thickness = self._t.math("MAXIMUM", depth / DENSITY, self.radius * 1e-6)
        return joined(self._t, self._sphere(radius, depth), self._sphere(radius + thickness))

    def skin(self, depth: Out | None = None) -> Out:
        """Returns one sphere outside any shell. `depth` is for a material of `as_deep`."""
        return self._sphere(self.radius + _ROOM, depth)

    def shown(self, geometry: Out, made_of: Out, is_on: Out) -> Out:
        """Returns it as an instance, which View All passes over."""
        t = self._t
        geometry = t.add(
            "GeometryNodeSetShadeSmooth", t.add("GeometryNodeSetMaterial", geometry, material=made_of)
        )
        return switch(t, "GEOMETRY", is_on, None, t.add("GeometryNodeGeometryToInstance", geometry))


def as_deep(t: Tree, surface: Out) -> Out:
    """Makes a surface as opaque as its shell is."""
    depth = t.add("ShaderNodeAttribute", options={"attribute_name": _DEPTH})[2]
    return t.mix(t.math("EXPONENT", -depth), surface, t.add("ShaderNodeBsdfTransparent"))


def keep_out_of_the_way(obj: bpy.types.Object, scene: bpy.types.Scene) -> None:
    obj.scale = (1 / units.metres(scene),) * 3
    obj.display_type, obj.lineart.usage = "BOUNDS", "EXCLUDE"
    obj.hide_probe_volume = obj.hide_probe_sphere = obj.hide_probe_plane = True
