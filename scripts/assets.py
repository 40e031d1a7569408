"""Makes an asset library of the main shots and the materials, in out/assets/.

python3 scripts/assets.py [NAME ...] [--out FOLDER]

It needs no GPU. Make it with Python 3.11, whose Blender is 4.5, so that every version can open it.
"""

import argparse
import importlib
import tempfile
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

import build
import environment

if TYPE_CHECKING:
    from bpy.types import ID, Material

# By the name of the demo scene, whose picture in the manual is the preview.
SHOTS = {
    "street": "Rainy Street",
    "snowfall": "Snowy Street",
    "mud_road": "Muddy Road",
    "shop_window": "Shop Window",
    "walk": "Walk in Snow",
    "lake": "Lake",
    "wade": "River Bank",
    "glasses": "Glasses",
}
MATERIALS = ("Snow", "Sand", "Mud", "Water", "Rippling Mirror", "Curvature Lens")
# Their ids are the same in every release, so that a new library can replace the old.
_CATALOGS = {
    path: uuid.uuid5(uuid.NAMESPACE_OID, path)
    for path in ("Petrichor", "Petrichor/Shots", "Petrichor/Materials")
}
_PREVIEW = 256  # pixels


def _mark(asset: "ID", catalog: str, description: str, picture: Path) -> None:
    import numpy as np
    from PIL import Image, ImageOps

    asset.asset_mark()
    assert asset.asset_data
    asset.asset_data.catalog_id, asset.asset_data.description = (
        str(_CATALOGS[f"Petrichor/{catalog}"]),
        description,
    )
    asset.asset_data.author = "Petrichor"
    with Image.open(picture) as frames:
        frames.seek(getattr(frames, "n_frames", 1) - 1)
        square = ImageOps.fit(frames.convert("RGBA"), (_PREVIEW, _PREVIEW))
    preview = asset.preview_ensure()
    assert preview
    preview.image_size = square.size
    preview.image_pixels_float.foreach_set(np.asarray(square, np.float32)[::-1].ravel() / 255)  # type: ignore[arg-type]


def _make_shot(name: str, folder: Path) -> None:
    """A shot is not baked, which keeps the library small."""
    import stage

    stage.begin(folder / f"{SHOTS[name]}.blend")
    module = importlib.import_module(f"scenes.{name}")
    frame, scene = module.make(), stage.context.scene
    scene.name = SHOTS[name]
    whole = stage.data.collections.new(SHOTS[name])
    for obj in list(scene.collection.objects):
        whole.objects.link(obj)
        scene.collection.objects.unlink(obj)
    scene.collection.children.link(whole)
    # A collection cannot carry the weather, whose settings are the scene's.
    has_weather = any(obj.petrichor.effect == "WEATHER" for obj in scene.objects)
    picture = environment.ROOT / "docs" / "pictures" / f"{name}.webp"
    _mark(scene if has_weather else whole, "Shots", str(module.__doc__).rstrip("."), picture)
    stage.finish(frame, "CYCLES", 1920, 64)


def material_of(name: str) -> "tuple[Material, str]":
    """One that needs no maps, and so suits any mesh; and what it is."""
    import stage

    group = importlib.import_module(f"{build.MODULE}.addon.nodes.group").DEFINED[name]
    material = stage.paint(name, (0.8, 0.8, 0.8))
    tree, plain = stage.get_tree(material), stage.node(material, "BSDF_PRINCIPLED")
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree, node.location = group(), plain.location  # type: ignore[attr-defined]
    tree.nodes.remove(plain)
    tree.links.new(node.outputs[0], stage.node(material, "OUTPUT_MATERIAL").inputs["Surface"])
    if group.refracts:
        importlib.import_module(f"{build.MODULE}.addon.nodes.refraction").prepare_material(material)
    return material, group.description


def _make_material(name: str, folder: Path, scratch: Path) -> None:
    import stage

    stage.begin(folder / f"{name}.blend")
    material, description = material_of(name)
    stage.surroundings("courtyard", turn=60, strength=0.7)
    stage.sun(30, -60, 3)
    stage.camera((0, -0.9, 0.3), (0, 0, 0), 50)
    stage.ball("Ball", (0, 0, 0), 0.16, material)
    stage.finish(1, "CYCLES", _PREVIEW * 16 // 9, 12)
    stage.render(1, scratch / "preview.png")
    _mark(material, "Materials", description, scratch / "preview.png")
    stage.context.scene.render.filepath = "//"
    stage.ops.wm.save_mainfile(compress=True)


def make(names: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = [f"{key}:{path}:{path.replace('/', '-')}" for path, key in _CATALOGS.items()]
    (folder / "blender_assets.cats.txt").write_text("\n".join(["VERSION 1", *lines, ""]))
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            if name in SHOTS:
                _make_shot(name, folder)
            else:
                _make_material(name, folder, Path(scratch))


if __name__ == "__main__":
    known = [*SHOTS, *MATERIALS]
    parser = argparse.ArgumentParser(description="Makes Petrichor's asset library.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}. Without one, all")
    parser.add_argument("--out", type=Path, default=environment.ROOT / "out" / "assets")
    options = parser.parse_args()
    for unknown in set(options.names) - set(known):
        parser.error(f"there is no asset {unknown}; choose from {', '.join(known)}")
    environment.enter()
    build.install(build.build(Path(tempfile.mkdtemp())))
    make(options.names or known, options.out.resolve())
    print(f"Add {options.out} under Preferences > File Paths > Asset Libraries")
    environment.leave(0)
