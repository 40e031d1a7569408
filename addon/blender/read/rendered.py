"""Which objects render, and a surface as it renders while the viewport's depsgraph is read."""

import contextlib
from collections.abc import Callable, Iterator

import bpy

from .. import records

SetTo = Callable[[bpy.types.bpy_struct, str, object], None]

# What a modifier calls its viewport setting, and its render setting.
_LEVELS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "OCEAN": ("viewport_resolution", "resolution"),
    "SCREW": ("steps", "render_steps"),
}
PHYSICS = {"CLOTH", "SOFT_BODY", "COLLISION", "PARTICLE_SYSTEM", "FLUID", "DYNAMIC_PAINT"}


def _rendered_layers(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    if not layer.exclude and not layer.collection.hide_render:
        yield layer
        for child in layer.children:
            yield from _rendered_layers(child)


def objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Those in collections that a view layer or a background scene renders. Each may be hidden itself."""
    layers = [layer for layer in scene.view_layers if layer.use] or scene.view_layers[:]
    behind = scene.background_set
    while behind:
        layers.append(next((layer for layer in behind.view_layers if layer.use), behind.view_layers[0]))
        behind = behind.background_set
    collections = {each.collection for layer in layers for each in _rendered_layers(layer.layer_collection)}
    return {obj for collection in collections for obj in collection.objects}


def _put_back(block: bpy.types.ID, owner: bpy.types.bpy_struct, name: str, value: object) -> None:
    """Another window may have deleted the object or its modifier in mid-bake."""
    with contextlib.suppress(ReferenceError):
        is_modifier = isinstance(owner, bpy.types.Modifier)
        if not is_modifier or (isinstance(block, bpy.types.Object) and owner in block.modifiers[:]):
            setattr(owner, name, value)


@contextlib.contextmanager
def temporarily() -> Iterator[SetTo]:
    """Gives a function that sets a property until the block ends."""
    with contextlib.ExitStack() as undo:

        def set_to(owner: bpy.types.bpy_struct, name: str, value: object) -> None:
            if getattr(owner, name) != value:
                undo.callback(_put_back, owner.id_data, owner, name, getattr(owner, name))
                setattr(owner, name, value)

        yield set_to


def reveal(set_to: SetTo, view_layer: bpy.types.ViewLayer, surface: bpy.types.Object) -> None:
    """Puts a surface in the viewport's depsgraph, without the modifiers that show its maps."""

    def open_way(layer: bpy.types.LayerCollection) -> bool:
        leads_there = any([*map(open_way, layer.children)]) or layer.collection in holders
        if leads_there and layer != view_layer.layer_collection:
            set_to(layer.collection, "hide_viewport", False)
        return leads_there

    holders = surface.users_collection
    open_way(view_layer.layer_collection)
    set_to(surface, "hide_viewport", False)
    for modifier in records.all_modifiers(surface) + records.layer_modifiers(surface):
        set_to(modifier, "show_viewport", False)


@contextlib.contextmanager
def as_rendered(context: bpy.types.Context, surface: bpy.types.Object) -> Iterator[None]:
    """Gives one surface its render settings in the viewport. A bake has a real render depsgraph instead."""
    render, ours = context.scene.render, records.all_modifiers(surface)
    with temporarily() as set_to:
        reveal(set_to, context.view_layer, surface)
        if render.use_simplify:
            set_to(render, "simplify_subdivision", render.simplify_subdivision_render)
        for modifier in [each for each in free_to_change(surface) if each not in ours]:
            set_to(modifier, "show_viewport", modifier.show_render)
            if modifier.type in _LEVELS:
                in_viewport, in_render = _LEVELS[modifier.type]
                set_to(modifier, in_viewport, getattr(modifier, in_render))
        yield


def free_to_change(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """The modifiers that no physics depends on. To change the others would change the motion."""
    if obj.rigid_body and obj.rigid_body.mesh_source == "FINAL":
        return []
    last = max((i for i, modifier in enumerate(obj.modifiers) if modifier.type in PHYSICS), default=-1)
    return list(obj.modifiers)[last + 1 :]
