"""Ways in which artists make a level surface, 2 m across, whose top is at height 0."""

import math

import bmesh
import bpy
from mathutils import Matrix

import studio
from stage import box, mesh, terrain


def edited(obj, edit):
    opened = bmesh.new()
    opened.from_mesh(obj.data)
    edit(opened)
    opened.to_mesh(obj.data)
    return obj


def with_modifier(obj, kind, **settings):
    modifier = obj.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    return obj


def scaled(scale):
    ground = studio.plane()
    ground.data.transform(Matrix.Diagonal((*(1 / abs(each) for each in scale), 1)))
    ground.scale = scale
    return ground


def n_gon():
    bpy.ops.mesh.primitive_circle_add(vertices=12, fill_type="NGON")
    return bpy.context.object


def y_up():
    ground = studio.plane(rotation=(math.pi / 2, 0, 0.4))
    ground.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X"))
    return ground


def grid(side=2, cells=4):
    return terrain("Grid", side, side, cells, lambda x, y: 0)


def with_uv(obj, change):
    layer = obj.data.uv_layers.active or obj.data.uv_layers.new()
    for corner in layer.uv:
        corner.vector = change(*corner.vector)
    return obj


def with_custom_normals():
    ground = grid()
    ground.data.normals_split_custom_set_from_vertices([(0.8, 0, 0.6)] * len(ground.data.vertices))
    return ground


def made_by_nodes():
    """The artist's mesh is empty, and their Geometry Nodes give the faces."""
    tree = bpy.data.node_groups.new("Grid", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    made, output = tree.nodes.new("GeometryNodeMeshGrid"), tree.nodes.new("NodeGroupOutput")
    made.inputs["Size X"].default_value = made.inputs["Size Y"].default_value = 2
    tree.links.new(made.outputs[0], output.inputs[0])
    return with_modifier(mesh("Nodes", [], []), "NODES", node_group=tree)


def contents(data):
    """All that an artist has made of a mesh."""
    uvs = [[tuple(corner.vector) for corner in layer.uv] for layer in data.uv_layers]
    corners = [(loop.vertex_index, tuple(loop.normal)) for loop in data.loops]
    return [tuple(vertex.co) for vertex in data.vertices], corners, uvs, sorted(data.attributes.keys())


KINDS = {
    "plane": studio.plane,
    "no UVs": grid,
    "zero-area UVs": lambda: with_uv(studio.plane(), lambda u, v: (0, 0)),
    "overlapping UVs": lambda: with_uv(grid(), lambda u, v: (u, v)),
    "custom normals": with_custom_normals,
    "n-gon": n_gon,
    "slab": lambda: box("Slab", (0, 0, -0.1), (2, 2, 0.2)),
    "cube": lambda: box("Cube", (0, 0, -1), (2, 2, 2)),
    "flipped": lambda: edited(grid(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces)),
    "half flipped": lambda: edited(
        grid(), lambda mesh: bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::2])
    ),
    "loose tiles": lambda: edited(grid(), lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges)),
    "unapplied scale": lambda: scaled((4, 1, 0.5)),
    "mirrored": lambda: scaled((1, 1, -1)),
    "Y up": y_up,
    "made by nodes": made_by_nodes,
    "solidified": lambda: with_modifier(studio.plane(), "SOLIDIFY", thickness=0.05),
    "levels differ": lambda: with_modifier(grid(), "SUBSURF", levels=1, render_levels=2),
}
SOLID = {"slab", "cube", "solidified"}
STACKED = {"made by nodes", "solidified", "levels differ"}
