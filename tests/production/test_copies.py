"""Through saves, copies and odd names, a bake is never lost and never another's. Renders are the judge."""

import shutil

import bpy
import pytest

import studio
from bl_ext.user_default.petrichor.addon.blender import records
from stage import activate
from subjects import EVERY, ON_MESHES, SCREEN, SNOW, WATER, apart, clean, crossed, each, look_down, new_file

ops = bpy.ops.petrichor
clean_picture = clean(lambda subject, y=0.0: (crossed(subject, y=y), subject.picture(3))[1])


def save(path, **options):
    path.parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
    return path


def reopened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return activate(next(obj for obj in bpy.data.objects if records.get_records(obj)))


def shows(subject, expected):
    return apart(subject.picture(3), expected) < 1e-3


@each(EVERY)
def test_bake_unsaved_then_save_then_save_as_then_move(subject, tmp_path):
    expected = clean_picture(subject)
    crossed(subject)
    first, second = save(tmp_path / "a" / "shot.blend"), save(tmp_path / "b" / "take 2.blend")
    reopened(first)
    assert shows(subject, expected)
    ops.free_bake()
    save(first)
    assert not list(first.parent.rglob("*.exr"))
    shutil.move(second.parent, tmp_path / "c")
    reopened(tmp_path / "c" / second.name)
    assert shows(subject, expected)


@each(EVERY)
def test_two_unsaved_files_with_a_plane_each(subject, tmp_path):
    expected = {y: clean_picture(subject, y) for y in (0.0, 0.5)}
    for y in expected:
        new_file()
        crossed(subject, y=y)
        save(tmp_path / f"{y}.blend")
    for y in expected:
        reopened(tmp_path / f"{y}.blend")
        assert shows(subject, expected[y])


@each(EVERY)
def test_any_name_works_and_stays_inside_the_cache(subject, tmp_path):
    expected, project = clean_picture(subject), tmp_path / "雨 の#日"
    file = save(project / "窓 1.blend")
    surface = crossed(subject)
    surface.name = "../../池 #{a}%d"
    assert shows(subject, expected)
    old = studio.folder_of(surface)
    studio.bake(surface, frame_start=1, frame_end=3)
    assert studio.folder_of(surface).parents[1] == project / "petrichor_cache" and not old.exists()
    save(file)
    reopened(file)
    assert shows(subject, expected)
    assert {path.parent for path in tmp_path.rglob("*.exr")} == {studio.folder_of(bpy.context.object)}


@each(ON_MESHES)
@pytest.mark.parametrize("freed", ["copy", "original"])
def test_a_duplicate_and_its_original_part_ways(subject, freed):
    expected, other = clean_picture(subject), clean_picture(subject, 0.5)
    original = crossed(subject)
    bpy.ops.object.duplicate()
    pair = [original, bpy.context.object]
    kept, changed = pair if freed == "copy" else pair[::-1]

    def alone(obj):
        for each_one in pair:
            each_one.hide_render = each_one != obj

    alone(kept)
    activate(changed)
    ops.free_bake()
    assert shows(subject, expected)
    studio.key(bpy.data.objects["Ball"], "location", {1: (-0.75, 0.5, 0.1), 3: (0.75, 0.5, 0.1)})
    studio.bake(changed, 3)
    assert shows(subject, expected)
    alone(changed)
    assert shows(subject, other)
    ops.remove()
    alone(kept)
    assert shows(subject, expected)


@each([SNOW, WATER])
def test_the_original_keeps_the_group_that_the_artist_s_materials_use(scene, subject):
    def group_of(obj):
        return obj.petrichor.footprints.tracks_group or obj.petrichor.ripples.caustics_group

    def images_in(tree):
        return {node.image for node in tree.nodes if node.type == "TEX_IMAGE"}

    original = subject.add(**{"caustics": True} if subject is WATER else {})
    studio.bake(original, 1)
    group = group_of(original)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    for obj in (original, twin):
        studio.bake(obj, 2)
        assert group_of(original) == group != group_of(twin)
        for owner in (original, twin):
            assert images_in(group_of(owner)) <= {
                image for entry in owner.petrichor.effects[-1].maps for image in entry.images
            }


def test_a_duplicated_screen_ripple_does_not_take_the_compositor_s_bake():
    expected, other = clean_picture(SCREEN), clean_picture(SCREEN, 0.5)
    original = crossed(SCREEN)
    for operator in (ops.free_bake, ops.remove):
        activate(original)
        bpy.ops.object.duplicate()
        operator()
        assert shows(SCREEN, expected)
    activate(original)
    bpy.ops.object.duplicate()
    studio.key(bpy.data.objects["Ball"], "location", {1: (-0.75, 0.5, 0.1), 3: (0.75, 0.5, 0.1)})
    studio.bake(original, 3)
    assert shows(SCREEN, other)


@each(EVERY)
@pytest.mark.parametrize("link", [False, True], ids=["append", "link"])
def test_another_file_shows_the_bake_and_cannot_delete_it(subject, link, tmp_path):
    expected = clean_picture(subject)
    name = crossed(subject).name
    library = save(tmp_path / "assets" / "set.blend")
    files = {path: path.read_bytes() for path in library.parent.rglob("*.exr")}
    new_file().name = "Shot"
    shot = save(tmp_path / "shots" / "shot.blend")
    # A screen ripple lives in a scene's compositor, so its scene is what is brought in.
    kind, block = ("Scene", "Scene") if subject is SCREEN else ("Object", name)
    (bpy.ops.wm.link if link else bpy.ops.wm.append)(directory=f"{library}/{kind}/", filename=block)
    if subject is SCREEN:
        bpy.context.window.scene = bpy.data.scenes["Scene"]
    else:
        look_down()
    save(shot)
    reopened(shot)
    assert shows(subject, expected)
    if link:
        for operator in (ops.bake, ops.free_bake):
            with pytest.raises(RuntimeError, match="linked from another file"):
                operator()
        assert shows(subject, expected)
    else:
        studio.bake(bpy.context.object, 2)
        assert studio.folder_of(bpy.context.object).is_relative_to(shot.parent)
        ops.free_bake()
    assert {path: path.read_bytes() for path in library.parent.rglob("*.exr")} == files


@pytest.mark.skipif(not bpy.app.binary_path, reason="the wheel ships no translations")
@each(EVERY)
def test_a_japanese_interface_gives_the_same_picture(subject):
    expected, view = clean_picture(subject), bpy.context.preferences.view
    language, view.language = view.language, "ja_JP"
    try:
        assert view.use_translate_new_dataname
        crossed(subject)
        assert shows(subject, expected)
        assert ops.remove() == {"FINISHED"}
    finally:
        view.language = language
