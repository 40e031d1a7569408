"""Exports, read back with Pillow and set against the displaced mesh, the bake and Blender's own shading."""

import math
import re

import bpy
import numpy as np
import pytest

import studio
from exports import SPOT, Export, dented
from grounds import scaled, with_uv
from stage import box, camera, paint, terrain

ops = bpy.ops.petrichor


def normals_of(slopes):
    tilted = np.dstack([-slopes, np.ones(slopes.shape[:2])])
    return tilted / np.linalg.norm(tilted, axis=2, keepdims=True)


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
