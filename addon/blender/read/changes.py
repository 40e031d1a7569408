"""Lists the bodies of a large scene by reading again only what has changed."""

import bpy
import numpy as np

from .. import records
from . import shapes
from .scene import Bodies, Found, SceneReader, own_body

_MANY = 200  # bodies. Fewer are sooner read again than told apart.
_WITHOUT_BODIES = {"ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER"}


class ChangeReader(SceneReader):
    """For a render engine's depsgraph, whose `updates` list what the last change of frame has changed."""

    def __init__(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        super().__init__(scene, depsgraph)
        self._last: Bodies | None = None
        self._base: Bodies | None = None  # the bodies that have never changed
        self._owners, self._sources = set[bpy.types.Object](), set[bpy.types.Object]()  # of those
        self._hidden = {
            obj.original: obj.hide_render for obj in depsgraph.ids if isinstance(obj, bpy.types.Object)
        }
        self._restless = set[bpy.types.Object]()  # all that have changed, or instance what has

    def want_halos(self) -> None:
        if not self._wants_halos:
            self._last = None
        super().want_halos()

    def note_changes(self) -> None:
        """Call after each change of frame."""
        for update in self.depsgraph.updates:
            block = update.id.original
            if isinstance(update.id, bpy.types.Object) and isinstance(block, bpy.types.Object):
                if self._hidden.get(block) != update.id.hide_render:
                    self._hidden[block], self._last = update.id.hide_render, None
                if update.is_updated_geometry or update.is_updated_transform:
                    self._restless.add(block)
            elif isinstance(block, bpy.types.Collection):
                self._last = None

    def _list(self) -> Bodies:
        last = self._last
        if not last or len(last.items) < _MANY:
            self._last, self._base, self._restless = super()._list(), None, set()
            return self._last
        if (
            not self._base
            or not self._restless.isdisjoint(self._owners)
            or not self._restless.isdisjoint(self._sources)
        ):
            self._keep_unchanged(last)
        shown = (obj for obj in self._restless if obj in self._objects and not records.is_ours(obj))
        restless = [obj for obj in shown if not self._hidden.get(obj)]
        if all(self._is_plain(obj, last) for obj in restless):
            found = [
                self._own(obj)
                for obj in sorted(restless, key=lambda obj: obj.name_full)
                if obj.type == "MESH"
            ]
        else:
            found = self._walk(self._owners)
        self._last = Bodies(found, self._base)
        return self._last

    def _keep_unchanged(self, last: Bodies) -> None:
        self._restless |= {body.owner for body in last.items if body.source in self._restless}
        self._base = last.only(
            [index for index, body in enumerate(last.items) if body.owner not in self._restless]
        )
        self._owners = {body.owner for body in self._base.items}
        self._sources = {body.source for body in self._base.items if body.source}

    def _is_plain(self, obj: bpy.types.Object, last: Bodies) -> bool:
        """Tells whether the object is one mesh or none, and so needs no walk past every instance."""
        if obj.instance_type != "NONE" or obj.particle_systems:
            return False
        if obj.type != "MESH":
            return obj.type in _WITHOUT_BODIES and not obj.modifiers
        if any(each.type == "NODES" and each.show_render for each in obj.modifiers):
            made = obj.evaluated_get(self.depsgraph).evaluated_geometry()
            if made.instances_pointcloud() or made.curves or made.pointcloud:
                return False
        return (obj.session_uid, 0) in last.index

    def _own(self, obj: bpy.types.Object) -> Found:
        evaluated = obj.evaluated_get(self.depsgraph)
        return own_body(evaluated), np.array(evaluated.matrix_world), shapes.box_of(evaluated)
