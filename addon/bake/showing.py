"""Makes an object show the maps of a run: a still, or a bake."""

import contextlib
from collections import deque
from collections.abc import Collection
from itertools import chain

import bpy
import numpy as np

from ..blender import kinds, records
from ..blender.effect import Findings
from ..blender.kinds import AnyEffect, Simulated
from ..blender.read import timeline
from ..blender.read.rendered import as_rendered
from ..blender.read.scene import SceneReader
from ..blender.write import images, layer, migrations, ownership, playback, uv_source
from ..errors import PetrichorError
from ..gpu import readback
from ..gpu.field import Field
from . import checkpoint, exr
from .cache import folders, links
from .runner import Runner


def check(context: bpy.types.Context, effect: AnyEffect) -> None:
    """Refuses an object that cannot be worked on."""
    obj = effect.object
    if effect.spec.on_mesh and effect.spec.needs_mesh and obj.type != "MESH":
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            raise PetrichorError(
                '"{}" is an instance of a collection. Use Object > Apply > Make Instances Real, '
                "and then add the effect to its meshes",
                obj.name,
            )
        raise PetrichorError(
            '"{}" is not a mesh. Select a mesh, or convert this with Object > Convert > Mesh', obj.name
        )
    if not records.is_editable(obj):
        raise PetrichorError('"{}" is linked from another file. Work on it there, or make it local', obj.name)
    if context.view_layer.objects.get(obj.name) != obj:
        raise PetrichorError('"{}" is not in this view layer. Tick its collection in the Outliner', obj.name)
    if obj.is_property_set("petrichor") and effect.object_props.version > records.VERSION:
        raise PetrichorError('"{}" was set up by a later Petrichor. Update the extension', obj.name)
    migrations.migrate([obj])  # It may have been made local since the file was opened.


def show_still(
    context: bpy.types.Context, effect: Simulated, is_new: bool = False, live: range | None = None
) -> Runner:
    """Shows one frame of the effect, packed into the file, in place of any bake.

    With `live` frames, the surface is made ready for marks that come in any of them.
    """
    check(context, effect)
    scene = context.scene
    with contextlib.ExitStack() as guides:
        with as_rendered(context, effect.object):
            runner = Runner(SceneReader(context.scene, context.evaluated_depsgraph_get()), effect)
            if is_new:
                effect.fit_defaults(runner.surface)
            if live and effect.make_prepass(runner.surface):
                with timeline.restoring_frame(scene):
                    deque(timeline.follow(runner.reader, [chain([live.start], runner.prepass(live))]), 0)
            else:
                deque(runner.prepass(range(1)), 0)
            guide = new_guide(runner)
            guides.callback(uv_source.discard, guide)
            runner.still()
            maps = with_base(effect, runner.maps())
            stills = {name: exr.encode(readback.read(field)) for name, field in maps.items()}
            for name, values in effect.final_maps(runner.simulation).items():
                stills[name] = exr.encode(np.ascontiguousarray(values.whole()[::-1]))
        ownership.make_own(effect.object)
        findings = effect.findings(runner.surface, runner.simulation, bool(live))
        attach(runner, guide, stills, findings, bool(live))
    record = effect.record
    for name, still in stills.items():
        images.show_still(record, name, still)
    images.name_folder(record, None)
    playback.stop(record)
    record.baked = False
    return runner


def with_base(effect: Simulated, maps: dict[str, Field]) -> dict[str, Field]:
    """A whole map has an empty base."""
    steady = effect.spec.steady_map
    return maps | ({steady + playback.BASE: Field((1, 1), 4)} if steady else {})


def refit(context: bpy.types.Context, effect: Simulated) -> None:
    """Catches up with a change to the effects under it. A bake stays."""
    folder = links.folder_in_use(effect.record)
    if not folder:
        show_still(context, effect)
        return
    with as_rendered(context, effect.object):
        runner = Runner(SceneReader(context.scene, context.evaluated_depsgraph_get()), effect)
    _fit(runner, effect.record.guide, checkpoint.read_arrays(folder / folders.FINDINGS) or {}, False)
    playback.drive(effect.record)


def new_guide(runner: Runner) -> bpy.types.Object | None:
    """For the run's layout. Discard it afterwards, which spares it if it was attached."""
    return uv_source.build(runner.surface, runner.reader.depsgraph) if runner.effect.spec.on_mesh else None


def attach(
    runner: Runner,
    guide: bpy.types.Object | None,
    names: Collection[str],
    findings: Findings,
    is_live: bool = False,
) -> None:
    """Makes the object show maps in the run's layout."""
    record, surface = runner.effect.record, runner.surface
    for name in names:
        images.ensure_image(record, name)
    unused = images.let_go_of_others(record, names)
    record.texel, record.size = surface.layout.grid.texel / surface.metres, surface.layout.grid.size
    record.scale = surface.object.matrix_world.to_scale()[:]
    _fit(runner, guide, findings, is_live)
    records.discard(*unused)


def _fit(runner: Runner, guide: bpy.types.Object | None, findings: Findings, is_live: bool) -> None:
    record, look = runner.effect.record, kinds.look_of(runner.effect)
    if look.displaces:
        layer.ensure(record)
    if guide:
        uv_source.attach(record, guide, look.displaces)
    look.fit(runner.surface, findings, is_live)
