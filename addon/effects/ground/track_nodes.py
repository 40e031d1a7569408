"""The node group through which a material reads one ground's maps."""

from collections.abc import Mapping

import bpy

from ...blender.records import PetrichorRecord
from ...nodes import aov, chart
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket
from . import refine_nodes

_OUTPUTS = [
    Socket("Track", "Float", "1 in prints and on their rims, and 0 on untouched ground"),
    Socket("Compaction", "Float", "How far the layer is pressed down, from 0 to 1"),
    Socket("Age", "Float", "Seconds since a track was last touched. It is 0 on untouched ground"),
    Socket("Height", "Float", "Metres above the mesh"),
    Socket("Offset", "Float", "Metres above the untouched top: negative in a print, positive on a rim"),
    Socket("Normal", "Vector", "The ground's normal, with the detail that is finer than the mesh"),
    Socket("Place", "Vector", "Metres along the ground's own axes, for textures that stay on it"),
    Socket("Displacement", "Vector", "What the mesh lacks of the map, for Cycles' adaptive subdivision"),
]


def build(
    record: PetrichorRecord,
    images: Mapping[str, chart.Map],
    depth: float,
    unit_scale: float,
    scale: tuple[float, ...],
    lift: tuple[float, ...] | float,
) -> bpy.types.NodeTree:
    """Builds or rebuilds a ground's own group. `scale` is the object's.

    `lift` is where a metre of height moves a point in the object's space, or how far along its normal.
    """

    def body(t: Tree, _: Out) -> list[Out]:
        """The tracks on one ground."""

        def attribute(name: str, output: int | str = 2) -> Out:
            """Its number, unless another output is named. Versions differ in what they call that one."""
            return t.add("ShaderNodeAttribute", options={"attribute_name": name})[output]

        def read(name: str, interpolation: str) -> Out:
            return chart.read_map(uv, images[name], interpolation, "EXTEND")[0].parts()[0]

        with t.frame("The maps"):
            uv, share = chart.read_uv(t, record.uv_suffix), attribute(refine_nodes.SHARE)
            height = read("height", "Cubic") * t.mix(attribute(refine_nodes.BEYOND), 1.0, share)
            compaction, age = read("compaction", "Linear"), read("age", "Linear")
        with t.frame("The first texel holds the untouched layer"):
            options = {"image": images["height"][0], "extension": "EXTEND", "interpolation": "Closest"}
            untouched = t.add("ShaderNodeTexImage", t.vector(0.0, 0.0), options=options).parts()[0]
            lying = 1 - attribute(refine_nodes.BARE)
            height, offset = height * lying, (height - untouched * share) * lying
            track = t.math(
                "MAXIMUM", t.math("ABSOLUTE", offset) / t.parameter("Depth", depth), compaction
            ).ramp(0.01, 0.1)
            aov.write(t, "track", track)
        with t.frame("Detail"):
            # A height field's stored normal already has the slope of its vertex group.
            along_normal = t.parameter("Lift along Normal", 0.0 if isinstance(lift, tuple) else lift)
            relief = t.mix(along_normal > 0.0, offset, height)
            normal = chart.displaced_normal(t, relief, t.parameter("Unit Scale", unit_scale))
            way = t.parameter("Lift", lift if isinstance(lift, tuple) else (0.0, 0.0, 0.0))
            way += attribute(chart.NORMAL, "Vector").unit() * along_normal
            # Bump goes wrong on Object coordinates in EEVEE on software GL, so the place comes from the mesh.
            raised = attribute(refine_nodes.REST, "Vector") + way * height
            place = raised * t.parameter("Scale", tuple(abs(each) * unit_scale for each in scale))
            lacking = raised - t.add("ShaderNodeTexCoord")["Object"]
            lacking *= (attribute(refine_nodes.TRACKED) > 0.0) * attribute(refine_nodes.ON_MAP)
            displacement = t.add(
                "ShaderNodeVectorDisplacement", lacking, 0.0, 1.0, options={"space": "OBJECT"}
            )
        return [track, compaction, age, height, offset, normal, place, displacement]

    return Group(f"Tracks {record.uid}", "Shader", 1, [], _OUTPUTS, body).rebuilt()
