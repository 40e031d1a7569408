"""Makes snow render as what it lies on does.

Each face of the blanket, and each pose of a tree, has the *tag* of its owner. Where owners differ, in view
layers or light links, several objects share a mesh and each shows a *part*.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import bpy
import numpy as np
from bpy.types import Object

from .... import compat
from ....arrays import Array
from ....blender import kinds
from ....blender.read import mesh
from ....blender.read.scene import Body
from ....blender.records import PetrichorRecord
from ....blender.write import layering, outputs
from ....nodes.builder import Out, Tree
from ....nodes.group import Socket
from ....props import owner

OWNER, PART = "owner", "part"  # attributes
SOCKET = Socket("Part", "Int", "Which part of the snow to show, or 0 for all", 0)

Owner = tuple[Object, bool]  # and whether the snow lies on that itself, and not on what it scatters

_MORE = " Part "  # between an output's name and a number
_OWNERS = "petrichor_owners"  # on the weather's empty: their names, in the order of their tags
_SELVES = "petrichor_selves"  # and the second half of each `Owner`
_TAGS = "petrichor_tags"  # on a mesh that is shown: those that it has
_PARTS = "petrichor_parts"  # on one that has the attributes: the part of each tag


def owner_of(body: Body) -> Owner:
    return body.owner, body.kind == "SELF"


def is_own(t: Tree, inputs: Out, part: Out) -> Out:
    return t.math("MAXIMUM", t.math("COMPARE", part, inputs["Part"], 0.5), inputs["Part"] < 0.5)


def name_owners(record: PetrichorRecord, names: Sequence[str], selves: Sequence[int]) -> None:
    owner(record)[_OWNERS], owner(record)[_SELVES] = "\n".join(names), selves


def forget(record: PetrichorRecord) -> None:
    """Drops the owners, and all but the first object of each mesh."""
    for name in (_OWNERS, _SELVES):
        owner(record).pop(name, None)
    outputs.drop(record, *(each.name for each in record.outputs if _is_further(each.name)))


def _is_further(name: str) -> bool:
    return _MORE in name and ":" not in name


def note(obj: Object, tags: Array) -> None:
    mesh.mesh_of(obj)[_TAGS] = np.unique(tags).tolist()


def _number(data: bpy.types.Mesh, parts: Array) -> None:
    if list(data.get(_PARTS, ())) != parts.tolist() or PART not in data.attributes:
        data[_PARTS], domain = parts.tolist(), data.attributes[OWNER].domain
        tags = mesh.read(mesh.items_of(data.attributes[OWNER]), "value", 1, np.float32).astype(int)
        attribute = data.attributes.get(PART) or data.attributes.new(PART, "INT", domain)
        mesh.items_of(attribute).foreach_set("value", parts[tags])
        data.update()


def _has_own_snow(obj: Object) -> bool:
    """Tells whether it has been given Footprints since the blanket was laid."""
    return any(effect.snow_depth() for effect in kinds.simulated_on(obj))


def follow_owners(record: PetrichorRecord, scene: bpy.types.Scene) -> None:
    """Parts the snow on what does not travel, as its owners now render. It is safe to repeat."""
    if not (names := owner(record).get(_OWNERS)):
        return
    by_name, layers = {obj.name_full: obj for obj in scene.objects}, layering.Layers(scene)
    owners = [by_name.get(name, owner(record)) for name in names.split("\n")]  # A renamed one keeps its snow.
    numbers = defaultdict[object, int](count(1).__next__)
    parts = np.array([numbers[layers.signature(obj)] for obj in owners], np.int32)
    parts[[tag for tag in np.flatnonzero(owner(record)[_SELVES]) if _has_own_snow(owners[tag])]] = 0
    shown = [(each.name, obj) for each in record.outputs if (obj := outputs.own(record, each))]
    unwanted = {name for name, _ in shown if _is_further(name)}
    for name, first in [each for each in shown if each[0] not in unwanted and each[1].type == "MESH"]:
        data = mesh.mesh_of(first)
        if (parts != 1).any() and OWNER in data.attributes:
            _number(data, parts)
        tag_of = {int(parts[tag]): tag for tag in data.get(_TAGS, ())} if first.modifiers else {}
        is_parted, shown_parts = len(tag_of) > 1, sorted(tag_of.keys() - {0})
        if tag_of and not shown_parts:
            outputs.set_inputs(first.modifiers[0], {"Part": len(numbers) + 1})
        for index, part in enumerate(shown_parts):
            unwanted.discard(further := f"{name}{_MORE}{index + 1}")
            obj = _further(record, further, first) if index else first
            values = compat.inputs_of(first.modifiers[0]) if index else {}
            outputs.set_inputs(obj.modifiers[0], values | {"Part": part * is_parted})
            layers.follow(obj, owners[tag_of[part]])
    outputs.drop(record, *unwanted)


def _further(record: PetrichorRecord, name: str, first: Object) -> Object:
    obj = outputs.ensure(record, name, lambda _: mesh.mesh_of(first))
    if not obj.modifiers:
        obj.modifiers.new(first.modifiers[0].name, "NODES").node_group = first.modifiers[0].node_group  # type: ignore[attr-defined]
        obj.matrix_basis = first.matrix_basis
    return obj
