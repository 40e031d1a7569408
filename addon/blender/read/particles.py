"""The particles that are not instances: halos, and any that have just died."""

from collections.abc import Iterator

import bpy
import numpy as np

from ...arrays import Array
from ...surface.sweep import Shape
from .mesh import read

# What a halo counts as: an octahedron of radius 1.
_CORNERS = np.concatenate([np.eye(3), -np.eye(3)]).astype(np.float32)
_FACES = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
HALO = Shape(_CORNERS, _FACES, np.array([(a, b) for a in range(6) for b in range(a) if a - b != 3]))


def _systems(
    emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph
) -> Iterator[tuple[int, bpy.types.ParticleSystem]]:
    for index, modifier in enumerate(emitter.evaluated_get(depsgraph).modifiers):
        if (
            isinstance(modifier, bpy.types.ParticleSystemModifier)
            and modifier.show_render
            and not emitter.hide_render
        ):
            settings = modifier.particle_system.settings
            if settings.type == "EMITTER" and settings.render_type != "NONE":
                yield index, modifier.particle_system


def _read(system: bpy.types.ParticleSystem) -> tuple[Array, Array, Array, Array]:
    names = ("location", 3), ("size", 1), ("birth_time", 1), ("die_time", 1)
    place, size, birth, death = (read(system.particles, name, width, np.float32) for name, width in names)
    return place, size, birth, death


def halos(
    emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """A lasting key and a world matrix for each living halo."""
    frame = depsgraph.scene.frame_current
    for number, system in _systems(emitter, depsgraph):
        if system.settings.render_type == "HALO":
            place, size, birth, death = _read(system)
            for index in np.flatnonzero((birth <= frame) & (frame < death)):
                matrix = np.diag([*[size[index]] * 3, 1.0])
                matrix[:3, 3] = place[index]
                yield (emitter.session_uid, -1, number, int(index)), matrix


def deaths(emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Iterator[tuple[Array, float]]:
    """The world place and radius of each particle that died in this frame, as one does on a collider."""
    frame = depsgraph.scene.frame_current
    for _, system in _systems(emitter, depsgraph):
        place, size, _, death = _read(system)
        body = system.settings.instance_object if system.settings.render_type == "OBJECT" else None
        scale = max(body.dimensions[:]) / 2 if body else 1.0
        for index in np.flatnonzero((frame - 1 < death) & (death <= frame)):
            yield place[index], float(size[index]) * scale
