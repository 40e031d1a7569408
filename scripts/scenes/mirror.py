"""A mirror wobbles where a wand has touched it."""

import math

from mathutils import Vector

import stage
from stage import context, ops


def make() -> int:
    context.scene.frame_end = 40
    stage.surroundings("courtyard", turn=80, strength=1.5)
    stage.camera((0.55, -1.75, 0.1), (0.02, 0, 0), 38)
    stage.box("Wall", (0, 0.1, 0), (6, 0.1, 4), stage.paint("Wall", (0.004, 0.012, 0.014), 0.7))
    brass = stage.paint("Brass", (0.85, 0.6, 0.25), 0.28, metallic=1)
    upright = (math.pi / 2, 0, 0)
    ops.mesh.primitive_torus_add(major_radius=0.43, minor_radius=0.018, major_segments=96, rotation=upright)
    context.object.data.materials.append(brass)
    context.object.data.shade_smooth()

    tip, away = stage.ball("Wand", (0, 0, 0), 0.022, brass), Vector((0.75, -0.45, -0.48))
    ops.mesh.primitive_cylinder_add(radius=0.006, depth=1, location=away / 2)
    context.object.rotation_euler = away.to_track_quat("Z", "Y").to_euler()
    context.object.data.materials.append(stage.paint("Ebony", (0.01, 0.008, 0.006), 0.3))
    context.object.parent = tip
    touched = Vector((0.07, -0.004, -0.04))
    stage.animate(
        tip, "location", lambda frame: touched + away * 0.3 * (1 - math.exp(-(((frame - 8) / 7) ** 2)))
    )

    ops.mesh.primitive_circle_add(vertices=96, radius=0.42, fill_type="TRIFAN", rotation=upright)
    context.object.name = "Mirror"
    ops.petrichor.add_ripples(medium="MEMBRANE", resolution=384)
    return 40
