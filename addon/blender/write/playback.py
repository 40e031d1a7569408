"""Which frame of a bake shows when. Drivers choose it, and they need neither Python nor the extension.

Blender's own playback will not do. It cannot blend two frames or change speed, and under Time Stretching it
gives materials and modifiers different frames.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np

from ...arrays import Array
from ...nodes import group
from ...nodes.builder import IDLES, IS_MANAGED
from ...props import owner
from .. import kinds, records
from ..read import units
from ..records import PetrichorRecord
from . import curves, displace, modifiers

BASE, BASE_EVERY = "_base", 12  # follows the name of a map that has a file only every so many frames
FINAL = "_final"  # and of one that has a single file, which is written at the end

_PARTS = 256  # of a frame. Rounding to these keeps a whole frame from falling just short of itself
FRAMES_IN = "Frames Played"  # a parameter of a record's own Geometry Nodes, which is driven
BETWEEN = "Between Frames"  # and one of any of its own groups: the share of the next frame
_CHANNELS = ("factor_red", "factor_green", "factor_blue")


@dataclass(frozen=True)
class _Clock:
    """The bake's own frame is `rate` times the animation's, plus `start`."""

    rate: float
    start: float
    frames: range
    repeats: bool

    @classmethod
    def read(cls, record: PetrichorRecord) -> "_Clock":
        props, first = records.object_props(owner(record)), record.frame_start
        start = first - (first + props.frame_offset) * props.time_scale
        return cls(props.time_scale / record.stretch, start, record.frames, props.repeat)

    def expressions(self) -> tuple[str, str, str]:
        """For the number of this frame's file, that of the next, and the share of the way between them."""
        first, count = first_number(self.frames), len(self.frames)
        since = f"round(frame*{self.rate * _PARTS:.9g}+{(self.start - self.frames.start) * _PARTS:.11g})"
        if self.repeats:
            parts = f"fmod(fmod({since},{count * _PARTS})+{count * _PARTS},{count * _PARTS})"
            now, following = (
                f"floor({parts}/{_PARTS})+{first}",
                f"fmod(ceil({parts}/{_PARTS}),{count})+{first}",
            )
        else:  # The file before the first holds the surface as it was until then.
            parts = f"clamp({since}+{_PARTS},0,{count * _PARTS})"
            now, following = f"floor({parts}/{_PARTS})+{first - 1}", f"ceil({parts}/{_PARTS})+{first - 1}"
        share = f"fmod({parts},{_PARTS})/{_PARTS}"
        # While it is not needed, the next image stays on one file, so that playback loads no second one.
        return now, f"({following} if {share} else {first})", share


def first_number(frames: range) -> int:
    """That of the first frame's file. Blender cannot read a negative one."""
    return max(frames.start, 1)


def file_number(record: PetrichorRecord) -> str:
    """Returns a driver's expression for the number of the file that shows."""
    return _Clock.read(record).expressions()[0]


def drive_by_series(record: PetrichorRecord, block: bpy.types.ID, path: str, series: Array) -> float:
    """Drives a property by a value for each frame, if those differ, and returns the last.

    The bake's own frames are the last of the series. Any before them are its run-up.
    """
    series = series[-len(record.frames) if record.baked else -1 :]
    if np.ptp(series):
        numbers = first_number(record.frames) + np.arange(len(series))
        curves.drive_by_table(block, path, file_number(record), numbers, series)
    return float(series[-1])


def baked_frame(record: PetrichorRecord, scene: bpy.types.Scene, frame: int | None = None) -> int:
    """The frame of the bake that shows in one of the scene's."""
    clock = _Clock.read(record)
    found = round(
        (scene.frame_current if frame is None else frame) * units.stretch(scene) * clock.rate + clock.start
    )
    return clock.frames[(found - clock.frames.start) % len(clock.frames)] if clock.repeats else found


def covers(record: PetrichorRecord, scene: bpy.types.Scene) -> bool:
    """Whether the bake lasts through the scene. One that the artist has delayed is meant to start late."""
    first, last = (baked_frame(record, scene, frame) for frame in (scene.frame_start, scene.frame_end))
    is_delayed = records.object_props(owner(record)).frame_offset > 0
    return last <= record.frame_end and (first >= record.frame_start or is_delayed)


def drive(record: PetrichorRecord) -> None:
    """For everything that shows the bake, the artist's own nodes too."""
    now, following, share = _Clock.read(record).expressions()
    _blend_displacement(record, share)
    bases, finals = (
        [image for entry in record.maps if entry.name.endswith(end) for image in entry.images]
        for end in (BASE, FINAL)
    )
    first = first_number(record.frames) - 1

    def number_of(image: bpy.types.Image | None, is_next: bool) -> str:
        number = following if is_next else now
        if image in bases:
            return f"floor(({number}-{first})/{BASE_EVERY})*{BASE_EVERY}+{first}"
        return str(first + len(record.frames)) if image in finals else number

    for node, is_next in _nodes(record):
        user, number = _image_user(node), number_of(getattr(node, "image", None), is_next)
        for name in ("frame_start", "frame_duration", "use_cyclic", "use_auto_refresh"):
            if getattr(user, name) != 1:  # Each write updates the whole tree.
                setattr(user, name, 1)
        curves.drive(user, "frame_offset", f"{number}-1")
        if isinstance(node, bpy.types.ImageTexture):
            curves.make_users_wait(node)
    for socket in _blends(record) + _parameters(record, BETWEEN):
        curves.drive(socket, "default_value", share)
    rest_blends(record)
    for socket, is_next in _frame_inputs(record).items():
        curves.drive(socket, "default_value", number_of(image_of(socket.node), is_next))  # type: ignore[arg-type]
    for socket in _parameters(record, FRAMES_IN):
        curves.drive(socket, "default_value", f"{now}-{first + 1}")


def stop(record: PetrichorRecord) -> None:
    for node, _ in _nodes(record):
        _image_user(node).driver_remove("frame_offset")
        if isinstance(node, bpy.types.ImageTexture):
            curves.stop_users_waiting(node)
    for socket in (*_blends(record), *_frame_inputs(record), *_parameters(record, FRAMES_IN, BETWEEN)):
        socket.driver_remove("default_value")
        socket.default_value = 0  # type: ignore[attr-defined]
    if texture := getattr(records.get_modifier(record, "Displace"), "texture", None):
        for name in _CHANNELS:
            if texture.driver_remove(name):
                setattr(texture, name, 1.0)
    modifiers.drop_modifier(record, displace.NEXT)


def _blend_displacement(record: PetrichorRecord, share: str) -> None:
    """A second modifier adds the next frame's share. On a whole frame it has no strength, and no cost."""
    first, height = records.get_modifier(record, "Displace"), record.maps.get("height")
    if not isinstance(first, bpy.types.DisplaceModifier) or not height or not height.following:
        return
    if getattr(first.texture, "image", None) != height.image:
        return
    if displace.NEXT not in (roles := record.modifiers):
        roles.add().name = displace.NEXT
        roles.move(len(roles) - 1, roles.find("Displace") + 1)
    second = displace.ensure(record, displace.NEXT, height.following, first.texture.extension)  # type: ignore[attr-defined]
    stack = owner(first).modifiers
    old, wanted = stack.find(second.name), stack.find(first.name)
    stack.move(old, wanted + (old > wanted))
    second.direction, second.space, second.vertex_group = first.direction, first.space, first.vertex_group
    curves.drive(
        second, "strength", f"strength*{share}", strength=(owner(first), first.path_from_id("strength"))
    )
    for name in _CHANNELS:
        curves.drive(first.texture, name, f"1-{share}")


def _nodes(record: PetrichorRecord) -> Iterator[tuple[bpy.types.Node | bpy.types.ImageTexture, bool]]:
    """The nodes and textures that show its maps, each with whether it shows the next frame."""
    is_next = {image: image == entry.following for entry in record.maps for image in entry.images}
    for user in set().union(*bpy.data.user_map(subset=list(is_next)).values()) if is_next else ():
        tree = user if isinstance(user, bpy.types.NodeTree) else getattr(user, "node_tree", None)
        for each in [user] if isinstance(user, bpy.types.ImageTexture) else tree.nodes if tree else ():
            if user.is_editable and (image := getattr(each, "image", None)) in is_next:
                yield each, is_next[image]


def _image_user(node: bpy.types.Node | bpy.types.ImageTexture) -> bpy.types.ImageUser:
    """The compositor's node is its own image user."""
    return cast(bpy.types.ImageUser, getattr(node, "image_user", node))


def _blends(record: PetrichorRecord) -> list[bpy.types.NodeSocket]:
    nodes = (each for each, is_next in _nodes(record) if is_next and isinstance(each, bpy.types.Node))
    fed = {link.to_node for node in nodes for output in node.outputs for link in output.links}
    return [node.inputs[0] for node in fed if node.get(IS_MANAGED) and not node.inputs[0].is_linked]


def between_frames(scene: bpy.types.Scene) -> tuple[float, bool]:
    """Returns the scene's Time Stretching, and whether it also shades at other moments than its frames."""
    is_stepped = scene.eevee.motion_blur_steps > 1 or scene.render.motion_blur_position != "CENTER"
    is_blurred = scene.render.use_motion_blur and is_stepped
    return units.stretch(scene), scene.show_subframe or scene.frame_subframe != 0 or is_blurred


def rest_blends(record: PetrichorRecord) -> None:
    """Mutes its shaders' blends while only whole frames can show. EEVEE then binds half as many images."""
    clock = _Clock.read(record)
    rests = all(
        not has_subframes
        and all(abs(each - round(each)) < 1e-6 for each in (clock.rate * stretch, clock.start))
        for stretch, has_subframes in map(between_frames, bpy.data.scenes)
    )
    for node in [node for node in _own_nodes(record) if node.get(IDLES) and node.mute != rests]:
        node.mute = rests


def image_of(node: bpy.types.GeometryNodeImageTexture) -> bpy.types.Image | None:
    return getattr(node.inputs[0], "default_value", None)


def _frame_inputs(record: PetrichorRecord) -> dict[bpy.types.NodeSocket, bool]:
    """Geometry Nodes are told the number of the file. With each is whether it shows the next frame."""
    is_next = {image: image == entry.following for entry in record.maps for image in entry.images}
    trees = [tree for tree in bpy.data.node_groups if tree.type == "GEOMETRY" and tree.is_editable]
    nodes = (
        node for tree in trees for node in tree.nodes if isinstance(node, bpy.types.GeometryNodeImageTexture)
    )
    return {node.inputs["Frame"]: is_next[image] for node in nodes if (image := image_of(node)) in is_next}


def _own_nodes(record: PetrichorRecord) -> Iterator[bpy.types.Node]:
    for tree in group.made_to_order():
        yield from tree.nodes if group.key_of(tree).endswith(record.uid) and tree.is_editable else ()


def _parameters(record: PetrichorRecord, *names: str) -> list[bpy.types.NodeSocket]:
    return [node.outputs[0] for node in _own_nodes(record) if node.get(IS_MANAGED) in names]


def not_driving(tree: bpy.types.NodeTree) -> list[PetrichorRecord]:
    """The bakes that a new image node shows. A copy of a node has no copy of its driver."""
    nodes = (node for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeTexImage) and node.image)
    images = {
        node.image
        for node in nodes
        if node.image.source == "SEQUENCE" and not curves.is_driven(node.image_user, "frame_offset")
    }
    found = (effect.record for effect in kinds.editable(bpy.data.objects)) if images else ()
    return [
        each
        for each in found
        if each.baked and any(entry.following and images.intersection(entry.images) for entry in each.maps)
    ]


def retime(obj: bpy.types.Object) -> None:
    for effect in kinds.editable([obj]):
        if effect.record.baked:
            drive(effect.record)
            kinds.look_of(effect).retimed(bpy.context)
