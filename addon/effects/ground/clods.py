"""Shows what bodies throw: clods, and the powder that hangs behind them."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import basis, lengths, unit
from ...blender.effect import Findings
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.records import PetrichorRecord
from ...blender.write import outputs
from ...blender.write.flights import Flights
from ...nodes import material, points
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, switch
from ...nodes.points import number
from . import nodes

NAME = "Clods"

_SPECKS = {"SNOW": 40, "SAND": 14, "CLASSIC": 40}  # of powder for each clod
_VIEWPORT_SPECKS = 100_000.0  # Beyond about so many, the viewport shows fewer and larger ones.
_HANG, _DRAG = 1.4, 0.22  # s: the longest that powder stays up, and in which air slows it
_SINKING = 0.045  # of gravity, in seconds: the speed at which it falls


@dataclass(frozen=True)
class _Clods(Flights):
    kind: str = "SNOW"
    gravity: float = 9.81

    def draw(self, t: Tree, births: Out, now: Out, material: Out) -> Out:
        age, size = now - number(t, "birth"), number(t, "size")
        pull, launch = t.parameter("Gravity", (0.0, 0.0, -self.gravity)), named(t, "launch")
        with t.frame("Clods"):
            flying = t.add("GeometryNodeSeparateGeometry", births, (age > 0.0) * (age < number(t, "life")))
            flying = t.add("GeometryNodeSetPosition", flying, offset=(launch + pull * (0.5 * age)) * age)
            own = t.add("ShaderNodeTexWhiteNoise", launch)["Color"] * (1.0, 1.0, 1.0)
            lump = t.add("GeometryNodeMeshIcoSphere", 0.5, 1)
            dents = t.add("ShaderNodeTexWhiteNoise", t.add("GeometryNodeInputPosition"))["Color"] - (
                0.5,
                0.5,
                0.5,
            )
            lump = t.add(
                "GeometryNodeSetShadeSmooth", t.add("GeometryNodeSetPosition", lump, offset=dents * 0.3)
            )
            scale = (own * 0.7 + (0.75, 0.75, 0.75)) * size
            clods = t.add(
                "GeometryNodeInstanceOnPoints",
                flying,
                instance=lump,
                rotation=own * (6 + 9 * age),
                scale=scale,
            )
        with t.frame("Powder"):
            recent = t.add("GeometryNodeMeshToPoints", births, (age > 0.0) * (age < _HANG))
            wanted = t.parameter("Specks", _SPECKS.get(self.kind, 0))
            count = t.add("GeometryNodeAttributeDomainSize", recent, options={"component": "POINTCLOUD"})
            afforded = t.math("MINIMUM", t.math("CEIL", _VIEWPORT_SPECKS / count), wanted)
            shown = switch(t, "FLOAT", t.add("GeometryNodeIsViewport"), wanted, afforded)
            specks = t.add("GeometryNodeDuplicateElements", recent, amount=shown)
            noise = t.add("ShaderNodeTexWhiteNoise", launch + t.vector(specks["Duplicate Index"], 0.0))
            scatter = (noise["Color"] - (0.5, 0.5, 0.5)).unit() * (0.55 * noise * launch.length())
            slowed = _DRAG * (1 - t.math("EXPONENT", age / -_DRAG))
            moved = t.add(
                "GeometryNodeSetPosition",
                specks,
                offset=(launch + scatter) * slowed + pull * (_SINKING * (age - slowed)),
            )
            radius = t.math("MINIMUM", size * 0.14, t.parameter("Speck Radius", 0.0012)) * (
                1 - age.ramp(0.3 * _HANG, _HANG)
            )
            powder = t.add(
                "GeometryNodeSetPointRadius", moved, radius=radius * t.math("SQRT", wanted / shown)
            )
        return t.add("GeometryNodeSetMaterial", joined(t, clods, powder), material=material)

    def give_material(self, obj: bpy.types.Object) -> None:
        def surface(t: Tree) -> Out:
            return t.add("ShaderNodeBsdfPrincipled", roughness=0.7, ior=1.3)

        outputs.give_material(obj, material.new(obj.name, nodes.colour_of(self.kind), surface))
        points.set_motion_blur(obj, False)


def show(record: PetrichorRecord, surface: Surface, findings: Findings, kind: str) -> None:
    births, gravity = findings["clods"].copy(), findings["gravity"]
    if not len(births):
        outputs.drop(record, NAME)
        return
    upright = np.eye(4)
    upright[:3, :3] = basis(-unit(gravity))
    for name in ("place", "launch"):
        births[name] = births[name] @ upright[:3, :3].T
    flights = _Clods(NAME, kind=kind, gravity=float(lengths(gravity)))
    flights.show(
        record, births, np.linalg.inv(upright @ surface.from_object), units.step_seconds(surface.scene)
    )
