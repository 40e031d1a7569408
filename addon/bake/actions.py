"""Add, bake, free and remove. Each either succeeds, or raises PetrichorError and changes nothing."""

import contextlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import bpy

from ..errors import PetrichorError
from ..gpu import context as gpu_context
from ..scene import collider, guide, images, materials, ownership, record, space, timeline
from ..scene.islands import Fit
from ..scene.rendered import as_rendered
from . import cache, effects, exr
from .loop import Run

MOST_FRAMES = 100_000


def check(context: Any, obj: Any, effect: str = "") -> None:
    known = effects.EFFECTS.get(effect or (obj.petrichor.effect if record.has_effect(obj) else ""))
    if obj.type != "MESH" and (not known or known.on_mesh):
        raise PetrichorError(
            f'"{obj.name}" is not a mesh. Select a mesh, or convert this with Object > Convert > Mesh'
        )
    if not obj.is_editable or obj.override_library:
        raise PetrichorError(f'"{obj.name}" is linked from another file. Work on it there, or make it local')
    if context.view_layer.objects.get(obj.name) != obj:
        raise PetrichorError(f'"{obj.name}" is not in this view layer. Tick its collection in the Outliner')
    if obj.is_property_set("petrichor") and obj.petrichor.version > record.VERSION:
        raise PetrichorError(f'"{obj.name}" was set up by a later Petrichor. Update the extension')


def add(context: Any, obj: Any, effect: str, configure: Callable[[Any], None], **options: Any) -> str:
    """Gives the object an effect, showing a still of it. Returns what else it changed in the scene."""
    check(context, obj, effect)
    if record.has_effect(obj):
        raise PetrichorError(f'"{obj.name}" already has {effects.of(obj).label}. Remove that first')
    gpu_context.ensure()
    try:
        obj.petrichor.version, obj.petrichor.effect = record.VERSION, effect
        record.of(obj).uid = ownership.new_uid()
        record.of(obj).is_layer = effects.of(obj).fit is Fit.LAYER
        configure(obj.petrichor)
        effects.of(obj).dress(obj, **options)
        show_still(context, obj, is_new=True)
    except BaseException:
        _strip(context, obj)
        raise
    return effects.of(obj).prepare_scene(context.scene)


def dress(context: Any, obj: Any, **options: Any) -> None:
    """Gives the effect's material to an object that has kept its own, or been given another since."""
    check(context, obj)
    earlier = materials.ours(obj)
    materials.restore(obj)
    record.discard(*earlier)
    effects.of(obj).dress(obj, **options)
    effects.of(obj).sync(obj, context.scene)


def show_still(context: Any, obj: Any, is_new: bool = False) -> None:
    """Shows one frame of the effect, packed into the file, in place of any bake."""
    _prepare(context, obj)
    with contextlib.ExitStack() as guides:
        with as_rendered(context, obj):
            run = Run(context, obj)
            if is_new:
                run.effect.suit(run.surface, context.scene)
            list(run.survey(range(1)))
            new_guide = guides.enter_context(_guide(run))
            stills = {name: exr.encode(values) for name, values in run.still().items()}
        ownership.make_own(obj)
        _attach(context, run, new_guide)
    for name, still in stills.items():
        images.show_still(images.of(obj, name), still)
    record.of(obj).baked = False


def bake(context: Any, obj: Any, frames: range) -> Generator[int, None, None]:
    """Yields the count of frames done, often. Closing it early keeps the last bake."""
    if not 0 < len(frames) <= MOST_FRAMES:
        raise PetrichorError(
            f"Cannot bake frames {frames.start} to {frames.stop - 1}. Give from 1 to {MOST_FRAMES:,} frames, "
            "with the start first"
        )
    _prepare(context, obj)
    gpu_context.ensure()
    ownership.make_own(obj)
    scene, earlier, folder = context.scene, cache.own_folder(obj), cache.folder_for(obj, bpy.data.filepath)
    with contextlib.ExitStack() as guides:
        with cache.replacing(folder) as fresh, contextlib.closing(exr.Writer()) as writer:
            if effects.of(obj).displaced:
                collider.attach(obj, scene)
            with timeline.kept(scene), as_rendered(context, obj):
                yield from _run_up(scene, frames.start)
                run = Run(context, obj)
                yield from (0 for _ in run.survey(frames))
                if scene.frame_current != frames.start:
                    yield from _run_up(scene, frames.start)
                    run.surface.follow(run.depsgraph)
                new_guide = guides.enter_context(_guide(run))
                for frame, maps in run.play(frames):
                    for name, values in maps.items():
                        writer.write(fresh / cache.file_name(name, frame, frames), values)
                    yield frame - frames.start + 1
            writer.wait()
            grid = run.surface.layout.grid
            facts = {"effect": obj.petrichor.effect, "object": obj.name, "maps": list(maps)}
            cache.write_manifest(fresh, frames, **facts, size=grid.size, texel=grid.texel)
        _attach(context, run, new_guide)
    kept = record.of(obj)
    kept.baked, kept.stale, kept.frame_start, kept.frame_end = True, False, frames[0], frames[-1]
    for name in maps:
        images.of(obj, name)
    show_bake(obj, folder, bpy.data.filepath)
    if earlier and earlier != folder:
        _delete(earlier)


def _run_up(scene: Any, first: int) -> Iterator[int]:
    for frame in timeline.run_up(scene, first):
        scene.frame_set(frame)
        yield 0


def show_bake(obj: Any, folder: Path, blend: str) -> None:
    """Points the object's images at a bake, by a path relative to `blend` if the setting is relative."""
    kept = record.of(obj)
    frames = range(kept.frame_start, kept.frame_end + 1)
    for entry in kept.maps:
        path = str(folder / cache.file_name(entry.name, frames.start, frames))
        if blend and obj.petrichor.cache_folder.startswith("//"):
            path = bpy.path.relpath(path, start=str(Path(blend).resolve().parent))
        if entry.image:
            images.show_sequence(entry.image, path, frames, cache.number(frames.start, frames))
    obj.update_tag(refresh={"DATA"})


def free(context: Any, obj: Any) -> None:
    ownership.make_own(obj)
    folder = cache.own_folder(obj)
    show_still(context, obj)
    if folder:
        _delete(folder)


def remove(context: Any, obj: Any) -> None:
    """Leaves a bake on disk, so that Undo brings the effect back whole."""
    check(context, obj)
    on_mesh = effects.of(obj).on_mesh
    _strip(context, obj)
    if not on_mesh and not obj.children:
        bpy.data.objects.remove(obj)


def _strip(context: Any, obj: Any) -> None:
    effects.of(obj).undress(obj, context.scene)
    ownership.strip(obj)


def _delete(folder: Path) -> None:
    with cache.reporting(folder):
        cache.delete(folder)


def _prepare(context: Any, obj: Any) -> None:
    check(context, obj)
    if effects.of(obj).displaced:
        collider.check(obj)


@contextlib.contextmanager
def _guide(run: Run) -> Iterator[Any]:
    """A guide for the run's layout, deleted afterwards unless it was attached."""
    made = guide.build(run.surface, run.depsgraph) if run.effect.on_mesh else None
    try:
        yield made
    finally:
        guide.discard(made)


def _attach(context: Any, run: Run, new_guide: Any) -> None:
    obj, scene = run.surface.object, context.scene
    if new_guide:
        guide.attach(obj, new_guide, run.effect.displaced)
    if run.effect.displaced:
        run.effect.displace(run.surface, run.simulation, scene)
        collider.attach(obj, scene)
    record.of(obj).texel = run.surface.layout.grid.texel / space.metres(scene)
    run.effect.attach(run.surface, scene)
    run.effect.sync(obj, scene)
