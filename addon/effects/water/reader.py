"""The node group through which a water's material reads all its maps but the height."""

import bpy

from ...arrays import unit
from ...blender.records import PetrichorRecord
from ...nodes import chart, edits
from ...nodes.builder import Out, Tree, Value
from ...nodes.group import Group, Socket, key_of
from ...props import owner
from ...surface import rings
from .boats import Boat, inside
from .maps import Facts, Maps

OF_ICE = [
    Socket("Ice", "Float", "The share of the water that is frozen"),
    Socket("Snow", "Float", "The share of the snow that reaches the ice"),
]
OUTPUTS = [
    Socket("Slope", "Vector", "Of the waves that the height lacks, in world space"),
    Socket("Depth", "Float", "Metres down to the bed"),
    Socket("Foam", "Float", "Its density"),
    Socket("Place", "Vector", "Where foam's pattern is read"),
    Socket("Hidden", "Float", "1 inside an open boat"),
    *OF_ICE,
]

_KEY = "Water Maps"


def _recipe(record: PetrichorRecord, facts: Facts | None, boats: list[Boat]) -> Group:
    def body(t: Tree, _: Out) -> list[Value]:
        """The maps of one sheet of water."""
        if not facts or "shore" not in record.maps:
            return [None, 1.0, None, None, None, None, None]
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
                slope += long * (0.25 + 0.85 * gust) + fine * (0.2 + 1.6 * gust * gust)
                slope += maps.swell() * (0.3 * shore.parts()[0].ramp(0.0, 0.5) * shore.parts()[1])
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
            hidden = inside(t, record, boats)
        ice = maps.blended("ice", maps.uv)[0].parts()[:2] if "ice" in maps else (None, None)
        return [across * x + up * y, shore.parts()[0], foam, place, hidden, *ice]

    return Group(f"{_KEY} {record.uid}", "Shader", 1, [], OUTPUTS, body)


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
