"""The faces that carry an effect, with both their chart UVs and the artist's."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Array, transform
from ...errors import PetrichorError
from ...nodes import chart
from ...props import owner
from .. import records
from . import mesh, rendered, units


@dataclass(frozen=True)
class Unwrapped:
    points: Array  # (T, 3, 3) in metres
    chart_uv: Array  # (T, 3, 2)
    own_uv: dict[str, Array]  # by name, with the one that renders use first


def read(context: bpy.types.Context, record: records.PetrichorRecord) -> Unwrapped:
    """The mesh as it leaves the effect's Chart modifier, in this frame and at its render levels."""
    obj, ours = owner(record), records.get_modifier(record, "Chart")
    chart_name = chart.UV + record.uv_suffix
    host = records.host(record)
    with rendered.as_rendered(context, obj), rendered.temporarily() as set_to:
        set_to(host, "hide_viewport", False)
        for modifier in host.modifiers[host.modifiers.find(ours.name) :] if ours else ():
            if modifier == ours or modifier in rendered.free_to_change(host):
                set_to(modifier, "show_viewport", modifier == ours)
        evaluated = host.evaluated_get(context.evaluated_depsgraph_get())
        data, matrix = mesh.mesh_of(evaluated), np.array(evaluated.matrix_world)
        if chart_name not in data.uv_layers or not data.polygons:
            raise PetrichorError(
                '"{}" has lost its faces or its Petrichor modifiers. Bake it again', obj.name
            )
        corners = mesh.read(data.loop_triangles, "loops", 3)
        uvs = {
            layer.name: mesh.read(layer.uv, "vector", 2, np.float32)[corners].astype(float)
            for layer in sorted(data.uv_layers, key=lambda layer: not layer.active_render)
        }
        points = transform(matrix, mesh.points_of(data).astype(float))[mesh.triangles_of(data)]
    chart_uv = uvs.pop(chart_name)
    uvs.pop(chart.DISPLACE_UV, None)
    on_map = (chart_uv != -1).any((1, 2))
    if not on_map.any():
        raise PetrichorError('No face of "{}" is on its maps any longer. Bake it again', obj.name)
    own = {name: uv[on_map] for name, uv in uvs.items()}
    return Unwrapped(points[on_map] * units.metres(context.scene), chart_uv[on_map], own)
