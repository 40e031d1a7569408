"""City lights at dusk, out of focus, all round a piece of glass that would have nothing to refract."""

from typing import cast

import bpy
import numpy as np

from ...arrays import box_corners
from ...blender import records
from ...blender.read import units
from ...blender.records import PetrichorRecord
from ...blender.write import outputs
from ...nodes import edits, material
from ...nodes.builder import Out, Tree

NAME, _PROBE = "Backdrop", "Backdrop Probe"

_HALF_SIDE = 30.0  # m, so that a new camera's clipping reaches its corners
_GREY = 0.050876  # of the world that Blender starts with
_WALLS = [
    (0, 2, 3),
    (0, 3, 1),
    (4, 5, 7),
    (4, 7, 6),
    (0, 1, 5),
    (0, 5, 4),
    (2, 6, 7),
    (2, 7, 3),
    (0, 4, 6),
    (0, 6, 2),
    (1, 3, 7),
    (1, 7, 5),
]


def is_needed(scene: bpy.types.Scene, glass: bpy.types.Object) -> bool:
    """Whether the glass is alone with a camera, in the world that Blender starts with."""
    tree = scene.world and scene.world.node_tree
    backgrounds = [node for node in (tree.nodes if tree else ()) if node.type == "BACKGROUND"]
    colours = [colour for node in backgrounds for colour in edits.values(node.inputs[:1])]
    is_grey = any(np.allclose(colour[:3], _GREY, atol=1e-4) for colour in colours)
    others = (obj for obj in scene.objects if obj != glass and not records.is_ours(obj))
    is_alone = all(obj.type in {"CAMERA", "LIGHT"} for obj in others)
    return is_grey and is_alone and bool(scene.camera) and not scene.render.film_transparent


def _lights(t: Tree) -> Out:
    with t.frame("Sky, glow and street, by the way of looking"):
        way = -t.add("ShaderNodeNewGeometry")["Incoming"]
        rise = way.parts()[2] + (t.add("ShaderNodeTexNoise", way, scale=4.0, detail=1.0) - 0.5) * 0.45
        sky = t.mix(rise.ramp(-0.05, 0.5), (0.9, 0.5, 0.3), (0.03, 0.08, 0.3))
        colour = t.mix(rise.ramp(-0.3, 0.05), (0.004, 0.007, 0.018), sky)
    for scale, size, glow in ((12.0, 0.3, 2.5), (23.0, 0.3, 1.2)):
        with t.frame("Lamps, each a slice through a ball"):
            cell = t.add("ShaderNodeTexVoronoi", way, scale=scale)
            hue, strength, _ = cell["Color"].parts()
            tint = t.mix(
                hue.ramp(0.65, 0.8),
                t.mix(hue.ramp(0.1, 0.3), (1.0, 0.1, 0.03), (1.0, 0.5, 0.13)),
                (0.3, 0.7, 1.0),
            )
            colour += tint * (
                cell["Distance"].ramp(size - 0.04, size, glow, 0.0) * strength * rise.ramp(0.3, 0.9, 1.0, 0.2)
            )
    return t.add("ShaderNodeEmission", colour)


def show(record: PetrichorRecord, scene: bpy.types.Scene, is_on: bool) -> None:
    if not is_on:
        outputs.drop(record, NAME)
        outputs.drop(record, _PROBE)
    elif NAME not in record.outputs or not outputs.own(record, record.outputs[NAME]):
        table, reach = np.zeros(8, [("place", "f4", 3)]), _HALF_SIDE / units.metres(scene)
        table["place"] = box_corners(np.full(3, -reach), np.full(3, reach))
        obj = outputs.show(record, NAME, table, None, np.array(_WALLS))
        _centre_on_parent(obj)
        obj.visible_diffuse = obj.visible_shadow = obj.visible_volume_scatter = False
        made = material.new(obj.name, (0.05, 0.06, 0.1), _lights)
        made.use_backface_culling = True
        if hasattr(made, "cycles"):
            made.cycles.emission_sampling = "NONE"  # type: ignore[attr-defined]
        outputs.give_material(obj, made)
        _add_probe(record, reach)


def _centre_on_parent(obj: bpy.types.Object) -> None:
    """Without the parent's rotation and scale."""
    world = obj.parent.matrix_world
    obj.matrix_parent_inverse, obj.location = world.inverted_safe(), world.translation


def _add_probe(record: PetrichorRecord, reach: float) -> None:
    """Without it, EEVEE's glass would show the world for all that is off the screen."""
    obj = outputs.ensure(record, _PROBE, lambda name: bpy.data.lightprobes.new(name, "SPHERE"))
    _centre_on_parent(obj)
    probe = cast(bpy.types.LightProbeSphere, obj.data)
    probe.influence_distance, probe.show_influence = reach, False
    probe.clip_start, probe.clip_end = 0.7 * reach, 2 * reach
