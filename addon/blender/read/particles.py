"""The particles that are not instances: halos, hair, and any that have just died."""

import functools
from collections.abc import Callable, Iterator

import bpy
import numpy as np

from ...arrays import Array, transform
from ...surface.sweep import Shape
from . import shapes, units
from .mesh import read

_MAX_STRANDS = 2000  # that are read, as Blender gives their points one by one
_HAIR_SEGMENTS = 4


def _systems(
    emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph, kind: str
) -> Iterator[tuple[int, bpy.types.ParticleSystem]]:
    for index, modifier in enumerate(emitter.evaluated_get(depsgraph).modifiers):
        if (
            isinstance(modifier, bpy.types.ParticleSystemModifier)
            and modifier.show_render
            and not emitter.hide_render
        ):
            settings = modifier.particle_system.settings
            if settings.type == kind and settings.render_type != "NONE":
                yield index, modifier.particle_system


def _read(system: bpy.types.ParticleSystem) -> tuple[Array, Array, Array, Array]:
    names = ("location", 3), ("size", 1), ("birth_time", 1), ("die_time", 1)
    place, size, birth, death = (read(system.particles, name, width, np.float32) for name, width in names)
    return place, size, birth, death


def halos(
    emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """A lasting key and a world matrix for each living halo."""
    frame = depsgraph.scene_eval.frame_current_final
    for number, system in _systems(emitter, depsgraph, "EMITTER"):
        if system.settings.render_type == "HALO":
            place, size, birth, death = _read(system)
            for index in np.flatnonzero((birth <= frame) & (frame < death)):
                matrix = np.diag([*[size[index]] * 3, 1.0])
                matrix[:3, 3] = place[index]
                yield (emitter.session_uid, -1, number, int(index)), matrix


def deaths(emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Iterator[tuple[Array, float]]:
    """The world place and radius of each particle that died in this frame, as one does on a collider."""
    frame = depsgraph.scene_eval.frame_current_final
    for _, system in _systems(emitter, depsgraph, "EMITTER"):
        place, size, _, death = _read(system)
        body = system.settings.instance_object if system.settings.render_type == "OBJECT" else None
        scale = max(body.dimensions[:]) / 2 if body else 1.0
        for index in np.flatnonzero((frame - units.stretch(depsgraph.scene) < death) & (death <= frame)):
            yield place[index], float(size[index]) * scale


def hair(
    emitter: bpy.types.Object, depsgraph: bpy.types.Depsgraph
) -> Iterator[tuple[tuple[int, ...], float, Callable[[Shape | None], Shape | None]]]:
    """For each system: a lasting key, about how far it stands out from the emitter, and its reader."""
    for number, system in _systems(emitter, depsgraph, "HAIR"):
        if system.settings.render_type == "PATH":
            length = system.settings.hair_length / (min(map(abs, emitter.scale[:])) or 1.0)
            yield (
                (emitter.session_uid, -2, number),
                length,
                functools.partial(_strands, emitter, system, depsgraph),
            )


def _strands(
    emitter: bpy.types.Object,
    system: bpy.types.ParticleSystem,
    depsgraph: bpy.types.Depsgraph,
    last: Shape | None,
) -> Shape | None:
    settings, evaluated = system.settings, emitter.evaluated_get(depsgraph)
    count = len(system.particles) + len(system.child_particles)
    steps = np.linspace(
        0,
        2 ** (settings.render_step if depsgraph.mode == "RENDER" else settings.display_step),
        _HAIR_SEGMENTS + 1,
    )
    chosen = range(0, count, 1 + count // _MAX_STRANDS)
    found = np.array(
        [
            [system.co_hair(evaluated, particle_no=index, step=int(step))[:] for step in steps]
            for index in chosen
        ]
    )
    found = found[found.any((1, 2))] if count else found
    if not len(found):
        return None
    points = transform(np.linalg.pinv(np.array(evaluated.matrix_world)), found.reshape(-1, 3))
    radii = np.full(len(points), settings.radius_scale * settings.root_radius / 2)
    return shapes.reusing(last, shapes.tubes(points, radii, np.arange(1, len(found) + 1) * len(steps)))
