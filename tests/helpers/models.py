"""Models with the awkward features of downloaded ones, each passed through glTF's exporter and importer.

They stand on the ground at the origin and face -Y. They walk and roll in place, so move them at the speed
given. All but `truck` return the set of objects that came in, as `studio.import_model` does.
"""

import functools
import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
import pytest

import stage
import studio
import tyre

_STANCE = 0.55  # the share of a stride for which a foot is on the ground


def _through_gltf(make):
    """Replaces all that `make` creates with what the importer gives for it. The rest of the file stays."""

    @functools.wraps(make)
    def imported():
        kinds = "objects", "meshes", "armatures", "materials", "images", "actions"
        before = {block for kind in kinds for block in getattr(bpy.data, kind)}
        make()
        for obj in bpy.context.scene.objects:
            obj.select_set(obj not in before)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "model.glb"))
            bpy.ops.export_scene.gltf(filepath=path, use_selection=True)
            bpy.data.batch_remove({block for kind in kinds for block in getattr(bpy.data, kind)} - before)
            bpy.ops.import_scene.gltf(filepath=path)
        return set(bpy.data.objects) - before

    return imported


def made_or_downloaded(make, *file_names):
    """Runs a test on one of these models, and on the third-party ones that the clone has."""
    loaders = {"made": make}
    for name in [name for name in file_names if (studio.MODELS / name).exists()]:
        loaders[name] = functools.partial(studio.import_model, name)
    return pytest.mark.parametrize("load", loaders.values(), ids=loaders)


def _joined(name, parts):
    whole = stage.mesh(name, [], [])
    for part in parts:
        part.select_set(True)
    bpy.ops.object.join()
    return whole


def _tube(rings):
    """A closed column through level rings, each given as (x, y, z, half width, half length)."""
    sides = 8
    circle = [(math.cos(math.tau * i / sides), math.sin(math.tau * i / sides)) for i in range(sides)]
    points = [(x + width * c, y + length * s, z) for x, y, z, width, length in rings for c, s in circle]
    starts = range(0, len(points) - sides, sides)
    edges = [(first + i, first + (i + 1) % sides) for first in starts for i in range(sides)]
    caps = [range(sides)[::-1], range(len(points) - sides, len(points))]
    return stage.mesh("Part", points, [(a, b, b + sides, a + sides) for a, b in edges] + caps)


def _creature(name, trunk, feet, sole, hip, stride, frames):
    """One skinned mesh, whose legs blend between the body's bone and a foot's, and one stride of a walk.

    `feet` holds each foot's (x, y, phase), and `sole` their half width and half length.
    """
    bones = [f"Foot {number}" for number in range(len(feet))]
    for part in trunk:
        part.vertex_groups.new(name="Body").add(range(len(part.data.vertices)), 1, "REPLACE")
    legs = []
    for bone, (x, y, _) in zip(bones, feet, strict=True):
        shin = [(x, y, share * hip, sole[0], sole[0]) for share in (0.15, 0.55, 1.05)]
        legs.append(leg := _tube([(x, y, 0, *sole), (x, y, 0.1 * hip, *sole), *shin]))
        body, foot = leg.vertex_groups.new(name="Body"), leg.vertex_groups.new(name=bone)
        for vertex in leg.data.vertices:
            weight = float(np.interp(vertex.co.z / hip, (0.15, 1), (0, 1)))
            body.add([vertex.index], weight, "REPLACE")
            foot.add([vertex.index], 1 - weight, "REPLACE")
    skin = _joined(name, trunk + legs)

    bpy.ops.object.armature_add(enter_editmode=True, location=(0, 0, 0))
    rig = skin.parent = skin.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    rig.data.edit_bones.remove(rig.data.edit_bones[0])
    root = rig.data.edit_bones.new("Body")
    root.head, root.tail = (0, 0, hip), (0, 0, 1.5 * hip)
    for bone, (x, y, _) in zip(bones, feet, strict=True):
        made = rig.data.edit_bones.new(bone)
        made.head, made.tail, made.parent = (x, y, 0), (x, y + sole[1], 0), root  # Its axes are the world's.
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, (_, _, phase) in zip(bones, feet, strict=True):
        places = {frame: _foot_place(frame / frames + phase, stride, hip) for frame in range(frames + 1)}
        studio.key(rig.pose.bones[bone], "location", places)
    rig.animation_data.action.name = "Walk"


def _foot_place(strides, stride, hip):
    """From its place at rest. On the ground it moves back as fast as the creature is to be carried on."""
    phase = strides % 1
    swing = max(phase - _STANCE, 0) / (1 - _STANCE)
    back = phase - _STANCE / 2 - (1 - math.cos(math.pi * swing)) / 2
    return 0, back * stride, 0.3 * hip * math.sqrt(math.sin(math.pi * swing))


@_through_gltf
def walker():
    """A skinned figure 1.5 m tall, which takes one stride in 48 frames, at 0.9 m/s."""
    trunk = [stage.box("Chest", (0, 0, 1.0), (0.34, 0.2, 0.5)), stage.box("Head", (0, 0, 1.38), (0.2,) * 3)]
    _creature("Walker", trunk, [(-0.1, 0, 0.25), (0.1, 0, 0.75)], (0.05, 0.12), 0.78, 1.8, 48)


@_through_gltf
def quadruped():
    """A skinned animal in centimetres, to be scaled by 0.01. It trots a stride in 17 frames, at 1.1 m/s."""
    trunk = [stage.box("Back", (0, 0, 48), (24, 80, 22)), stage.box("Head", (0, -52, 62), (16, 28, 16))]
    feet = [(-8, -30, 0.25), (8, -30, 0.75), (-8, 30, 0.75), (8, 30, 0.25)]
    _creature("Quadruped", trunk, feet, (2.5, 3.5), 38, 110 * 17 / 24, 17)


@_through_gltf
def _truck():
    paint, trim = stage.paint("paint", (0.7, 0.1, 0.05), 0.3), stage.paint("trim", (0.03, 0.03, 0.03))
    glass = stage.paint("glass", (0.1, 0.15, 0.2), 0.05)  # Opaque, so that only its name tells what it is.
    shell = [
        stage.box("Bonnet", (0, -1.9, 0.95), (1.9, 1.0, 0.9), paint),
        stage.box("Van", (0, 0.5, 1.45), (2.0, 3.8, 1.9), paint),
    ]
    windscreen = [(-0.85, -1.41, 1.5), (0.85, -1.41, 1.5), (0.85, -1.41, 2.25), (-0.85, -1.41, 2.25)]
    side = [(-1.25, 1.5), (-0.3, 1.5), (-0.3, 2.25), (-1.25, 2.25)]
    corners = windscreen + [(1.01, y, z) for y, z in side] + [(-1.01, y, z) for y, z in side[::-1]]
    panes = stage.mesh("Panes", corners, [range(first, first + 4) for first in (0, 4, 8)])
    panes.data.materials.append(glass)  # They have no UVs, so in the body theirs have no area.
    bumpers = [stage.box("Bumper", (0, y, 0.55), (2.0, 0.12, 0.18), trim) for y in (-2.45, 2.45)]
    body = _joined("Truck", [*shell, panes, *bumpers])
    slots = [face.material_index for face in body.data.polygons]
    order = [[paint, glass, trim].index(body.data.materials[slot]) for slot in slots]
    body.data.materials.clear()
    for material in (paint, glass, trim):
        body.data.materials.append(material)
    body.data.polygons.foreach_set("material_index", order)

    wheel = tyre.make()
    studio.key(wheel, "rotation_euler", {0: (0, 0, 0), 24: (2 / tyre.RADIUS, 0, 0)})
    for x, y in ((-0.95, -1.5), (0.95, -1.5), (-0.95, 1.5), (0.95, 1.5)):
        copy = wheel.copy()
        copy.parent, copy.location = body, (x, y, tyre.RADIUS)
        copy.animation_data.action = wheel.animation_data.action.copy()
        bpy.context.collection.objects.link(copy)
    bpy.data.objects.remove(wheel)


def truck():
    """The body of a truck 5 m long, made active, with the slots `paint`, `glass` and `trim`.

    The glass is three panes with no UV area. The wheels are its children, and turn for 24 frames at 2 m/s.
    """
    return stage.activate(next(obj for obj in _truck() if not obj.parent))


@_through_gltf
def broken_window():
    """A pane of two triangles in a frame. The holes are in its material's alpha, as a glTF mask."""
    x, y = np.indices((64, 64)) / 63
    is_glass = (np.hypot(x - 0.6, y - 0.4) > 0.2 + 0.04 * np.sin(40 * x)) & (x + y > 0.35)
    image = bpy.data.images.new("Holes", 64, 64, alpha=True)
    image.pixels = np.dstack([np.ones((64, 64, 3)), is_glass]).ravel()
    image.pack()
    glass = stage.paint("glass", (1, 1, 1), 0.05)
    tree, shader = glass.node_tree, stage.node(glass, "BSDF_PRINCIPLED")
    texture, mask = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMath")
    texture.image, mask.operation, shader.inputs["Transmission Weight"].default_value = image, "ROUND", 1
    tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], mask.inputs[0])
    tree.links.new(mask.outputs[0], shader.inputs["Alpha"])
    studio.plane(0.8, location=(0, 0, 0.45), rotation=(math.pi / 2, 0, 0)).data.materials.append(glass)
    wood = stage.paint("wood", (0.3, 0.15, 0.05))
    bars = [stage.box("Rail", (0, 0, z), (0.9, 0.05, 0.05), wood) for z in (0.025, 0.875)]
    bars += [stage.box("Stile", (x, 0, 0.45), (0.05, 0.05, 0.8), wood) for x in (-0.425, 0.425)]
    _joined("Frame", bars)


@_through_gltf
def sunglasses():
    """An outer and an inner shell with no UVs, each with both lenses, centred at x = ±0.039, z = 0.031."""
    turns = np.arange(24) * math.tau / 24
    tint, frame = stage.paint("tint", (0.2, 0.2, 0.2), 0.0), stage.paint("temples", (0.02, 0.02, 0.02))

    def ring(centre, size, y):
        x, z = 0.028 * size * np.cos(turns), 0.023 * size * np.sin(turns)
        return np.column_stack([centre + x, y + (x * x + z * z) / 0.4, 0.031 + z]).tolist()

    def surface(name, material, sizes, y, facing=1):
        """Bands between rings of these sizes, round each eye. A first size of 0 closes the middle."""
        points = [point for centre in (-0.039, 0.039) for size in sizes for point in ring(centre, size, y)]
        rows = [24 * (eye * len(sizes) + row) for eye in (0, 1) for row in range(len(sizes) - 1)]
        edges = [(first + i, first + (i + 1) % 24) for first in rows for i in range(24)]
        faces = [(a, a + 24, b + 24, b)[: 3 if points[a] == points[b] else 4][::facing] for a, b in edges]
        stage.mesh(name, points, faces).data.materials.append(material)
        bpy.context.object.data.shade_smooth()

    surface("LensesExterior", tint, (0, 0.4, 0.7, 1), -0.004)
    surface("LensesInterior", tint, (0, 0.4, 0.7, 1), -0.002, facing=-1)
    surface("Frames", frame, (1, 1.12), -0.003)
    for x in (-0.07, 0.07):
        stage.box("Temple", (x, 0.068, 0.035), (0.003, 0.14, 0.005), frame)
