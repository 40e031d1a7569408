"""Why a bake may have left no marks."""

import bpy
import numpy as np

from ...arrays import transform
from ...text import say
from ..kinds import Simulated
from . import fingerprint, rendered


def reason(effect: Simulated, scene: bpy.types.Scene) -> str:
    """Names an object that might have reached the surface but was left out, if there is one."""
    obj, chosen, shown = effect.object, effect.object_props.bodies, rendered.objects(scene)
    if chosen and not chosen.all_objects:
        return say('The Bodies collection "{}" is empty', chosen.name)
    corners = transform(np.array(obj.matrix_world), np.array(obj.bound_box))
    margin = effect.dependencies(scene).stale_radius
    box = np.array([corners.min(0) - margin, corners.max(0) + margin])
    others = [each for each in (chosen.all_objects if chosen else scene.objects) if each != obj]
    left_out = [
        each for each in others if each not in shown or (each.hide_render and not each.animation_data)
    ]
    for body in filter(lambda each: fingerprint.may_reach(each, box), left_out):
        if body.hide_render:
            return say('"{}" is disabled in renders, so it leaves no mark', body.name)
        if body.name not in scene.objects:
            return say('"{}" is not in this scene, so it leaves no mark', body.name)
        holder = body.users_collection[0].name
        return say(
            '"{}" leaves no mark, as its collection "{}" is excluded or disabled in renders',
            body.name,
            holder,
        )
    for body in scene.objects if chosen else ():
        if body != obj and body.name not in chosen.all_objects and fingerprint.may_reach(body, None):
            return say('"{}" is not in the Bodies collection, so it leaves no mark', body.name)
    return ""
