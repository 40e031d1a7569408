"""Exports, read back with Pillow and set against the displaced mesh, the bake and Blender's own shading."""

import contextlib
import json
import math
import re
import sys
import threading

import bpy
import numpy as np
import pytest
from PIL import Image

import studio
from bl_ext.user_default.petrichor.addon.bake import disk
from bl_ext.user_default.petrichor.addon.bake.export import delivery, job
from grounds import scaled, with_uv
from stage import activate, box, camera, paint, terrain

ops = bpy.ops.petrichor
SPOT = np.array([0.4, -0.3])


class Export:
    def __init__(self, folder, name="maps", **options):
        self.folder = folder
        assert ops.export(filepath=str(folder / name), **options) == {"FINISHED"}
        self.facts = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))

    def pixels(self, name, index):
        with Image.open(self.folder / self.facts["files"][name][index]) as image:
            assert image.mode == {"height": "I;16", "normal": "RGB"}[name]
            assert not {"gamma", "srgb", "icc_profile"} & set(image.info)
            return np.array(image)

    def heights(self, index=-1):
        """Bottom row first, as UVs go."""
        low, high = self.facts["height_range"]
        return low + (high - low) * self.pixels("height", index)[::-1] / 65535

    def normals(self, index=-1):
        return self.pixels("normal", index)[::-1] / 127.5 - 1


def normals_of(slopes):
    tilted = np.dstack([-slopes, np.ones(slopes.shape[:2])])
    return tilted / np.linalg.norm(tilted, axis=2, keepdims=True)


def dented(obj=None, frames=2, place=(*SPOT, 0), size=0.7):
    """A membrane, with a smooth dent in its last frame."""
    obj = activate(obj or studio.plane())
    ops.add_ripples(medium="MEMBRANE", resolution=64)
    ops.add_touch(frame=frames, location=place, size=size, strength=0.6)
    studio.bake(obj, frames)
    return obj


def in_centimetres():
    bpy.context.scene.unit_settings.scale_length = 0.01
    return studio.plane(200)


# Each is 2 m square. Then come the UVs that it gets, from those of Blender's plane.
LAYOUTS = {
    "plain": (studio.plane, lambda u, v: (u, v)),
    "turned": (studio.plane, lambda u, v: (1 - v, u)),
    "mirrored": (studio.plane, lambda u, v: (1 - u, v)),
    "sheared": (studio.plane, lambda u, v: (0.1 + 0.55 * u + 0.3 * v, 0.1 + 0.8 * v)),
    "another tile": (studio.plane, lambda u, v: (u + 2, v - 1)),
    "unapplied scale": (lambda: scaled((4, 1, 1)), lambda u, v: (u, v)),
    "centimetres": (in_centimetres, lambda u, v: (u, v)),
}


@pytest.mark.parametrize("kind", LAYOUTS)
def test_heights_are_the_displaced_mesh_s_in_its_own_uvs(scene, tmp_path, kind):
    make, change = LAYOUTS[kind]
    obj = with_uv(make(), change)
    metres = scene.unit_settings.scale_length
    dented(obj, place=(*SPOT / metres, 0), size=0.7 / metres)
    before = studio.census()
    done = Export(tmp_path, resolution=128)
    assert studio.census() == before
    assert (done.facts["uv_map"], done.facts["uv_fallback"], done.facts["size"]) == (
        "UVMap",
        None,
        [128, 128],
    )
    places = SPOT + np.random.default_rng(0).uniform(-0.45, 0.45, (40, 2))
    columns, rows = (np.array(change(*(places.T + 1) / 2)) % 1 * 128).astype(int)
    expected = studio.heights_at(obj, places / metres, 2) * metres
    assert expected.min() < -0.1
    assert done.heights()[rows, columns] == pytest.approx(expected, abs=0.012)
    assert np.abs(done.heights(0)).max() < 1e-5 and np.abs(done.normals(0) - (0, 0, 1)).max() < 0.005


def shown_normals(material, output):
    """A render whose colour is the world normal from this socket."""
    tree = material.node_tree
    colour = tree.nodes.new("ShaderNodeVectorMath")
    colour.operation = "ADD"
    colour.inputs[1].default_value = (1, 1, 1)
    tree.links.new(output, colour.inputs[0])
    tree.links.new(colour.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    return studio.render(size=48, samples=4) - 1


@pytest.mark.parametrize("kind", ["turned", "mirrored", "sheared", "sphere", "no UVs"])
def test_blender_s_normal_map_node_recovers_the_displaced_normals(scene, tmp_path, kind):
    if kind == "sphere":
        obj = studio.sphere(1, location=(0, 0, -1), rotation=(1.2, 0.5, 0.3), segments=48, ring_count=24)
        obj.data.shade_smooth()
    elif kind == "no UVs":
        obj = terrain("Grid", 2, 2, 2, lambda x, y: 0)
    else:
        obj = with_uv(studio.plane(), LAYOUTS[kind][1])
    ops.add_ripples(medium="MEMBRANE", resolution=192 if kind == "sphere" else 64)
    ops.add_touch(frame=1, location=(0, 0, 0), size=0.7, strength=0.3)
    studio.bake(obj, 1)
    done = Export(tmp_path, resolution=256)
    view = camera((0, 0, 5), (0, 1e-5, 0)).data
    view.type, view.ortho_scale = "ORTHO", 0.9
    material = obj.material_slots[0].material = paint("Game", (1, 1, 1))
    nodes, links = material.node_tree.nodes, material.node_tree.links
    geometry = nodes.new("ShaderNodeNewGeometry").outputs["Normal"]
    displaced = shown_normals(material, geometry)

    for modifier in list(studio.shown(obj).modifiers)[2:]:
        modifier.show_render = False
    uv, picture, normal = map(nodes.new, ("ShaderNodeUVMap", "ShaderNodeTexImage", "ShaderNodeNormalMap"))
    uv.uv_map = normal.uv_map = done.facts["uv_map"]
    picture.image = bpy.data.images.load(str(tmp_path / done.facts["files"]["normal"][0]))
    picture.image.colorspace_settings.is_data = True
    links.new(uv.outputs[0], picture.inputs[0])
    links.new(picture.outputs[0], normal.inputs["Color"])
    flat = np.linalg.norm(shown_normals(material, geometry) - displaced, axis=2).mean()
    mapped = np.linalg.norm(shown_normals(material, normal.outputs[0]) - displaced, axis=2).mean()
    assert flat > 0.05 and mapped < 0.2 * flat


def test_directx_turns_the_green_over(scene, tmp_path):
    dented(place=(0, 0, 0))
    opengl, directx = Export(tmp_path), Export(tmp_path, "dx", green="DIRECTX")
    # In the picture, a dent's lower wall faces up and its left wall faces right.
    pixels = opengl.pixels("normal", 1)
    assert pixels[38, 32, 1] > 160 and pixels[32, 26, 0] > 160
    assert directx.normals() == pytest.approx(opengl.normals() * (1, -1, 1), abs=0.008)
    assert (opengl.facts["green"], directx.facts["green"]) == ("OPENGL", "DIRECTX")


def test_an_atlas_holds_the_frames_in_reading_order(scene, tmp_path):
    scene.render.fps, scene.render.fps_base = 24, 1.001
    obj = dented(frames=1)
    studio.bake(obj, frame_start=-1, frame_end=16)
    options = {"resolution": 32, "frame_start": 0, "frame_end": 13, "frame_step": 2}
    series, atlas = Export(tmp_path, **options), Export(tmp_path, "book", packing="ATLAS", **options)
    facts = atlas.facts
    assert (facts["frames"], facts["frame_count"], facts["size"]) == ([0, 12], 7, [32, 32])
    assert (facts["columns"], facts["rows"], facts["atlas_size"]) == (3, 3, [96, 96])
    assert facts["frame_rate"] == pytest.approx(11.988, abs=1e-3)
    assert len({series.pixels("height", index).tobytes() for index in range(7)}) == 7
    for name in ("height", "normal"):
        for index in range(7):
            top, left = np.multiply(divmod(index, 3), 32)
            assert (
                atlas.pixels(name, 0)[top : top + 32, left : left + 32] == series.pixels(name, index)
            ).all()


def test_an_atlas_past_the_limit_is_refused_with_a_size_that_fits(scene, tmp_path):
    dented(frames=10)
    with pytest.raises(RuntimeError, match="limit is 16,384") as error:
        ops.export(filepath=str(tmp_path / "new" / "maps"), packing="ATLAS", resolution=8192)
    assert 3500 < int(re.search(r"resolution to (\d+)", str(error.value))[1]) <= 16384 / 4
    assert not list(tmp_path.iterdir())


def overlapping():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2)
    return with_uv(bpy.context.object, lambda u, v: (abs(2 * u - 1), v))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: terrain("Grid", 2, 2, 2, lambda x, y: 0), "has no UVs"),
        (lambda: with_uv(studio.plane(), lambda u, v: (u, 0.5)), "have no area"),
        (lambda: with_uv(studio.plane(), lambda u, v: (4 * u, 4 * v)), "more than one tile"),
        (overlapping, "overlap"),
    ],
)
def test_unusable_uvs_give_way_to_the_chart_s(scene, tmp_path, make, reason):
    obj = dented(make())
    done = Export(tmp_path)
    assert done.facts["uv_map"] == "petrichor_uv" and reason in done.facts["uv_fallback"]
    assert done.heights()[3:-3, 3:-3] == pytest.approx(studio.baked(obj, "height", 2)[3:-3, 3:-3], abs=1e-4)


def test_a_uv_map_can_be_named(scene, tmp_path):
    obj = studio.plane()
    obj.data.uv_layers.new(name="ライト")
    dented(with_uv(obj, lambda u, v: (1 - u, v)))
    own, named = Export(tmp_path), Export(tmp_path, "named", uv_map="ライト")
    assert named.heights() == pytest.approx(own.heights()[:, ::-1], abs=1e-4) and own.heights().min() < -0.1
    assert Export(tmp_path, "chart", uv_map="petrichor_uv").facts["uv_fallback"] is None
    with pytest.raises(RuntimeError, match=r'no UV map "Gone"\. Choose one of "UVMap", "ライト"'):
        Export(tmp_path, uv_map="Gone")


def test_faces_without_the_effect_may_share_its_uvs(scene, tmp_path):
    studio.sphere(0.3, location=(*SPOT, 0.33))
    slab = box("Slab", (0, 0, -0.1), (2, 2, 0.2))
    for corner, loop in zip(slab.data.uv_layers[0].uv, slab.data.loops, strict=True):
        corner.vector = np.array(slab.data.vertices[loop.vertex_index].co.xy) / 2 + 0.5
    ops.add_footprints(resolution=64)
    studio.bake(slab, 1)
    done = Export(tmp_path)
    column, row = ((SPOT + 1) * 32).astype(int)
    assert done.facts["uv_map"] == "UVMap"
    assert done.heights()[[row, 60], [column, 4]] == pytest.approx([0.03, 0.1], abs=0.006)


def test_tracks_on_big_ground_come_from_its_pages(scene, tmp_path):
    posts = {(-12, 7): 0.02, (9, -14): 0.06}
    for place, floor in posts.items():
        box("Post", (*place, floor + 0.5), (1, 1, 1))
    bpy.ops.mesh.primitive_grid_add(size=40)
    ground = bpy.context.object
    ops.add_footprints(ground="CLASSIC", resolution=128)
    studio.bake(ground, 1)
    heights = Export(tmp_path, resolution=200).heights()
    for (x, y), floor in posts.items():
        assert heights[(y + 20) * 5, (x + 20) * 5] == pytest.approx(floor, abs=1e-3)
    assert 2 * 4**2 <= np.count_nonzero(np.abs(heights - 0.1) > 1e-3) <= 2 * 8**2
    own = Export(tmp_path, uv_map="petrichor_uv").heights()
    mesh = studio.shown(ground).evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    for (x, y), floor in posts.items():
        corner = min(mesh.loops, key=lambda loop: math.dist(mesh.vertices[loop.vertex_index].co.xy, (x, y)))
        u, v = mesh.uv_layers["petrichor_uv"].uv[corner.index].vector
        assert own[int(v * len(own)), int(u * own.shape[1])] == pytest.approx(floor, abs=1e-3)
    assert own[0, 0] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("add", ["add_rain_glass", "add_wet_surface"])
def test_rain_s_height_is_its_thickness(scene, tmp_path, add):
    pane = studio.plane(0.04)
    getattr(ops, add)(resolution=96)
    pane.petrichor.rain.drop_scale = 2
    studio.bake(pane, 1)
    done, drops = Export(tmp_path, resolution=90), studio.baked(pane, "drops", 1)[3:-3, 3:-3]
    assert done.facts["height_unit"] == "METRE" and drops[..., 3].max() > 0.5
    assert done.heights() * 1000 == pytest.approx(drops[..., 3].clip(0), abs=0.01)
    inside = drops[..., 3] > 0.4 * drops[..., 3].max()
    slopes = np.dstack(np.gradient(drops[..., 3].clip(0) / 1000, 0.04 / 90)[::-1])
    assert np.abs(done.normals() - normals_of(slopes))[1:-1, 1:-1].max() < 0.01
    # The bake's own slope is that of an ideal cap, so the two agree only broadly.
    assert np.corrcoef(slopes[inside].ravel(), drops[inside][:, :2].ravel())[0, 1] > 0.9


def test_water_is_averaged_when_it_is_made_smaller(scene, tmp_path):
    pond = studio.plane(0.3)
    ops.add_ripples(resolution=70)
    pond.petrichor.ripples.rain = 30
    studio.bake(pond, 3)
    blocks = studio.baked(pond, "height", 3)[3:-3, 3:-3].reshape(16, 4, 16, 4).mean((1, 3))
    assert np.abs(Export(tmp_path, resolution=16).heights() - blocks).max() < 0.01 * np.abs(blocks).max()


@pytest.mark.parametrize("classic", [False, True])
def test_a_screen_ripple_covers_the_picture(scene, tmp_path, classic):
    scene.render.resolution_x, scene.render.resolution_y = 200, 100
    ops.add_screen_ripple(resolution=70, classic=classic)
    ops.add_touch(frame=1, location=(0.3, 0.6, 0), size=0.2)
    studio.bake(bpy.context.object, 2)
    done, ripple = Export(tmp_path), studio.baked(bpy.context.object, "ripple", 2)
    assert (done.facts["size"], done.facts["uv_map"], done.facts["height_unit"]) == (
        [64, 32],
        None,
        "PICTURE",
    )
    slopes = np.dstack(np.gradient(done.heights(), 1 / 64)[::-1])
    assert np.abs(slopes - ripple[..., :2])[1:-1, 1:-1].max() < 0.01 * np.abs(ripple[..., :2]).max()
    assert np.abs(done.normals() - normals_of(ripple[..., :2]))[1:-1, 1:-1].max() < 0.01


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_export_replaces_its_own_files_and_no_others(scene, tmp_path):
    dented(frames=4)
    folder = tmp_path / "game"
    Export(folder)
    (tmp_path / "outside.png").write_bytes((folder / "maps_height_0002.png").read_bytes())
    facts = json.loads((folder / "maps.json").read_text())
    facts["checksums"]["../outside.png"] = facts["checksums"]["maps_height_0002.png"]
    (folder / "maps.json").write_text(json.dumps(facts))
    (folder / "maps_normal_0003.png").write_text("painted over")
    Export(folder, frame_end=2)
    assert len(contents(folder)) == 6 and (folder / "maps_normal_0003.png").read_text() == "painted over"
    assert (tmp_path / "outside.png").exists()

    (folder / "level.json").write_text("[]")
    before = contents(folder)
    for name, blocking in (("maps", "maps_normal_0003.png"), ("level", "level.json")):
        with pytest.raises(RuntimeError, match=f'{blocking}" is in the way'):
            Export(folder, name)
    assert contents(folder) == before


@pytest.mark.parametrize("damage", ["deleted", "cut short"])
def test_a_damaged_bake_is_named_and_the_last_export_kept(scene, tmp_path, damage):
    path = studio.folder_of(dented(frames=3)) / "height_0003.exr"
    Export(tmp_path)
    before, whole = contents(tmp_path), path.read_bytes()
    path.unlink()
    if damage == "cut short":
        path.write_bytes(whole[:-200])
    with pytest.raises(RuntimeError, match=r"Frame 3 .* Bake it again"):
        Export(tmp_path)
    assert contents(tmp_path) == before


def test_bad_input_gets_one_clear_error(scene, tmp_path):
    obj = dented()
    (tmp_path / "file").write_text("")
    cases = {
        "not saved": {},
        "Choose from those baked, 1 to 2": {"filepath": str(tmp_path), "frame_end": 3},
        "Or export elsewhere": {"filepath": str(tmp_path / "file" / "maps.json")},
    }
    for message, options in cases.items():
        with pytest.raises(RuntimeError, match=message) as error:
            ops.export(**options)
        assert "Traceback" not in str(error.value)
    studio.shown(obj).modifiers.clear()
    with pytest.raises(RuntimeError, match="Bake it again"):
        Export(tmp_path)
    ops.free_bake()
    with pytest.raises(RuntimeError, match="Bake first"):
        Export(tmp_path)
    assert list(contents(tmp_path)) == ["file"]


def test_with_no_arguments_it_goes_beside_the_file_under_a_safe_name(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    dented().name = "../鏡 #1"
    assert ops.export() == {"FINISHED"}
    names = sorted(contents(tmp_path / "petrichor_export"))
    assert names[:2] == ["鏡_1.json", "鏡_1_height_0000.png"] and len(names) == 5


def test_files_and_objects_do_not_take_each_other_s_default_export(scene, tmp_path):
    def exported():
        ops.export()
        facts = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("*/*.json")}
        return {name: (each["blend_file"], each["object"]) for name, each in facts.items() if name[0] != "."}

    obj = dented()
    obj.name = "Wet ground"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "day.blend"))
    exported()
    first = contents(tmp_path / "petrichor_export")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "night.blend"))
    exported()
    obj.name = "Wet.ground"
    assert (
        exported()
        == exported()
        == {
            "Wet_ground.json": ("day.blend", "Wet ground"),
            "night_Wet_ground.json": ("night.blend", "Wet ground"),
            "night_Wet_ground_2.json": ("night.blend", "Wet.ground"),
        }
    )
    assert first.items() <= contents(tmp_path / "petrichor_export").items()


def test_maps_are_written_where_others_have_the_folder_s_own_rights(scene, tmp_path):
    """On Windows a file keeps the rights of the folder that it was made in."""
    (tmp_path / "usual").mkdir()
    with delivery.delivering(tmp_path / "maps.json", [], {}) as staging:
        assert staging.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to move an open file")
def test_a_map_that_another_program_holds_is_waited_for_and_then_named(scene, tmp_path):
    dented(frames=3)
    Export(tmp_path)
    before = contents(tmp_path)
    with (tmp_path / "maps_normal_0001.png").open("rb") as held:
        with pytest.raises(RuntimeError, match=r"Another program has .*maps_normal_0001"):
            Export(tmp_path, frame_end=2)
        assert contents(tmp_path) == before
        threading.Timer(0.2, held.close).start()
        disk.retry((tmp_path / "maps_normal_0001.png").unlink)
    assert len(contents(tmp_path)) == len(before) - 1


@pytest.mark.parametrize("size", [2, 40])
def test_the_other_maps_are_exported_with_their_ranges(scene, tmp_path, size):
    studio.key(box("Post", (0, 0, 0), (size / 4, size / 4, 1)), "location", {1: (0, 0, 0.55), 2: (0, 0, 90)})
    ground = studio.plane(size)
    ops.add_footprints(ground="CLASSIC", resolution=32)
    studio.bake(ground, 13)
    facts = Export(tmp_path, frame_start=13, resolution=32).facts
    for name, middle in (("compaction", 0.5), ("age", 0.5)):
        values = studio.read(tmp_path / facts["files"][name][0])[..., 0] * facts[f"{name}_range"][1]
        assert (values[16, 16], values[2, 2]) == pytest.approx((middle, 0), abs=0.02)


def test_an_export_that_is_stopped_writes_nothing(scene, tmp_path):
    ops.add_footprints(resolution=32)
    studio.bake(bpy.context.object, 6)
    options = job.Options(str(tmp_path / "a.json"), range(1, 7), False, False, 0, "")
    with contextlib.closing(job.export(bpy.context, studio.effect(bpy.context.object), options)) as steps:
        assert next(share for share in steps if share > 0.5) < 1 and list(tmp_path.rglob("*.png"))
    assert not list(tmp_path.iterdir())
