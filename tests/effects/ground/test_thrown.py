"""Material that is flung, and that soles and tyres carry off."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

import studio
import tyre
import walker
from stage import activate, box, camera, paint, sun


def added(size, kind="SNOW", resolution=160, **settings):
    ground = studio.plane(size)
    bpy.ops.petrichor.add_footprints(ground=kind, resolution=resolution)
    studio.set_all(ground.petrichor.footprints, settings)
    return ground


def output(ground, name):
    entry = ground.petrichor.effects[0].outputs.get(name)
    return entry and entry.object


def in_the_air(ground, frame):
    """The places of the clods, and the number of specks."""
    bpy.context.scene.frame_set(frame)
    clods, specks = [], 0
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance and instance.parent.original == output(ground, "Clods"):
            if instance.object.type == "POINTCLOUD":
                specks += len(instance.object.data.points)
            else:
                clods.append(instance.matrix_world.translation[:])
    return np.reshape(clods, (-1, 3)), specks


def dropped(frames):
    studio.key(studio.sphere(0.15), "location", {1: (0, 0, 0.75), 1 + frames: (0, 0, 0.15)})


@pytest.mark.parametrize("kind", ["SNOW", "SAND"])
def test_an_impact_bursts_and_what_lands_is_the_ground_s_own_volume(scene, kind):
    dropped(3)
    ground = added(4, kind, 256, compaction=0)
    studio.bake(ground, 24)

    def volumes(frame):
        offset = (
            studio.baked(ground, "height", frame)[3:-3, 3:-3] - studio.baked(ground, "height", 0)[3:-3, 3:-3]
        )
        return np.array([offset.clip(0).sum(), -offset.clip(max=0).sum()]) * (4 / 250) ** 2

    (rim, hollow), (rim_later, hollow_later) = volumes(5), volumes(24)
    assert rim < 0.85 * hollow and rim_later == pytest.approx(hollow_later, rel=0.03)
    clods, _ = in_the_air(ground, 8)
    assert len(clods) > 20 and clods[:, 2].max() > 0.2 and np.abs(clods[:, :2].mean(0)).max() < 0.1
    assert not len(in_the_air(ground, 3)[0]) and not len(in_the_air(ground, 24)[0])
    assert in_the_air(ground, 24)[1] > 0  # Powder still hangs.


def test_clods_land_where_and_when_they_are_shown_to(scene):
    dropped(3)
    ground = added(6, resolution=512, thin_edge=0)
    ground.rotation_euler.z, ground.scale = 1.0, (2, 2, 1)
    ground.petrichor.run_up = 3
    studio.bake(ground, 20)
    mesh, matrix = output(ground, "Clods").data, np.array(output(ground, "Clods").matrix_world)
    life, birth, size = (
        np.array([each.value for each in mesh.attributes[name].data]) for name in ("life", "birth", "size")
    )
    launch = np.array([each.vector for each in mesh.attributes["launch"].data])
    ends = (
        np.array([each.co for each in mesh.vertices])
        + (launch - np.outer(life, (0, 0, 9.81 / 2))) * life[:, None]
    )
    ends = ends @ matrix[:3, :3].T + matrix[:3, 3]
    assert ends[:, 2] == pytest.approx(0.1, abs=0.02)
    largest = np.argmax(size * (np.hypot(*ends[:, :2].T) > 0.45))
    frame = 1 + int(np.ceil((birth + life)[largest] * 24))
    before, after = (studio.heights_at(ground, [ends[largest, :2]], each)[0] for each in (frame - 1, frame))
    assert after - before > 0.1 * size[largest]


def test_what_is_set_down_gently_throws_nothing(scene):
    studio.key(studio.sphere(0.15), "location", {1: (0, 0, 0.26), 9: (0, 0, 0.15)})
    ground = added(1, resolution=64)
    studio.bake(ground, 9)
    assert not output(ground, "Clods")


def test_a_tyre_flings_mud_and_prints_it_on_the_road_beyond(scene):
    scene.frame_end = 14
    tyre.roll(tyre.make(), lambda frame: Vector((0, 0.25 * (frame - 1), 0)))
    road = box("Road", (0, 4, -0.1), (3, 6, 0.2), paint("Road", (1, 1, 1)))
    before = studio.census()
    ground = added(2, "MUD", 96)
    studio.bake(ground)
    assert len(in_the_air(ground, 4)[0]) > 5
    stains = output(ground, "Stains")
    early, late = studio.evaluated_points(stains, 9), studio.evaluated_points(stains, 14)
    assert early[:, 1].max() == pytest.approx(2, abs=0.15) and late[:, 1].max() == pytest.approx(
        3.25, abs=0.15
    )
    assert late[:, 1].min() > 0.8 and np.abs(late[:, 0]).max() < 0.2
    assert np.diff(np.sort(late[:, 1])).max() < 0.1 and late[:, 2] == pytest.approx(0.002, abs=0.001)
    view = camera((0, 2, 5), (0, 2.001, 0)).data
    view.type, view.ortho_scale = "ORTHO", 1
    sun(90, 0, 3)
    picture = studio.render(size=32).mean((0, 2))
    assert picture[14:18].mean() < 0.8 * picture[:6].mean()

    road.location.z -= 1
    studio.bake(ground)
    assert not output(ground, "Stains")
    activate(ground)
    bpy.ops.petrichor.remove()
    assert not {*bpy.data.materials.keys()} - {*before[0]["materials"]}


def test_boots_print_their_tread_where_the_layer_s_group_ends(scene):
    scene.frame_end = 50
    walker.walk(lambda walked: Vector((0, walked - 0.8, 0)))
    bpy.ops.mesh.primitive_grid_add(size=3, x_subdivisions=2, y_subdivisions=12)
    ground = bpy.context.object
    ground.vertex_groups.new(name="Snow").add(
        [v.index for v in ground.data.vertices if v.co.y < -0.3], 1, "REPLACE"
    )
    bpy.ops.petrichor.add_footprints(resolution=64)
    ground.petrichor.footprints.depth_group = "Snow"
    studio.bake(ground)
    x, y, z = studio.evaluated_points(output(ground, "Stains"), 50).T
    assert y.min() > -0.45 and (x < -0.03).any() and (x > 0.03).any() and z.max() < 0.003
    assert 0.2 < np.ptp(y[(x < 0) & (y < y[x < 0].min() + 0.5)]) < 0.33  # One sole, and no smear.


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
def test_clods_come_with_a_ground_that_a_script_brings_in(scene, tmp_path, link):
    studio.key(studio.sphere(0.15), "location", {1: (-0.5, 0, 0.15), 4: (0.5, 0, 0.15)})
    ground = studio.plane()
    bpy.ops.petrichor.add_footprints(resolution=64)
    studio.bake(ground, 4)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "asset.blend"))
    scene = studio.new_file()
    with bpy.data.libraries.load(str(tmp_path / "asset.blend"), link=link) as (_, wanted):
        wanted.objects = ["Plane"]
    scene.collection.objects.link(wanted.objects[0])
    bpy.context.view_layer.update()
    scene.frame_set(4)
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(each.is_instance and each.parent.name == "Plane Clods" for each in shown) > 10
