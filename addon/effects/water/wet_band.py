"""The dark, shining band on a bank and on whatever wades. Their own materials are left alone.

Each gets a film: a child of the water that shows the object's geometry a little nearer the camera.
"""

from collections.abc import Container, Sequence

import bpy

from ...blender import records
from ...blender.read.mesh import mesh_of
from ...blender.records import PetrichorRecord
from ...blender.write import layering, outputs, traits
from ...nodes import material, view, wetting
from ...nodes.builder import Out, Tree
from ...nodes.chart import on, store
from ...nodes.group import Group, Socket, define, factor, key_of, made_to_order
from ...props import owner
from . import boats
from .maps import Facts, Maps
from .sim.wetting import MOST

_PREFIX = "wets "  # of a film's name among the water's outputs
_WADER = "petrichor_wader"
_WICKED = 0.022  # m above the waves that water creeps
_ASIDE = 0.004  # m
_UNDER = 0.3  # m of depth in which the darkness gives way to the water's own colour

_GEOMETRY = Socket("Geometry", "Geometry", "The surface")


@define(
    "Petrichor Wet Band",
    "Geometry",
    revision=1,
    inputs=[
        _GEOMETRY,
        Socket("Source", "Object", "The object that this layer shows"),
        Socket("Material", "Material", "For the wet band"),
        Socket("Row", "Int", "Which of the moving things it is", 0),
        Socket("Up", "Vector", "Takes a place to its height above the water, in metres", (0.0, 0.0, 1.0)),
        Socket("Level", "Float", "The height of the water's origin", 0.0),
        Socket("Highest", "Float", "Metres above the water, beyond which nothing is wet", 1.0),
    ],
    outputs=[_GEOMETRY],
)
def film(t: Tree, inputs: Out) -> list[Out]:
    """Shows the faces of an object that are near the water's level."""
    source = t.add("GeometryNodeObjectInfo", inputs["Source"], options={"transform_space": "RELATIVE"})
    mesh = t.add("GeometryNodeSeparateComponents", source["Geometry"])["Mesh"]
    height = on(t, "POINT", t.add("GeometryNodeInputPosition").dot(inputs["Up"]) + inputs["Level"])
    side = on(t, "FACE", on(t, "POINT", (height > inputs["Highest"]) - (height < -_UNDER)))
    near = t.add(
        "GeometryNodeSeparateGeometry", mesh, t.math("ABSOLUTE", side) < 0.999, options={"domain": "FACE"}
    )
    near = t.add(
        "GeometryNodeSetMaterial", store(t, near, "FACE", _WADER, inputs["Row"]), material=inputs["Material"]
    )
    # A viewport looks from anywhere, so there it stands off the surface too.
    aside = t.add("GeometryNodeIsViewport") * _ASIDE / inputs["Up"].length()
    near = t.add("GeometryNodeSetPosition", near, offset=t.add("GeometryNodeInputNormal") * aside)
    return [view.nearer_the_camera(t, near)]


def _key(record: PetrichorRecord) -> str:
    return f"Wet Band {record.uid}"


def _shader(record: PetrichorRecord, facts: Facts, afloat: list[boats.Boat]) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Darkens what one sheet of water has wetted, and gives it a sheen."""
        with t.frame("Where on the water"):
            own, geometry = t.add("ShaderNodeTexCoord")["Object"], t.add("ShaderNodeNewGeometry")
            u, v, height = (
                own.dot(t.parameter(name, tuple(row[:3]))) + t.parameter(f"{name} at Origin", row[3])
                for name, row in zip(("U", "V", "Height"), facts.to_uv.tolist(), strict=True)
            )
            maps = Maps(t, record, facts, t.vector(u, v))
        with t.frame("How high it is wet"):
            shore, is_water = maps.texel("shore", maps.uv, extension="CLIP")
            row = t.add("ShaderNodeAttribute", options={"attribute_name": _WADER})[2]
            waded = maps.texel("waders", t.vector((row + 0.5) / MOST, 0.5), interpolation="Closest")[
                0
            ].parts()[0]
            ragged = t.add(
                "ShaderNodeTexNoise",
                maps.place,
                scale=2.3,
                detail=4.0,
                roughness=0.6,
                options={"noise_dimensions": "2D"},
            )
            reach = shore.parts()[2]
            line = t.math("MAXIMUM", reach, waded) + _WICKED * (3 * ragged - 0.4)
            shown = (
                t.math("MAXIMUM", is_water, waded > 0.0)
                * height.ramp(-_UNDER, 0.0)
                * (1 - boats.inside(t, record, afloat))
            )
            wet = (line - height).ramp(-0.004, 0.006) * shown
            sheen = (
                (t.math("MAXIMUM", reach, waded) + 0.008 - height).ramp(0.0, 0.012)
                * (height > -0.004)
                * shown
            )
        with t.frame("Darken and shine"):
            clear, soaked = t.add("ShaderNodeBsdfTransparent"), wet * inputs["Darkening"]
            return [wetting.wet(t, clear, soaked, 0.75 * sheen, geometry["Normal"], inputs["Roughness"])]

    inputs = [
        factor("Darkening", "The share of its light that a wet thing loses", 0.6),
        factor("Roughness", "Blurs the reflections", 0.12),
    ]
    return Group(_key(record), "Shader", 1, inputs, [Socket("BSDF", "Shader", "The wet band")], body)


def _can_be_wet(obj: bpy.types.Object) -> bool:
    """A film would fill the holes of a cut-out, and darken glass or a lamp."""
    trees = (
        slot.material.node_tree for slot in obj.material_slots if slot.material and slot.material.node_tree
    )
    return (
        obj.visible_camera
        and not obj.is_holdout
        and not any(traits.is_see_through(node) for tree in trees for node in tree.nodes)
    )


def show(
    record: PetrichorRecord, facts: Facts, afloat: list[boats.Boat], names: Sequence[str], highest: float
) -> None:
    """On the objects of these names, each of which has its place in the map `waders`."""
    by_name = {obj.name_full: obj for obj in bpy.data.objects} if names else {}
    wanted = {
        records.get_layer(obj) or obj: row
        for row, obj in enumerate(map(by_name.get, names))
        if obj and _can_be_wet(records.get_layer(obj) or obj)
    }
    drop(record, wanted)
    if not wanted:
        return
    tree, bands = _shader(record, facts, afloat).rebuilt(), outputs.followers(record, _PREFIX)
    had = {band.source: band.object for band in bands if band.is_own}
    kept = [each for band in bands if band.object for each in mesh_of(band.object).materials if each]
    made = kept[0] if kept else _material(f"{owner(record).name} Wet Band", tree)
    for obj, row in wanted.items():
        child = had.get(obj)
        if not child:
            child = outputs.new_film(record, _PREFIX + obj.name_full, obj, owner(record))
            child.modifiers[0].node_group = film()  # type: ignore[attr-defined]
            outputs.give_material(child, made)
        inputs = {
            "Source": obj,
            "Row": row,
            "Up": facts.to_uv[2, :3].tolist(),
            "Level": float(facts.to_uv[2, 3]),
        }
        outputs.set_inputs(child.modifiers[0], inputs | {"Highest": highest})


def follow(record: PetrichorRecord, scene: bpy.types.Scene) -> None:
    """Gives each band the view layers and the lights of what it lies on."""
    bands = outputs.followers(record, _PREFIX)
    layers = layering.Layers(scene) if bands else None
    for band in bands:
        if layers and band.object and band.source:
            layers.follow(band.object, band.source)


def _material(name: str, tree: bpy.types.NodeTree) -> bpy.types.Material:
    made = material.new(name, (0.0, 0.0, 0.0, 0.0), lambda t: t.group(tree))
    made.surface_render_method, made.use_transparency_overlap = "BLENDED", False
    return made


def drop(record: PetrichorRecord, spared: Container[bpy.types.Object | None] = ()) -> None:
    outputs.drop_followers(record, _PREFIX, spared)
    records.discard(*(tree for tree in made_to_order() if key_of(tree) == _key(record)))
