"""A real render depsgraph, for as long as a bake reads the scene.

Blender gives one only to a render engine, and lets the engine keep it if Persistent Data is on. So a hidden
copy of the scene is rendered once, by an engine that draws nothing. The artist's scene is the copy's
background, which brings in its own animation and its rigid-body cache. As in any render, frame-change
handlers run for this depsgraph too.
"""

import contextlib
from collections.abc import Iterator, Sequence

import bpy

from ... import hidden_render
from .. import records
from ..kinds import Simulated
from . import rendered
from .changes import ChangeReader
from .scene import IS_COPY, SceneReader


class _Engine(bpy.types.RenderEngine):
    bl_idname = "PETRICHOR_READER"
    bl_label = "Petrichor"
    held: list[tuple[bpy.types.RenderEngine, bpy.types.Depsgraph]] = []

    def render(self, depsgraph: bpy.types.Depsgraph) -> None:  # type: ignore[override]
        self.held.append((self, depsgraph))


class _RenderReader(ChangeReader):
    def __init__(self, scene: bpy.types.Scene) -> None:
        self._engine, depsgraph = _Engine.held.pop()
        super().__init__(scene, depsgraph)

    def go_to(self, frame: int) -> None:
        """The viewport goes first: only it runs rigid bodies, and gives keyed settings their values."""
        super().go_to(frame)
        self._engine.frame_set(frame, 0.0)
        self.note_changes()


@contextlib.contextmanager
def opened(context: bpy.types.Context, effects: Sequence[Simulated]) -> Iterator[SceneReader]:
    scene, surfaces = context.scene, [effect.object for effect in effects]
    followed = [touch.object for effect in effects for touch in effect.touch_list.touches]
    followed += [obj for effect in effects for obj in effect.dependencies(scene).objects]
    with rendered.temporarily() as set_to, contextlib.ExitStack() as undo:
        for surface in surfaces:
            rendered.reveal(set_to, context.view_layer, surface)
        ours = [modifier for obj in surfaces for modifier in records.all_modifiers(obj)]
        ours += [each for obj in scene.objects if obj.get(records.IS_OUTPUT) for each in obj.modifiers]
        for modifier in ours + [each for obj in bpy.data.objects for each in records.layer_modifiers(obj)]:
            set_to(modifier, "show_render", False)
            set_to(modifier, "show_viewport", False)
        for obj in scene.objects if any(effect.spec.is_liquid for effect in effects) else ():
            for constraint in filter(records.follows_bake, obj.constraints):
                set_to(constraint, "enabled", False)
        for system in (system for obj in scene.objects for system in obj.particle_systems):
            if system.settings.type == "EMITTER":  # The render reads the cache that the viewport fills.
                set_to(system.settings, "display_percentage", 100)
        bpy.utils.register_class(_Engine)
        undo.callback(bpy.utils.unregister_class, _Engine)
        undo.callback(discard_copies)
        cycles_scene()
        hidden_render.render(_copy_of(scene, surfaces, followed))
        yield _RenderReader(scene)


def cycles_scene() -> tuple[bpy.types.Scene | None, bool]:
    """Returns an empty hidden scene in which Cycles can bake, if that is enabled, and whether it is new.

    To choose a scene's engine frees every render depsgraph. So one is kept ready while a reader is open.
    """
    scenes = (scene for scene in bpy.data.scenes if scene.get(IS_COPY) == "CYCLES")
    if (scene := next(scenes, None)) or "cycles" not in bpy.context.preferences.addons:
        return scene, False
    scene = bpy.data.scenes.new(".Petrichor Cycles")
    scene[IS_COPY], scene.render.engine = "CYCLES", "CYCLES"  # type: ignore[assignment]
    for name, value in {"samples": 1, "max_bounces": 0, "use_denoising": False}.items():
        setattr(scene.path_resolve("cycles"), name, value)
    return scene, True


def _copy_of(
    scene: bpy.types.Scene, surfaces: Sequence[bpy.types.Object], followed: Sequence[bpy.types.Object | None]
) -> bpy.types.Scene:
    copy, camera = scene.copy(), bpy.data.cameras.new(".Petrichor")
    copy.name, copy.background_set = ".Petrichor", scene
    # An object that is hidden from the render is evaluated only if something that renders reads it.
    anchor = bpy.data.objects.new(".Petrichor", bpy.data.meshes.new(".Petrichor"))
    eye = bpy.data.objects.new(".Petrichor", camera)
    for block in (copy, camera, eye, anchor, anchor.data):
        block[IS_COPY] = True
    for surface in surfaces:
        anchor.modifiers.new("", "MESH_DEFORM").object = surface  # type: ignore[attr-defined]
    for obj in set(filter(None, followed)):
        anchor.constraints.new("COPY_LOCATION").target = obj  # type: ignore[attr-defined]
    if world := copy.rigidbody_world:
        world.collection = world.constraints = None
    first = next((layer for layer in copy.view_layers if layer.use), copy.view_layers[0])
    for layer in copy.view_layers:
        layer.use = layer == first
        layer.use_grease_pencil = False  # To draw it would take the GPU's context away.
    for obj in {anchor, *rendered.objects(scene)}.difference(scene.view_layers[first.name].objects):
        if obj == anchor or scene.objects.get(obj.name) == obj:
            copy.collection.objects.link(obj)
    render, copy.camera = copy.render, copy.camera or eye
    render.use_compositing = render.use_sequencer = render.use_border = render.use_freestyle = False
    render.use_multiview = render.use_single_layer = render.use_lock_interface = render.use_stamp = False
    render.resolution_x, render.resolution_y, render.resolution_percentage = 4, 4, 100
    render.use_persistent_data = True
    render.engine = _Engine.bl_idname  # type: ignore[assignment]
    return copy


def discard_copies() -> None:
    """An autosave in mid-bake holds them too."""
    for scene in [scene for scene in bpy.data.scenes if scene.get(IS_COPY) and scene.is_editable]:
        scene.render.use_persistent_data = False  # Or its depsgraph would outlive it, and crash Blender.
        bpy.data.scenes.remove(scene)
    kinds = bpy.data.objects, bpy.data.meshes, bpy.data.cameras
    named = (block for blocks in kinds for block in blocks if block.name.startswith(".Petrichor"))
    if made := [block for block in named if block.get(IS_COPY) and block.is_editable]:
        bpy.data.batch_remove(made)
