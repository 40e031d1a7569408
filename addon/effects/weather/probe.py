"""Asks Cycles where a material cuts holes in a mesh and moves its surface, and how bright a world is.

A mesh is baked to its vertex colours in a hidden scene. So any nodes will do, and none are read.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import Material, Mesh

from ...arrays import Array, basis, lengths, transform
from ...blender.read import mesh, render_depsgraph
from ...blender.read.scene import IS_COPY
from ...blender.write import outputs, traits
from ...nodes import material_outputs

Block = TypeVar("Block", bound=bpy.types.ID)

_NAME = ".Petrichor Probe"
_FINEST = 0.06  # m, down to which a triangle with holes is cut
_MAX_PIECES = 16_000  # that one mesh's triangles are cut into
_CLEAR = 0.01  # An alpha over this is glass, as exporters write it, and keeps the weather off.
_LEAFY = 0.2
_QUARTERS = np.array([(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)])  # of the corners, and then the middles


def is_displacing(material: Material | None) -> bool:
    outputs = material_outputs.with_surface(material) if material else []
    return (
        any(each.inputs["Displacement"].is_linked for each in outputs)
        and material.displacement_method != "BUMP"
    )


class Prober:
    """Call `close` when it has done."""

    def __init__(self, frame: int) -> None:
        self._frame, self._made = frame, list[bpy.types.ID]()
        self._copies: dict[Material | None, Material | None] = {None: None}
        self._has_holes: dict[Material | None, bool] = {None: False}

    @functools.cached_property
    def _scene(self) -> bpy.types.Scene | None:
        scene, is_new = render_depsgraph.cycles_scene()
        if scene:
            scene.frame_current = self._frame
            self._made += [scene] * is_new
        return scene

    def close(self) -> None:
        if self._made:
            bpy.data.batch_remove(self._made)

    def has_holes(self, material: Material | None) -> bool:
        if material not in self._has_holes:
            self._has_holes[material] = traits.may_have_holes(material.node_tree)
        return self._has_holes[material]

    def as_rendered(
        self, data: Mesh, materials: Sequence[Material | None], matrix: Array, metres: float
    ) -> tuple[Array, Array, Array]:
        """Returns points and triangles, and which of the mesh's have holes. The others come first."""
        points, triangles = mesh.points_of(data), mesh.triangles_of(data)
        if not self._scene:
            return points, triangles, np.zeros(len(triangles), bool)
        flat, slots = points, mesh.read(data.loop_triangles, "material_index").clip(0, len(materials) - 1)
        if any(map(is_displacing, materials)):
            moved = self._baked(data.copy(), materials, matrix, "POSITION")[:, :3]
            points = transform(np.linalg.pinv(matrix), moved).astype(np.float32)
        doubtful = np.flatnonzero(np.array([*map(self.has_holes, materials)])[slots])
        if not len(doubtful):
            return points, triangles, np.zeros(len(triangles), bool)
        parents, shares = _pieces(transform(matrix, flat)[triangles[doubtful]] * metres)
        parents = doubtful[parents]
        within = np.random.default_rng(0).dirichlet((2, 2, 2), len(parents))[:, None]
        is_solid = self.is_solid(data, materials, matrix, parents, within @ shares)
        # Where much of a material is clear, a triangle that seems whole has only been lucky.
        is_leafy = np.bincount(slots[parents], (~is_solid) - _LEAFY, len(materials)) > 0
        is_holed = (np.bincount(parents, ~is_solid, len(triangles)) > 0) | is_leafy[slots]
        kept = is_solid & is_holed[parents]
        pieces = (shares[kept] @ points[triangles[parents[kept]]]).reshape(-1, 3)
        corners = len(points) + np.arange(len(pieces)).reshape(-1, 3)
        return np.concatenate([points, pieces]), np.concatenate([triangles[~is_holed], corners]), is_holed

    def is_solid(
        self, data: Mesh, materials: Sequence[Material | None], matrix: Array, parents: Array, shares: Array
    ) -> Array:
        """Tells whether there is no hole at each place, given as a triangle and shares of its corners."""
        slots = mesh.read(data.loop_triangles, "material_index").clip(0, len(materials) - 1)
        specks = _specks(data, parents, shares, slots)
        return self._baked(specks, materials, matrix, "COMBINED")[::3, 3] > _CLEAR

    def light_of(self, world: bpy.types.World) -> float:
        """Returns how bright a white face is under it: half on level ground, and half upright."""
        if not self._scene:
            return float(np.mean(world.color[:]))
        ways = np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0), *[(0, 0, 1)] * 4], float)
        flat = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
        corners = [100 * way + (flat + 2 * n * flat[1]) @ basis(way) for n, way in enumerate(ways)]
        data = bpy.data.meshes.new(_NAME)
        outputs.fill(data, np.concatenate(corners), np.arange(3 * len(ways)).reshape(-1, 3))
        cycles: Any = self._scene.path_resolve("cycles")
        self._scene.world, cycles.samples = world, 64
        light = self._baked(data, [None], np.eye(4), "DIFFUSE", pass_filter={"DIRECT"})
        self._scene.world, cycles.samples = None, 1
        return float(np.nan_to_num(light[:, :3]).mean())

    def _copy(self, material: Material | None) -> Material | None:
        """Returns a copy that has none of our overlays, and loads no image for its colours."""
        if material not in self._copies:
            made = self._copies[material] = self.hidden(material.copy())
            tree = made.node_tree
            for node in list(filter(material_outputs.is_ours, tree.nodes)) if tree else ():
                tree.nodes.remove(node)
            for link in tree.links[:] if tree else ():
                if link.to_node.type == "BSDF_PRINCIPLED" and link.to_socket.name != "Alpha":
                    tree.links.remove(link)
        return self._copies[material]

    def hidden(self, block: Block) -> Block:
        block.name, block[IS_COPY], block.use_fake_user = _NAME, True, False
        self._made.append(block)
        return block

    @contextlib.contextmanager
    def _alone(self, obj: bpy.types.Object) -> Iterator[None]:
        self._scene.collection.objects.link(obj)
        chosen: dict[str, Any] = {"object": obj, "active_object": obj, "selected_objects": [obj]}
        with bpy.context.temp_override(scene=self._scene, view_layer=self._scene.view_layers[0], **chosen):  # type: ignore[attr-defined]
            yield
        self._scene.collection.objects.unlink(obj)

    def _baked(
        self, data: Mesh, materials: Sequence[Material | None], matrix: Array, kind: str, **options: set[str]
    ) -> Array:
        """Returns a pass of Cycles at each vertex of a mesh, which is the prober's from then on."""
        obj = self.hidden(bpy.data.objects.new(_NAME, self.hidden(data)))
        obj.matrix_world = matrix.T.tolist()
        for index, made in enumerate(map(self._copy, materials)):
            if index < len(data.materials):
                data.materials[index] = made
            else:
                data.materials.append(made)
        name = data.color_attributes.new(_NAME[1:], "FLOAT_COLOR", "POINT").name
        data.color_attributes.active_color_name = name
        with self._alone(obj):
            bpy.ops.object.bake(type=kind, target="VERTEX_COLORS", **options)  # type: ignore[arg-type]
        return mesh.read(mesh.items_of(data.attributes[name]), "color", 4, np.float32)


def _pieces(corners: Array) -> tuple[Array, Array]:
    """Cuts the long triangles. Returns each piece's triangle, and its corners as shares of that one's."""
    parents, shares = np.arange(len(corners)), np.tile(np.eye(3, dtype=np.float32), (len(corners), 1, 1))
    sizes = lengths(corners - np.roll(corners, 1, 1)).max(1)
    while True:
        is_long = sizes > max(_FINEST, sizes.max() / 2)
        if not is_long.any() or len(parents) + 3 * is_long.sum() > _MAX_PIECES:
            return parents, shares
        long = shares[is_long]
        quarters = np.concatenate([long, (long + np.roll(long, -1, 1)) / 2], 1)[:, _QUARTERS]
        shares = np.concatenate([shares[~is_long], quarters.reshape(-1, 3, 3)])
        parents = np.append(parents[~is_long], np.repeat(parents[is_long], 4))
        sizes = np.append(sizes[~is_long], np.repeat(sizes[is_long] / 2, 4))


def _specks(data: Mesh, parents: Array, shares: Array, slots: Array) -> Mesh:
    """Returns a mesh with a speck at each place. A ray that passes one meets no other."""
    points, triangles = mesh.points_of(data), mesh.triangles_of(data)
    size = min(0.02, 0.3 / np.sqrt(np.bincount(parents).max()) ** 1.4)
    shares = ((1 - size) * shares + size * np.eye(3)).astype(np.float32)
    made, vertices = bpy.data.meshes.new(_NAME), triangles[parents]
    corners = {"POINT": vertices, "CORNER": mesh.read(data.loop_triangles, "loops", 3)[parents]}
    outputs.fill(made, (shares @ points[vertices]).reshape(-1, 3), np.arange(3 * len(parents)).reshape(-1, 3))
    made.polygons.foreach_set("material_index", slots[parents])
    for each in data.attributes:
        name, width = {"FLOAT2": ("vector", 2), "FLOAT": ("value", 1)}.get(each.data_type, ("color", 4))
        if each.data_type in {"FLOAT2", "FLOAT", "FLOAT_COLOR", "BYTE_COLOR"} and each.domain in corners:
            values = mesh.read(mesh.items_of(each), name, width, np.float32).reshape(-1, width)
            copy = made.attributes.new(each.name, each.data_type, each.domain)
            mesh.items_of(copy).foreach_set(name, (shares @ values[corners[each.domain]]).ravel())
    for layer in data.uv_layers:
        if layer.active_render and layer.name in made.uv_layers:
            made.uv_layers[layer.name].active_render = True
    made.use_auto_texspace = False
    made.texspace_location, made.texspace_size = data.texspace_location, data.texspace_size
    return made
