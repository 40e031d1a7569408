"""Records this version for later ones to be tested against: files with every effect, and the public names.

python3 tests/released/record.py    (with the oldest Blender that is supported, and then with the newest)
"""

import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).parent


def public_names():
    import bpy

    from bl_ext.user_default.petrichor.addon.nodes import group
    from bl_ext.user_default.petrichor.addon.ui import cli

    def members(path, rna):
        for prop in rna.properties:
            if prop.is_runtime and prop.identifier not in {"record", "effects"}:
                name = f"{path}.{prop.identifier}"
                yield f"{name} {prop.type}"
                yield from (f"{name}={item.identifier}" for item in getattr(prop, "enum_items", ()))
                if getattr(prop, "fixed_type", None) and prop.fixed_type.identifier.startswith("Petrichor"):
                    yield from members(name, prop.fixed_type)

    for owner in (bpy.types.Object, bpy.types.Scene):
        yield from members(owner.__name__, owner.bl_rna.properties["petrichor"].fixed_type)
    for name in dir(bpy.ops.petrichor):
        yield f"ops.{name}"
        yield from members(f"ops.{name}", getattr(bpy.ops.petrichor, name).get_rna_type())
    for name, each in group.DEFINED.items():
        for way, sockets in (("inputs", each.inputs), ("outputs", each.outputs)):
            yield from (f"{name}.{way}.{socket.name} {socket.kind}" for socket in sockets)
    for action in cli.parser()._actions:
        yield from (f"cli {word}" for word in (*action.option_strings, *(action.choices or ())))


def make_file(folder):
    import bpy

    import effects
    import stage

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    for index, name in enumerate(("rain", "sand", "water", "membrane", "screen")):
        obj = effects.make(name, 32, last=3)
        obj.name, ball = name, bpy.data.objects["Ball"]
        ball.name = f"Ball on {name}"
        obj.location.x = ball.delta_location.x = 0.12 * (index - 2)
        bpy.ops.petrichor.add_touch(
            frame=2, location=(*obj.location[:2], 0) if name != "screen" else (0.5, 0.5, 0)
        )
    bpy.context.scene.cursor.location = 0.24, 0, 0.03
    bpy.ops.petrichor.add_lens(sphere=8, new_object=True)
    stage.sky((0.5, 0.7, 1), 0.5)
    stage.sun(20, 60, 3)
    stage.camera((0, -0.4, 0.5), (0, 0, 0), 36)
    store(folder / "shot.blend", folder / "frame_3.exr")


def make_outdoors(folder, kind):
    """What only large surfaces store: pages, a lake's windows, an atlas of drops, and the weather."""
    import bpy

    import stage
    import studio

    ops = bpy.ops.petrichor
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 3
    stage.sky((0.5, 0.7, 1), 0.5)
    stage.sun(20, 60, 3)
    stage.camera((0, -1.6, 1.2), (0, 0, 0), 30)
    for x in (-0.5, 0.5):
        ball = studio.sphere(0.15, segments=12, ring_count=6)
        studio.key(ball, "location", {1: (x, -0.4, 0.1), 3: (x, 0.2, 0.1)})
    studio.plane(6, location=(-3, 0, 0)).name = "Ground"
    ops.add_footprints(resolution=256, ground="SNOW" if kind == "SNOW" else "MUD", replace_material=True)
    if kind == "RAIN":
        studio.plane(10, location=(5, 0, 0)).name = "Lake"
        ops.add_ripples(resolution=64, medium="WATER")
        stage.activate(stage.box("Crate", (0.7, 0.7, 0), (0.3, 0.3, 0.2)))
        ops.add_float()
        ops.add_wet_surface(resolution=32)
        stage.activate(stage.box("Pane", (-0.9, 0.8, 0.8), (1.5, 0.006, 1.5)))
        ops.add_rain_glass(resolution=64)
        ops.add_camera_rain(resolution=32)
    ops.add_weather(kind=kind, rate=0.5, resolution=64)
    store(folder / f"{kind.lower()}.blend", picture_in(folder))


def picture_in(folder):
    """Each series of Blender has its own, as 5.0 changed the Voronoi Texture, and with it foam's lace."""
    import bpy

    return folder / f"blender_{bpy.app.version[0]}.exr"


def render(picture):
    import bpy

    import studio

    bpy.context.scene.render.use_stamp_filename = False
    assert studio.render(size=48, samples=32).min() > 0, "A shader that Cycles cannot compile is black"
    bpy.data.images["Render Result"].save_render(str(picture))


def add_pictures(release):
    import bpy

    for file in release.glob("*/*.blend"):
        if picture_in(file.parent).exists():
            sys.exit(f"{release.name} is recorded already. Raise the version in blender_manifest.toml first")
        copy = shutil.copytree(file.parent, Path(tempfile.mkdtemp()) / "project")
        bpy.ops.wm.open_mainfile(filepath=str(copy / file.name))
        render(picture_in(file.parent))


def record(release):
    made = Path(tempfile.mkdtemp())
    make_file(made)
    for kind in ("RAIN", "SNOW"):
        (made / kind.lower()).mkdir()
        make_outdoors(made / kind.lower(), kind)
    (made / "names.json").write_text(json.dumps(sorted(public_names()), indent=0), encoding="utf-8")
    for index in made.rglob(".petrichor-index.json"):  # A claim names this machine, and ends with this run.
        index.write_text(json.dumps(json.loads(index.read_bytes()) | {"claims": {}}), encoding="utf-8")
    shutil.copytree(made, release)


def store(file, picture):
    import bpy

    bpy.ops.petrichor.bake_all()
    bpy.context.scene.frame_set(3)
    render(picture)
    # Blender stores what a shorter path leaves behind.
    bpy.context.scene.render.filepath = "//" + "frame" * 30
    for space in (space for screen in bpy.data.screens for area in screen.areas for space in area.spaces):
        if space.type == "FILE_BROWSER" and space.params:
            space.params.directory = b"//petrichor_cache/shot/"
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=True)


if __name__ == "__main__":
    sys.path[:0] = [str(HERE.parents[1] / "scripts"), str(HERE.parent / "helpers")]
    import build
    import environment

    environment.enter()
    version = tomllib.loads((environment.ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))[
        "version"
    ]
    build.install(build.build(Path(tempfile.mkdtemp())))
    (add_pictures if (HERE / version).exists() else record)(HERE / version)
    environment.leave(0)
