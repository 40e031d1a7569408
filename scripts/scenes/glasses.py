"""Suzanne, at the size of a person, turns her head in very strong glasses."""

import math

from bpy.types import Material
from mathutils import Matrix

import stage
from stage import context, data, ops

_SCALE = 0.091  # puts her eyes 64 mm apart
_EYE_HEIGHT = 0.022  # m
_LENS_Y = -0.094  # m: how far forward the glasses sit


def _eye_material() -> Material:
    material = stage.paint("Eye", (1, 1, 1), 0.12)
    tree = stage.get_tree(material)
    nodes, link = tree.nodes, tree.links.new
    place, parts, ramp = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "SeparateXYZ", "ValToRGB"))
    stops = ramp.color_ramp.elements  # type: ignore[attr-defined]
    stops[0].color, stops[1].color = (0, 0, 0, 1), (0.7, 0.4, 0.35, 1)
    rings = {0.008: (0, 0, 0), 0.011: (0.3, 0.14, 0.01), 0.026: (0.03, 0.2, 0.12), 0.046: (0.01, 0.09, 0.1)}
    for depth, colour in (rings | {0.054: (0.002, 0.01, 0.015), 0.062: (0.85, 0.83, 0.8)}).items():
        stops.new(depth).color = (*colour, 1)
    link(place.outputs["Generated"], parts.inputs[0])
    link(parts.outputs["Y"], ramp.inputs[0])
    link(ramp.outputs[0], stage.node(material, "BSDF_PRINCIPLED").inputs["Base Color"])
    return material


def _head() -> None:
    ops.mesh.primitive_monkey_add()
    ops.object.mode_set(mode="EDIT")
    ops.mesh.separate(type="LOOSE")
    ops.object.mode_set(mode="OBJECT")
    *flat_eyes, head = sorted(context.selected_objects, key=lambda obj: len(obj.data.vertices))
    data.batch_remove(flat_eyes)
    head.data.transform(Matrix.Scale(_SCALE, 4))
    head.data.shade_smooth()
    head.data.materials.append(stage.paint("Skin", (0.3, 0.11, 0.04), 0.45))
    smooth = head.modifiers.new("Smooth", "SUBSURF")
    smooth.levels = smooth.render_levels = 3
    eye = _eye_material()
    for x in (-0.032, 0.032):
        stage.ball("Eye", (x, -0.0545, _EYE_HEIGHT), 0.019, eye).rotation_euler.z = 0.1 + 2 * x


def _spectacle_frame() -> None:
    acetate = stage.paint("Frame", (0.004, 0.006, 0.012), 0.22)
    for side in (-1, 1):
        rim = []
        for step in range(32):
            cosine, sine = math.cos(math.tau * step / 32), math.sin(math.tau * step / 32)
            radius = (abs(cosine) ** 2.7 + abs(sine) ** 2.7) ** (-1 / 2.7)
            x, z = 0.0253 * radius * cosine, 0.0203 * radius * sine
            rim.append((side * 0.032 + x, _LENS_Y + 0.001 + (x * x + z * z) / 0.26, _EYE_HEIGHT + z))
        stage.tube("Rim", rim, 0.0021, acetate, closed=True)
        arm = (0.056, -0.091, 0.03), (0.076, -0.088, 0.03), (0.079, -0.06, 0.031), (0.08, 0.03, 0.036)
        stage.tube("Arm", [(side * x, y, z) for x, y, z in arm], 0.0018, acetate)
    stage.tube(
        "Bridge", [(-0.008, -0.091, 0.028), (0, -0.097, 0.034), (0.008, -0.091, 0.028)], 0.002, acetate
    )


def make() -> int:
    context.scene.frame_end = 48
    _head()
    _spectacle_frame()
    context.scene.cursor.location = 0, _LENS_Y, _EYE_HEIGHT
    ops.petrichor.add_lens(sphere=14, cylinder=1.5, axis=10, new_object=True)
    stage.set_inputs(stage.node(context.object.active_material, "GROUP"), {"Coating": 0.7})

    neck = data.objects.new("Neck", None)
    for obj in context.scene.objects:
        obj.parent = neck
    context.collection.objects.link(neck)
    stage.animate(neck, "rotation_euler", lambda frame: (0.04, 0.07, 0.3 * math.sin(frame * math.tau / 48)))

    stage.surroundings("courtyard", turn=60, strength=0.6)
    stage.box("Wall", (0, 1.2, 0), (3, 0.1, 2), stage.paint("Wall", (0.004, 0.03, 0.04), 1))
    context.scene.view_settings.look = "AgX - Medium High Contrast"
    stage.sun(22, -35, 3.5, (1, 0.92, 0.82))
    stage.camera((0.07, -0.72, 0.04), (0, -0.072, 0.002), 76, f_stop=9)
    return 24
