"""What a user does in the window. Arguments: the name of a story, and the folder for results."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

import addon_utils
import bpy
import numpy as np
from hands import (
    OUT,
    area,
    click,
    drag,
    find,
    move_in_view,
    open_sidebar,
    perform,
    picture,
    press,
    until,
    view_pixels,
    window,
    xdotool,
)

MODULE = "bl_ext.user_default.petrichor"
ui = sys.modules[f"{MODULE}.addon.ui"]


def begin(last):
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.scene.frame_end = last
    space = area().spaces.active
    space.overlay.show_overlays = space.show_gizmo = False
    yield from open_sidebar()
    return bpy.context.scene, space


def active():
    return bpy.context.view_layer.objects.active


def status_of(obj):
    return ui.status_cache.last_status(bpy.context, ui.kinds.simulated_on(obj)[0])


def shown(obj):
    image = obj.petrichor.effects[-1].maps[0].image
    return np.array(image.pixels).reshape(image.size[1], image.size[0], -1)[..., 0]


def rain():
    def detail():
        return (np.abs(np.diff(view_pixels())) > 0.04).mean()

    scene, space = yield from begin(3)
    scene.eevee.taa_samples, scene.eevee.gi_cubemap_resolution = 1, "128"
    assert detail() == 0
    yield from click("add_rain_glass")
    yield from until(active)
    assert space.shading.type == "MATERIAL"
    yield from until(lambda: 0.02 < detail() < 0.5, 200)  # EEVEE first compiles its shaders.
    yield from picture("rain")
    space.shading.type = "SOLID"

    yield from click("petrichor.bake(")
    yield from until(lambda: active().petrichor.effects[-1].baked)
    yield from picture("baked")
    yield from move_in_view()
    yield from press("ctrl+z")
    yield from until(lambda: not active().petrichor.effects[-1].baked)
    yield from press("ctrl+z")
    yield from until(lambda: "Window Pane" not in bpy.data.objects)


def several():
    """Three slabs take footprints in one click, and rain from the menu. Then Bake and Remove."""

    def effects():
        return [[(each.name, each.baked) for each in slab.petrichor.effects] for slab in slabs]

    _, space = yield from begin(2)
    slabs = []
    for index in range(3):
        bpy.ops.mesh.primitive_plane_add(size=0.3, location=(0.35 * index - 0.35, 0, 0))
        slabs.append(active())
    space.region_3d.view_distance = 1.5
    bpy.ops.object.select_all(action="SELECT")
    yield from click("add_footprints")
    yield from until(lambda: effects() == [[("FOOTPRINTS", False)]] * 3)
    yield from find("petrichor.bake_all")
    for words in (("mousemove_relative", "--", 0, -24), ("click", 1)):  # The menu is the button above.
        xdotool(*words)
        yield 0.4
    yield from picture("menu")
    yield from press("w")
    yield from until(lambda: effects() == [[("FOOTPRINTS", False), ("WET", False)]] * 3)
    space.shading.type = "SOLID"
    yield from click("petrichor.bake(", across=0.3)
    yield from until(lambda: effects() == [[("FOOTPRINTS", True), ("WET", False)]] * 3)
    yield from picture("baked")
    yield from click("petrichor.remove(", across=0.77)
    yield from until(lambda: effects() == [[("WET", False)]] * 3)
    yield from picture("removed")


def weather():
    """On the start-up scene, with nothing selected."""
    scene, space = bpy.context.scene, area().spaces.active
    scene.frame_end, space.shading.type = 2, "RENDERED"
    scene.render.engine = "BLENDER_WORKBENCH"  # EEVEE would take minutes in software.
    bpy.ops.object.select_all(action="DESELECT")
    yield from open_sidebar()
    yield from click("add_weather")
    yield from until(lambda: "Weather Rain" in scene.objects)
    yield from picture("weather")
    nodes = bpy.data.materials["Material"].node_tree.nodes
    nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    yield from until(lambda: [n.inputs["Soaks"].default_value for n in nodes if "Soaks" in n.inputs] == [0])
    yield from click("petrichor.set_quality", across=0.3)
    assert scene.petrichor.weather.resolution == 512
    yield from click("petrichor.bake_all")
    yield from until(lambda: scene.objects["Weather"].petrichor.effects[0].baked)
    bpy.ops.mesh.primitive_plane_add()
    yield from until(lambda: active().active_material)
    for _ in range(4):
        yield from move_in_view()
        yield from press("ctrl+z")
    yield from until(lambda: "Weather" not in bpy.context.scene.objects)
    yield from click("add_camera_rain")
    yield from until(lambda: "Camera Rain" in bpy.context.scene.objects)
    area().spaces.active.shading.type = "SOLID"
    yield from click("petrichor.bake(")
    yield from until(lambda: active().petrichor.effects[0].baked)
    yield from picture("camera")


def direct():
    """A zone, a stroke of paint and a role, on a floor in the rain."""

    def paint():
        return np.array([each.color[0] for each in floor.data.color_attributes["petrichor_puddle"].data])

    scene, space = yield from begin(2)
    scene.render.engine, space.shading.type = "BLENDER_WORKBENCH", "RENDERED"
    bpy.context.preferences.view.ui_scale = 0.7
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.mesh.primitive_grid_add(size=12, x_subdivisions=40, y_subdivisions=40)
        floor = active()
        bpy.ops.petrichor.add_weather(resolution=64)
    yield from click("add_zone(kind='DRY'", across=0.2)
    yield from until(lambda: active().name == "Dry Zone")
    yield from find('["Softness"]')
    yield from drag((8, 0), (8, 0), (8, 0))
    assert active()["Softness"] > 0.36
    yield from picture("zone")
    bpy.context.view_layer.objects.active = floor
    yield from click("paint_weather(kind='PUDDLE'", across=0.5)
    yield from until(lambda: floor.mode == "VERTEX_PAINT")
    yield from move_in_view(0.4, 0.45)
    yield from drag(*[(15, 0)] * 4)
    assert paint().max() > 0.7 and np.median(paint()) == 0.5
    yield from picture("paint")
    yield from click("weather_role", across=0.7)
    yield from picture("roles")
    yield from press("w")
    yield from until(lambda: floor.petrichor.weather_role == "WATER", 10)


def air():
    """Rain in Solid view, and clouds by a drag."""
    _, space = yield from begin(2)
    bpy.context.preferences.view.ui_scale = 0.6
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.mesh.primitive_plane_add(size=30)
        bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1))
        bpy.ops.object.camera_add(location=(0, -7, 1.6), rotation=(1.5, 0, 0))
        bpy.context.scene.camera = active()
        bpy.ops.object.select_all(action="DESELECT")
        bpy.ops.petrichor.add_weather(resolution=64)
    space.shading.type, space.overlay.show_overlays = "SOLID", True
    yield from picture("solid")
    yield from find("overcast")
    yield from drag((8, 0), (8, 0), (8, 0))
    yield from until(lambda: bpy.context.view_layer.world_override, 20)
    yield from picture("overcast")


def winter():
    """Snow in Solid view, and tracks by a click."""
    scene, space = yield from begin(2)
    bpy.context.preferences.view.ui_scale = 0.6
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.mesh.primitive_plane_add(size=4)
        ground = active()
        bpy.ops.mesh.primitive_monkey_add(size=1, location=(0, 0, 0.5))
        active().keyframe_insert("location", frame=1)
        active().location.x = 1
        active().keyframe_insert("location", frame=2)
        bpy.ops.object.select_all(action="DESELECT")
        scene.frame_set(1)
        bpy.ops.petrichor.add_weather(kind="SNOW", resolution=128)
    space.shading.type = "SOLID"
    yield from click("petrichor.add_tracks")
    yield from until(lambda: "FOOTPRINTS" in ground.petrichor.effects)
    yield from picture("tracks")


def linked():
    """The start-up cube as a linked set: clicked and overridden in the rain, which is then deleted."""

    def is_wet():
        return any(node.type == "GROUP" for node in scene.objects["Cube"].active_material.node_tree.nodes)

    scene, space = bpy.context.scene, area().spaces.active
    scene.frame_end, scene.render.engine, space.shading.type = 2, "BLENDER_WORKBENCH", "RENDERED"
    kit = bpy.data.collections.new("Set")
    kit.objects.link(bpy.data.objects["Cube"])
    bpy.data.libraries.write(str(OUT / "set.blend"), {kit})
    bpy.data.batch_remove([kit, bpy.data.objects["Cube"]])
    with bpy.data.libraries.load(str(OUT / "set.blend"), link=True) as (_, wanted):
        wanted.collections = ["Set"]
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.object.collection_instance_add(collection="Set")
        bpy.ops.object.select_all(action="DESELECT")
        bpy.ops.ed.undo_push()
    yield from open_sidebar()
    yield from picture("before")
    yield from click("add_weather")
    yield from until(lambda: "Set Weathered" in scene.objects)
    yield from press("n")
    yield from move_in_view(0.5, 0.5)
    xdotool("click", 1)
    yield from until(lambda: scene.objects["Set"].select_get() and active().name == "Set", 10)
    yield from picture("clicked")
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.object.make_override_library("INVOKE_DEFAULT", True)
    yield from until(lambda: "Set Weathered" not in scene.objects and is_wet(), 10)
    for obj in scene.objects:
        obj.select_set(obj.name == "Weather")
    yield from press("Delete")
    yield from until(lambda: not is_wet() and "Weather" not in bpy.data.collections, 10)
    yield from press("ctrl+z")
    scene = bpy.context.scene
    yield from until(lambda: "Weather Rain" in scene.objects and is_wet(), 10)


def water():
    """A crate is floated on a lake, and that is baked."""
    yield from begin(3)
    bpy.ops.mesh.primitive_plane_add(size=12)
    lake = active()
    bpy.ops.petrichor.add_ripples(resolution=64)
    yield from picture("water")
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 2))
    yield from click("add_float")
    yield from until(lambda: active().matrix_world.translation.z < 0.3)
    yield from click("petrichor.bake_all")
    yield from until(lambda: lake.petrichor.effects[0].baked and len(active().constraints) == 3)
    yield from picture("float")


def lens():
    _, space = yield from begin(3)
    yield from click("add_lens")
    yield from until(active)
    space.shading.type = "SOLID"
    yield from picture("lens")
    yield from move_in_view()
    nodes, area().ui_type = active().active_material.node_tree.nodes, "ShaderNodeTree"
    count = len(nodes)
    yield 0.5
    for words in (("key", "shift+a"), ("type", "Curvature L"), ("key", "Return"), ("click", 1)):
        xdotool(*words)
        yield 1.0
    assert [node.node_tree.name for node in nodes[count:]] == ["Curvature Lens"]


def snow():
    scene, space = yield from begin(2000)
    yield from click("add_footprints")
    yield from until(active)
    ground = active()
    ground.petrichor.resolution = 192
    space.region_3d.view_rotation, space.region_3d.view_distance = (1, 0, 0, 0), 7
    space.region_3d.view_location = 0, 0, 0
    yield from until(lambda: tuple(ground.petrichor.effects[-1].size) == (192, 192))

    for scale in (0.5, 1):
        ground.scale = (scale,) * 3
        yield from until(lambda scale=scale: abs(ground.petrichor.effects[-1].texel - scale * 5 / 186) < 1e-4)

    # Playing: a body that is moved by hand marks the snow, and a slider answers.
    ball = bpy.data.objects.new("Ball", bpy.data.meshes.new("Ball"))
    ball.data.from_pydata(
        [(0, 0, -0.2), (0.4, 0, 0.4), (-0.4, 0.4, 0.4), (-0.4, -0.4, 0.4)],
        [],
        [(0, 1, 2), (0, 2, 3), (0, 3, 1), (1, 3, 2)],
    )
    ball.location = -1.5, 1.5, 0
    scene.collection.objects.link(ball)
    yield from move_in_view()
    yield from press("space")
    yield from until(lambda: ui.live.previews and scene.frame_current > 3)
    pressed = (shown(ground) < 0.05).sum()
    for _ in range(5):
        ball.location.x += 0.3
        yield 0.3
    assert (shown(ground) < 0.05).sum() > 3 * pressed > 0
    yield from find("footprints.depth", across=0.65)
    yield from drag((8, 0), (8, 0), (8, 0))
    depth = ground.petrichor.footprints.depth
    assert depth > 0.101
    yield from until(lambda: abs(np.median(shown(ground)) - depth) < 1e-3)

    # The Touch tool draws, and records.
    yield from click("petrichor.touch_tool", "TOOLS", 0.5)
    plain = view_pixels()
    yield from move_in_view(0.38, 0.45)
    yield from drag(*[(20, 12)] * 3, *[(20, -12)] * 3)
    (touch,) = ground.petrichor.touches
    assert len(touch.path) >= 5 and touch.duration > 1
    yield from until(lambda: (np.abs(view_pixels() - plain) > 0.05).mean() > 0.01)
    yield from picture("drawn")
    yield from press("space")
    yield from until(lambda: not window().screen.is_animation_playing)

    # Esc stops a bake, and the next goes on from there.
    touch.frame = 2
    yield from click("petrichor.bake(")
    yield from until(lambda: ui.operators.base.running and ui.operators.base.running[0].done > 3)
    yield from picture("baking")
    yield from press("Escape")
    yield from until(lambda: not ui.operators.base.running)
    assert not ground.petrichor.effects[-1].baked
    yield from until(lambda: getattr(status_of(ground), "resumable_frames", 0) > 3)
    scene.frame_end = touch.duration + 3
    yield from click("petrichor.bake(", across=0.3)
    yield from until(lambda: ground.petrichor.effects[-1].baked)
    bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "snow.blend"))
    ball.location.y -= 0.5
    yield from until(lambda: getattr(status_of(ground), "out_of_date", []) == ["motion"])
    yield from picture("stale")

    # The extension is turned off in mid-bake.
    scene.frame_end = 2000
    yield from click("petrichor.bake(", across=0.3)
    yield from until(lambda: ui.operators.base.running)
    addon_utils.disable(MODULE)
    yield from move_in_view()
    yield 1.0
    assert all(modifier.show_viewport for modifier in ground.modifiers)


def screen():
    """In Japanese, and in camera view."""
    scene, space = yield from begin(100)
    bpy.context.preferences.view.language = "ja_JP"
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    space.region_3d.view_perspective = "CAMERA"
    yield from picture("japanese")
    yield from click("add_screen_ripple")
    yield from until(active)
    assert (space.shading.type, space.shading.use_compositor) == ("MATERIAL", "CAMERA")
    space.shading.type = "SOLID"
    yield from click("petrichor.touch_tool", "TOOLS", 0.5)
    yield from move_in_view(0.45, 0.55)
    yield from drag()
    (touch,) = active().petrichor.screen.touches
    assert 0.3 < touch.location[0] < 0.5 < touch.location[1] < 0.7

    def spread():
        return (np.abs(shown(active())) > 1e-3).mean()

    first = spread()
    yield from until(lambda: spread() > 2 * first > 0)  # The rings grow, though nothing is playing.
    yield from picture("screen")


def export():
    yield from begin(2)
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "shot.blend"))
        bpy.ops.petrichor.add_ripples(medium="MEMBRANE", resolution=64)
        bpy.ops.petrichor.add_touch(frame=2)
        bpy.ops.petrichor.bake()
    yield from click("petrichor.export", across=0.83)
    yield from until(lambda: any(each.type == "FILE_BROWSER" for each in window().screen.areas))
    yield from picture("browser")
    xdotool("mousemove", 450, 400)
    yield 0.3
    yield from press("Return")
    yield from until(lambda: (OUT / "Mirror.json").exists(), 20)

    # Esc stops a long one.
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.petrichor.bake(frame_end=200)
        bpy.ops.petrichor.export("INVOKE_DEFAULT", filepath=str(OUT / "Long.json"), resolution=1024)
    yield from until(lambda: any(each.type == "FILE_BROWSER" for each in window().screen.areas))
    yield 1.0
    yield from press("Return")
    yield from until(lambda: ui.operators.base.running and ui.operators.base.running[0].share > 0.2)
    yield from picture("exporting")
    yield from press("Escape")
    yield from until(lambda: not ui.operators.base.running)
    assert not [*OUT.glob("Long*"), *OUT.glob(".petrichor-*")]


def clean():
    """Two clicked bakes, Undo to the first, and Clean Cache through its dialog."""

    def on_disk():
        return {path.parent for path in OUT.rglob("*.exr")}

    yield from begin(2)
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.petrichor.add_ripples(medium="MEMBRANE", resolution=64)
        bpy.ops.wm.save_as_mainfile(filepath=str(OUT / "shot.blend"))
    for count in (1, 2):
        yield from click("petrichor.bake(", across=0.3)
        yield from until(lambda count=count: len(on_disk()) == count and not ui.operators.base.running)
    second = active().petrichor.effects[-1].maps[0].image.filepath
    yield from move_in_view()
    yield from press("ctrl+z")
    assert active().petrichor.effects[-1].maps[0].image.filepath != second and shown(active()).size
    bpy.ops.wm.revert_mainfile()
    yield 1.0
    assert len(on_disk()) == 1  # That which was shown and never saved.
    yield from move_in_view()
    for words in (("key", "F3"), ("type", "Clean Cache"), ("key", "Return")):
        xdotool(*words)
        yield 1.0
    yield from picture("clean")
    assert on_disk()
    yield from press("Return")
    yield from until(lambda: not on_disk(), 10)


def render():
    """Twice, with a file gone from the bake."""
    scene, _ = yield from begin(2)
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.render.engine, scene.render.resolution_percentage, scene.cycles.samples = "CYCLES", 1, 1
    scene.cycles.use_denoising = False
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    with bpy.context.temp_override(window=window(), area=area()):
        bpy.ops.petrichor.add_footprints(resolution=64)
        bpy.ops.petrichor.bake()
    next(Path(bpy.app.tempdir).rglob("height_0002.exr")).unlink()
    done = []
    bpy.app.handlers.render_complete.append(lambda *_: done.append(True))
    for count in (1, 2):
        yield from move_in_view(0.1)
        yield from press("F12")
        yield from until(lambda count=count: len(done) == count)
        yield from picture(f"render {count}")
        yield from press("Escape")


perform(globals()[sys.argv[-2]]())
