"""Digests of all that a bake depends on, read without a walk through the frames.

A value that is keyed or driven counts by its curve, so the digests are the same in every frame.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy_extras import anim_utils

from .. import compat
from ..arrays import Array, box_corners, transform
from . import mesh, record, rendered

_POSING = (
    "location",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
    "rotation_mode",
    "scale",
)
_PLACING = (
    *_POSING,
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale", "constraints"),
    *("parent", "parent_type", "parent_bone", "matrix_parent_inverse", "pose"),
    *("rigid_body", "rigid_body_constraint", "particle_systems", "field"),
)
_SHAPING = ("data", "modifiers", "hide_render", "instance_type", "instance_collection")
# These types have many properties that follow from others, so only those listed are read.
_ONLY = {
    "Mesh": ("shape_keys",),
    "Armature": ("bones", "pose_position"),
    "Bone": ("head_local", "tail_local", "use_deform"),
    "Pose": ("bones",),
    "PoseBone": (*_POSING, "constraints"),
    "Key": ("key_blocks",),
    "ShapeKey": ("value", "mute"),
    "Collection": ("objects", "children", "instance_offset"),
    "ParticleSystem": ("settings", "seed"),
    "PointCache": ("frame_start", "frame_end"),
    "Image": ("filepath",),
    "Light": ("type",),
    "Camera": ("type", "lens", "ortho_scale", "sensor_width", "sensor_fit", "shift_x", "shift_y"),
    "Scene": ("gravity", "use_gravity", "rigidbody_world"),
    "RigidBodyWorld": ("enabled", "time_scale", "substeps_per_frame", "solver_iterations", "point_cache"),
    "Material": (),
    "VectorFont": (),
}
_BY_THE_WAY = {
    *(
        "rna_type",
        "name",
        "animation_data",
        "original",
        "preview",
        "asset_data",
        "library",
        "override_library",
    ),
    *("tag", "use_fake_user", "use_extra_user", "texspace_location", "texspace_size", "use_pin_to_last"),
    *("location_absolute", "width", "height", "hide", "label", "color", "use_custom_color"),  # of nodes
    *("interface", "bakes", "panels", "node_warnings", "levels", "viewport_resolution"),
    *("collision_collections", "mesh_source"),  # which a stand-in collider takes over
    *("record", "cache_folder", "caustics_group", "tracks_group", "foot_width", "adaptive"),  # of ours
}
_WITH_FACES = {"MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD"}


def of(obj: Any, scene: Any, view_layer: Any, reach: float, others: Iterable[Any] = ()) -> dict[str, int]:
    """Digests named `settings`, `geometry` and `motion`. `reach` is in scene units."""
    reader = _Reader()
    rate, units = scene.render, scene.unit_settings
    facts = rate.fps, rate.fps_base, units.system == "NONE", units.scale_length
    reader.digests["settings"].append(_crc((facts, list(reader.values(obj.petrichor, _curves(obj))))))
    reader.digests["settings"].append(_crc(_keys(obj, ours=True)))
    bodies = _bodies(obj, view_layer, reach)
    if any(body.rigid_body or body.particle_systems for body in bodies):
        colliders = {record.of(each).collider for each in scene.objects if record.has_effect(each)}
        bodies += [
            o for o in scene.objects if (o.rigid_body or o.rigid_body_constraint) and o not in colliders
        ]
    reader.waiting += [scene, obj, *bodies, *filter(None, others)]
    reader.read_all()
    reader.digests["geometry"].append(_crc(_weights(obj)))
    return {kind: _crc(sorted(each)) for kind, each in reader.digests.items()}


def _crc(value: Any) -> int:
    return zlib.crc32(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())


def _may_move(obj: Any) -> bool:
    theirs = set(obj.modifiers) - set(record.modifiers(obj))
    deforms = any(
        each.type not in {"SUBSURF", "BEVEL", "SOLIDIFY", "MIRROR", "WEIGHTED_NORMAL"} for each in theirs
    )
    keyed = obj.animation_data or getattr(obj.data, "shape_keys", None)
    return bool(
        keyed or deforms or obj.constraints or obj.rigid_body or (obj.parent and _may_move(obj.parent))
    )


def _placed(obj: Any) -> Array:
    """The world matrix of an object that cannot move. Blender does not work it out for a hidden one."""
    own = np.array(obj.matrix_basis)
    return _placed(obj.parent) @ np.array(obj.matrix_parent_inverse) @ own if obj.parent else own


def _box(obj: Any) -> Array:
    """Leaves out our own displacement, which changes from frame to frame."""
    points = np.array(obj.bound_box)
    if (
        record.has_effect(obj)
        and obj.type == "MESH"
        and obj.data.vertices
        and len(obj.modifiers) == len(record.modifiers(obj))
    ):
        own = mesh.points_of(obj.data)
        points = box_corners(own.min(0), own.max(0))
    corners = transform(_placed(obj), points)
    return np.array([corners.min(0), corners.max(0)])


def _bodies(obj: Any, view_layer: Any, reach: float) -> list[Any]:
    """Whatever may reach the surface in some frame. A still prop far from it does not matter."""
    candidates, chosen = rendered.objects(view_layer) - {obj}, obj.petrichor.bodies
    if chosen:
        candidates &= set(chosen.all_objects)
    if obj.type != "MESH":
        return []
    travels = _may_move(obj) or len(obj.modifiers) > len(record.modifiers(obj))
    low, high = _box(obj) + np.array([[-reach], [reach]])
    found = []
    for body in candidates:
        if body.instance_type == "NONE" and (body.type not in _WITH_FACES or record.is_layer(body)):
            continue
        if body.hide_render and not body.animation_data:
            continue
        box = _box(body)
        is_near = (box[0] <= high).all() and (box[1] >= low).all()
        if is_near or travels or body.instance_type != "NONE" or _may_move(body):
            found.append(body)
    return found


def _weights(obj: Any) -> list[float]:
    names = {obj.petrichor.rain.mask_group, obj.petrichor.footprints.depth_group}
    used = {group.index for group in obj.vertex_groups if group.name in names}
    return [g.weight for v in obj.data.vertices for g in v.groups if g.group in used] if used else []


def _all_curves(block: Any) -> list[Any]:
    data = getattr(block, "animation_data", None)
    if not data:
        return []
    players = [data, *(strip for track in data.nla_tracks if not track.mute for strip in track.strips)]
    bags = [anim_utils.action_get_channelbag_for_slot(each.action, each.action_slot) for each in players]
    return [*data.drivers, *(curve for bag in bags if bag for curve in bag.fcurves)]


def _curves(block: Any) -> set[str]:
    return {curve.data_path for curve in _all_curves(block)}


def _keys(block: Any, ours: bool) -> list[Any]:
    """The curves on Petrichor's settings, or the others."""
    found = []
    for curve in _all_curves(block):
        if curve.data_path.startswith("petrichor.") == ours:
            points = curve.keyframe_points
            places = [
                _crc(mesh.read(points, name, 2, np.float32)) for name in ("co", "handle_left", "handle_right")
            ]
            kinds = _crc(mesh.read(points, "interpolation")), [each.type for each in curve.modifiers]
            driver = curve.driver and curve.driver.expression
            found.append(
                (curve.data_path, curve.array_index, curve.mute, curve.extrapolation, places, kinds, driver)
            )
    return found


class _Reader:
    """Reads data-blocks, and those that they point to."""

    def __init__(self) -> None:
        self.digests: dict[str, list[int]] = defaultdict(list)
        self.waiting: list[Any] = []
        self._seen: set[Any] = set()

    def read_all(self) -> None:
        while self.waiting:
            block = self.waiting.pop()
            if block not in self._seen:
                self._seen.add(block)
                shape, motion = self._read(block, _curves(block))
                self.digests["geometry"].append(_crc(shape))
                self.digests["motion"].append(_crc((motion, self._animation(block))))

    def _read(self, block: Any, keyed: set[str]) -> tuple[list[Any], list[Any]]:
        if isinstance(block, bpy.types.Object):
            return list(self.values(block, keyed, _SHAPING)), list(self.values(block, keyed, _PLACING))
        found = list(self.values(block, keyed))
        if isinstance(block, bpy.types.Mesh):
            found += [_crc(mesh.points_of(block)), _crc(mesh.read(block.loops, "vertex_index"))]
        elif isinstance(block, bpy.types.Key):
            found += [_crc(mesh.read(key.data, "co", 3, np.float32)) for key in block.key_blocks]
        return ([], found) if isinstance(block, bpy.types.Scene) else (found, [])

    def _animation(self, block: Any) -> list[Any]:
        data = getattr(block, "animation_data", None)
        for curve in data.drivers if data else ():
            targets = (target.id for variable in curve.driver.variables for target in variable.targets)
            self.waiting += [target for target in targets if isinstance(target, bpy.types.Object)]
        strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
        return _keys(block, ours=False) + [
            (s.frame_start, s.frame_end, s.scale, s.repeat, s.mute) for s in strips
        ]

    def values(self, struct: Any, keyed: set[str], names: Iterable[str] | None = None) -> Iterator[Any]:
        rna = struct.bl_rna
        if names is None:
            kinds = (base.__name__ for base in type(struct).__mro__)
            names = next((_ONLY[kind] for kind in kinds if kind in _ONLY), None)
        if names is None:
            names = [
                prop.identifier
                for prop in rna.properties
                if (prop.type in {"POINTER", "COLLECTION"} or not prop.is_readonly)
                and _matters(struct, prop.identifier)
            ]
            if isinstance(struct, bpy.types.Modifier):
                for value in (struct.show_render, *compat.modifier_inputs(struct)):
                    yield from self._value(value, keyed)
        for name in names:
            if not any(path.endswith(name) and path == struct.path_from_id(name) for path in keyed):
                yield from self._value(getattr(struct, name), keyed)

    def _value(self, value: Any, keyed: set[str]) -> Iterator[Any]:
        if isinstance(value, bpy.types.ID):
            self.waiting.append(value)
            yield value.name if isinstance(value, bpy.types.Object) else value.id_type
        elif isinstance(value, bpy.types.NodeLink):
            ends: Any = value.from_socket, value.to_socket
            yield [(end.node.name, end.identifier) for end in ends]
        elif isinstance(value, bpy.types.NodeSocket):
            yield from self.values(value, keyed, ["default_value"] * hasattr(value, "default_value"))
        elif isinstance(value, bpy.types.bpy_struct):
            if value not in self._seen and not _is_ours(value):
                self._seen.add(value)
                yield from self.values(value, keyed)
        elif isinstance(value, bpy.types.bpy_prop_collection):
            for item in value:
                yield from self._value(item, keyed)
        elif isinstance(value, set):
            yield sorted(value)
        else:
            yield value if isinstance(value, str | int | float | None) else np.array(value).tolist()


def _matters(struct: Any, name: str) -> bool:
    if isinstance(struct, bpy.types.Node) and name in {"location", "parent"}:
        return False
    is_size = name in {"width", "height"} and not isinstance(struct, bpy.types.Node)
    return is_size or not (
        name in _BY_THE_WAY or name.startswith(("show_", "select", "active", "is_", "open_", "bl_"))
    )


def _is_ours(struct: Any) -> bool:
    return isinstance(struct, bpy.types.Modifier) and struct in record.modifiers(struct.id_data)
