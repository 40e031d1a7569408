"""Petrichor's node groups in the Add menus of the shader editor and the compositor."""

from typing import Any

import bpy
from bpy.props import StringProperty

from ...errors import PetrichorError
from ...nodes import group, refraction
from ...text import say
from .base import Operator

_KINDS = {"ShaderNodeTree", "CompositorNodeTree"}


def _tree(context: Any) -> Any:
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname in _KINDS else None


def _defined(tree: Any) -> dict[str, group.Group]:
    return {
        name: each for name, each in sorted(group.DEFINED.items()) if tree.bl_idname.startswith(each.kind)
    }


def _of_objects(tree: Any) -> dict[str, Any]:
    """The groups that were made for one object, such as a pool's caustics."""
    return {each.name: each for each in group.made_to_order() if each.bl_idname == tree.bl_idname}


class PETRICHOR_OT_add_node(Operator):
    bl_idname = "petrichor.add_node"
    bl_label = "Add Node"
    bl_description = "Add one of Petrichor's node groups"
    bl_options = {"UNDO"}

    group: StringProperty(name="Group", description="Its name in the menu", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if not _tree(context):
            return "Open a material in the shader editor, or nodes in the compositor"
        return "" if _tree(context).is_editable else "These nodes are linked from another file"

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        known = group.DEFINED.get(properties.group)
        return known.description if known else cls.bl_description

    def invoke(self, context: Any, event: Any) -> set[str]:
        if context.region.type == "WINDOW":
            context.space_data.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        result = self.execute(context)
        if "FINISHED" in result:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result

    def run(self, context: Any) -> str:
        tree, root = _tree(context), context.space_data.node_tree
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
        node = tree.nodes.active = tree.nodes.new(tree.bl_idname.replace("Tree", "Group"))
        node.node_tree, node.location, node.width = wanted, context.space_data.cursor_location, 190
        notes = [say("Added {}", self.group)]
        if self.group in defined and defined[self.group].refracts and owner:
            refraction.prepare_material(owner)
            notes += ["Set the material to refract", refraction.prepare_scene(context.scene)]
        return ". ".join(filter(None, notes))


class PETRICHOR_MT_nodes(bpy.types.Menu):
    bl_label = "Petrichor"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context, tree = "INVOKE_REGION_WIN", _tree(context)
        for name in _defined(tree) | _of_objects(tree) if tree else ():
            layout.operator("petrichor.add_node", text=name).group = name


def _draw(menu: Any, context: Any) -> None:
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
