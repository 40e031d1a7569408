"""Petrichor's node groups in the Add menus of the shader editor and the compositor."""

from typing import Any, cast

import bpy

from ...errors import PetrichorError
from ...nodes import group, refraction
from ...nodes.builder import Tree
from ...props import StringProperty
from ...text import say, sentences
from ..panels.widgets import button
from .base import Operator, Result

_KINDS = {"ShaderNodeTree", "CompositorNodeTree"}


def _editor(context: bpy.types.Context) -> bpy.types.SpaceNodeEditor:
    return cast(bpy.types.SpaceNodeEditor, context.space_data)


def _tree(context: bpy.types.Context) -> bpy.types.NodeTree | None:
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname in _KINDS else None


def _defined(tree: bpy.types.NodeTree) -> dict[str, group.Group]:
    return {
        name: each for name, each in sorted(group.DEFINED.items()) if tree.bl_idname.startswith(each.kind)
    }


def _of_objects(tree: bpy.types.NodeTree) -> dict[str, bpy.types.NodeTree]:
    """The groups that were made for one object, such as a pool's caustics."""
    return {each.name: each for each in group.made_to_order() if each.bl_idname == tree.bl_idname}


class PETRICHOR_OT_add_node(Operator):
    bl_idname = "petrichor.add_node"
    bl_label = "Add Node"
    bl_description = "Add one of Petrichor's node groups"
    bl_options = {"UNDO"}

    group = StringProperty(name="Group", description="Its name in the menu", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not _tree(context):
            return say("Open a material in the shader editor, or nodes in the compositor")
        return "" if _tree(context).is_editable else say("These nodes are linked from another file")

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        known = group.DEFINED.get(getattr(properties, "group", ""))
        return known.description if known else cls.bl_description

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        if context.region.type == "WINDOW":
            _editor(context).cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        result = self.execute(context)
        if "FINISHED" in result:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result

    def run(self, context: bpy.types.Context) -> str:
        tree, root = _tree(context), _editor(context).node_tree
        owner = next((each for each in bpy.data.materials if each.node_tree == root), None)
        defined, others = _defined(tree), _of_objects(tree)
        if self.group not in defined | others:
            raise PetrichorError(
                'This editor has no group "{}". Choose from {}', self.group, ", ".join(defined | others)
            )
        wanted = defined[self.group]() if self.group in defined else others[self.group]
        if wanted.contains_tree(tree):
            raise PetrichorError('"{}" cannot go inside itself. Leave this group first', self.group)
        for other in tree.nodes:
            other.select = False
        node = tree.nodes.active = Tree(tree).group(wanted).node
        node.select, node.location = True, _editor(context).cursor_location
        notes = [say("Added {}", self.group)]
        if self.group in defined and defined[self.group].refracts and owner:
            refraction.prepare_material(owner)
            notes += [say("Set the material to refract"), refraction.prepare_scene(context.scene)]
        return sentences(*notes)


class PETRICHOR_MT_nodes(bpy.types.Menu):
    bl_label = "Petrichor"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context, tree = "INVOKE_REGION_WIN", _tree(context)
        for name in _defined(tree) | _of_objects(tree) if tree else ():
            button(layout, "add_node", name, group=name)


def _draw(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    if _tree(context):
        menu.layout.separator()
        menu.layout.menu("PETRICHOR_MT_nodes")


CLASSES = (PETRICHOR_OT_add_node, PETRICHOR_MT_nodes)


def add() -> None:
    menu: Any = bpy.types.NODE_MT_add
    menu.append(_draw)


def remove() -> None:
    menu: Any = bpy.types.NODE_MT_add
    menu.remove(_draw)
