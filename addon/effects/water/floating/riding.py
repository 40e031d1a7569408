"""Makes an object ride on water, by constraints, so that its own keys are never touched.

One holds it at its draught. Two more copy the rise and the tilt of a hidden empty, the record's guide, which
is keyed in every frame. Those two are off while the scene is read for a bake.
"""

import contextlib
from collections.abc import Sequence

import bpy
import numpy as np

from ....arrays import Array
from ....bake.cache import links
from ....blender import records
from ....blender.read import rendered, timeline, units
from ....blender.write import curves, playback
from ....errors import PetrichorError
from ....nodes import edits
from .course import Course
from .effect import Float
from .heights import Heights

_DRAUGHT, _RISE, _TILT = "Petrichor Draught", f"{records.FOLLOWS_BAKE} Rise", f"{records.FOLLOWS_BAKE} Tilt"


def floats(scene: bpy.types.Scene) -> list[Float]:
    return [Float(obj) for obj in scene.objects if Float.spec.id in records.get_records(obj)]


def _constraint(obj: bpy.types.Object, name: str, kind: str, **values: object) -> None:
    found = obj.constraints.get(name) or obj.constraints.new(kind)  # type: ignore[arg-type]
    for key, value in {"name": name, "show_expanded": False, **values}.items():
        setattr(found, key, value)


def ride(context: bpy.types.Context, effects: Sequence[Float], must: bool = False) -> None:
    """Works it all out afresh. Unless they `must`, those that cannot float stay at their height."""
    scene, frames = context.scene, range(context.scene.frame_start, context.scene.frame_end + 1)
    for effect in effects:
        _unbob(effect)
    with timeline.restoring_frame(scene), rendered.temporarily() as set_to:
        for modifier in [each for other in scene.objects for each in records.layer_modifiers(other)]:
            set_to(modifier, "show_viewport", False)
        courses = _courses(scene, effects, frames[:: 1 + len(frames) // 12], must)
        for course in courses:
            _hold(course.effect.object, course.height)
        waters = {each.water: records.get_records(each.water)["WATER"] for each in courses}
        baked = {
            water: Heights(record, folder, units.metres(scene))
            for water, record in waters.items()
            if (folder := links.folder_in_use(record))
        }
        courses = [each for each in courses if each.water in baked]
        for frame in frames if courses else ():
            scene.frame_set(frame)
            for course in courses:
                course.note(baked[course.water], playback.baked_frame(waters[course.water], scene))
    for course in courses:
        _bob(course.effect, course.motion(units.step_seconds(scene)), frames, units.stretch(scene))


def _courses(scene: bpy.types.Scene, effects: Sequence[Float], frames: range, must: bool) -> list[Course]:
    """Each from the first of these frames that has water under it."""
    found: dict[Float, Course | None] = dict.fromkeys(effects)
    for frame in frames:
        if not all(found.values()):
            scene.frame_set(frame)
        for effect in [each for each in effects if not found[each]]:
            with contextlib.suppress(*[PetrichorError] * (not must)):
                found[effect] = Course.find(scene, effect)
    for obj in [each.object for each in effects if must and not found[each]]:
        raise PetrichorError(
            'There is no water under "{}". Move it over a mesh that has Water Ripples', obj.name
        )
    return list(filter(None, found.values()))


def _hold(obj: bpy.types.Object, height: float) -> None:
    """A change that is only rounding would put the water's bake out of date."""
    if abs(getattr(obj.constraints.get(_DRAUGHT), "min_z", np.inf) - height) > 1e-5 * (1 + abs(height)):
        _constraint(
            obj, _DRAUGHT, "LIMIT_LOCATION", use_min_z=True, use_max_z=True, min_z=height, max_z=height
        )


def _bob(effect: Float, motion: Array, frames: range, stretch: float) -> None:
    obj, guide = effect.object, bpy.data.objects.new(f"{effect.object.name} Bobbing", None)
    effect.record.guide = guide
    times = np.array(frames) * stretch
    curves.key_all(guide, "location", 2, times, motion[:, 0])
    curves.key_all(guide, "rotation_euler", 0, times, np.arctan(motion[:, 2]))
    curves.key_all(guide, "rotation_euler", 1, times, -np.arctan(motion[:, 1]))
    edits.name(guide.animation_data.action)
    _constraint(obj, _RISE, "COPY_LOCATION", target=guide, use_offset=True)
    _constraint(obj, _TILT, "COPY_ROTATION", target=guide, mix_mode="BEFORE")


def _drop_constraints(obj: bpy.types.Object, *names: str) -> None:
    for constraint in [each for each in obj.constraints if each.name in names]:
        obj.constraints.remove(constraint)


def _unbob(effect: Float) -> None:
    _drop_constraints(effect.object, _RISE, _TILT)
    if guide := effect.record.guide:
        effect.record.guide = None
        records.discard(guide, getattr(guide.animation_data, "action", None))


def leave(effect: Float) -> None:
    _unbob(effect)
    _drop_constraints(effect.object, _DRAUGHT)


def renew(context: bpy.types.Context) -> None:
    """Call when any water shows other waves."""
    if effects := [each for each in floats(context.scene) if records.is_editable(each.object)]:
        ride(context, effects)
