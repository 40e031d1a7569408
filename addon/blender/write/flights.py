"""Points that a bake throws or drops, as a child object that follows its playback."""

from dataclasses import dataclass

import bpy

from ...arrays import Array
from ...nodes import points
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket
from ...props import owner
from ..read.mesh import mesh_of
from ..records import PetrichorRecord
from . import curves, outputs, playback


@dataclass(frozen=True)
class Flights:
    """Drawn as streaks, unless a subclass draws them otherwise."""

    name: str
    opacity: float = 1.0
    shutter: float = 0.0  # seconds of motion that a streak shows

    def draw(self, t: Tree, births: Out, now: Out, material: Out) -> Out:
        flying, velocity = points.fly(t, births, now, t.parameter("Share", 1.0))
        size = points.number(t, "size")
        return t.group(points.streaks(), flying, velocity, size, self.opacity, self.shutter, material)

    def give_material(self, obj: bpy.types.Object) -> None:
        outputs.give_material(obj, points.new_material(obj.name))
        points.only_for_the_camera(obj)
        points.set_motion_blur(obj, False)

    def _recipe(self, record: PetrichorRecord, seconds: float) -> Group:
        def body(t: Tree, inputs: Out) -> list[Out]:
            """What leaves one surface."""
            now = t.parameter(playback.FRAMES_IN, 0.0) * t.parameter("Seconds", seconds)
            return [self.draw(t, inputs["Geometry"], now, inputs["Material"])]

        geometry = Socket("Geometry", "Geometry", "The table of points")
        inputs = [geometry, Socket("Material", "Material", "For what is drawn")]
        return Group(f"{self.name} {record.uid}", "Geometry", 1, inputs, [geometry], body)

    def show(
        self,
        record: PetrichorRecord,
        births: Array,
        to_object: Array,
        seconds: float,
        triangles: Array | None = None,
    ) -> bpy.types.Object:
        """`births` are in an upright space of metres. The bake's frames are so many `seconds` apart."""
        obj = outputs.show(record, self.name, births, self._recipe(record, seconds).rebuilt(), triangles)
        obj.matrix_parent_inverse = to_object.T.tolist()
        if not mesh_of(obj).materials:
            self.give_material(obj)
            curves.drive(obj, "hide_render", "hidden", hidden=(owner(record), "hide_render"))
        return obj
