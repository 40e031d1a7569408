"""What a render shows leaves marks, and nothing else does."""

import math
import os

import bpy
import numpy as np
import pytest

import effects
import stage
import studio
import subjects
from subjects import ON_MESHES, SNOW, WATER


def ball():
    obj = studio.sphere(segments=16, ring_count=8)
    studio.key(obj, "location", {1: (-0.75, 0, 0.1), 3: (0.75, 0, 0.1)})
    return obj


def moved_to(obj, parent):
    collection = bpy.data.collections.new("Part")
    parent.children.link(collection)
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    return collection


def instanced():
    """Gives the inner collection of an asset that an empty shows."""
    asset = bpy.data.collections.new("Asset")
    inner = moved_to(ball(), asset)
    bpy.ops.object.collection_instance_add(collection=asset.name, location=(0, 0, 0))
    return inner


def through(obj, kind, socket=0, **options):
    tree = bpy.data.node_groups.new("Made", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    obj.modifiers.new("Made", "NODES").node_group, node = tree, tree.nodes.new(kind)
    for name, value in options.items():
        setattr(node, name, value)
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], node.inputs[socket])
    tree.links.new(node.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    return node


def switched(socket):
    node = through(ball(), "GeometryNodeSwitch", socket, input_type="GEOMETRY")
    node.id_data.links.new(node.id_data.nodes.new("GeometryNodeIsViewport").outputs[0], node.inputs[0])


def driven(name):
    ball().driver_add(name).driver.expression = "1"


def in_the_background():
    scene, obj = bpy.context.scene, ball()
    scene.background_set = bpy.data.scenes.new("Set")
    moved_to(obj, scene.background_set.collection)


def in_another_view_layer(is_rendered):
    scene = bpy.context.scene
    name = moved_to(ball(), scene.collection).name
    scene.view_layers.new("Characters").use = is_rendered
    scene.view_layers[0].layer_collection.children[name].exclude = True


RENDERED = {
    "render-only part of an instance": lambda: setattr(instanced(), "hide_viewport", True),
    "is not viewport": lambda: switched("False"),
    "driven out of the viewport": lambda: driven("hide_viewport"),
    "background scene": in_the_background,
    "another view layer": lambda: in_another_view_layer(True),
}
NOT_RENDERED = {
    "proxy in an instance": lambda: setattr(instanced(), "hide_render", True),
    "is viewport": lambda: switched("True"),
    "driven out of the render": lambda: driven("hide_render"),
    "a view layer that is off": lambda: in_another_view_layer(False),
}


def marks(subject):
    surface = subject.add()
    studio.bake(surface, 3)
    return subject.marks(surface, 3)


@subjects.clean
def plain(subject):
    ball()
    return marks(subject)


@subjects.each(ON_MESHES)
@pytest.mark.parametrize("name", [*RENDERED, *NOT_RENDERED])
def test_a_body_marks_if_it_renders(subject, name):
    expected = plain(subject)
    (RENDERED | NOT_RENDERED)[name]()
    found = marks(subject)
    assert subjects.apart(found, expected) < 0.02 if name in RENDERED else np.abs(found).max() < 1e-3


def points():
    through(ball(), "GeometryNodeMeshToPoints").inputs["Radius"].default_value = 0.04


def curves():
    """A tuft of strands that hang from a point."""
    data = bpy.data.hair_curves.new("Tuft")
    data.add_curves([2] * 12)
    tips = [(0.1 * math.cos(index), 0.1 * math.sin(index), -0.14) for index in range(12)]
    data.attributes["position"].data.foreach_set("vector", np.ravel([((0, 0, 0), tip) for tip in tips]))
    data.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.03] * 24)
    obj = bpy.data.objects.new("Tuft", data)
    bpy.context.collection.objects.link(obj)
    studio.key(obj, "location", {1: (-0.75, 0, 0.1), 3: (0.75, 0, 0.1)})


def fur():
    obj = ball()
    obj.delta_scale = (0.3,) * 3  # So that only its hair reaches the surface.
    settings = obj.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length, settings.radius_scale = "HAIR", 200, 0.12, 0.04


@subjects.each(ON_MESHES)
@pytest.mark.parametrize("make", [points, curves, fur])
def test_points_and_hair_leave_marks(subject, make):
    expected = plain(subject)
    make()
    assert np.corrcoef(np.abs(marks(subject)).sum(1), np.abs(expected).sum(1))[0, 1] > 0.7


@pytest.mark.parametrize("pivot", ["origin", "parent"])
def test_a_fast_turn_follows_its_arc(scene, pivot):
    arm = stage.box("Arm", (0.6, 0, 0.1), (0.3, 0.05, 0.2))
    if pivot == "origin":
        bpy.ops.object.transform_apply()
    else:
        bpy.ops.object.empty_add()
        arm.parent = bpy.context.object
    studio.key(bpy.context.object, "rotation_euler", {1: (0, 0, 0), 3: (0, 0, math.pi)})
    ground = SNOW.add(resolution=128)
    studio.bake(ground, 3)
    radii = np.linspace(0.2, 0.95, 76)
    for angle in (math.pi / 4, 3 * math.pi / 4):
        pressed = radii[
            studio.heights_at(ground, np.outer(radii, (math.cos(angle), math.sin(angle))), 3) < 0.05
        ]
        assert (pressed.min(), pressed.max()) == pytest.approx((0.45, 0.75), abs=0.03)


@pytest.mark.parametrize("has_footprints", [False, True])
def test_waves_stop_at_a_dry_bank(scene, has_footprints):
    bank = stage.terrain("Bank", 2, 2, 20, lambda x, y: max(0.3 - abs(x), -0.5))
    if has_footprints:
        SNOW.add(bank, resolution=32, depth=0.02)
    pond = WATER.add()
    for frame, x in ((1, -0.6), (20, 0.6)):
        bpy.ops.petrichor.add_touch(frame=frame, location=(x, 0, 0), size=0.2)
    studio.bake(pond, 22)
    before, after = (WATER.marks(pond, frame) for frame in (19, 22))
    assert before[:, :15].std() > 1e-4 and not before[:, 25:].any() and after[:, -15:].std() > 1e-4


@pytest.mark.parametrize(
    "operator", ["add_rain_glass", "add_wet_surface", "add_ripples", "add_footprints", "add_lens"]
)
def test_geometry_that_gets_its_material_from_nodes_shows_the_effect(scene, operator):
    pane, theirs = studio.plane(0.1), stage.paint("Theirs", (0.5, 0, 0))
    through(pane, "GeometryNodeSetMaterial").inputs["Material"].default_value = theirs
    subjects.look_down(side=0.09)
    stage.sky((1, 1, 1))
    scene.eevee.use_raytracing = True
    before, census = studio.render(size=24, samples=4), studio.census()
    stage.activate(pane)
    arguments = {
        "add_lens": {},
        "add_footprints": {"replace_material": True, "depth": 0.01, "resolution": 32},
    }
    getattr(bpy.ops.petrichor, operator)(**arguments.get(operator, {"resolution": 64}))
    assert (np.abs(studio.render(size=24, samples=4) - before).max(2) > 0.03).mean() > 0.03
    bpy.ops.petrichor.remove()
    assert studio.census() == census


def excluded(obj, ground):
    name = moved_to(obj, bpy.context.scene.collection).name
    bpy.context.view_layer.layer_collection.children[name].exclude = True


def not_chosen(obj, ground):
    ground.petrichor.bodies = moved_to(stage.box("Far", (9, 0, 0), (1, 1, 1)), bpy.context.scene.collection)


@subjects.each([SNOW, WATER])
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (excluded, 'its collection "Part" is excluded'),
        (
            lambda obj, _: setattr(obj, "hide_render", True) or obj.animation_data_clear(),
            '"Sphere" is disabled in renders',
        ),
        (not_chosen, '"Sphere" is not in the Bodies collection'),
    ],
    ids=["excluded", "hidden", "not chosen"],
)
def test_the_reason_for_no_marks_is_the_true_one(scene, subject, spoil, reason):
    obj, surface = ball(), subject.add()
    spoil(obj, surface)
    studio.bake(surface, 3)
    assert reason in studio.warning(surface)


_OTHER_COLOURS = """ocio_profile_version: 2
roles: {default: Work, scene_linear: Work, data: Raw, default_byte: Shown, default_float: Wide,
  color_picking: Work, texture_paint: Work, default_sequencer: Work, aces_interchange: Work}
file_rules:
  - !<Rule> {name: Default, colorspace: Wide}
displays: {Screen: [!<View> {name: Standard, colorspace: Shown}]}
colorspaces:
  - !<ColorSpace> {name: Work}
  - !<ColorSpace> {name: Raw, isdata: true}
  - !<ColorSpace> {name: Shown, from_scene_reference: !<ExponentTransform> {value: 2.2, direction: inverse}}
  - !<ColorSpace>
    {name: Wide, to_scene_reference: !<MatrixTransform> {matrix: [2,0,0,0, 0,2,0,0, 0,0,2,0, 0,0,0,1]}}
"""


@pytest.mark.slow
def test_maps_stay_raw_under_another_colour_configuration(scene, tmp_path):
    studio.bake(SNOW.add(resolution=32), 2)
    (tmp_path / "config.ocio").write_text(_OTHER_COLOURS)
    script = """
layer = bpy.context.object.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
print("top:", round(max(vertex.co.z for vertex in layer.data.vertices), 3), flush=True)
os._exit(0)
"""
    done = effects.in_another_process(
        tmp_path, script, env=os.environ | {"OCIO": str(tmp_path / "config.ocio")}
    )
    assert "config.ocio" in done.stdout + done.stderr and "top: 0.1\n" in done.stdout, (
        done.stdout + done.stderr
    )
