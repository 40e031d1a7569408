"""What the demo scenes share: meshes, materials, light, a camera, and rendering."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import bpy
from bpy.types import Material, Mesh, Node, NodeTree, Object, World
from mathutils import Vector

Point = Sequence[float]

# The stubs lack Petrichor's operators and the settings of Cycles, and make all of the context optional.
ops: Any = bpy.ops
context: Any = bpy.context
data = bpy.data


def begin(blend: Path) -> None:
    """Starts an empty file. It is saved at once, so that bakes go beside it."""
    ops.wm.read_homefile(use_empty=True)
    context.preferences.filepaths.save_version = 0
    blend.parent.mkdir(parents=True, exist_ok=True)
    ops.wm.save_as_mainfile(filepath=str(blend))


def bake() -> None:
    if ops.petrichor.bake_all.poll():  # A lens needs none.
        ops.petrichor.bake_all()


def finish(frame: int, engine: str, width: int, samples: int) -> None:
    """Sets up the render, and saves the file at this frame."""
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


def activate(obj: Object) -> Object:
    """Makes it the active object, and the only one selected."""
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
    return obj


def get_mesh(obj: Object) -> Mesh:
    assert isinstance(obj.data, Mesh)
    return obj.data


def get_tree(owner: Material | World) -> NodeTree:
    assert owner.node_tree
    return owner.node_tree


def mesh(name: str, points: Sequence[Point], faces: Sequence[Sequence[int]]) -> Object:
    geometry = data.meshes.new(name)
    geometry.from_pydata(points, [], faces)
    obj = data.objects.new(name, geometry)
    context.collection.objects.link(obj)
    return activate(obj)


def terrain(
    name: str, width: float, length: float, cells: int, height: Callable[[float, float], float]
) -> Object:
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
    get_mesh(obj).shade_smooth()
    return obj


def box(name: str, place: Point, size: Point, material: Material | None = None, bevel: float = 0.0) -> Object:
    ops.mesh.primitive_cube_add(size=1, location=place, scale=size)
    obj = _name_primitive(name, material)
    if bevel:
        rounding = cast(bpy.types.BevelModifier, obj.modifiers.new("Bevel", "BEVEL"))
        rounding.width, rounding.segments, rounding.harden_normals = bevel, 3, True
        get_mesh(obj).shade_smooth()
    return obj


def ball(name: str, place: Point, radius: float, material: Material | None = None) -> Object:
    ops.mesh.primitive_uv_sphere_add(radius=radius, location=place, segments=48, ring_count=24)
    context.object.data.shade_smooth()
    return _name_primitive(name, material)


def tube(
    name: str, points: Sequence[Point], radius: float, material: Material, closed: bool = False
) -> Object:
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


def _name_primitive(name: str, material: Material | None) -> Object:
    """Gives the primitive that was just added its name and its material."""
    obj = context.object
    obj.name = name
    if material:
        obj.data.materials.append(material)
    return obj


def node(owner: Material | World, kind: str) -> Node:
    """The first node of this type, such as BSDF_PRINCIPLED."""
    if bpy.app.version < (5, 0, 0):
        owner.use_nodes = True
    return next(each for each in get_tree(owner).nodes if each.type == kind)


def set_inputs(target: Node, values: Mapping[str, float | Point]) -> None:
    for name, value in values.items():
        target.inputs[name].default_value = value  # type: ignore[attr-defined]


def paint(
    name: str, colour: Point, roughness: float = 0.5, metallic: float = 0.0, glow: float = 0.0
) -> Material:
    material = data.materials.new(name)
    rgba = (*colour, 1)
    material.diffuse_color = rgba  # type: ignore[assignment]
    shader = node(material, "BSDF_PRINCIPLED")
    set_inputs(shader, {"Base Color": rgba, "Roughness": roughness, "Metallic": metallic})
    set_inputs(shader, {"Emission Color": rgba, "Emission Strength": glow})
    return material


def mottled(name: str, colour: Point, roughness: float, scale: float) -> Material:
    material = paint(name, colour, roughness)
    tree = get_tree(material)
    place, noise = tree.nodes.new("ShaderNodeNewGeometry"), tree.nodes.new("ShaderNodeTexNoise")
    tint = tree.nodes.new("ShaderNodeVectorMath")
    tint.operation = "SCALE"  # type: ignore[attr-defined]
    set_inputs(noise, {"Scale": scale, "Detail": 3, "Roughness": 0.9})
    tint.inputs[0].default_value = [2 * part for part in colour]  # type: ignore[attr-defined]
    tree.links.new(place.outputs["Position"], noise.inputs["Vector"])
    tree.links.new(noise.outputs[0], tint.inputs["Scale"])
    tree.links.new(tint.outputs[0], node(material, "BSDF_PRINCIPLED").inputs["Base Color"])
    return material


def sky(colour: Point, strength: float = 1.0) -> Node:
    """A plain world. Returns its Background node."""
    context.scene.world = data.worlds.new("Sky")
    background = node(context.scene.world, "BACKGROUND")
    set_inputs(background, {"Color": (*colour, 1), "Strength": strength})
    return background


def surroundings(name: str, turn: float = 0.0, strength: float = 1.0) -> None:
    """A world from one of the photographs that ship with Blender (Poly Haven, CC0), turned in degrees."""
    background = sky((1, 1, 1), strength)
    tree = context.scene.world.node_tree
    photograph = tree.nodes.new("ShaderNodeTexEnvironment")
    folder = Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world"))  # type: ignore[attr-defined]
    photograph.image = data.images.load(str(folder / f"{name}.exr"))
    photograph.image.pack()
    photograph.texture_mapping.rotation.z = math.radians(turn)
    tree.links.new(photograph.outputs[0], background.inputs["Color"])


def sun(elevation: float, bearing: float, strength: float, colour: Point = (1, 1, 1)) -> None:
    """Angles are in degrees. At a bearing of 0 the sun stands towards -Y, and at 90 towards +X."""
    light = cast(bpy.types.SunLight, data.lights.new("Sun", "SUN"))
    light.energy, light.color, light.angle = strength, colour, math.radians(1.5)
    obj = data.objects.new("Sun", light)
    obj.rotation_euler = math.radians(90 - elevation), 0, math.radians(bearing)
    context.collection.objects.link(obj)


def lamp(kind: Literal["POINT", "SPOT"], place: Point, watts: float, colour: Point) -> Object:
    light = cast(bpy.types.PointLight, data.lights.new("Lamp", kind))
    light.energy, light.color, light.shadow_soft_size = watts, colour, 0.1
    obj = data.objects.new("Lamp", light)
    obj.location = place
    context.collection.objects.link(obj)
    return obj


def camera(place: Point, target: Point, lens: float = 50.0, f_stop: float | None = None) -> Object:
    """With an f-stop, it is focused on the target."""
    settings = data.cameras.new("Camera")
    obj = context.scene.camera = data.objects.new("Camera", settings)
    context.collection.objects.link(obj)
    view = Vector(target) - Vector(place)
    obj.location, obj.rotation_euler = place, view.to_track_quat("-Z", "Y").to_euler()
    settings.lens, settings.clip_start = lens, 0.01
    if f_stop:
        assert settings.dof
        settings.dof.use_dof, settings.dof.aperture_fstop = True, f_stop
        settings.dof.focus_distance = view.length
    return obj


def animate(obj: Object, name: str, value: Callable[[int], Point | Vector]) -> None:
    """Keys a property on every frame of the scene."""
    for frame in range(context.scene.frame_start, context.scene.frame_end + 1):
        setattr(obj, name, value(frame))
        obj.keyframe_insert(name, frame=frame)
