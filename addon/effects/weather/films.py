"""Weather for objects that are linked straight into the scene, of which nothing can be changed.

Each gets a film: a local object that shows its geometry a little nearer the camera, in clear materials that
add only the weather. Those are made from copies of its own, so they know its roughness and its holes.
"""

from collections.abc import Collection, Mapping
from itertools import zip_longest

import bpy
from bpy.types import Material, Object

from ... import compat
from ...blender import records
from ...blender.write import modifiers, outputs, traits
from ...nodes import group, material_outputs, overlay, view
from ...nodes.builder import Out, Tree
from ...nodes.group import Group, Socket
from ...props import has_custom
from . import copies, materials
from .effect import SceneWeather

_PREFIX = "on "  # of a film's name among the weather's outputs
_IS_CLEAR = "petrichor_film"  # on a material: the group of the weather that it shows
_CLEARS = "petrichor_film_of"  # and the artist's material, or None

_GEOMETRY = Socket("Geometry", "Geometry", "The surface")


def drop(effect: SceneWeather) -> None:
    outputs.drop_followers(effect.record, _PREFIX)


def _recipe(count: int) -> Group:
    """Returns the recipe for an object with up to so many materials."""

    def body(t: Tree, inputs: Out) -> list[Out]:
        """Shows a linked object again, in clear materials."""
        with t.frame("Clear materials"):
            options = {"transform_space": "RELATIVE"}
            geometry = t.add("GeometryNodeObjectInfo", inputs["Source"], True, options=options)["Geometry"]
            is_known: Out | float = 0.0
            for index in range(count):
                ours = inputs[f"New {index}"]
                geometry = t.add("GeometryNodeReplaceMaterial", geometry, inputs[f"Old {index}"], ours)
                is_known = t.add("GeometryNodeMaterialSelection", ours) + is_known
            is_bare = t.math("LESS_THAN", is_known, 0.5)
            geometry = t.add("GeometryNodeSetMaterial", geometry, is_bare, inputs["Bare"])
        with t.frame("Towards the camera, so that it covers the same pixels"):
            return [view.nearer_the_camera(t, geometry)]

    inputs = [_GEOMETRY, Socket("Source", "Object", "The object that this layer shows")]
    inputs.append(Socket("Bare", "Material", "For faces that have none"))
    for index in range(count):
        inputs.append(Socket(f"Old {index}", "Material", "One of the object's"))
        inputs.append(Socket(f"New {index}", "Material", "The clear one for it"))
    return Group(f"Weather Film {count}", "Geometry", 1, inputs, [_GEOMETRY], body)


def _clear_material(theirs: Material | None, tree: bpy.types.NodeTree, is_snow: bool) -> Material:
    is_copied = (
        theirs and materials.can_be_wet(theirs) and material_outputs.tree_of(theirs) == theirs.node_tree
    )
    made = copies.new(theirs if is_copied else None, "Film")
    if not theirs or not compat.uses_nodes(theirs) or material_outputs.with_surface(theirs):
        materials.wet(made, tree, is_snow)
    for node in materials.nodes_of(made):
        traits.freeze(node)
    t = Tree(made.node_tree)
    clear = t.add("ShaderNodeBsdfTransparent")
    for output in material_outputs.theirs(t.tree).values():
        t.feed(output.inputs["Surface"], clear)
        for link in output.inputs["Volume"].links:
            t.tree.links.remove(link)
    overlay.follow(t.tree)
    made.surface_render_method, made.use_raytrace_refraction = "DITHERED", False
    made[_IS_CLEAR], made[_CLEARS] = tree, theirs
    copies.stamp(made, theirs)
    return made


def _clear_ones() -> list[Material]:
    return [each for each in bpy.data.materials if each.is_editable and has_custom(each, _IS_CLEAR)]


def cover(
    effect: SceneWeather, tree: bpy.types.NodeTree, shown: Mapping[Object, Collection[Material]]
) -> dict[Object, Object]:
    """Gives only these objects films, for these materials. Returns the object that each film shows."""
    record = effect.record
    is_changed = outputs.drop_followers(record, _PREFIX, spared=shown)
    kept = {each.source: each.object for each in outputs.followers(record, _PREFIX) if each.is_own}
    clear = {each.get(_CLEARS): each for each in _clear_ones() if each[_IS_CLEAR] == tree}
    groups, sources = dict[int, bpy.types.NodeTree](), {}
    for obj, own in shown.items():
        for theirs in {None, *own} - clear.keys():
            clear[theirs] = _clear_material(theirs, tree, effect.is_snow)
        count = 1 << max(len(own) - 1, 0).bit_length()
        groups[count] = groups.get(count) or _recipe(count)()
        inputs: dict[str, object] = {"Source": obj, "Bare": clear[None]}
        for index, theirs in zip_longest(range(count), sorted(own, key=lambda each: each.name_full)):
            inputs |= {f"Old {index}": theirs, f"New {index}": clear[theirs]}
        film = kept.get(obj) or outputs.new_film(record, _PREFIX + obj.name_full, obj)
        is_changed |= _fit(film, groups[count], inputs)
        sources[film] = obj
    if is_changed:
        discard_unused()
    return sources


def _fit(film: Object, tree: bpy.types.NodeTree, inputs: dict[str, object]) -> bool:
    """Returns whether anything had to change."""
    modifier = film.modifiers[0]
    assert isinstance(modifier, bpy.types.NodesModifier)
    if modifier.node_group != tree:
        modifiers.let_go(modifier)
        modifier.node_group = tree
    return outputs.set_inputs(modifier, inputs)


def renew() -> None:
    """Lets the next `cover` make clear materials anew where the library's have changed."""
    for made in _clear_ones():
        if copies.is_stale(made, made.get(_CLEARS)):
            made[_IS_CLEAR] = None


def discard_unused() -> None:
    group.discard_unused()
    every = _clear_ones()
    users = bpy.data.user_map(subset=every) if every else {}
    unused = {each for each in every if not users[each]}
    for made in [each for each in unused if has_custom(each, _CLEARS) and copies.is_edited(each)]:
        copies.hand_over(made, _IS_CLEAR, _CLEARS)
        made.use_fake_user = True
        unused.remove(made)
    records.discard(*unused)
