"""Shows the prints that soles and tyres leave on clean ground."""

import bpy
import numpy as np

from ...blender.effect import Findings
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.records import PetrichorRecord
from ...blender.write import outputs
from ...blender.write.flights import Flights
from ...nodes import material
from ...nodes.builder import Out, Tree
from ...nodes.chart import store
from ...nodes.points import number

_REST = "petrichor_metres"


class _Stains(Flights):
    def draw(self, t: Tree, births: Out, now: Out, material: Out) -> Out:
        made = t.add(
            "GeometryNodeSeparateGeometry",
            births,
            number(t, "birth") < now + 1e-4,
            options={"domain": "FACE"},
        )
        made = store(t, made, "POINT", _REST, t.add("GeometryNodeInputPosition"), "FLOAT_VECTOR")
        return t.add("GeometryNodeSetMaterial", made, material=material)

    def give_material(self, obj: bpy.types.Object) -> None:
        def surface(t: Tree) -> Out:
            place, load = (
                t.add("ShaderNodeAttribute", options={"attribute_name": name}) for name in (_REST, "load")
            )
            patches = t.add("ShaderNodeTexNoise", place["Vector"], scale=28.0, detail=4.0, roughness=0.75)
            thickness = patches + 0.3 * load[2] - 0.67
            normal = t.add("ShaderNodeBump", distance=0.01, height=thickness)
            return t.add(
                "ShaderNodeBsdfPrincipled",
                roughness=0.6,
                ior=1.3,
                alpha=thickness.ramp(0.0, 0.1),
                normal=normal,
            )

        outputs.give_material(obj, material.new(obj.name, (0.8, 0.8, 0.8), surface))
        obj.visible_shadow = False


_STAINS = _Stains("Stains")


def show(record: PetrichorRecord, surface: Surface, findings: Findings) -> None:
    corners, seconds = findings["stains"], units.step_seconds(surface.scene)
    if len(corners):
        triangles = np.arange(len(corners)).reshape(-1, 3)
        _STAINS.show(record, corners, np.linalg.inv(surface.from_object), seconds, triangles)
    else:
        outputs.drop(record, _STAINS.name)
