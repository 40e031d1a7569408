"""What stands in for linked and missing things keeps the artist's edits, and gets in the way of nothing."""

import bpy
import pytest

import effects
import files
import studio
from bl_ext.user_default.petrichor.addon.effects.weather import copies, stand_ins, statics
from files import bring, reopen, snapshot, traces
from outdoors import add, at, mask, picture, yard
from stage import activate, box, node, paint

ops, D = bpy.ops.petrichor, bpy.data


@pytest.fixture
def library(scene, tmp_path):
    """A file with the object Slab in the collection Set. Its material has an image and a ramp."""
    material = paint("Slab", (0.5, 0.5, 0.5), 0.9)
    tree = material.node_tree
    ramp, image = tree.nodes.new("ShaderNodeValToRGB"), tree.nodes.new("ShaderNodeTexImage")
    image.image = D.images.new("Theirs", 4, 4)
    tree.links.new(image.outputs[0], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], node(material, "BSDF_PRINCIPLED").inputs[0])
    path = files.as_library(tmp_path / "set.blend", box("Slab", (2, 0, 0.1), (2, 9, 0.2), material))
    yard()
    return path


def edit_library(path, shot, edit):
    files.save(shot)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    edit(D.materials["Slab"])
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(shot))


def roughen(material):
    node(material, "BSDF_PRINCIPLED").inputs["Roughness"].default_value = 0.125


EDITS = {
    "ramp": (lambda m: node(m, "VALTORGB").color_ramp.elements[0], "position", 0.25),
    "image": (lambda m: node(m, "TEX_IMAGE"), "image", None),
    "interpolation": (lambda m: node(m, "TEX_IMAGE"), "interpolation", "Cubic"),
    "value": (lambda m: node(m, "BSDF_PRINCIPLED").inputs["Metallic"], "default_value", 0.5),
    "muting": (lambda m: node(m, "VALTORGB"), "mute", True),
    "setting": (lambda m: m, "use_backface_culling", True),
    "our node": (lambda m: node(m, "GROUP").inputs["Lumps"], "default_value", 0.5),
}


@pytest.mark.parametrize(
    ("edit", "way"), [*((name, "slot") for name in EDITS), ("ramp", "instance"), ("ramp", "another Blender")]
)
def test_any_edit_to_a_stand_in_outlasts_opening_the_library_changing_and_remove(
    library, tmp_path, edit, way
):
    holder, name, value = EDITS[edit]
    if way == "instance":
        files.instance(library)
    else:
        box("Mine", (2, 0, 0.1), (2, 9, 0.2), bring(library, "materials", "Slab", link=True)[0])
    add()
    setattr(holder(D.materials["Slab Weathered"]), name, value)
    if way == "another Blender":
        del D.materials["Slab Weathered"][copies._STAMP]
    edit_library(library, tmp_path / "shot.blend", roughen)
    (kept,) = [each for each in D.materials if each.name.startswith("Slab") and each.is_editable]
    assert getattr(holder(kept), name) == value and at(mask(), 2) > 0.9 and kept.users
    ops.remove_weather(), reopen(tmp_path / "shot.blend")
    assert edit == "our node" or getattr(holder(D.materials["Slab Weathered"]), name) == value
    assert way == "instance" or D.objects["Mine"].active_material == D.materials["Slab Weathered"]


@pytest.mark.parametrize("way", ["slot", "instance", "straight"])
def test_a_stand_in_with_no_edit_follows_its_library(library, tmp_path, way):
    if way == "instance":
        files.instance(library)
    elif way == "straight":
        bring(library, "objects", "Slab", link=True)
    else:
        box("Mine", (2, 0, 0.1), (2, 9, 0.2), bring(library, "materials", "Slab", link=True)[0])
    add()
    edit_library(library, tmp_path / "shot.blend", roughen)
    (copy,) = [each for each in D.materials if each.name.startswith("Slab") and each.is_editable]
    assert node(copy, "GROUP").inputs["Roughness"].default_value == 0.125 and at(mask(), 2) > 0.9
    ops.remove_weather()
    assert not traces()


@pytest.mark.parametrize("count", [3, 8])
def test_colouring_one_bare_object_colours_no_other(scene, monkeypatch, count):
    monkeypatch.setattr(stand_ins, "MAX_BARE", 4)
    yard()
    boxes = [box("Box", (x / 2 - 2, 0, 0.2), (0.4,) * 3) for x in range(count)]
    add(), activate(boxes[-2]), bpy.ops.object.duplicate()
    boxes.insert(0, bpy.context.object)
    picture(samples=1)
    node(activate(boxes[-2]).active_material, "BSDF_PRINCIPLED").inputs[0].default_value = 1, 0, 0, 1
    picture(samples=1)
    red = [
        obj for obj in boxes if node(obj.active_material, "BSDF_PRINCIPLED").inputs[0].default_value[1] == 0
    ]
    assert red == [boxes[-2]] and sum("Weathered" in each.name for each in D.materials) <= 6
    ops.remove_weather()
    assert [obj for obj in boxes if obj.material_slots] == red


def test_an_effect_added_in_the_rain_gives_back_no_stand_in(scene):
    yard()
    bare = box("Box", (0, 0, 0.2), (0.4,) * 3)
    before = snapshot()
    (
        add(),
        activate(bare),
        ops.add_wet_surface(resolution=32),
        ops.remove_weather(),
        activate(bare),
        ops.remove(),
    )
    assert snapshot() == before


def instanced():
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return [each.matrix_world.translation.x for each in found if each.object.name.startswith("Slab")]


def test_make_library_override_works_in_the_rain(library, tmp_path):
    empty = files.instance(library)
    add(), activate(empty)
    assert bpy.ops.object.make_override_library() == {"FINISHED"}
    assert [obj.name for obj in bpy.context.scene.objects if obj.override_library] == ["Slab"]
    for _ in range(2):
        assert at(mask(), 2) > 0.9 and instanced() == [2]
        reopen(tmp_path / "shot.blend")
    ops.remove_weather(), reopen(tmp_path / "shot.blend")
    assert not traces() and instanced() == [2]
    (slot,) = bpy.context.scene.objects["Slab"].material_slots
    assert slot.link == "DATA" and slot.material.library


@pytest.mark.slow
def test_an_override_is_wet_without_the_extension(library, tmp_path):
    activate(files.instance(library)), bpy.ops.object.make_override_library(), add()
    here = picture(frame=1)
    bpy.context.scene.render.filepath = "//frame_"
    there = effects.on_a_bare_machine(files.save(tmp_path / "shot.blend"), 1)[..., 1]
    assert there == pytest.approx(here, abs=1e-3)


@pytest.mark.parametrize("deed", ["move", "duplicate", "hide", "delete", "make real", "leave out"])
def test_a_linked_set_in_the_rain_is_handled_as_ever(library, deed):
    empty = files.instance(library)
    add(), activate(empty)
    bpy.context.view_layer.update()
    if deed == "duplicate":
        bpy.ops.object.duplicate()
    if deed in {"move", "duplicate"}:
        bpy.context.object.location.x = -4
    elif deed == "hide":
        empty.hide_viewport = empty.hide_render = True
    elif deed == "delete":
        bpy.ops.object.delete()
    elif deed == "make real":
        bpy.ops.object.duplicates_make_real()
    else:
        spared = D.collections.new("Spared")
        spared.objects.link(empty)
        bpy.context.scene.petrichor.weather.leave_out = spared
    wanted = {"move": [-2], "duplicate": [-2, 2], "hide": [], "delete": []}.get(deed, [2])
    bpy.context.view_layer.update()
    wet = mask()
    assert sorted(instanced()) == wanted and all(round(at(wet, x)) == (deed != "leave out") for x in wanted)
    ops.remove_weather()
    assert sorted(instanced()) == wanted and not traces()


def scatter(ground, shape, as_instance):
    tree = D.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "ObjectInfo", "InstanceOnPoints", "JoinGeometry", "MeshLine"
    info, copies, join, line = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    info.inputs[0].default_value, info.inputs["As Instance"].default_value = shape, as_instance
    line.inputs["Count"].default_value, line.inputs["Offset"].default_value = 3, (0, 3, 0)
    line.inputs["Start Location"].default_value = 2, -3, 1
    link = tree.links.new
    link(line.outputs[0], copies.inputs[0]), link(info.outputs["Geometry"], copies.inputs["Instance"])
    link(copies.outputs[0], join.inputs[0]), link(tree.nodes.new("NodeGroupInput").outputs[0], join.inputs[0])
    link(join.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    ground.modifiers.new("Scatter", "NODES").node_group = tree


@pytest.mark.parametrize("as_instance", [True, False])
def test_leave_out_is_the_remedy_for_too_many_triangles(scene, monkeypatch, as_instance):
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, -9))
    tree, trees = bpy.context.object, D.collections.new("Trees")
    tree.data.transform(tree.matrix_world.Diagonal((1, 1.6, 0.05, 1)))
    tree.data.materials.append(paint("Leaf", (0.1, 0.5, 0.1), 0.9))
    scatter(yard(), tree, as_instance), trees.objects.link(tree)
    monkeypatch.setattr(statics, "MAX_TRIANGLES", 10)
    with pytest.raises(RuntimeError, match="Leave Out"):
        add()
    scene.petrichor.weather.leave_out = trees
    add()
    assert scene.petrichor.weather.leave_out == trees and at(mask(), 2) == 0
    scene.camera.location.z = 0.5
    assert at(mask(), 2) > 0.9, "what is scattered from it shelters nothing"


@pytest.mark.parametrize("name", ["wind", "rate", "gusts"])
def test_a_setting_that_is_not_a_number_is_named(scene, capsys, name):
    yard(), add()
    setattr(scene.petrichor.weather, name, (float("nan"), 0, 0) if name == "wind" else float("nan"))
    if str(getattr(scene.petrichor.weather, name)).count("nan"):  # Blender clamps some to a limit.
        with pytest.raises(RuntimeError, match=f"{name.title()}.* is not a number"):
            ops.bake_all()
    assert "Traceback" not in "".join(capsys.readouterr())


def test_a_vertex_that_is_not_a_number_is_passed_over(scene):
    yard()
    box("Roof", (-2, 0, 1.6), (4, 10, 0.1))
    box("Broken", (9, 9, 0.5), (1, 1, 1)).data.vertices[0].co.x = float("nan")
    studio.bake(add())
    wet = mask()
    assert at(wet, -2) < 0.05 and at(wet, 2) > 0.9


def test_a_linked_set_puts_a_bake_out_of_date_only_when_it_moves(library, tmp_path):
    files.instance(library)
    studio.bake(add()), reopen(tmp_path / "shot.blend")
    assert studio.status(D.objects["Weather"]).out_of_date == []
    D.objects["Set"].location.x = -1
    assert studio.status(D.objects["Weather"]).out_of_date == ["motion"]
