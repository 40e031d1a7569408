"""A scene's point caches."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy


@dataclass(frozen=True)
class Cache:
    owner: bpy.types.Scene | bpy.types.Object
    name: str  # among its owner's, whatever the artist renames
    points: bpy.types.PointCache


def caches(scene: bpy.types.Scene) -> Iterator[Cache]:
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        yield Cache(scene, "rigid bodies", scene.rigidbody_world.point_cache)
    for obj in scene.objects:
        for modifier in obj.modifiers:
            if isinstance(modifier, bpy.types.ClothModifier | bpy.types.SoftBodyModifier):
                yield Cache(obj, str(modifier.persistent_uid), modifier.point_cache)
            elif isinstance(modifier, bpy.types.ParticleSystemModifier):
                system = modifier.particle_system
                if system.settings.type == "EMITTER" or system.use_hair_dynamics:
                    yield Cache(obj, str(modifier.persistent_uid), system.point_cache)
