"""The node group through which a water's material reads all its maps but the height."""

import bpy

from ...arrays import unit
from ...blender.records import PetrichorRecord
from ...nodes import chart, edits
from ...nodes.builder import Out, Tree, Value
from ...nodes.group import Group, Socket, key_of
from ...props import owner
from ...surface import rings
from .maps import Facts, Maps

OUTPUTS = [
    Socket("Slope", "Vector", "Of the waves that the height lacks, in world space"),
    Socket("Depth", "Float", "Metres down to the bed"),
    Socket("Foam", "Float", "Its density"),
    Socket("Place", "Vector", "Where foam's pattern is read"),
    Socket("Hidden", "Float", "1 inside an open boat"),
]

_KEY = "Water Maps"

# An object, the rows that take its space to its hull's map, and that map's place in the image `hulls`.
Boat = tuple[bpy.types.Object, list[list[float]], int]


def _recipe(record: PetrichorRecord, facts: Facts | None, boats: list[Boat]) -> Group:
    def body(t: Tree, _: Out) -> list[Value]:
        """The maps of one sheet of water."""
        if not facts or "shore" not in record.maps:
            return [None, 1.0, None, None, None]
        with t.frame("Depth and foam"):
            maps = Maps(t, record, facts, chart.read_uv(t, record.uv_suffix))
            shore, slope = maps.texel("shore", maps.uv)[0], t.vector(0.0, 0.0)
            foam = maps.blended("foam", maps.uv)[0].parts()[0]
        if facts.windows:
            with t.frame("Fine waves near bodies"):
                slope, near_foam = maps.near()
                foam += near_foam
        if "breeze" in maps:
            with t.frame("Wind, which gusts make patchy"):
                ((long, whitecaps), fine), gust = maps.breeze(shore), maps.gusts()
                slope += long * (0.45 + 0.85 * gust) + fine * (0.1 + 1.4 * gust * gust)
                foam += whitecaps * (0.4 + gust)
        if "rings" in maps:
            with t.frame("Rain"):
                tile = maps.texel("rings", maps.place * (1 / (rings.SIDE * rings.TEXEL)), extension="REPEAT")[
                    0
                ]
                slope += tile * shore.parts()[1]
        with t.frame("Into the world's axes"):
            across, up = (
                chart.to_world(t, t.parameter(name, tuple(unit(way).tolist())))
                for name, way in zip(("Across", "Up"), facts.to_object.T, strict=False)
            )
            x, y, _ = slope.parts()
            # Seen from near, small water needs a finer lace.
            place = maps.place * (1.0 if "near" in maps else 2.5)
        with t.frame("Open boats"):
            hidden = _inside_boats(t, record, boats)
        return [across * x + up * y, shore.parts()[0], foam, place, hidden]

    return Group(f"{_KEY} {record.uid}", "Shader", 1, [], OUTPUTS, body)


def _inside_boats(t: Tree, record: PetrichorRecord, boats: list[Boat]) -> Out | float:
    found: Out | float = 0.0
    for obj, rows, index in boats:
        image = record.static_maps["hulls"].image
        place, count = (
            t.add("ShaderNodeTexCoord", options={"object": obj})["Object"],
            image.size[0] // image.size[1],
        )
        u, v, height = (place.dot(tuple(row[:3])) + row[3] for row in rows)
        uv = t.vector((u.between(0.0, 1.0) + index) / count, v)
        least, most, _ = t.add(
            "ShaderNodeTexImage", uv, options={"image": image, "extension": "EXTEND"}
        ).parts()
        found = t.math("MAXIMUM", found, (height > least) * (height < most))
    return found


def ensure(record: PetrichorRecord) -> bpy.types.NodeTree:
    """It is built again once the water is laid out."""
    return record.reader or fit(record, None, [])


def fit(record: PetrichorRecord, facts: Facts | None, boats: list[Boat]) -> bpy.types.NodeTree:
    tree = record.reader = _recipe(record, facts, boats).rebuilt()
    if tree.name.endswith(record.uid):
        edits.name(tree, f"Waves of {owner(record).name}")
    return tree


def feeds(socket: bpy.types.NodeSocket) -> bool:
    trees = (getattr(link.from_node, "node_tree", None) for link in socket.links)
    return any(tree and key_of(tree).startswith(_KEY) for tree in trees)
