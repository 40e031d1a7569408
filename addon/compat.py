"""Every difference between Blender versions, and between the executable and the bpy wheel.

The GPU probe runs this file alone in a child process, so it imports nothing of the add-on.
"""

import importlib
import importlib.util
import sys
import typing
from collections.abc import Callable
from types import ModuleType
from typing import Any

import bpy

V5 = bpy.app.version >= (5, 0, 0)
HAS_COMPOSITOR_STACK = bpy.app.version >= (5, 3, 0)
IS_WHEEL = not bpy.app.binary_path
# In 5.3.1 on OpenGL, giving a shader a texture also writes the texture's slot over its first integer.
TEXTURES_SPOIL_INTEGERS = bpy.app.version >= (5, 3, 0)


def _render(scene: bpy.types.Scene) -> None:
    bpy.ops.render.render(scene=scene.name)


def start_headless_gpu(gpu: ModuleType, render: Callable[[bpy.types.Scene], None] = _render) -> None:
    """Gives the `gpu` module a context in background mode. Blender crashes if there is no driver."""
    if hasattr(gpu, "init"):
        gpu.init()
    else:
        take_context_from_an_engine(render)


def take_context_from_an_engine(render: Callable[[bpy.types.Scene], None]) -> None:
    """Before 5.2, only a render engine can ask for a context. It outlives the render."""

    class Starter(bpy.types.RenderEngine):
        bl_idname = "PETRICHOR_STARTER"
        bl_label = "Petrichor"
        bl_use_gpu_context = True

        def render(self, depsgraph: bpy.types.Depsgraph) -> None:  # type: ignore[override]
            pass

    bpy.utils.register_class(Starter)
    scene = bpy.data.scenes.new("Petrichor")
    camera = bpy.data.cameras.new("Petrichor")
    scene.camera = bpy.data.objects.new("Petrichor", camera)
    try:
        scene.render.engine = Starter.bl_idname  # type: ignore[assignment]
        scene.render.resolution_x = scene.render.resolution_y = 4
        render(scene)
    finally:
        bpy.data.batch_remove([scene.camera, camera, scene])
        bpy.utils.unregister_class(Starter)


def _input_identifier(modifier: bpy.types.Modifier, name: str) -> str:
    """Empty if there is no such input, as in a group that the artist has edited."""
    assert isinstance(modifier, bpy.types.NodesModifier)
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    sockets = (item for item in items if isinstance(item, bpy.types.NodeTreeInterfaceSocket))
    return next((each.identifier for each in sockets if each.name == name and each.in_out == "INPUT"), "")


def set_modifier_input(modifier: bpy.types.Modifier, name: str, value: object) -> None:
    """Sets an input of a Geometry Nodes modifier by its name in the group's interface."""
    identifier = _input_identifier(modifier, name)
    if not identifier:
        return
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
    modifier.id_data.update_tag()


def modifier_input_path(modifier: bpy.types.Modifier, name: str) -> str:
    """Returns the path from the object to a Geometry Nodes modifier's input, or else nothing."""
    identifier = _input_identifier(modifier, name)
    tail = (
        f".properties.inputs.{identifier}.value" if hasattr(modifier, "properties") else f'["{identifier}"]'
    )
    return identifier and modifier.path_from_id() + tail


def draw_modifier_input(
    layout: bpy.types.UILayout, modifier: bpy.types.Modifier, name: str, text: str
) -> None:
    if identifier := _input_identifier(modifier, name):
        if hasattr(modifier, "properties"):
            layout.prop(getattr(modifier.properties.inputs, identifier), "value", text=text)
        else:
            layout.prop(modifier, f'["{identifier}"]', text=text)


def modifier_inputs(modifier: bpy.types.Modifier) -> list[object]:
    """The values of a Geometry Nodes modifier's inputs, where its own properties do not lead to them."""
    if modifier.type != "NODES" or hasattr(modifier, "properties"):
        return []
    return [value.to_list() if hasattr(value, "to_list") else value for value in modifier.values()]


def modifier_input(modifier: bpy.types.Modifier, name: str) -> object:
    identifier = _input_identifier(modifier, name)
    if hasattr(modifier, "properties"):
        return getattr(getattr(modifier.properties.inputs, identifier, None), "value", None)
    return modifier.get(identifier)


def inputs_of(modifier: bpy.types.Modifier) -> dict[str, object]:
    """Returns the values of a Geometry Nodes modifier's inputs by name, less its geometry."""
    untyped: Any = modifier
    tree = getattr(modifier, "node_group", None)
    sockets = (
        [each for each in tree.interface.items_tree if getattr(each, "in_out", "") == "INPUT"] if tree else []
    )
    names = {
        each.name: each.identifier for each in reversed(sockets) if each.socket_type != "NodeSocketGeometry"
    }
    if hasattr(modifier, "properties"):
        inputs = untyped.properties.inputs if tree else None
        return {name: getattr(getattr(inputs, key, None), "value", None) for name, key in names.items()}
    return {name: untyped.get(key) for name, key in names.items()}


def uses_nodes(material: bpy.types.Material | bpy.types.World) -> bool:
    return bool(material.node_tree) and (V5 or material.use_nodes)


# Cycles can subdivide by distance from the camera, outside its experimental features.
HAS_ADAPTIVE_SUBDIVISION = V5

# EEVEE takes a view layer's World Override.
EEVEE_OVERRIDES_WORLDS = V5

# Makes the Triangulate node cut quads as Blender draws them.
FIXED_DIAGONAL: dict[str, Any] = {"quad_method": "Fixed"} if V5 else {"options": {"quad_method": "FIXED"}}


def node_tree_of(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    """The node tree of a new material or world."""
    if not V5:
        owner.use_nodes = True
    return owner.node_tree


# What the compositor's Displace node needs besides, to take its vector in pixels.
DISPLACE_IN_PIXELS: dict[str, Any] = (
    {"extension_x": "Extend", "extension_y": "Extend"} if V5 else {"x_scale": 1.0, "y_scale": 1.0}
)


def compositors_of(scene: bpy.types.Scene, only_rendered: bool = False) -> list[bpy.types.NodeTree]:
    """Returns the scene's compositing trees, in the order that they run. Before 5.3 it has one at most."""
    untyped: Any = scene
    if HAS_COMPOSITOR_STACK:
        entries = (each for each in untyped.compositor_effects if each.enable_for_render or not only_rendered)
        return [each.node_group for each in entries if each.node_group]
    return list(filter(None, [scene.compositing_node_group if V5 else untyped.node_tree]))


def compositor_is_on(scene: bpy.types.Scene) -> bool:
    return V5 or scene.use_nodes


def start_compositor(scene: bpy.types.Scene, name: str = "Compositor") -> bpy.types.NodeTree:
    """Returns the tree that runs last, in use. A stack gets a new entry, which passes the picture on."""
    untyped: Any = scene
    if HAS_COMPOSITOR_STACK:
        entry = untyped.compositor_effects.new(name)
        entry.node_group = bpy.data.node_groups.new(name, "CompositorNodeTree")
        entry.node_group.interface.new_socket("Image", in_out="INPUT", socket_type="NodeSocketColor")
    elif not V5:
        scene.use_nodes = True
    elif not scene.compositing_node_group:
        scene.compositing_node_group = bpy.data.node_groups.new("Compositor", "CompositorNodeTree")
    tree = compositors_of(scene)[-1]
    if not tree.nodes:
        if V5 and not any(getattr(item, "in_out", "") == "OUTPUT" for item in tree.interface.items_tree):
            tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")  # type: ignore[arg-type]
        source = tree.nodes.new("NodeGroupInput" if HAS_COMPOSITOR_STACK else "CompositorNodeRLayers")
        output = tree.nodes.new("NodeGroupOutput" if V5 else "CompositorNodeComposite")
        source.location.x, output.location.x = -400, 300
        if isinstance(source, bpy.types.CompositorNodeRLayers):
            source.scene = scene
        tree.links.new(source.outputs[0], output.inputs[0])
    return tree


def stop_compositor(scene: bpy.types.Scene, tree: bpy.types.NodeTree) -> None:
    untyped: Any = scene
    if HAS_COMPOSITOR_STACK:
        for entry in [each for each in untyped.compositor_effects if each.node_group == tree]:
            entry.node_group = None
            untyped.compositor_effects.remove(entry)
    elif V5:
        scene.compositing_node_group = None
    else:
        scene.use_nodes = False
    if V5 and not tree.users:
        bpy.data.node_groups.remove(tree)


def working_space() -> str:
    """Returns the name of the file's colour space, or nothing if that is linear Rec. 709."""
    untyped: Any = bpy.data
    return str(untyped.colorspace.working_space).replace("Linear Rec.709", "") if V5 else ""


def drop_copied_settings(obj: bpy.types.Object) -> None:
    """Blender 5 leaves a copy of a 4.5 file's settings as a custom property, which holds on to our images."""
    if V5 and obj.is_editable and obj.is_property_set("petrichor") and obj.get("petrichor") is not None:
        del obj["petrichor"]


def vertex_paint_colour_holder(
    settings: bpy.types.ToolSettings,
) -> bpy.types.Brush | bpy.types.UnifiedPaintSettings:
    """Returns whichever of the brush and the unified settings holds the colour that Vertex Paint uses."""
    owner: Any = settings.vertex_paint if V5 else settings
    unified, brush = owner.unified_paint_settings, settings.vertex_paint.brush
    return unified if unified.use_unified_color or not brush else brush


def can_hook_usd() -> bool:
    """With a hook registered, a USD export aborts Blender unless it can import `pxr`."""
    if IS_WHEEL:
        bpy.utils.expose_bundled_modules()
    return hasattr(bpy.types, "USDHook") and bool(importlib.util.find_spec("pxr"))


def zstd() -> ModuleType:
    """Blender has one or the other, to read compressed .blend files."""
    return importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "zstandard")


def release_classes() -> None:
    """The 4.5 wheel hangs on exit while anything holds `bpy`, as the caches of generic types do."""
    if IS_WHEEL and not V5:
        for clear in vars(typing)["_cleanups"]:
            clear()
