"""Reads data-blocks, and those that they point to, into digests that are the same in every frame.

A value that is keyed or driven counts by its curve.
"""

import math
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy_extras import anim_utils

from ... import compat
from ...nodes import group
from ...props import owner
from ...slices import Sliced
from .. import records
from ..effect import Effect
from ..write import images
from . import mesh, units

Keyed = dict[str, set[int]]  # the components that have curves, by data path


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_POSING = _names(
    "location rotation_euler rotation_quaternion rotation_axis_angle rotation_mode scale constraints"
)
_PLACING = _POSING + _names(
    "delta_location delta_rotation_euler delta_rotation_quaternion delta_scale parent parent_type "
    "parent_bone matrix_parent_inverse pose rigid_body rigid_body_constraint particle_systems field"
)
_SHAPING = _names("data modifiers hide_render instance_type instance_collection")
# These types have many properties that follow from others, so only those listed are read.
_ONLY = {
    "Mesh": ("shape_keys",),
    "Armature": ("bones", "pose_position"),
    "Bone": ("head_local", "tail_local", "use_deform"),
    "Pose": ("bones",),
    "PoseBone": _POSING,
    "Key": ("key_blocks",),
    "ShapeKey": ("value", "mute"),
    "NlaStrip": _names("frame_start frame_end scale repeat mute use_reverse blend_in blend_out blend_type"),
    "Collection": ("objects", "children", "instance_offset"),
    "ParticleSystem": ("settings", "seed"),
    "PointCache": ("frame_start", "frame_end"),
    "Image": ("filepath",),
    "Light": ("type",),
    "Camera": _names("type lens ortho_scale sensor_width sensor_fit shift_x shift_y"),
    "Scene": ("gravity", "use_gravity", "rigidbody_world"),
    "RigidBodyWorld": _names("enabled time_scale substeps_per_frame solver_iterations point_cache"),
    "Material": (),
    "Curves": (),
    "PointCloud": (),
    "VectorFont": (),
}
_OF_NODES = _names("location location_absolute parent width height hide label color use_custom_color")
_IRRELEVANT = _names(
    "rna_type name animation_data original preview asset_data library override_library tag use_fake_user "
    "use_extra_user texspace_location texspace_size use_pin_to_last interface bakes panels node_warnings "
    "levels viewport_resolution collision_collections mesh_source "
    "caustics_group tracks_group foot_width adaptive"
)
_OF_THE_INTERFACE = ("show_", "select", "active", "is_", "open_", "bl_")
_OF_THE_LOOK = ("color", "hide_viewport", "hide_select", "pass_index", "visible_", "material_slots")
_NOT_OF_A_MATERIAL = (
    "node_tree",
    "use_nodes",
    "texture_paint",
    "paint_",
    "preview_",
    "use_preview",
    "library_",
)
VERSION = 2
_FILE_SAMPLES, _SAMPLE_BYTES = 32, 65536
_MAX_WEIGHTS = 2000  # vertices that are sampled, since weights can be read only one by one


def crc(value: object) -> int:
    return zlib.crc32(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())


def _strips(block: bpy.types.ID | None) -> list[bpy.types.NlaStrip]:
    data = getattr(block, "animation_data", None)
    return [strip for track in data.nla_tracks if not track.mute for strip in track.strips] if data else []


def curves_of(block: bpy.types.ID | None) -> list[bpy.types.FCurve]:
    data = getattr(block, "animation_data", None)
    if not data:
        return []
    players = [data, *_strips(block)]
    bags = [anim_utils.action_get_channelbag_for_slot(each.action, each.action_slot) for each in players]
    return [*data.drivers, *(curve for bag in bags if bag for curve in bag.fcurves)]


def curve_of(block: bpy.types.ID, path: str) -> bpy.types.FCurve | None:
    return next((curve for curve in curves_of(block) if curve.data_path == path), None)


def is_keyed(block: bpy.types.ID, path: str) -> bool:
    return bool(curve_of(block, path))


def span(props: bpy.types.PropertyGroup, name: str, now: float) -> tuple[float, float]:
    """Returns the least and the most that a setting is in any frame. A driver may give anything."""
    block, path = props.id_data, props.path_from_id(name)
    curves = [curve for curve in curves_of(block) if curve.data_path == path]
    if any(curve.driver or curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves):
        return -math.inf, math.inf
    values = [now, *(point.co.y for curve in curves for point in curve.keyframe_points)]
    return min(values), max(values)


def motion_curves(block: bpy.types.ID | None) -> list[bpy.types.FCurve]:
    return [
        curve for curve in curves_of(block) if not curve.data_path.startswith(("petrichor.", *_OF_THE_LOOK))
    ]


def _keyed(block: bpy.types.ID | None) -> Keyed:
    found: Keyed = defaultdict(set)
    for curve in curves_of(block):
        found[curve.data_path].add(curve.array_index)
    return found


def _keyed_parts(struct: bpy.types.bpy_struct, name: str, keyed: Keyed) -> set[int]:
    if not any(path.endswith(name) for path in keyed):
        return set()
    try:
        return keyed.get(struct.path_from_id(name), set())
    except ValueError:  # What has no path cannot be keyed.
        return set()


def _controls(struct: bpy.types.bpy_struct, keyed: Keyed) -> list[object]:
    """The custom properties of an object or a bone, which drivers read."""
    paths = {name: f'["{bpy.utils.escape_identifier(name)}"]' for name in struct.keys()}  # noqa: SIM118
    numbers = {
        name: struct[name]
        for name in paths
        if isinstance(struct[name], int | float) and not name.startswith("petrichor")
    }
    return [
        (name, value)
        for name, value in sorted(numbers.items())
        if not _keyed_parts(struct, paths[name], keyed)
    ]


def _weights(obj: bpy.types.Object) -> list[float]:
    vertices = mesh.mesh_of(obj).vertices if obj.type == "MESH" and obj.vertex_groups else ()
    sample = range(0, len(vertices), 1 + len(vertices) // _MAX_WEIGHTS)
    return [each.weight for index in sample for each in vertices[index].groups]


def _matters(struct: bpy.types.bpy_struct, prop: bpy.types.Property) -> bool:
    name = prop.identifier
    if name in _IRRELEVANT or name.startswith(_OF_THE_INTERFACE):
        return False
    is_stored = prop.type in {"POINTER", "COLLECTION"} or not prop.is_readonly
    return is_stored and not (isinstance(struct, bpy.types.Node) and name in _OF_NODES)


def _settings_of(struct: bpy.types.bpy_struct) -> list[str]:
    names = (prop.identifier for prop in struct.bl_rna.properties if _matters(struct, prop))
    return [name for name in names if name != "internal_links"]


def _switches(block: bpy.types.ID) -> list[object]:
    """What decides which of its curves play, and how fast."""
    data, found = getattr(block, "animation_data", None), list[object]()
    if data and (data.nla_tracks or data.action):
        found += [data.use_nla, data.action_influence, data.action_blend_type, data.action_extrapolation]
        found += [(track.mute, track.is_solo) for track in data.nla_tracks]
        for strip in _strips(block):
            found += [strip.action_frame_start, strip.action_frame_end, strip.extrapolation]
            found += [crc(mesh.read(curve.keyframe_points, "co", 2, np.float32)) for curve in strip.fcurves]
    if isinstance(block, bpy.types.Scene):
        return [units.stretch(block), *(found if motion_curves(block) else ())]
    return found if motion_curves(block) else []


def _file_sample(path: str, owner: bpy.types.ID) -> int:
    """Stands for a file's contents, wherever it is moved and however its path is spelt."""
    try:
        with Path(bpy.path.abspath(path, library=owner.library)).open("rb") as file:
            size, total = file.seek(0, os.SEEK_END), 0
            for start in range(0, size, max(size // _FILE_SAMPLES, _SAMPLE_BYTES)):
                file.seek(start)
                total = zlib.crc32(file.read(_SAMPLE_BYTES), total)
            return crc((size, total))
    except OSError:
        return 0


class Reader:
    def __init__(self, scene: bpy.types.Scene, version: int) -> None:
        """A bake is compared by the `version` that it was made with."""
        self._is_first_version = version == 1
        self.scene, self._inputs = scene, set[tuple[bpy.types.ID, str]]()
        self._waiting: list[bpy.types.ID] = []
        self._seen: set[bpy.types.bpy_struct] = set()
        self._ignored: set[tuple[type, str]] = set()

    def settings(self, effect: Effect[Any], outside: Iterable[bpy.types.PropertyGroup]) -> list[object]:
        """Listed as release 0.1.0 did, so that its bakes are still up to date."""
        obj, spec, keyed = effect.object, effect.spec, _keyed(effect.object)
        found: list[object] = ["version", 1.0, "effect", spec.id]
        if effect.resolution != records.RESOLUTION["default"]:
            found += ["resolution", float(effect.resolution)]
        names = "bodies", "run_up", "touches", *[spec.settings_name] * (not spec.on_scene), *spec.also_reads
        self._ignored = {(type(effect.props), name) for name in spec.ignores}
        found += self.values(effect.object_props, keyed, names)
        for each in outside:
            found += self.values(each, _keyed(each.id_data))
            found += [
                self.curve(curve)
                for curve in curves_of(each.id_data)
                if curve.data_path.startswith(each.path_from_id())
                and (type(each), curve.data_path.rpartition(".")[2]) not in self._ignored
            ]
        paths = tuple(f"petrichor.{name}" for name in names)
        ignored = {f"petrichor.{spec.settings_name}.{name}" for name in spec.ignores}
        curves = (each for each in curves_of(obj) if each.data_path.startswith(paths))
        return found + [self.curve(each) for each in curves if each.data_path not in ignored]

    def material(self, material: bpy.types.Material, nodes: Sequence[bpy.types.Node]) -> list[object]:
        tree, names = material.node_tree, {node.name for node in nodes}
        settings = [name for name in _settings_of(material) if not name.startswith(_NOT_OF_A_MATERIAL)]
        found, keyed = [*self.values(material, _keyed(material), settings)], _keyed(tree)
        found += sorted(
            (name, np.array(each).tolist()) for name, each in material.items() if _is_custom(name, each)
        )
        for node in sorted(nodes, key=lambda node: node.name):
            is_output = node.type == "OUTPUT_MATERIAL"  # Overlays change its target.
            found += [
                node.name,
                node.label,
                *self.values(node, keyed, () if is_output else _settings_of(node)),
            ]
        links = (
            [each for each in tree.links if names >= {each.from_node.name, each.to_node.name}] if tree else []
        )
        found += sorted(repr((*self._value(each, {}), each.is_muted)) for each in links)
        found += [self.curve(curve) for block in (material, tree) for curve in curves_of(block)]
        return [*found, *(block.name_full for block in self._waiting)]

    def world(self, world: bpy.types.World, spared: bpy.types.NodeSocket | None) -> list[object]:
        """Lists a world's settings, keys and nested nodes. Images count by path, as pixels read slowly."""
        found = [world.name_full, world.color[:], world.sun_threshold, world.sun_angle, world.lightgroup]
        found += map(self.curve, curves_of(world))
        self._waiting += filter(None, [world.node_tree])
        while self._waiting:
            block = self._waiting.pop()
            found.append(block.name_full)
            if isinstance(block, bpy.types.Image):
                found += [block.filepath, block.colorspace_settings.name]
            elif isinstance(block, bpy.types.NodeTree) and block not in self._seen:
                self._seen.add(block)
                path = spared.path_from_id("default_value") if spared and spared.id_data == block else ""
                found += self.values(block, _keyed(block) | {path: {0}}, ("nodes", "links"))
                found += [self.curve(each) for each in curves_of(block) if each.data_path != path]
        return found

    def blocks(self, blocks: Iterable[bpy.types.ID]) -> Sliced[tuple[int, int]]:
        """Digests of their geometry and of their motion, with all that `settings` has pointed to."""
        self._waiting += blocks
        shapes, motions = [], []
        while self._waiting:
            block = self._waiting.pop()
            if block not in self._seen:
                self._seen.add(block)
                # A proxy counts as the artist's empty, which places it.
                placed = getattr(block, "parent", None) if block.get(records.PROXY_OF) else None
                placed = placed or block
                shape, motion = self._block(block, placed, _keyed(placed))
                motion += [*map(self.curve, motion_curves(placed)), *self._value(_strips(placed), {})]
                if not self._is_first_version:
                    motion += _switches(placed)
                yield
                shapes.append(crc(shape))
                motions.append(crc(motion))
        return crc(sorted(shapes)), crc(sorted(motions))

    def _block(
        self, block: bpy.types.ID, placed: bpy.types.ID, keyed: Keyed
    ) -> tuple[list[object], list[object]]:
        if isinstance(block, bpy.types.Object):
            return [*self.values(block, keyed, _SHAPING), _weights(block)], [
                *self.values(placed, keyed, _PLACING),
                _controls(placed, keyed),
            ]
        found = list(self.values(block, keyed))
        if isinstance(block, bpy.types.Mesh) and not block.is_editmode:
            found += [crc(mesh.points_of(block)), crc(mesh.read(block.loops, "vertex_index"))]
            found.append(crc(mesh.read(block.polygons, "material_index")))
        elif isinstance(block, bpy.types.Curves | bpy.types.PointCloud):
            places: bpy.types.Attribute = block.attributes.get("position")
            found.append(places and crc(mesh.vectors_of(places)))
        elif isinstance(block, bpy.types.Image) and not self._is_first_version:
            # Its pixels count, as they may have been painted and not saved, or packed since.
            found = (
                [crc(images.values_of(block))] if block.source in {"FILE", "GENERATED"} else [block.source]
            )
        elif isinstance(block, bpy.types.Collection) and not self._is_first_version:
            found.append(block.hide_render)
        elif isinstance(block, bpy.types.Key):
            found += [crc(mesh.read(key.data, "co", 3, np.float32)) for key in block.key_blocks]
        return ([], found) if isinstance(block, bpy.types.Scene) else (found, [])

    def curve(self, curve: bpy.types.FCurve) -> list[object]:
        points = curve.keyframe_points
        found = [curve.data_path, curve.array_index, curve.mute, curve.extrapolation]
        found += [
            crc(mesh.read(points, name, 2, np.float32)) for name in ("co", "handle_left", "handle_right")
        ]
        found += [crc(mesh.read(points, name)) for name in ("interpolation", "easing")]
        if curve.driver:
            targets = [target.id for variable in curve.driver.variables for target in variable.targets]
            self._waiting += [target for target in targets if isinstance(target, bpy.types.Object)]
            found.append(curve.driver.expression)
            if not self._is_first_version:
                found += [
                    self._driver_input(each)
                    for variable in curve.driver.variables
                    for each in variable.targets
                ]
        return [*found, *(value for each in curve.modifiers for value in self.values(each, {}))]

    def _driver_input(self, target: bpy.types.DriverTarget) -> list[object]:
        """A property that a driver reads, by its curve if it has one."""
        block, path = target.id or self.scene, target.data_path
        if not path or path.startswith("frame_") or (block, path) in self._inputs:
            return [path]
        self._inputs.add((block, path))
        if curves := [curve for curve in curves_of(block) if path.startswith(curve.data_path)]:
            return [path, *map(self.curve, curves)]
        try:
            value = block.path_resolve(path)
        except ValueError:
            return [path]
        is_setting = path.endswith('"]') or isinstance(
            block, bpy.types.Scene
        )  # Others may change with the frame.
        return [path, value if is_setting and isinstance(value, int | float | str) else None]

    def values(
        self, struct: bpy.types.bpy_struct, keyed: Keyed, names: Iterable[str] | None = None
    ) -> Iterator[object]:
        if names is None:
            kinds = (base.__name__ for base in type(struct).__mro__)
            names = next((_ONLY[kind] for kind in kinds if kind in _ONLY), None)
        if names is None:
            names = [prop.identifier for prop in struct.bl_rna.properties if _matters(struct, prop)]
        if isinstance(struct, bpy.types.Modifier):
            yield from self._value([struct.show_render, *compat.modifier_inputs(struct)], keyed)
        elif isinstance(struct, bpy.types.PoseBone):
            yield _controls(struct, keyed)
        for name in [name for name in names if (type(struct), name) not in self._ignored]:
            value, parts = getattr(struct, name), _keyed_parts(struct, name, keyed)
            prop: Any = struct.bl_rna.properties[name]
            if prop.is_runtime and not parts:
                # A setting counts only away from its default, so that a later release can add one.
                usual = (
                    prop.default_array if getattr(prop, "is_array", False) else getattr(prop, "default", None)
                )
                found = list(self._value(value, keyed))
                yield from [name, *found] if found and found != list(self._value(usual, keyed)) else ()
            elif prop.type == "STRING" and prop.subtype.endswith("_PATH") and not self._is_first_version:
                yield _file_sample(value, struct.id_data)
            elif not parts:
                yield from self._value(value, keyed)
            elif getattr(prop, "is_array", False):
                yield [each for index, each in enumerate(np.ravel(value).tolist()) if index not in parts]

    def _value(self, value: object, keyed: Keyed) -> Iterator[object]:
        if isinstance(value, bpy.types.ID):
            if not group.is_ours(value):  # Those change with each revision.
                self._waiting.append(value)
            yield value.id_type
        elif isinstance(value, bpy.types.NodeLink):
            ends: Any = value.from_socket, value.to_socket
            yield [(end.node.name, end.identifier) for end in ends]
        elif isinstance(value, bpy.types.NodeSocket):
            yield from self.values(value, keyed, ["default_value"] * hasattr(value, "default_value"))
        elif isinstance(value, bpy.types.bpy_struct):
            is_ours = isinstance(value, bpy.types.Modifier) and value in records.all_modifiers(owner(value))
            if value not in self._seen and not is_ours and not records.follows_bake(value):
                self._seen.add(value)
                yield from self.values(value, keyed)
        elif isinstance(value, bpy.types.bpy_prop_collection | list):
            for item in value:
                yield from self._value(item, keyed)
        elif isinstance(value, set):
            yield sorted(value)
        else:  # Blender 4.5 reads a False back from a file as 0.
            yield value if isinstance(value, str | None) else np.array(value, float).tolist()


def of_node(node: bpy.types.Node) -> int:
    """Its kind, its settings and which of its inputs are linked."""
    values = Reader(bpy.context.scene, 1).values(node, {}, _settings_of(node))
    images = [getattr(getattr(node, name, None), "name", "") for name in ("image", "node_tree")]
    return crc([node.bl_idname, *values, *images, [socket.is_linked for socket in node.inputs]])


def of_curve(curve: bpy.types.FCurve) -> int:
    return crc(Reader(bpy.context.scene, VERSION).curve(curve))


def of_world(scene: bpy.types.Scene, world: bpy.types.World, spared: bpy.types.NodeSocket | None) -> int:
    """Digests all that decides how a world looks, except the value and the keys of `spared`."""
    return crc(Reader(scene, VERSION).world(world, spared))


def of_material(material: bpy.types.Material, nodes: Sequence[bpy.types.Node]) -> int:
    """Digests all that the artist can edit: its settings and keys, and these nodes with their links."""
    return crc(Reader(bpy.context.scene, 1).material(material, nodes))


def _is_custom(name: str, value: object) -> bool:
    return not name.startswith("petrichor") and (
        isinstance(value, int | float | str) or hasattr(value, "typecode")
    )
