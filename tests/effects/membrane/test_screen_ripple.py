"""The screen ripple, through the compositor. Footage whose colour is its place shows how each pixel moved."""

import tempfile

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon import compat
from stage import camera, sky

ops = bpy.ops.petrichor


def show(scene, pixels):
    """Feeds the compositor with footage of these (height, width, 3) values."""
    height, width, _ = pixels.shape
    scene.render.resolution_x, scene.render.resolution_y = width, height
    image = bpy.data.images.new("Footage", width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(np.dstack([pixels, np.ones((height, width))]).astype("f4").ravel())
    image.pack()
    tree = next(iter(compat.compositors_of(scene)), None) or compat.start_compositor(scene)
    layers = next(node for node in tree.nodes if node.type in {"R_LAYERS", "GROUP_INPUT"})
    footage = tree.nodes.new("CompositorNodeImage")
    footage.image = image
    for target in [link.to_socket for link in layers.outputs[0].links]:
        tree.links.new(footage.outputs[0], target)
    tree.nodes.remove(layers)
    camera((0, -5, 0), (0, 0, 0))
    return pixels


def places(width, height):
    return np.dstack([*np.indices((height, width))[::-1] + 0.5, np.zeros((height, width))])


def picture(scene, frame):
    scene.frame_set(frame)
    scene.render.engine, scene.render.compositor_device, scene.cycles.samples = "CYCLES", "CPU", 1
    scene.cycles.use_denoising = False
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture.exr"
        bpy.ops.render.render(write_still=True)
        return studio.read(scene.render.filepath)[..., :3]


def test_with_no_touches_the_picture_is_unchanged(scene):
    footage = show(scene, np.random.default_rng(0).random((45, 80, 3)))
    ops.add_screen_ripple(resolution=64)
    assert np.abs(picture(scene, 1) - footage).max() < 1e-4
    ops.bake(frame_end=3)
    assert np.abs(picture(scene, 3) - footage).max() < 1e-4


@pytest.mark.parametrize("size", [(240, 100), (90, 160)])
def test_rings_are_round_at_any_aspect_ratio(scene, size):
    ops.add_screen_ripple(resolution=192)
    footage = show(scene, places(*size))  # The picture changes shape after the effect is added.
    ops.add_touch(frame=1, location=(0.45, 0.55, 0), strength=0.3)
    ops.bake(frame_end=12)
    shift = np.linalg.norm(picture(scene, 12) - footage, axis=2)
    offsets = (footage[..., :2] - np.multiply(size, (0.45, 0.55))).reshape(-1, 2)
    spread = np.sqrt(np.average(offsets**2, 0, shift.ravel() ** 2))
    assert shift.max() > 0.2 and spread[0] == pytest.approx(spread[1], rel=0.02)
    assert np.average(offsets, 0, shift.ravel() ** 2) == pytest.approx((0, 0), abs=1)


def test_a_touch_lands_where_the_camera_sees_an_object(scene):
    footage = show(scene, places(160, 90))
    ball = studio.sphere(location=(0.9, 0, 0.36))
    ops.add_screen_ripple(resolution=128)
    ops.add_touch(frame=2, object=ball.name, strength=0.3)
    bpy.context.view_layer.objects.active = ball
    ops.bake(frame_end=4)
    shift = np.linalg.norm(picture(scene, 4) - footage, axis=2)
    # A 50 mm lens sees 3.6 m across at 5 m.
    assert np.average(footage[..., :2].reshape(-1, 2), 0, shift.ravel() ** 2) == pytest.approx(
        (80 + 40, 45 + 16), abs=1
    )


def test_classic_reads_a_tenth_further_from_the_centre(scene):
    footage = show(scene, places(120, 120))
    ops.add_screen_ripple(resolution=126, classic=True)
    ops.add_touch(frame=1, location=(0.75, 0.6, 0))
    ops.bake(frame_end=1)
    # Blender 4.5 filters by an ellipse of whole pixels, which is true to about a fifth of one.
    assert picture(scene, 1)[72, 90, :2] == pytest.approx(60 + 1.1 * (footage[72, 90, :2] - 60), abs=0.2)


def test_shading_shows_a_dent_on_a_plain_picture(scene):
    show(scene, np.full((60, 60, 3), 0.5))
    ops.add_screen_ripple(resolution=64)
    ops.add_touch(frame=1, location=(0.5, 0.5, 0), size=0.3, strength=0.2)
    ops.bake(frame_end=1)
    assert picture(scene, 1) == pytest.approx(0.5, abs=1e-4)
    group = next(node for node in compat.compositors_of(scene)[-1].nodes if node.type == "GROUP")
    group.inputs["Shading"].default_value = 0.5
    shaded = picture(scene, 1)[..., 0]
    # Light from the top left falls on a dent's far wall.
    assert shaded[25, 35] > 0.6 > 0.4 > shaded[35, 25] and shaded[2, 2] == pytest.approx(0.5, abs=1e-3)


def links(scene):
    (tree,) = compat.compositors_of(scene)
    return sorted((link.from_node.name, link.to_node.name) for link in tree.links), len(tree.nodes)


def test_it_keeps_the_artist_s_nodes_and_remove_joins_them_up_again(scene):
    show(scene, places(16, 16))
    before = studio.census(), links(scene)
    ops.add_screen_ripple(resolution=32)
    with pytest.raises(RuntimeError, match="already has Screen Ripple"):
        ops.add_screen_ripple()
    ops.remove()
    assert (studio.census(), links(scene)) == before

    scene.render.use_compositing = False
    with pytest.raises(RuntimeError, match="turned off"):
        ops.add_screen_ripple()
    assert (studio.census(), links(scene)) == before


def test_a_scene_with_no_compositor_gets_one_until_remove(scene):
    sky((0.2, 0.4, 0.6))
    camera((0, -5, 0), (0, 0, 0))
    scene.render.resolution_x = scene.render.resolution_y = 8
    ops.add_screen_ripple(resolution=32)
    assert picture(scene, 1) == pytest.approx(np.broadcast_to((0.2, 0.4, 0.6), (8, 8, 3)), abs=0.01)
    ops.remove()
    assert not (compat.compositors_of(scene) and compat.compositor_is_on(scene))


@pytest.mark.skipif(not compat.HAS_COMPOSITOR_STACK, reason="the compositor is a stack from Blender 5.3")
@pytest.mark.parametrize("operator", ["add_screen_ripple", "add_camera_rain"])
def test_it_takes_its_own_place_in_a_stack_whichever_entry_is_active(scene, operator):
    def stack():
        return [(each.name, each.enable_for_render, len(each.node_group.nodes)) for each in entries]

    entries, footage = scene.compositor_effects, show(scene, np.random.default_rng(0).random((48, 48, 3)))
    compat.start_compositor(scene, "Old Grade")
    entries[1].enable_for_render, entries.active = False, entries[1]
    before = stack(), studio.census()
    getattr(ops, operator)(resolution=64)
    if operator == "add_screen_ripple":
        ops.add_touch(frame=1, location=(0.5, 0.5, 0), size=0.3)
    ops.bake(frame_end=2)
    assert stack()[:2] == before[0] and np.abs(picture(scene, 2) - footage).max() > 0.05
    entries.active = entries[0]
    ops.remove()
    assert picture(scene, 2) == pytest.approx(footage, abs=1e-3)
    assert stack() == before[0] and studio.census()[0]["node_groups"] == before[1][0]["node_groups"]
