"""What the demo scenes share: meshes, materials, light, a camera, and rendering."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

Point = Sequence[float]

ops: Any = bpy.ops
context: Any = bpy.context
data: Any = bpy.data
utils: Any = bpy.utils


def begin(blend: Path) -> None:
    """Starts an empty file. It is saved at once, so that bakes go beside it."""
    ops.wm.read_homefile(use_empty=True)
    context.preferences.filepaths.save_version = 0
    blend.parent.mkdir(parents=True, exist_ok=True)
    ops.wm.save_as_mainfile(filepath=str(blend))


def finish(frame: int, engine: str, width: int, samples: int) -> None:
    scene = context.scene
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0, 0) else "BLENDER_EEVEE_NEXT"
    scene.render.engine = "CYCLES" if engine == "CYCLES" else eevee
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = not bpy.app.binary_path or "OPENIMAGEDENOISE" in scene.cycles.denoiser
    scene.cycles.denoising_prefilter = "FAST"
    scene.cycles.denoising_quality = "BALANCED"
    scene.cycles.diffuse_bounces = 3
    scene.frame_set(frame)
    ops.wm.save_mainfile(compress=True)


def render(frame: int, png: Path) -> None:
    context.scene.frame_set(frame)
    context.scene.render.filepath = str(png)
    ops.render.render(write_still=True)


def activate(obj: Any) -> Any:
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
    return obj


def mesh(name: str, points: Sequence[Point], faces: Sequence[Sequence[int]]) -> Any:
    made = data.meshes.new(name)
    made.from_pydata(points, [], faces)
    obj = data.objects.new(name, made)
    context.collection.objects.link(obj)
    return activate(obj)


def terrain(
    name: str, width: float, length: float, cells: int, height: Callable[[float, float], float]
) -> Any:
    """A smooth grid with square cells, `cells` of them across its width."""
    rows = round(cells * length / width)
    places = [
        ((i / cells - 0.5) * width, (j / rows - 0.5) * length)
        for j in range(rows + 1)
        for i in range(cells + 1)
    ]
    corners = [j * (cells + 1) + i for j in range(rows) for i in range(cells)]
    faces = [(c, c + 1, c + cells + 2, c + cells + 1) for c in corners]
    obj = mesh(name, [(x, y, height(x, y)) for x, y in places], faces)
    obj.data.shade_smooth()
    return obj


def box(name: str, place: Point, size: Point, material: Any = None, bevel: float = 0.0) -> Any:
    ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
    obj = _dressed(name, material)
    if bevel:
        rounding = obj.modifiers.new("Bevel", "BEVEL")
        rounding.width, rounding.segments, rounding.harden_normals = bevel, 3, True
        obj.data.shade_smooth()
    return obj


def ball(name: str, place: Point, radius: float, material: Any = None) -> Any:
    ops.mesh.primitive_uv_sphere_add(radius=radius, location=place, segments=48, ring_count=24)
    context.object.data.shade_smooth()
    return _dressed(name, material)


def tube(name: str, points: Sequence[Point], radius: float, material: Any, closed: bool = False) -> Any:
    """A round rod, bent smoothly along the points."""
    curve = data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius, True
    spline = curve.splines.new("NURBS")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 1)
    spline.use_cyclic_u, spline.use_endpoint_u, spline.order_u = closed, not closed, min(len(points), 3)
    curve.materials.append(material)
    obj = data.objects.new(name, curve)
    context.collection.objects.link(obj)
    return obj


def _dressed(name: str, material: Any) -> Any:
    obj = context.object
    obj.name = name
    if material:
        obj.data.materials.append(material)
    return obj


def node(owner: Any, kind: str) -> Any:
    if bpy.app.version < (5, 0, 0):
        owner.use_nodes = True
    return next(each for each in owner.node_tree.nodes if each.type == kind)


def paint(name: str, colour: Point, roughness: float = 0.5, metallic: float = 0.0, glow: float = 0.0) -> Any:
    material = data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    inputs = node(material, "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value = roughness
    inputs["Metallic"].default_value = metallic
    inputs["Emission Strength"].default_value = glow
    return material


def sky(colour: Point, strength: float = 1.0) -> Any:
    """A plain world. Returns its Background node."""
    context.scene.world = data.worlds.new("Sky")
    background = node(context.scene.world, "BACKGROUND")
    background.inputs["Color"].default_value = (*colour, 1)
    background.inputs["Strength"].default_value = strength
    return background


def surroundings(name: str, turn: float = 0.0, strength: float = 1.0) -> None:
    """A world from one of the photographs that ship with Blender (Poly Haven, CC0), turned in degrees."""
    background = sky((1, 1, 1), strength)
    tree = context.scene.world.node_tree
    photograph = tree.nodes.new("ShaderNodeTexEnvironment")
    folder = Path(utils.system_resource("DATAFILES", path="studiolights/world"))
    photograph.image = data.images.load(str(folder / f"{name}.exr"))
    photograph.image.pack()
    photograph.texture_mapping.rotation.z = math.radians(turn)
    tree.links.new(photograph.outputs[0], background.inputs["Color"])


def sun(elevation: float, bearing: float, strength: float, colour: Point = (1, 1, 1)) -> None:
    """Angles are in degrees. At a bearing of 0 the sun stands towards -Y, and at 90 towards +X."""
    light = data.lights.new("Sun", "SUN")
    light.energy, light.color, light.angle = strength, colour, math.radians(1.5)
    obj = data.objects.new("Sun", light)
    obj.rotation_euler = math.radians(90 - elevation), 0, math.radians(bearing)
    context.collection.objects.link(obj)


def camera(place: Point, target: Point, lens: float = 50.0, f_stop: float | None = None) -> Any:
    """With an f-stop, it is focused on the target."""
    obj = context.scene.camera = data.objects.new("Camera", data.cameras.new("Camera"))
    context.collection.objects.link(obj)
    view = Vector(target) - Vector(place)
    obj.location, obj.rotation_euler = place, view.to_track_quat("-Z", "Y").to_euler()
    obj.data.lens, obj.data.clip_start = lens, 0.01
    if f_stop:
        obj.data.dof.use_dof, obj.data.dof.aperture_fstop = True, f_stop
        obj.data.dof.focus_distance = view.length
    return obj


def animate(obj: Any, name: str, value: Callable[[int], Any]) -> None:
    """Keys a property on every frame of the scene."""
    for frame in range(context.scene.frame_start, context.scene.frame_end + 1):
        setattr(obj, name, value(frame))
        obj.keyframe_insert(name, frame=frame)
