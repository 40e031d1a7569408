"""The custom properties by which objects tell the weather's group about themselves.

Each weather has its own names, which start with that of the row.

| Property | Holds |
|---|---|
| The row | Its row of amounts if it travels, or -1 if it is left out |
| `shift` | That of a Mapping into its own space. Then: whether it has one |
| `turn` | Its rotation. Then: whether it starts from Generated coordinates |
| `size` | Its scale. Then: the object's slack |
| `bias` | What is added to its paint, to give a `direction`. Then: its kind of water, if it is any |

*Slack* is how many metres its surface may lie under the one that the maps know.
"""

from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...arrays import Array
from ...blender import records

ROW = "petrichor_weather_row"
PLACING, BIAS = ("shift", "turn", "size"), "bias"
NEVER_WET = -1e4  # a slack


def name_of(row: str, label: str) -> str:
    return f"{row} {label}"


def row_of(name: str) -> str:
    return name.partition(" ")[0]


def placing(matrix: Array | None = None, is_generated: bool = False, slack: float = 0.0) -> Array:
    """Returns the values of `PLACING`, a row for each."""
    values = np.zeros((3, 4))
    if matrix is not None:
        shift, turn, size = Matrix(matrix.tolist()).decompose()
        values[:, :3], values[:2, 3] = np.array([shift, turn.to_euler(), size]), (1.0, is_generated)
    values[2, 3] = slack
    return values


def write(obj: Object, name: str, value: int | Sequence[float]) -> None:
    """Sets a property of the object and of its layer. One that would be all zeros is left out."""
    wanted = np.array(value, np.float32).ravel()
    for each in filter(None, (obj, records.get_layer(obj))):
        if each.is_editable and (np.array(each.get(name, 0), np.float32) != wanted).any():
            each.pop(name, None)
            if wanted.any():
                each[name] = value
            each.update_tag()


def of(obj: Object) -> list[str]:
    return [name for name in obj.keys() if name.startswith(ROW)]  # noqa: SIM118


def _nodes(tree: bpy.types.NodeTree) -> list[bpy.types.ShaderNodeAttribute]:
    attributes = (node for node in tree.nodes if isinstance(node, bpy.types.ShaderNodeAttribute))
    return [node for node in attributes if node.attribute_name.startswith(ROW)]


def row_name(tree: bpy.types.NodeTree) -> str:
    """Returns the name of the row that this weather's group reads."""
    return next((row_of(node.attribute_name) for node in _nodes(tree)), ROW)


def rename(tree: bpy.types.NodeTree, objects: Iterable[Object], row: str) -> None:
    """Gives a weather other names, as another scene's may number the same objects otherwise."""
    old = row_name(tree)
    for obj in objects:
        for name in [name for name in of(obj) if row_of(name) == old]:
            write(obj, name.replace(old, row), obj[name])
    for node in _nodes(tree):
        node.attribute_name = node.attribute_name.replace(old, row)
