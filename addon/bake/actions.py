"""Add, free and remove. Each either succeeds, or raises PetrichorError and changes nothing."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import bpy

from ..arrays import Array
from ..blender import records
from ..blender.read import timeline, units
from ..blender.read.rendered import as_rendered
from ..blender.write import collider, images, materials, ownership, uv_source
from ..errors import PetrichorError
from ..gpu import context as gpu_context
from ..gpu import readback
from ..surface.islands import Unwrap
from . import effects, exr
from .cache import cleaning, links, session
from .runner import Runner


def check(context: Any, obj: Any, effect: str = "") -> None:
    known = effects.EFFECTS.get(effect or (obj.petrichor.effect if records.has_effect(obj) else ""))
    if obj.type != "MESH" and (not known or known.on_mesh):
        raise PetrichorError(
            '"{}" is not a mesh. Select a mesh, or convert this with Object > Convert > Mesh', obj.name
        )
    if not obj.is_editable or obj.override_library:
        raise PetrichorError('"{}" is linked from another file. Work on it there, or make it local', obj.name)
    if context.view_layer.objects.get(obj.name) != obj:
        raise PetrichorError('"{}" is not in this view layer. Tick its collection in the Outliner', obj.name)
    if obj.is_property_set("petrichor") and obj.petrichor.version > records.VERSION:
        raise PetrichorError('"{}" was set up by a later Petrichor. Update the extension', obj.name)


def add(context: Any, obj: Any, effect: str, configure: Callable[[Any], None], **options: Any) -> str:
    """Gives the object an effect, showing a still of it. Returns what else it changed in the scene."""
    check(context, obj, effect)
    if records.has_effect(obj):
        raise PetrichorError('"{}" already has {}. Remove that first', obj.name, effects.of(obj).label)
    gpu_context.ensure()
    try:
        obj.petrichor.version, obj.petrichor.effect = records.VERSION, effect
        records.of(obj).uid = ownership.new_uid()
        records.of(obj).is_layer = effects.of(obj).fit is Unwrap.HEIGHT_FIELD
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
    records.discard(*earlier)
    effects.of(obj).dress(obj, **options)
    effects.of(obj).sync(obj, context.scene)


def show_still(context: Any, obj: Any, is_new: bool = False, live: range | None = None) -> Runner:
    """Shows one frame of the effect, packed into the file, in place of any bake.

    With `live` frames, the surface is made ready for marks that come in any of them.
    """
    prepare(context, obj)
    scene = context.scene
    with contextlib.ExitStack() as guides:
        with as_rendered(context, obj):
            run = Runner(context, obj)
            if is_new:
                run.effect.suit(run.surface, scene)
            if live and run.effect.survey(run.surface):
                with timeline.kept(scene):
                    deque(timeline.follow(scene, [chain([live.start], run.survey(live))]), 0)
            else:
                deque(run.survey(range(1)), 0)
            made = new_guide(run)
            guides.callback(uv_source.discard, made)
            run.still()
            stills = {name: exr.encode(readback.read(field)) for name, field in run.maps().items()}
        ownership.make_own(obj)
        findings = run.effect.findings(run.surface, run.simulation, bool(live))
        attach(context, run, made, stills, findings, bool(live))
    for name, still in stills.items():
        images.show_still(images.of(obj, name), still)
    images.name_folder(obj, None)
    records.of(obj).baked = False
    return run


def free(context: Any, obj: Any) -> None:
    """The files go at the next save, since until then Revert or Undo may bring the bake back."""
    check(context, obj)
    links.check_format(obj)
    session.note()
    folder = links.folder_in_use(obj)
    if records.of(obj).baked:
        show_still(context, obj)
    ownership.make_own(obj)
    cleaning.free(folder, links.next_home(obj), records.of(obj).uid)


def remove(context: Any, obj: Any) -> None:
    """Leaves a bake on disk, so that Undo brings the effect back whole."""
    check(context, obj)
    on_mesh = effects.of(obj).on_mesh
    ownership.make_own(obj)
    _strip(context, obj)
    if not on_mesh and not obj.children:
        bpy.data.objects.remove(obj)


def _strip(context: Any, obj: Any) -> None:
    effects.of(obj).undress(obj, context.scene)
    ownership.strip(obj)


def prepare(context: Any, obj: Any) -> None:
    check(context, obj)
    if effects.of(obj).displaced:
        collider.check(obj)


def new_guide(run: Runner) -> Any:
    """A guide for the run's layout. Discard it afterwards, which spares it if it was attached."""
    return uv_source.build(run.surface, run.depsgraph) if run.effect.on_mesh else None


def attach(
    context: Any,
    run: Runner,
    made: Any,
    names: Iterable[str],
    findings: dict[str, Array],
    is_live: bool = False,
) -> None:
    """Makes the object show maps in the run's layout."""
    obj, scene = run.surface.object, context.scene
    for name in names:
        images.of(obj, name)
    if made:
        uv_source.attach(obj, made, run.effect.displaced)
    if run.effect.displaced:
        run.effect.displace(run.surface, findings, scene, is_live)
        collider.attach(obj, scene)
    records.of(obj).texel = run.surface.layout.grid.texel / units.metres(scene)
    records.of(obj).scale = obj.matrix_world.to_scale()
    records.of(obj).size = run.surface.layout.grid.size
    run.effect.attach(run.surface, scene)
    run.effect.sync(obj, scene)
