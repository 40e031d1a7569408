"""Whatever the artist does while it rains comes out as it would have in a dry scene."""

import bpy
import pytest

import files
import studio
from bl_ext.user_default.petrichor.addon.ui import catching_up
from files import bring, traces
from outdoors import add, picture, yard
from stage import activate, box, node, paint

ops, D = bpy.ops, bpy.data


@pytest.fixture
def library(scene, tmp_path):
    """It has the materials Red and Green, and the collection Set, in which Prop is the child of Root."""
    paint("Green", (0, 0.8, 0)).use_fake_user = True
    prop, root = (
        box("Prop", (0, 0, 0.25), (1, 1, 0.5), paint("Red", (0.8, 0, 0))),
        D.objects.new("Root", None),
    )
    prop.parent, root.location.x = root, -2
    return files.as_library(tmp_path / "set.blend", prop, root)


def cube(name, x, *materials):
    obj = box(name, (x, 2, 0.25), (1, 1, 0.5))
    for material in materials:
        obj.data.materials.append(material)
    return obj


def select(*objects):
    activate(objects[0])
    for obj in objects:
        obj.select_set(True)


def nodes(host, kind, source, is_realized=False):
    """Gives the host the geometry of an object or a collection."""
    tree = D.node_groups.new("Take", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    made = tree.nodes.new(f"GeometryNode{kind}")
    if source:
        made.inputs[0].default_value = source
    if kind == "ObjectInfo":
        made.inputs["As Instance"].default_value = not is_realized
    socket = next(each for each in made.outputs if each.type == "GEOMETRY")
    tree.links.new(socket, tree.nodes.new("NodeGroupOutput").inputs[0])
    host.modifiers.new("Take", "NODES").node_group = tree


# Each sets a scene up, yields, and then does something to it.


def pick_a_linked_material_for_a_bare_mesh(red, green, library):
    obj = cube("A", 0)
    yield
    obj.active_material = green


def pick_a_local_material_for_a_bare_mesh(red, green, library):
    obj = cube("A", 0)
    yield
    obj.active_material = paint("Blue", (0, 0, 0.8))


def append_a_material_to_a_bare_mesh(red, green, library):
    obj = cube("A", 0)
    yield
    obj.data.materials.append(green)


def pick_another_linked_material(red, green, library):
    obj = cube("A", 0, red)
    yield
    obj.active_material = green


def link_materials(red, green, library):
    pair = cube("A", 0, red), cube("B", 2)
    yield
    select(*pair), ops.object.make_links_data(type="MATERIAL")


def link_object_data(red, green, library):
    pair = cube("A", 0, red), cube("B", 2)
    yield
    select(*pair), ops.object.make_links_data(type="OBDATA")


def move_a_slot(red, green, library):
    obj = cube("A", 0, red, None)
    obj.material_slots[1].link, obj.material_slots[1].material, obj.active_material_index = "OBJECT", green, 1
    yield
    activate(obj), ops.object.material_slot_move(direction="UP")


def join(red, green, library):
    parts = cube("A", 0, red), cube("B", 2, green)
    yield
    select(*parts), ops.object.join()


def make_local_and_edit(red, green, library):
    cube("A", 0, green), files.instance(library)
    yield
    ops.object.make_local(type="ALL")
    node(D.materials["Green"], "BSDF_PRINCIPLED").inputs[0].default_value = 0, 0, 0.8, 1
    D.objects["Root"].location.y = -2


def add_to_a_collection_that_holds_a_linked_object(red, green, library):
    kit = D.collections.new("Kit")
    kit.objects.link(bring(library, "collections", "Set", link=True)[0].objects["Prop"])
    ops.object.collection_instance_add(collection="Kit")
    empty = bpy.context.object
    yield
    obj = cube("A", 0, green)
    empty.instance_collection.objects.link(obj), bpy.context.scene.collection.objects.unlink(obj)


def scatter_an_instance_of_a_linked_set(red, green, library):
    empty = files.instance(library)
    yield
    nodes(cube("A", 3), "ObjectInfo", empty)


def scatter_a_collection_of_such_instances(red, green, library):
    trees = D.collections.new("Trees")
    trees.objects.link(files.instance(library))
    nodes(cube("A", 3), "CollectionInfo", trees)
    yield


def take_another_mesh_by_nodes(red, green, library):
    source = cube("A", 0, red)
    nodes(cube("B", 2), "ObjectInfo", source, True), nodes(cube("C", -2, green), "ObjectInfo", source, True)
    yield


DEEDS = [
    pick_a_linked_material_for_a_bare_mesh, pick_a_local_material_for_a_bare_mesh,
    append_a_material_to_a_bare_mesh, pick_another_linked_material, link_materials, link_object_data,
    move_a_slot, join, make_local_and_edit,
    add_to_a_collection_that_holds_a_linked_object, scatter_an_instance_of_a_linked_set,
    scatter_a_collection_of_such_instances, take_another_mesh_by_nodes,
]  # fmt: skip


def hues():
    """Each pixel's strongest channel, or -1 where it is grey."""
    picture(samples=1)
    pixels = studio.render(size=32, samples=2)
    return (pixels.argmax(2) + 1) * (pixels.max(2) > 3 * pixels.min(2)) - 1


def slots():
    meshes = (obj for obj in D.objects if obj.type == "MESH" and obj.is_editable and obj.users)
    return {
        obj.name: [(each.link, each.material and each.material.name_full) for each in obj.material_slots]
        for obj in meshes
    }


@pytest.mark.parametrize("deed", DEEDS)
def test_it_renders_and_ends_as_in_a_dry_scene(library, deed):
    def story(is_raining):
        studio.new_file(), yard()
        steps = deed(*bring(library, "materials", "Red", "Green", link=True), library)
        next(steps)
        if is_raining:
            add(puddles=0)
        next(steps, None), bpy.context.view_layer.update()
        return hues()

    dry, theirs = story(False), slots()
    assert (dry >= 0).sum() >= 9 and (story(True) != dry).mean() < 0.015
    ops.petrichor.remove_weather()
    assert slots() == theirs and not traces() and (hues() == dry).all()


def test_what_nodes_make_from_nothing_gets_wet(scene):
    yard(), nodes(box("Host", (0, 0, 0), (1, 1, 1)), "MeshCube", None)
    dry = picture()[14:18, 14:18].mean()
    add(puddles=0)
    assert picture()[14:18, 14:18].mean() < 0.85 * dry
    ops.petrichor.remove_weather()
    assert not D.objects["Host"].material_slots and not traces()


def test_reloading_a_library_brings_its_changes(library, tmp_path):
    yard(), files.instance(library), add()
    before = hues()
    with D.libraries.load(str(library)) as (_, wanted):
        wanted.collections = ["Set"]
    kit = next(
        each
        for each in D.collections
        if each.name.startswith("Set") and "Weathered" not in each.name and each.is_editable
    )
    root = next(obj for obj in kit.objects if obj.type == "EMPTY")
    root.location.x, kit.name = 2, "Set"
    D.libraries.write(str(tmp_path / "new.blend"), {kit})
    D.batch_remove([kit, *kit.objects])
    (tmp_path / "new.blend").replace(library)
    D.libraries[0].reload()
    assert (hues() == before[:, ::-1]).mean() > 0.995 > (hues() == before).mean()


def test_gltf_keeps_the_children_in_a_linked_set(library, tmp_path):
    def meshes():
        ops.export_scene.gltf(filepath=str(tmp_path / "out.gltf"), export_format="GLTF_SEPARATE")
        return (tmp_path / "out.gltf").read_text().count('"mesh":')

    yard(), files.instance(library)
    dry = meshes()
    add()
    assert meshes() == dry == 2


def test_a_scene_that_copies_only_the_settings_is_dry(scene):
    ground = yard()
    dry = picture()
    add(), ops.scene.new(type="EMPTY")
    for obj in (ground, scene.camera):
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.scene.camera, bpy.context.scene.world = scene.camera, scene.world
    assert picture() == pytest.approx(dry, abs=0.02)


def test_a_duplicate_of_the_empty_is_no_second_weather(scene):
    yard(), activate(add()), ops.object.duplicate(), ops.petrichor.remove_weather()
    assert not traces()


def test_a_window_notices_that_a_library_of_materials_alone_was_reloaded(library, tmp_path):
    def tick():
        bpy.context.view_layer.update()
        catching_up.catch_up(bpy.context.scene, only_if_new=True)

    yard()
    with D.libraries.load(str(library), link=True) as (_, wanted):
        wanted.materials = ["Green"]
    prop = cube("Prop", 0, *wanted.materials)
    add(), tick()
    blue = paint("Green", (0, 0, 0.8))
    D.libraries.write(str(tmp_path / "new.blend"), {blue})
    D.materials.remove(blue)
    (tmp_path / "new.blend").replace(library)
    D.libraries[0].reload(), tick()
    shader = prop.material_slots[0].material.node_tree.nodes["Principled BSDF"]
    assert shader.inputs["Base Color"].default_value[:3] == pytest.approx((0, 0, 0.8))
