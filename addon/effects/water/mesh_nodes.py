"""The Geometry Nodes groups on either side of the water's Displace modifier.

The first makes wide water dense where bodies went, which the guide's loose points mark. The second adds the
waves that the height map lacks.
"""

from ...blender.records import PetrichorRecord
from ...nodes import chart
from ...nodes.builder import Out, Tree
from ...nodes.chart import joined, named, on, removed, sample, store, switch
from ...nodes.group import Group, Socket, define
from .maps import Facts, Maps

# A face is as wide as its distance from the nearest mark, over this. Marks lie in the map's metres, so one
# that is higher asks for less.
FACES_AWAY = 56.0
IS_MARK = "is_mark"

_UV, _RIM = "petrichor_point_uv", "petrichor_rim"
_GEOMETRY = Socket("Geometry", "Geometry", "The water")


def _halved(t: Tree, mesh: Out) -> Out:
    """Where it borders on faces that stay whole, new vertices are moved onto old ones, so no crack opens."""
    is_border = t.add("GeometryNodeInputMeshEdgeNeighbors") < 1.5
    is_seam = on(t, "EDGE", is_border * (on(t, "EDGE", named(t, _RIM, "FLOAT")) < 0.99))
    edge = t.add("GeometryNodeInputIndex") - t.add("GeometryNodeAttributeDomainSize", mesh)["Point Count"]
    first_end = t.add("GeometryNodeInputMeshEdgeVertices")["Vertex Index 1"]
    moves, end, _ = sample(t, mesh, "EDGE", t.vector(is_seam, first_end), edge).parts()
    finer, position = t.add("GeometryNodeSubdivideMesh", mesh), t.add("GeometryNodeInputPosition")
    finer = t.add("GeometryNodeSetPosition", finer, moves, sample(t, mesh, "POINT", position, end))
    uv = switch(t, "VECTOR", moves, named(t, _UV), sample(t, mesh, "POINT", named(t, _UV), end))
    on_rim = named(t, _RIM, "FLOAT") * (on(t, "EDGE", is_border) > 0.0)
    return store(t, store(t, finer, "POINT", _UV, uv, "FLOAT_VECTOR"), "POINT", _RIM, on_rim)


@define(
    "Petrichor Refine Water",
    "Geometry",
    revision=1,
    inputs=[
        _GEOMETRY,
        Socket("Viewport Faces", "Int", "The most faces that it gets in the viewport", 300_000, (0, 10**8)),
        Socket("Render Faces", "Int", "The most faces that it gets in a render", 1_200_000, (0, 10**8)),
        Socket("Guide", "Object", "The water as it was laid out, with points that mark where bodies went"),
        Socket("Extent", "Vector", "The map's width and height in metres", (1.0, 1.0, 0.0)),
        Socket("Spacing", "Float", "Metres between vertices where nothing has happened", 1.0, (0, 1e9)),
        chart.SUFFIX,
    ],
    outputs=[_GEOMETRY],
)
def refine(t: Tree, inputs: Out) -> list[Out]:
    """Subdivides wide water, most where bodies have been."""
    with t.frame("The faces that are on the map"):
        parts, uv_map = t.add("GeometryNodeSeparateComponents", inputs["Geometry"]), chart.UVMap(t, inputs)
        is_on_map = (on(t, "FACE", uv_map.read()) - (-1.0, -1.0, 0.0)).length() > 1e-5
        top = t.add("GeometryNodeSeparateGeometry", parts["Mesh"], is_on_map, options={"domain": "FACE"})
        mesh = store(t, top, "POINT", _UV, uv_map.read(), "FLOAT_VECTOR")
        mesh = store(
            t, mesh, "POINT", _RIM, on(t, "EDGE", t.add("GeometryNodeInputMeshEdgeNeighbors") < 1.5) > 0.0
        )
    with t.frame("Which are too large"):
        guide = t.add("GeometryNodeObjectInfo", inputs["Guide"])["Geometry"]
        marks = t.add("GeometryNodeSeparateGeometry", guide, named(t, IS_MARK, "FLOAT"))
        corner = named(t, _UV) * inputs["Extent"]
        middle = on(t, "FACE", corner)
        size = 1.41 * on(t, "FACE", on(t, "CORNER", (corner - middle).length()))
        nearest = t.add(
            "GeometryNodeProximity", marks, sample_position=middle, options={"target_element": "POINTS"}
        )
        wanted = switch(t, "FLOAT", nearest["Is Valid"], 1e9, (nearest["Distance"] - size) / FACES_AWAY)
        is_large = size > t.math("MINIMUM", wanted, inputs["Spacing"])
        most = switch(
            t, "INT", t.add("GeometryNodeIsViewport"), inputs["Render Faces"], inputs["Viewport Faces"]
        )

    def halve(near: Out, far: Out, going: Out) -> list[Out]:
        split = t.add("GeometryNodeSeparateGeometry", near, is_large, options={"domain": "FACE"})
        large, every = (
            t.add("GeometryNodeAttributeDomainSize", each)["Face Count"]
            for each in (split, joined(t, near, far))
        )
        again = switch(t, "BOOLEAN", going, False, (large > 0.5) * (every + 3 * large < most))
        return [
            switch(t, "GEOMETRY", again, near, _halved(t, split)),
            switch(t, "GEOMETRY", again, far, joined(t, far, split[1])),
            again,
        ]

    with t.frame("Halve them, again and again"):
        near, far, _ = t.repeat(
            18, halve, Near=("GEOMETRY", mesh), Far=("GEOMETRY", None), Going=("BOOLEAN", True)
        )
    with t.frame("Put them on the map"):
        mesh = store(
            t,
            uv_map.store(joined(t, near, far), named(t, _UV)),
            "CORNER",
            chart.DISPLACE_UV,
            named(t, _UV),
            "FLOAT2",
        )
        mesh = removed(t, mesh, _UV, _RIM)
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
