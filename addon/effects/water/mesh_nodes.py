"""The Geometry Nodes groups on either side of the water's Displace modifier.

The first makes wide water dense where bodies went, which the guide's loose points mark. The second adds the
waves that the height map lacks.
"""

from ...blender.records import PetrichorRecord
from ...nodes import chart, refine
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, on, removed, store, switch
from ...nodes.group import Group, Socket, define
from .maps import Facts, Maps

# A face is as wide as its distance from the nearest mark, over this. Marks lie in the map's metres, so one
# that is higher asks for less.
FACES_AWAY = 56.0
_VIEWPORT_FACES_AWAY = 16.0  # Its few faces then go where the waves are short.
IS_MARK = "is_mark"

_UV = "petrichor_point_uv"
_GEOMETRY = Socket("Geometry", "Geometry", "The water")


@define(
    "Petrichor Refine Water",
    "Geometry",
    revision=2,
    inputs=[
        _GEOMETRY,
        Socket("Viewport Faces", "Int", "The most faces that it gets in the viewport", 60_000, (0, 10**8)),
        Socket("Render Faces", "Int", "The most faces that it gets in a render", 1_200_000, (0, 10**8)),
        Socket("Guide", "Object", "The water as it was laid out, with points that mark where bodies went"),
        Socket("Extent", "Vector", "The map's width and height in metres", (1.0, 1.0, 0.0)),
        Socket("Spacing", "Float", "Metres between vertices where nothing has happened", 1.0, (0, 1e9)),
        chart.SUFFIX,
    ],
    outputs=[_GEOMETRY],
)
def refine_water(t: Tree, inputs: Out) -> list[Out]:
    """Subdivides wide water, most where bodies have been."""
    with t.frame("The faces that are on the map"):
        parts, uv_map = t.add("GeometryNodeSeparateComponents", inputs["Geometry"]), chart.UVMap(t, inputs)
        is_on_map = (on(t, "FACE", uv_map.read()) - (-1.0, -1.0, 0.0)).length() > 1e-5
        top = t.add("GeometryNodeSeparateGeometry", parts["Mesh"], is_on_map, options={"domain": "FACE"})
        mesh = store(t, top, "POINT", _UV, uv_map.read(), "FLOAT_VECTOR")
    with t.frame("Which are too large"):
        guide = t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
        marks = t.add("GeometryNodeSeparateGeometry", guide, named(t, IS_MARK, "FLOAT"))
        is_viewport = t.add("GeometryNodeIsViewport")
        away = switch(t, "FLOAT", is_viewport, FACES_AWAY, _VIEWPORT_FACES_AWAY)
        marks = t.add("GeometryNodeTransform", marks, scale=t.vector(1.0, 1.0, away / FACES_AWAY))
        corner = named(t, _UV) * inputs["Extent"]
        middle, size = on(t, "FACE", corner), 1.41 * refine.radius(t, corner)
        nearest = t.add(
            "GeometryNodeProximity", marks, sample_position=middle, options={"target_element": "POINTS"}
        )
        by_distance = (nearest["Distance"] - size) / away
        wanted = t.math(
            "MINIMUM",
            switch(t, "FLOAT", nearest["Is Valid"], refine.ANY_SIZE, by_distance),
            inputs["Spacing"],
        )
        most = switch(t, "INT", is_viewport, inputs["Render Faces"], inputs["Viewport Faces"])
    with t.frame("Halve them, again and again"):
        mesh = joined(t, *refine.refine(t, mesh, size, wanted, most, weld=refine.Weld({_UV: "FLOAT_VECTOR"})))
    with t.frame("Put them on the map"):
        mesh = store(
            t, uv_map.store(mesh, named(t, _UV)), "CORNER", chart.DISPLACE_UV, named(t, _UV), "FLOAT2"
        )
        mesh = removed(t, mesh, _UV)
    return [joined(t, mesh, top[1], *parts.node.outputs[1:])]


def waves(record: PetrichorRecord, facts: Facts) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Lifts one sheet of water by its wind waves, and by the fine waves near bodies."""
        with t.frame("Heights"):
            uv = on(t, "POINT", named(t, chart.DISPLACE_UV))
            maps, found = Maps(t, record, facts, uv), t.vector(0.0, 0.0)
            if facts.windows:
                found += maps.near()[0]
            if "breeze" in maps:
                (long, _), fine = maps.breeze(maps.texel("shore", uv)[0])
                found += long + fine
        rise = t.parameter("Rise", tuple(facts.to_object[:, 2].tolist())) * found.parts()[2]
        parts = t.add("GeometryNodeSeparateComponents", inputs["Geometry"])
        lifted = t.add("GeometryNodeSetPosition", parts["Mesh"], uv.parts()[0] > -1.0, offset=rise)
        return [joined(t, lifted, *parts.node.outputs[1:])]

    return Group(f"Water Lift {record.uid}", "Geometry", 1, [_GEOMETRY], [_GEOMETRY], body)
