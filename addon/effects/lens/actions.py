"""Add, fit and remove a lens. Each either succeeds, or raises PetrichorError and changes nothing."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ...bake import actions, effects
from ...blender import records
from ...blender.write import images, materials, ownership
from ...errors import PetrichorError
from ...nodes import refraction
from ...nodes.group import Group
from ..rain import rain_materials
from . import fitting
from . import nodes as lens


def add(
    context: Any, obj: Any, group: Group, values: dict[str, float], slot: int, hide_frame: bool
) -> tuple[str, list[str]]:
    """Returns what it changed in the render settings, and the names of the frame's materials."""
    actions.check(context, obj)
    if records.has_lens(obj):
        raise PetrichorError(
            '"{}" is a lens already. Change it in the Lens panel, or remove it first', obj.name
        )
    is_wet = records.has_effect(obj)
    if is_wet and obj.petrichor.effect != "RAIN":
        raise PetrichorError('"{}" already has {}. Remove that first', obj.name, effects.of(obj).label)
    materials.check_slot(obj, slot)
    slots = [slot] if slot >= 0 else materials.our_slots(obj) if is_wet else []
    slots = slots or fitting.likely_slots(obj)
    with _under_rain(context, obj) if is_wet else contextlib.nullcontext():
        obj.petrichor.lens.hide_frame = hide_frame
        frames = fitting.attach(context, obj, lens.new_material(group, values), slots)
    return refraction.prepare_scene(context.scene), frames


@contextlib.contextmanager
def _under_rain(context: Any, obj: Any) -> Iterator[None]:
    """Lifts the rain's materials off, and lays the rain on whatever has become a lens meanwhile."""
    ownership.make_own(obj)
    wet = {index: obj.material_slots[index].material for index in materials.our_slots(obj)}
    materials.restore(obj)
    try:
        yield
    finally:
        earlier = set(wet.values())
        if shared := wet.keys() & fitting.slots(obj):
            maps = {name: images.of(obj, name) for name in rain_materials.MAPS}
            wet |= dict.fromkeys(shared, rain_materials.glass(obj.material_slots[min(shared)].material, maps))
        for index, material in wet.items():
            materials.assign(obj, material, [index])
        records.discard(*earlier)
    effects.of(obj).sync(obj, context.scene)
    # The drops may have to move to the lens's front.
    if not records.of(obj).baked:
        actions.show_still(context, obj)


def fit(context: Any, obj: Any) -> list[str]:
    actions.check(context, obj)
    return fitting.fit(context, obj)


def remove(context: Any, obj: Any) -> None:
    actions.check(context, obj)
    fitting.detach(obj)
