"""What renders show of tracks."""

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon import compat
from stage import activate, box, camera, node, paint, sun, terrain

SIZE = 48
OLD, NEW, CLEAR = np.s_[22:26, 10:14], np.s_[22:26, 34:38], np.s_[2:6, 22:26]


def look_down(width):
    view = camera((0, -1e-3, 5), (0, 0, 0)).data
    view.type, view.ortho_scale = "ORTHO", width


def stamped(kind="SNOW", size=2.0, material=None, last=4, resolution=128):
    """Two prints under a view 2 m wide. In frame 4 the left is three frames old, and the right one."""
    for x, frame in ((-0.5, 1), (0.5, 3)):
        block = box("Block", (0, 0, 0), (0.4, 0.4, 0.2))
        block.visible_camera = block.visible_shadow = block.visible_diffuse = block.visible_glossy = False
        studio.key(block, "location", {frame - 1: (x, 0, 9), frame: (x, 0, 0.1), frame + 1: (x, 0, 9)})
    ground = studio.plane(size)
    if material:
        ground.data.materials.append(material)
    bpy.ops.petrichor.add_footprints(ground=kind, resolution=resolution)
    studio.bake(ground, last)
    look_down(2)
    bpy.context.scene.frame_set(4)
    return ground


def showing(ground, *outputs):
    """Makes the ground's own material glow with three of the group's outputs, plus one."""
    tree = ground.active_material.node_tree
    tracks, colour, plus = map(
        tree.nodes.new, ("ShaderNodeGroup", "ShaderNodeCombineXYZ", "ShaderNodeVectorMath")
    )
    tracks.node_tree, plus.inputs[1].default_value = ground.petrichor.footprints.tracks_group, (1, 1, 1)
    for name, socket in zip(outputs, colour.inputs, strict=True):
        tree.links.new(tracks.outputs[name], socket)
    tree.links.new(colour.outputs[0], plus.inputs[0])
    tree.links.new(plus.outputs[0], node(ground.active_material, "OUTPUT_MATERIAL").inputs[0])


def parts(picture):
    return np.array([picture[part].mean((0, 1)) for part in (OLD, NEW, CLEAR)])


@pytest.mark.parametrize("size", [2, 100])
def test_an_artists_material_reads_the_tracks(scene, size):
    ground = stamped(size=size, material=paint("Own", (1, 0, 0)))
    for frame, outputs, expected in (
        (4, ("Compaction", "Age", "Offset"), [(1, 3 / 24, -0.1), (1, 1 / 24, -0.1), (0, 0, 0)]),
        (2, ("Track", "Height", "Age"), [(1, 0, 1 / 24), (0, 0.1, 0), (0, 0.1, 0)]),
    ):
        scene.frame_set(frame)
        showing(ground, *outputs)
        assert parts(studio.render(size=SIZE, samples=1)) - 1 == pytest.approx(np.array(expected), abs=0.004)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)])
def test_settled_pages_age_and_shade_with_no_mesh_to_show_them(scene, engine):
    ground = stamped("CLASSIC", 100, paint("Own", (1, 0, 0)), 24, 256)
    set_faces(ground, 0, 0)
    scene.frame_set(24)
    showing(ground, "Compaction", "Age", "Offset")
    expected = [(1, 23 / 24, -0.1), (1, 21 / 24, -0.1), (0, 0, 0)]
    assert studio.baked(ground, "live", 24).size == 4 and len(studio.evaluated_points(ground)) == 4
    assert parts(studio.render(engine, SIZE, 1)) - 1 == pytest.approx(np.array(expected), abs=0.005)


def test_shaders_read_pages_texel_by_texel(scene):
    """A filtered read across the jump between two pages takes EEVEE minutes on Mesa's software driver."""
    nodes = stamped(size=100).petrichor.footprints.tracks_group.nodes
    atlases = [each for each in nodes if each.type == "TEX_IMAGE" and each.image.source == "SEQUENCE"]
    assert {each.interpolation for each in atlases} == {"Closest"}


def test_packed_snow_is_bluer(scene):
    stamped()
    sun(90, 0, 2)
    packed, _, loose = parts(studio.render(size=SIZE))
    assert packed[2] / packed[0] > 1.15 * loose[2] / loose[0]


def test_a_look_with_nothing_linked_shades_a_plain_mesh(scene):
    tree = stamped().active_material.node_tree
    sun(40, 90, 2)
    linked = parts(studio.render(size=SIZE))[2]
    tree.nodes.remove(tree.nodes["Petrichor Tracks"])
    assert parts(studio.render(size=SIZE))[2] == pytest.approx(linked, rel=0.1)


@pytest.mark.eevee
@pytest.mark.parametrize("size", [2, 100])
def test_eevee_shades_the_relief_as_cycles_does(scene, size):
    stamped(size=size)
    sun(25, 90, 4)
    scene.eevee.use_shadows, scene.camera.data.ortho_scale = False, 0.5
    in_cycles, in_eevee = (studio.render(engine, SIZE)[..., 0] for engine in ("CYCLES", studio.EEVEE))
    assert in_eevee.mean() == pytest.approx(in_cycles.mean(), rel=0.15)
    assert np.percentile(in_eevee, 3) > 0.4 * in_eevee.mean()  # Stray normals would leave black specks.


def test_mud_shines_in_the_deep_parts(scene):
    stamped("MUD")
    sun(90, 0, 1)
    deep, _, top = parts(studio.render(size=SIZE))
    assert deep[2] > 5 * top[2]


@pytest.mark.parametrize("normal_of", ["tracks", "mesh"])
def test_the_map_and_the_dense_mesh_leave_no_outline_on_big_ground(scene, normal_of):
    box("Post", (0, 0, 0), (0.2, 0.2, 3)).visible_camera = False
    ground = terrain("Bowl", 24, 24, 12, lambda x, y: (x * x + y * y) / 40)
    ground.data.materials.append(paint("Own", (1, 0, 0)))
    tree = ground.active_material.node_tree
    shifted = tree.nodes.new("ShaderNodeVectorMath")
    shifted.inputs[1].default_value = 1, 1, 1
    tree.links.new(shifted.outputs[0], node(ground.active_material, "OUTPUT_MATERIAL").inputs[0])
    source = tree.nodes.new("ShaderNodeNewGeometry")
    tree.links.new(source.outputs["Normal"], shifted.inputs[0])
    look_down(6)
    bare = studio.render(size=SIZE, samples=1)

    activate(ground)
    bpy.ops.petrichor.add_footprints(resolution=128)
    ground.petrichor.footprints.drifts = 0
    if normal_of == "tracks":
        source = tree.nodes.new("ShaderNodeGroup")
        source.node_tree = ground.petrichor.footprints.tracks_group
        tree.links.new(source.outputs["Normal"], shifted.inputs[0])
    change = np.abs(studio.render(size=SIZE, samples=1) - bare).max(2)
    assert change[20:28, 20:28].max() > 0.05
    change[20:28, 20:28] = 0
    assert change.max() < 0.005  # Flat faces would differ by 0.05.


def depths(ground):
    """The rendered height of the ground, by its place in the world."""
    tree = ground.active_material.node_tree
    place = tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
    tree.links.new(place, node(ground.active_material, "OUTPUT_MATERIAL").inputs[0])
    return parts(studio.render(size=SIZE, samples=1))[:, 2]


def set_faces(ground, viewport, render):
    compat.set_modifier_input(studio.shown(ground).modifiers["Petrichor Refine"], "Viewport Faces", viewport)
    compat.set_modifier_input(studio.shown(ground).modifiers["Petrichor Refine"], "Render Faces", render)


def test_the_render_has_detail_that_the_viewport_lacks(scene):
    ground = stamped()
    set_faces(ground, 4, 100_000)
    assert len(studio.evaluated_points(ground)) < 20
    assert depths(ground) == pytest.approx([0, 0, 0.1], abs=0.002)


@pytest.mark.skipif(bpy.app.version < (5, 0, 0), reason="adaptive subdivision is experimental before 5.0")
def test_cycles_subdivides_by_the_camera(scene):
    ground = stamped()
    before = studio.census()
    set_faces(ground, 4, 4)
    assert depths(ground)[:2].min() > 0.09
    ground.petrichor.footprints.adaptive = True
    assert depths(ground) == pytest.approx([0, 0, 0.1], abs=0.002)
    ground.petrichor.footprints.adaptive = False
    assert studio.census()[1]["Plane"] == before[1]["Plane"]


def test_our_material_is_there_for_the_asking_and_remove_takes_it_back(scene):
    ground = box("Ground", (0, 0, 0), (2, 2, 0.1), paint("Gravel", (1, 0, 0)))
    before = studio.census()
    bpy.ops.petrichor.add_footprints(ground="MUD", resolution=64)
    bpy.ops.petrichor.use_ground_material()
    assert ground.active_material.name == "Mud"
    bpy.ops.petrichor.remove()
    assert studio.census() == before


def test_a_duplicate_shows_its_own_tracks(scene):
    ground = activate(stamped())
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    twin.location.y = 5
    studio.bake(twin, 4)
    for obj in (ground, twin):
        group = obj.active_material.node_tree.nodes["Petrichor Tracks"].node_tree
        shown = {each.image for each in group.nodes if each.type == "TEX_IMAGE"}
        assert shown == {image for entry in obj.petrichor.effects[-1].maps for image in entry.images}
    assert ground.petrichor.footprints.tracks_group != twin.petrichor.footprints.tracks_group


def test_a_map_that_0_1_0_fitted_keeps_its_stored_refiner_until_the_next_bake(scene, tmp_path):
    def refiner():
        return studio.shown(bpy.data.objects["Plane"]).modifiers["Petrichor Refine"]

    stamped(resolution=32)
    compat.set_modifier_input(refiner(), "Fitted", True)
    refiner().node_group["petrichor_revision"] = 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    assert refiner().node_group["petrichor_revision"] == 1
    studio.bake(bpy.data.objects["Plane"], 1)
    assert refiner().node_group["petrichor_revision"] > 1 and not compat.modifier_input(refiner(), "Fitted")
