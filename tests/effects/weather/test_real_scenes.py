"""The weather among cut-outs, displacement, scans, cuts, vehicles and view layers."""

import bpy
import numpy as np
import pytest

import stage
import studio
from outdoors import add, at, mask, picture, points, roof, yard
from stage import activate, box, node, paint
from subjects import look_down

CALM = {"wind": (0, 0, 0), "gusts": 0}


def where_x(tree, operation, x):
    """Returns a socket that is 1 on one side of a place in the world."""
    parts, test = tree.nodes.new("ShaderNodeSeparateXYZ"), tree.nodes.new("ShaderNodeMath")
    test.operation, test.inputs[1].default_value = operation, x
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], parts.inputs[0])
    tree.links.new(parts.outputs[0], test.inputs[0])
    return test.outputs[0]


def half_clear(is_grouped):
    material = paint("Net", (0, 0, 0))
    tree = outer = material.node_tree
    shader = node(material, "BSDF_PRINCIPLED")
    if is_grouped:
        outer.nodes.remove(shader)
        tree = bpy.data.node_groups.new("Foliage", "ShaderNodeTree")
        tree.interface.new_socket("BSDF", in_out="OUTPUT", socket_type="NodeSocketShader")
        shader, user = tree.nodes.new("ShaderNodeBsdfPrincipled"), outer.nodes.new("ShaderNodeGroup")
        tree.links.new(shader.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
        user.node_tree = tree
        outer.links.new(user.outputs[0], node(material, "OUTPUT_MATERIAL").inputs[0])
    tree.links.new(where_x(tree, "LESS_THAN", 0), shader.inputs["Alpha"])
    return material


@pytest.mark.parametrize("is_grouped", [False, True])
def test_a_card_shelters_and_gets_wet_only_where_it_is_solid(scene, is_grouped):
    yard()
    card = studio.plane(9, location=(0, 0, 1.6))
    card.data.materials.append(half_clear(is_grouped))
    scene.eevee.use_raytracing = True
    before = studio.census()
    add(**CALM)
    wet = mask()
    assert at(wet, -2) < 0.05 and at(wet, 2) > 0.9
    scene.camera.location.z, scene.camera.rotation_euler.x = 1.4, np.pi
    assert at(picture(samples=16), 2) == pytest.approx(1, abs=0.01)
    bpy.ops.petrichor.remove_weather()
    assert set(studio.census()[0]["node_groups"]) - {"Mask"} == set(before[0]["node_groups"])


def test_ground_is_wet_where_its_material_has_moved_it(scene):
    material = yard().active_material
    bpy.data.objects.remove(bpy.data.objects["Plane"])
    stage.terrain("Field", 10, 10, 20, lambda *_: 0).data.materials.append(material)
    tree, material.displacement_method = material.node_tree, "BOTH"
    moved = tree.nodes.new("ShaderNodeDisplacement")
    moved.inputs["Midlevel"].default_value = 1
    tree.links.new(where_x(tree, "LESS_THAN", 0), moved.inputs["Height"])
    tree.links.new(moved.outputs[0], node(material, "OUTPUT_MATERIAL").inputs["Displacement"])
    add(**CALM)
    assert at(mask(), 2) > 0.9


@pytest.mark.parametrize(("strength", "white"), [(1, 1), (20, 0)], ids=["scan", "lamp"])
def test_a_picture_that_is_wired_to_emission_is_a_surface(scene, strength, white):
    yard()
    material = paint("Scan", (1, 1, 1))
    tree = material.node_tree
    glow = tree.nodes.new("ShaderNodeEmission")
    glow.inputs["Strength"].default_value = strength
    tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], glow.inputs[0])
    tree.links.new(glow.outputs[0], node(material, "OUTPUT_MATERIAL").inputs[0])
    box("Scan", (2, 0, 0.4), (3, 9, 0.8), material), add("SNOW")
    assert at(mask("snow"), 2) == pytest.approx(white, abs=0.05)


def test_a_map_of_roughness_does_not_print_itself_into_the_colour(scene):
    material = yard().active_material
    tree, shader = material.node_tree, node(material, "BSDF_PRINCIPLED")
    shader.inputs["Specular IOR Level"].default_value = 0
    rough = tree.nodes.new("ShaderNodeMapRange")
    rough.inputs["To Min"].default_value = 0.3
    tree.links.new(where_x(tree, "LESS_THAN", 0), rough.inputs[0])
    tree.links.new(rough.outputs[0], shader.inputs["Roughness"])
    add(puddles=0, rate=30)
    wet = picture(samples=32)
    assert at(wet, -2) == pytest.approx(at(wet, 2), rel=0.08) and at(wet, 2) < 0.33


def test_an_ocean_takes_no_snow(scene):
    yard()
    sea = studio.plane(1, location=(0, 0, 0.6))
    ocean = sea.modifiers.new("Ocean", "OCEAN")
    ocean.resolution, ocean.viewport_resolution, ocean.wave_scale = 3, 3, 0.1
    add("SNOW")
    assert mask("snow").max() < 0.03


def test_a_closed_van_is_dry_inside_while_it_drives_and_drips_outside(scene):
    yard(3)
    shell, seat = box("Shell", (0, 0, 1), (3, 4, 1.3)), box("Seat", (0, 0, 0.6), (2, 2, 0.3))
    studio.carried([shell, seat, scene.camera], {1: (0, -1, 0), 3: (0, 1, 0)})
    scene.camera.data.ortho_scale = 2.6
    studio.bake(add())
    assert mask(frame=3).max() < 0.03
    drips = points("Drips").mean(1)
    assert len(drips) and drips[:, 2].max() < 0.5
    scene.camera.location.z = 3
    assert mask().mean() > 0.9


def test_what_drives_off_in_the_last_frames_leaves_no_snow_in_the_air(scene):
    yard(30)
    studio.key(
        box("Van", (0, 0, 0), (1, 1, 1)), "location", {1: (-1, 0, 0.5), 29: (-1, 0, 0.5), 30: (1, 0, 0.5)}
    )
    add("SNOW")
    assert studio.heights_at(bpy.data.objects["Weather Snow"], [(-1, 0)], 1) < 0.3


def test_each_camera_of_a_cut_has_fine_shelter_and_a_stray_changes_nothing(scene):
    yard(4).scale = 80, 80, 1
    box("Stray", (9000, 0, -300), (1, 1, 1))
    for frame, x in ((1, -300), (3, 300)):
        roof(x=x - 2)
        camera = scene.timeline_markers.new("Cut", frame=frame).camera = look_down(side=8)
        camera.location = x, 0, 1.4
    add(**CALM, resolution=256)
    for frame in (1, 3):
        wet = mask(frame=frame)
        assert at(wet, -1) < 0.05 and at(wet, 1) > 0.9


def test_a_puddle_lies_under_a_bridge(scene):
    material = yard().active_material
    bpy.data.objects.remove(bpy.data.objects["Plane"])
    stage.terrain("Road", 10, 10, 40, lambda x, y: 0.04 * np.hypot(x + 1, y)).data.materials.append(material)
    roof(), add(rate=30)
    assert mask("puddle")[15:17, 11:13].min() > 0.9


def test_instances_count_once_towards_the_limit(scene):
    yard()
    tree = studio.sphere(0.4, segments=128, ring_count=64, location=(0, 0, 2))
    places = [(x, y, 0) for x in np.arange(-30, -0.5, 0.5) for y in np.arange(-10, 10, 0.5)]
    tree.parent = wood = stage.mesh("Wood", places, [])
    wood.instance_type = "VERTS"
    assert len(places) * len(tree.data.loop_triangles) > 30e6
    add(**CALM)
    wet = mask()
    assert at(wet, -2.5) < 0.1 and at(wet, 2) > 0.9


def coverage(scene):
    scene.render.film_transparent, bpy.data.objects["Weather Flakes"].hide_render = True, True
    return studio.render(size=16, alpha=True).mean()


@pytest.mark.parametrize("flag", ["is_holdout", "is_shadow_catcher", "exclude"])
def test_snow_renders_as_what_it_lies_on_does_even_if_that_changes_later(scene, flag):
    ground, own = yard(), bpy.data.collections.new("Set")
    scene.collection.children.link(own), own.objects.link(ground), scene.collection.objects.unlink(ground)
    box("Crate", (0, 0, 0.2), (2, 2, 0.4)), add("SNOW")
    assert coverage(scene) > 0.99
    if flag == "exclude":
        scene.view_layers.new("Actor").layer_collection.children["Set"].exclude = True
        scene.view_layers[0].use = False
    else:
        setattr(ground, flag, True)
    assert 0.04 < coverage(scene) < 0.2


def test_a_light_that_is_linked_to_the_ground_lights_its_snow(scene):
    ground, lit = yard(), bpy.data.collections.new("Lit")
    node(scene.world, "BACKGROUND").inputs["Strength"].default_value = 0
    box("Crate", (2, 0, 0.2), (2, 9, 0.4)), bpy.ops.object.light_add(type="SUN")
    bpy.context.object.light_linking.receiver_collection = lit
    lit.objects.link(ground), add("SNOW")
    found = picture()
    assert at(found, -2) > 0.15 > 10 * at(found, 2)
    activate(ground), bpy.ops.petrichor.remove_weather()
    assert lit.objects[:] == [ground]
