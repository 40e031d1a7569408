"""Builds scenes, and reads back what a bake or a render gave."""

import functools
import math
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from bl_ext.user_default.petrichor.addon.bake import exr
from bl_ext.user_default.petrichor.addon.bake import status as statuses
from bl_ext.user_default.petrichor.addon.blender import kinds, records
from bl_ext.user_default.petrichor.addon.effects.ground import refine_nodes
from bl_ext.user_default.petrichor.addon.ui import refresh
from stage import activate

MODELS = Path(__file__).parents[3] / "shared" / "models"
EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0, 0) else "BLENDER_EEVEE_NEXT"


def plane(size=2.0, **options):
    bpy.ops.mesh.primitive_plane_add(size=size, **options)
    return bpy.context.object


def pane(size=0.2):
    return plane(size, rotation=(math.pi / 2, 0, 0))


def sphere(radius=0.15, **options):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, **options)
    return bpy.context.object


def key(obj, name, values):
    """A key on every frame, in straight lines between those given."""
    for frame in range(min(values), max(values) + 1):
        columns = np.array(list(values.values()), float).reshape(len(values), -1).T
        value = [np.interp(frame, list(values), column) for column in columns]
        setattr(obj, name, value if len(value) > 1 else value[0])
        obj.keyframe_insert(name, frame=frame)


def set_all(props, settings):
    """With one new still, and not one for each."""
    with refresh.held():
        for name, value in settings.items():
            setattr(props, name, value)
    if settings:
        refresh.changed(props)


@functools.cache
def _start_up_file():
    bpy.ops.wm.read_homefile(use_empty=True)
    refine_nodes.refine_ground().use_fake_user = True
    path = f"{tempfile.mkdtemp()}/startup.blend"
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    return path


def new_file():
    """Unsaved, and empty but for the largest node group, which is slow to build."""
    bpy.ops.wm.read_homefile(filepath=_start_up_file())
    return bpy.context.scene


def import_model(name):
    """Returns the objects that came in."""
    before = set(bpy.data.objects)
    (bpy.ops.import_scene.fbx if name.endswith(".fbx") else bpy.ops.import_scene.gltf)(
        filepath=str(MODELS / name)
    )
    return set(bpy.data.objects) - before


def carried(objects, places):
    """Parents a model to an empty with these keyed places."""
    root = bpy.data.objects.new("Root", None)
    bpy.context.collection.objects.link(root)
    for obj in objects:
        if not obj.parent:
            obj.parent = root
    key(root, "location", places)


def bake(obj, last=None, **options):
    activate(obj)
    if last is not None:
        bpy.context.scene.frame_end = last
    assert bpy.ops.petrichor.bake(**options) == {"FINISHED"}


def effect(obj, name=None):
    """The one of that id, or else the highest that has maps."""
    return [each for each in kinds.simulated_on(obj) if name in (None, each.spec.id)][-1]


def warning(obj):
    return kinds.look_of(effect(obj)).warning()


def status(obj, name=None):
    bpy.context.view_layer.update()
    return statuses.read(bpy.context.scene, effect(obj, name))


def folder_of(obj, name=None):
    image = effect(obj, name).record.maps[0].image
    return Path(bpy.path.abspath(image.filepath, library=image.library)).resolve().parent


def read(path):
    """An image file as (height, width, channels), bottom row first."""
    return exr.library().ImageBuf(str(path)).get_pixels("float")[::-1].astype(float)


def baked(obj, name, number):
    values = read(folder_of(obj) / f"{name}_{number:04d}.exr")
    if bases := [path for path in folder_of(obj).glob(f"{name}_base_*.exr") if int(path.stem[-4:]) <= number]:
        values += read(max(bases))
    return values[..., 0] if values.shape[2] == 1 else values


def shown(obj):
    """The object that renders in its place, and has the modifiers that displace it."""
    return records.get_layer(obj) or obj


def evaluated_points(obj, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    evaluated = shown(obj).evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(len(evaluated.data.vertices) * 3, np.float32)
    evaluated.data.vertices.foreach_get("co", points)
    matrix = np.array(evaluated.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def heights_at(obj, places, frame=None):
    """Where the displaced mesh lies under each world (x, y), found by casting rays at it."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    evaluated = shown(obj).evaluated_get(bpy.context.evaluated_depsgraph_get())
    inverse = evaluated.matrix_world.inverted()
    way = inverse.to_3x3() @ Vector((0, 0, -1))
    found = []
    for x, y in places:
        start = Vector((x, y, obj.location.z + obj.dimensions.length))
        hit, place, _, _ = evaluated.ray_cast(inverse @ start, way.normalized())
        found.append((evaluated.matrix_world @ place).z if hit else np.nan)
    return np.array(found)


def render(engine="CYCLES", size=64, samples=8, alpha=False, denoise=False, shadow_megabytes=16):
    """The scene's linear RGB, or its alpha, bottom row first."""
    scene = bpy.context.scene
    scene.render.engine = engine
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.cycles.samples, scene.eevee.taa_render_samples = samples, 1
    scene.eevee.gi_cubemap_resolution = "128"  # Software GL takes seconds over each sample and each probe.
    scene.eevee.shadow_pool_size = str(shadow_megabytes)
    if scene.world:
        scene.world.probe_resolution = "128"
    scene.cycles.use_denoising = denoise
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_mode = "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/render.exr"
        bpy.ops.render.render(write_still=True)
        return read(scene.render.filepath)[..., 3 if alpha else slice(3)]


def census():
    """All that a failed or undone operator must leave as it was."""
    names = (
        "objects",
        "meshes",
        "materials",
        "images",
        "textures",
        "node_groups",
        "cameras",
        "scenes",
        "lightprobes",
        "lights",
        "worlds",
        "collections",
    )
    blocks = {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in names}
    objects = {
        obj.name: (
            [(modifier.name, modifier.show_viewport) for modifier in obj.modifiers],
            [(slot.link, slot.name) for slot in obj.material_slots],
            sorted(attribute.name for attribute in getattr(obj.data, "attributes", ())),
            [each.spec.id for each in kinds.effects_on(obj)],
            (obj.hide_viewport, obj.visible_camera, obj.display_type, obj.show_instancer_for_render),
        )
        for obj in bpy.data.objects
    }
    return blocks, objects, bpy.context.scene.frame_current, bpy.context.scene.eevee.use_raytracing
