"""Shows the viewport's depsgraph what a render would see, for as long as a scene is being read."""

import contextlib
from collections.abc import Iterator

import bpy

from .. import records

# What a modifier calls its viewport setting, and its render setting.
_LEVELS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "OCEAN": ("viewport_resolution", "resolution"),
    "SCREW": ("steps", "render_steps"),
}
_PHYSICS = {"CLOTH", "SOFT_BODY", "COLLISION", "PARTICLE_SYSTEM", "FLUID", "DYNAMIC_PAINT"}


def _rendered_layers(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    if not layer.exclude and not layer.collection.hide_render:
        yield layer
        for child in layer.children:
            yield from _rendered_layers(child)


def objects(view_layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
    """The objects in collections that render. Each may still be hidden itself."""
    return {
        obj for layer in _rendered_layers(view_layer.layer_collection) for obj in layer.collection.objects
    }


def _put_back(block: bpy.types.ID, owner: bpy.types.bpy_struct, name: str, value: object) -> None:
    """Another window may have deleted the object or its modifier in mid-bake."""
    with contextlib.suppress(ReferenceError):
        is_modifier = isinstance(owner, bpy.types.Modifier)
        if not is_modifier or (isinstance(block, bpy.types.Object) and owner in block.modifiers[:]):
            setattr(owner, name, value)


def _hide(obj: bpy.types.Object, view_layer: bpy.types.ViewLayer) -> None:
    with contextlib.suppress(ReferenceError):
        obj.hide_set(True, view_layer=view_layer)


@contextlib.contextmanager
def as_rendered(context: bpy.types.Context, *surfaces: bpy.types.Object) -> Iterator[None]:
    """Turns Petrichor's own modifiers off too. Everything is put back afterwards."""
    scene, view_layer = context.scene, context.view_layer
    with contextlib.ExitStack() as undo:

        def set_to(owner: bpy.types.bpy_struct, name: str, value: object) -> None:
            if getattr(owner, name) != value:
                undo.callback(_put_back, owner.id_data, owner, name, getattr(owner, name))
                setattr(owner, name, value)

        if scene.render.use_simplify:
            set_to(scene.render, "simplify_subdivision", scene.render.simplify_subdivision_render)
        for layer in list(_rendered_layers(view_layer.layer_collection))[1:]:
            set_to(layer, "hide_viewport", False)
            set_to(layer.collection, "hide_viewport", False)
        for obj in objects(view_layer) | set(surfaces):
            if obj.hide_render and obj not in surfaces and not obj.animation_data:
                continue
            set_to(obj, "hide_viewport", False)
            if obj.hide_get(view_layer=view_layer):
                undo.callback(_hide, obj, view_layer)
                obj.hide_set(False, view_layer=view_layer)
            set_to(obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
            for system in obj.particle_systems:
                props = system.settings
                if props.render_type in {"OBJECT", "COLLECTION", "HALO"}:
                    set_to(props, "display_percentage", 100)
                if props.render_type in {"OBJECT", "COLLECTION"}:
                    set_to(props, "display_method", "RENDER")
                    set_to(props, "child_percent", props.rendered_child_count)
            ours = records.all_modifiers(obj)
            for modifier in ours:
                set_to(modifier, "show_viewport", False)
            for modifier in free_to_change(obj):
                if modifier not in ours:
                    set_to(modifier, "show_viewport", modifier.show_render)
                    if modifier.type in _LEVELS:
                        in_viewport, in_render = _LEVELS[modifier.type]
                        set_to(modifier, in_viewport, getattr(modifier, in_render))
        yield


def free_to_change(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """The modifiers that no physics depends on. To change the others would change the motion."""
    if obj.rigid_body and obj.rigid_body.mesh_source == "FINAL":
        return []
    last = max((i for i, modifier in enumerate(obj.modifiers) if modifier.type in _PHYSICS), default=-1)
    return list(obj.modifiers)[last + 1 :]
