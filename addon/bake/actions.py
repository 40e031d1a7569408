"""Add, free and remove. Each either succeeds, or raises PetrichorError and changes nothing."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import bpy

from ..blender import kinds, records
from ..blender.effect import SimulatedEffect
from ..blender.kinds import AnyEffect, Simulated
from ..blender.look import LookState, MaterialLook
from ..blender.write import layer, modifiers, outputs, ownership, playback, shared_look, uv_source
from ..errors import PetrichorError
from ..gpu import context as gpu_context
from ..nodes import group, refraction
from ..text import say
from . import physics, showing
from .cache import cleaning, links, session


def add(
    context: bpy.types.Context, effect: AnyEffect, configure: Callable[[], None], state: LookState
) -> str:
    """Gives the object the effect, showing a still of it. Returns what else it changed in the scene.

    `configure` sets the effect's first settings. `state` holds the artist's choices for its look.
    """
    obj, spec = effect.object, effect.spec
    showing.check(context, effect)
    if spec.id in records.get_records(obj):
        raise PetrichorError(
            '"{}" already has {}. Change it in the panel, or remove it first', obj.name, say(spec.label)
        )
    if isinstance(effect, SimulatedEffect):
        gpu_context.ensure()
    ownership.make_own(obj)
    is_first = all(other.record.uv_suffix for other in kinds.simulated_on(obj))
    record = records.add_record(obj, spec.id)
    try:
        record.uv_suffix = "" if is_first else f"_{spec.id.lower()}"
        record.takes_any_slot = state.slots is None
        configure()
        with _making_way(context, effect):
            kinds.look_of(effect).apply(context, state)
            if isinstance(effect, SimulatedEffect):
                showing.show_still(context, effect, is_new=True)
        records.show_newest(obj)
    except BaseException:
        _strip(context, effect)
        raise
    return refraction.prepare_scene(context.scene) if spec.needs_raytracing else ""


@contextlib.contextmanager
def _making_way(context: bpy.types.Context, effect: AnyEffect) -> Iterator[None]:
    """Lifts the effects that lie over this one, and afterwards lays them on what is then there."""
    above = [other for other in kinds.effects_on(effect.object) if other.spec.order > effect.spec.order]
    lifted = {other.key: kinds.look_of(other).lift() for other in reversed(above)}
    for other in above:
        if (
            other.spec.displaces
        ):  # Whether it is the one to displace may change, and its modifiers are made anew.
            playback.stop(other.record)
            layer.remove(other.record)
            modifiers.drop_all(other.record)
    try:
        yield
    finally:
        for other in above:
            kinds.look_of(other).apply(context, lifted[other.key])
    if above:
        group.discard_unused()
    for other in above:
        if isinstance(other, SimulatedEffect):
            # It may be at fault in itself, which its own next bake or change of setting will report.
            with contextlib.suppress(PetrichorError):
                showing.refit(context, other)


def replace_material(context: bpy.types.Context, effect: Simulated) -> None:
    """Gives the effect's material to an object that has kept its own, or been given another since."""
    showing.check(context, effect)
    ownership.make_own(effect.object)
    effect.record.replaces_material = True
    apply_again(context, effect)


def apply_again(context: bpy.types.Context, effect: AnyEffect) -> None:
    """Gives the effect new materials, in whichever slots it now wants."""
    with _making_way(context, effect):
        look = kinds.look_of(effect)
        assert isinstance(look, MaterialLook)
        look.give_back()
        look.apply(context, LookState())


def share_look(effects: Sequence[AnyEffect]) -> bpy.types.NodeTree | None:
    """Gives the group, unless they have no materials of ours."""
    looks = [
        look for look in map(kinds.look_of, effects) if isinstance(look, MaterialLook) and look.group_nodes()
    ]
    if len(looks) < 2:
        return None
    first = looks[0].effect
    tree = shared_look.new(looks[0].group_nodes()[0], first.record.uid, f"{first.spec.label} Look")
    for look in looks:
        look.effect.record.shared_look = tree
        shared_look.link(look.group_nodes(), tree)
    return tree


def unshare_look(context: bpy.types.Context, effect: AnyEffect) -> None:
    showing.check(context, effect)
    ownership.make_own(effect.object)
    if isinstance(look := kinds.look_of(effect), MaterialLook):
        look.unshare()


def free(context: bpy.types.Context, effect: Simulated) -> None:
    """The files go at the next save, since until then Revert or Undo may bring the bake back."""
    showing.check(context, effect)
    links.check_format(effect.record)
    session.note()
    folder = links.folder_in_use(effect.record)
    if effect.record.baked:
        showing.show_still(context, effect)
        kinds.look_of(effect).retimed(context)
    ownership.make_own(effect.object)
    _free_physics(context)
    cleaning.free(folder, links.next_home(effect.object), effect.record.uid)


def remove(context: bpy.types.Context, effect: AnyEffect) -> None:
    """Leaves a bake on disk, so that Undo brings the effect back whole."""
    obj = effect.object
    showing.check(context, effect)
    ownership.make_own(obj)
    _strip(context, effect)
    _free_physics(context)
    if not effect.spec.on_mesh and not obj.children:
        bpy.data.objects.remove(obj)
        kinds.KINDS[effect.spec.id].look.tidy()


def _free_physics(context: bpy.types.Context) -> None:
    if not any(effect.record.baked for effect in kinds.simulated_on(*context.scene.objects)):
        physics.free(context)


def _strip(context: bpy.types.Context, effect: AnyEffect) -> None:
    """Leaves the object as it was before it had the effect."""
    obj = effect.object
    with _making_way(context, effect):
        playback.stop(effect.record)
        kinds.look_of(effect).remove(context)
        record = effect.record
        maps = (*record.maps, *record.static_maps)
        guide, made = record.guide, [record.folder, *(image for entry in maps for image in entry.images)]
        outputs.drop(record, *(entry.name for entry in record.outputs))
        layer.remove(record)
        modifiers.drop_all(record)
        if effect.spec.on_scene:
            records.let_go(effect.props)
        records.remove_record(obj, effect.spec.id, kinds.settings_in_use(obj, but=effect))
    uv_source.discard(guide)
    group.discard_unused()
    records.discard(*made)
