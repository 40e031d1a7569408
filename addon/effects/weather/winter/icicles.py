"""Shows icicles."""

import bpy
from bpy.types import NodeTree, Object

from ....blender.effect import Findings
from ....blender.read.mesh import mesh_of
from ....blender.records import PetrichorRecord
from ....blender.write import outputs
from ....nodes import material, refraction
from ....nodes.builder import Out, Tree
from ....nodes.chart import named, switch
from ....nodes.group import Socket
from ..maps import Maps
from ..sim import table

NAME = "Icicles"
INPUTS = [Socket("Material", "Material", "For the ice")]

_RIPPLE = 0.01  # m, whatever an icicle's size


def icicles(t: Tree, maps: Maps, inputs: Out) -> Out:
    grown = maps.texel(table.ICE).parts()[2]
    mesh = t.add("GeometryNodeSetPosition", inputs["Geometry"], offset=named(t, "lift") * grown)
    mesh = t.add("GeometryNodeSetMaterial", mesh, material=inputs["Material"])
    return switch(t, "GEOMETRY", grown > 0.02, None, mesh)


def _new_material() -> bpy.types.Material:
    def surface(t: Tree) -> Out:
        place, geometry = t.add("ShaderNodeTexCoord")["Object"], t.add("ShaderNodeNewGeometry")
        lumps = t.add("ShaderNodeTexNoise", place, scale=35.0, detail=0.0)
        wave = t.math("SINE", lumps.times_plus(7.0, place.parts()[2] * (6.28 / _RIPPLE)))
        normal = (geometry["Normal"] + t.vector(0.0, 0.0, wave * 0.3)).unit()
        clear = t.add("ShaderNodeBsdfGlass", (0.95, 0.98, 1.0), 0.08, 1.31, normal)
        return t.mix(
            lumps.ramp(0.3, 0.7, 0.12, 0.45), clear, t.add("ShaderNodeBsdfDiffuse", (0.85, 0.9, 0.95))
        )

    made = material.new("Icicles", (0.75, 0.85, 0.95), surface)
    refraction.prepare_material(made)
    return made


def show(record: PetrichorRecord, findings: Findings, tree: NodeTree) -> Object:
    obj = outputs.show(record, NAME, findings["icicle points"], tree, findings["icicle triangles"])
    mesh_of(obj).shade_smooth()
    if not mesh_of(obj).materials:
        outputs.give_material(obj, _new_material())
    return obj
