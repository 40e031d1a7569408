"""Lists what a depsgraph shows, once a frame for all the surfaces."""

import functools
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import cast

import bpy
import numpy as np

from ...arrays import Array, box_corners
from ...surface.sweep import Shape
from .. import records
from . import particles, rendered, shapes

IS_COPY = "petrichor_reader"  # marks the hidden scenes by which the artist's is read, and what is in them

BodyKey = tuple[int, ...]  # the same in every frame


def scene_of(depsgraph: bpy.types.Depsgraph) -> bpy.types.Scene:
    """The artist's scene."""
    return depsgraph.scene.background_set if depsgraph.scene.get(IS_COPY) else depsgraph.scene


@dataclass(frozen=True)
class Body:
    key: BodyKey
    owner: bpy.types.Object  # in the scene: the object itself, or what instances it
    kind: str  # "SELF", "INSTANCE", "HAIR" or "HALO"
    data: object  # the same for bodies of one shape
    read: Callable[[Shape | None], Shape | None]  # given its last shape, and only in its own frame
    source: bpy.types.Object | None = None  # the object whose shape it has
    data_name: str = ""
    evaluated: bpy.types.ID | None = None  # its mesh, points or curves, which last only for its own frame

    @functools.cached_property
    def owner_uid(self) -> int:
        return self.owner.session_uid

    @functools.cached_property
    def names(self) -> tuple[str, str]:
        return self.owner.name_full, self.source.name_full if self.source else ""

    @functools.cached_property
    def figure(self) -> tuple[int, ...]:
        """The same for all that one armature moves, that one parent holds, or that is in one instance."""
        if self.kind == "INSTANCE":
            is_part = self.owner.instance_type == "COLLECTION"
            return (self.owner_uid, *self.key[4:]) if is_part else self.key
        root = self.owner.find_armature() or self.owner
        while root.parent and root.type != "ARMATURE":
            root = root.parent
        return (root.session_uid,)


Found = tuple[Body, Array, Array]  # with its world matrix, and the 8 corners of its own box


def _body(obj: bpy.types.Object, key: BodyKey, owner: bpy.types.Object, kind: str) -> Body:
    data, original = obj.data, obj.original
    read = functools.partial(shapes.read, data, original)
    return Body(key, owner, kind, data.as_pointer(), read, original, data.name_full, data)


def own_body(obj: bpy.types.Object) -> Body:
    """Returns the body of an evaluated object that is not an instance."""
    return _body(obj, (obj.original.session_uid, 0), obj.original, "SELF")


class Bodies:
    """All of one frame. Their meshes are read only on demand."""

    def __init__(self, found: list[Found], base: "Bodies | None" = None) -> None:
        """`base` holds further bodies, which come first. Frames in which they do not change share it."""
        self.base, first = base, len(base.items) if base else 0
        self.items: list[Body] = [body for body, _, _ in found]
        self.index = {body.key: index for index, body in enumerate(self.items, first)}
        self.matrices = np.array([matrix for _, matrix, _ in found], float).reshape(-1, 4, 4)
        self.boxes = np.array([box for _, _, box in found], float).reshape(-1, 8, 3)
        corners = self.boxes @ self.matrices[:, :3, :3].transpose(0, 2, 1) + self.matrices[:, None, :3, 3]
        self.low, self.high = corners.min(1), corners.max(1)
        if base:
            self.items, self.index = base.items + self.items, base.index | self.index
            for name in ("matrices", "boxes", "low", "high"):
                setattr(self, name, np.concatenate([getattr(base, name), getattr(self, name)]))

    def only(self, indices: list[int]) -> "Bodies":
        return Bodies([(self.items[index], self.matrices[index], self.boxes[index]) for index in indices])

    def indices_in(self, other: "Bodies", start: int = 0) -> Array:
        """Returns where the other has each body from `start` on, or -1."""
        shared = max(len(self.base.items), start) if self.base and self.base is other.base else start
        rest = [other.index.get(body.key, -1) for body in self.items[shared:]]
        return np.concatenate([np.arange(start, shared), np.array(rest, int)])

    def with_last(self, last: "Bodies") -> tuple[Array, Array]:
        """World boxes that hold each body both then and now."""
        low, high = self.low.copy(), self.high.copy()
        start = len(self.base.items) if self.base and self.base is last.base else 0
        then = self.indices_in(last, start)
        now, then = start + np.flatnonzero(then >= 0), then[then >= 0]
        low[now], high[now] = np.fmin(low[now], last.low[then]), np.fmax(high[now], last.high[then])
        return low, high


class SceneReader:
    def __init__(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        self.scene, self.depsgraph = scene, depsgraph
        self.met: set[bpy.types.Object] = set()  # the owners of bodies that have come near a surface
        self._objects = rendered.objects(scene)
        self._wants_halos = False
        self._bodies: Bodies | None = None
        self._shapes: dict[object, Shape | None] = {}  # of this frame, by `Body.data`
        self._swept: dict[Bodies, tuple[Array, Array]] = {}

    def go_to(self, frame: int) -> None:
        self.scene.frame_set(frame)
        self.forget()

    def forget(self) -> None:
        """Call whenever the depsgraph has been evaluated again."""
        self._bodies, self._shapes, self._swept = None, {}, {}

    def want_halos(self) -> None:
        if not self._wants_halos:
            self._wants_halos = True
            self.forget()

    @property
    def bodies(self) -> Bodies:
        if self._bodies is None:
            self._bodies = self._list()
        return self._bodies

    def swept_boxes(self, last: Bodies) -> tuple[Array, Array]:
        if last not in self._swept:
            self._swept[last] = self.bodies.with_last(last)
        return self._swept[last]

    def shape(self, body: Body, last: Shape | None) -> Shape | None:
        if body.data not in self._shapes:
            self._shapes[body.data] = body.read(last)
        self.met.add(body.owner)
        return self._shapes[body.data]

    def _list(self) -> Bodies:
        return Bodies(self._walk())

    def _walk(self, skipped: Container[bpy.types.Object] = ()) -> list[Found]:
        """Leaves out the bodies of the `skipped` owners."""
        found, boxes, is_render = [], dict[int, Array](), self.depsgraph.mode == "RENDER"
        for instance in self.depsgraph.object_instances:
            obj, parent = instance.object, instance.parent
            owner = (parent or obj).original
            if owner in skipped or obj.type not in shapes.TYPES:
                continue
            original = obj.original
            if owner not in self._objects or records.is_ours(owner) or records.is_ours(original):
                continue
            if not is_render and (
                owner.hide_render or (owner.instance_type == "COLLECTION" and original.hide_render)
            ):
                continue
            if (address := obj.data.as_pointer()) not in boxes:
                boxes[address] = shapes.box_of(obj)
            matrix = np.array(instance.matrix_world)
            if parent:
                key = (
                    original.session_uid,
                    0,
                    owner.session_uid,
                    *cast(Sequence[int], instance.persistent_id)[:],
                )
                found.append((_body(obj, key, owner, "INSTANCE"), matrix, boxes[address]))
            elif instance.show_self or records.get_layer(original):
                found.append((own_body(obj), matrix, boxes[address]))
            if not parent and original.particle_systems:
                found += self._particles(original, matrix, boxes[address])
        return found

    def _particles(self, emitter: bpy.types.Object, matrix: Array, box: Array) -> list[Found]:
        found = []
        for key, length, read in particles.hair(emitter, self.depsgraph):
            grown = box_corners(box.min(0) - length, box.max(0) + length)
            found.append((Body(key, emitter, "HAIR", key, read), matrix, grown))
        for key, placed in particles.halos(emitter, self.depsgraph) if self._wants_halos else ():
            found.append((Body(key, emitter, "HALO", "halo", lambda _: shapes.HALO), placed, shapes.HALO.box))
        return found
