"""Weather for objects that are linked straight into the scene, of which nothing can be changed.

Each gets a film: a local object that shows its geometry a little nearer the camera, in clear materials that
add only the weather. Those are made from copies of its own, so they know its roughness and its holes.
"""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Material, Object

from ... import compat
from ...blender import records
from ...blender.write import outputs
from ...nodes import edits, overlay, points, traits
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket
from . import materials
from .effect import SceneWeather

_PREFIX = "on "  # of a film's name among the weather's outputs
_IS_CLEAR = "petrichor_film"  # on a material

_GEOMETRY = Socket("Geometry", "Geometry", "The surface")


def sources(effect: SceneWeather) -> dict[str, Object | None]:
    return outputs.sources(effect.record, _PREFIX)


def _recipe(uid: str, clear: Mapping[Material | None, Material | None]) -> Group:
    def body(t: Tree, inputs: Out) -> list[Out]:
        """Part of a scene's weather."""
        with t.frame("Clear materials"):
            options = {"transform_space": "RELATIVE"}
            geometry = t.add("GeometryNodeObjectInfo", inputs["Source"], True, options=options)["Geometry"]
            is_known: Out | float = 0.0
            for theirs, ours in clear.items():
                geometry = t.add("GeometryNodeReplaceMaterial", geometry, theirs, ours)
                is_known = t.add("GeometryNodeMaterialSelection", ours) + is_known
            geometry = t.add(
                "GeometryNodeSetMaterial", geometry, t.math("LESS_THAN", is_known, 0.5), clear.get(None)
            )
        with t.frame("Towards the camera, so that it covers the same pixels"):
            return [points.nearer_the_camera(t, geometry)]

    inputs = [_GEOMETRY, Socket("Source", "Object", "The object that this layer shows")]
    return Group(f"Weather film {uid}", "Geometry", 1, inputs, [_GEOMETRY], body)


def _clear_material(theirs: Material | None, tree: bpy.types.NodeTree, is_snow: bool) -> Material:
    made = overlay.copy_to_lay_on(theirs, "Film", "Film")
    if not materials.is_volume(theirs):
        materials.wet(made, tree, is_snow)
    t = Tree(made.node_tree)
    clear = t.add("ShaderNodeBsdfTransparent")
    for output in overlay.outputs(made):
        top = output.inputs["Surface"].links[0].from_node
        traits.freeze(top)
        t.feed(top.inputs[0] if getattr(top, "node_tree", None) == tree else output.inputs["Surface"], clear)
        for link in output.inputs["Volume"].links:
            t.tree.links.remove(link)
    made[_IS_CLEAR], made.surface_render_method, made.use_raytrace_refraction = True, "DITHERED", False
    made.use_fake_user = False
    edits.name(made)
    return made


def _replacements(group: bpy.types.NodeTree) -> dict[Material | None, Material]:
    nodes: list[Any] = [node for node in group.nodes if node.type == "REPLACE_MATERIAL"]
    return {node.inputs["Old"].default_value: node.inputs["New"].default_value for node in nodes}


def cover(effect: SceneWeather, tree: bpy.types.NodeTree, objects: set[Object], shown: set[Material]) -> None:
    """Gives these objects films, and takes those of others. `shown` holds their materials."""
    record, had = effect.record, sources(effect)
    for name in [name for name, obj in had.items() if obj not in objects]:
        outputs.drop(record, name)
    if not objects:
        return
    group = _recipe(record.uid, {}).find()
    known = _replacements(group) if group else {}
    if not group or not known.keys() >= {None, *shown}:
        clear = {
            theirs: known.get(theirs) or _clear_material(theirs, tree, effect.is_snow)
            for theirs in (None, *shown)
        }
        group = _recipe(record.uid, clear).rebuilt()
        _discard_unused()
    for obj in objects.difference(had.values()):
        film = outputs.ensure(record, _PREFIX + obj.name_full)
        modifier = film.modifiers.new("Petrichor Film", "NODES")
        assert isinstance(modifier, bpy.types.NodesModifier)
        modifier.node_group = group
        compat.set_modifier_input(modifier, "Source", obj)
        film.visible_diffuse = film.visible_shadow = film.visible_volume_scatter = False
        outputs.hide_with(film, obj)


def uncover(effect: SceneWeather) -> None:
    for name in sources(effect):
        outputs.drop(effect.record, name)
    renew(effect)


def renew(effect: SceneWeather) -> None:
    """Drops the clear materials, so that the next `cover` makes them from the library's as they are now."""
    if group := _recipe(effect.record.uid, {}).find():
        _recipe(effect.record.uid, {}).rebuilt()
        records.discard(group)
        _discard_unused()


def _discard_unused() -> None:
    records.discard(*(each for each in bpy.data.materials if each.is_editable and each.get(_IS_CLEAR)))
