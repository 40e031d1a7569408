"""Renders the pictures of the README and the manual from the demo scenes, into docs/pictures/.

python3 scripts/gallery.py [SCENE ...]
"""

import importlib
import sys
import tempfile
from pathlib import Path

import build
import environment

# For a moving picture: its frames, and the milliseconds that each is shown. The others are stills.
_MOVING = {
    "window": (range(1, 37), 42),
    "wake": (range(21, 49), 83),
    "snow": (range(20, 61, 2), 83),
    "magnifier": (range(8, 48, 2), 83),
}
_STILLS = ("windscreen", "puddle", "mud", "glasses")


def _make(name: str, scratch: Path, folder: Path) -> None:
    from PIL import Image

    import stage

    stage.begin(scratch / f"{name}.blend")
    own = importlib.import_module(f"scenes.{name}").make()
    frames, duration = _MOVING.get(name, ([own], 0))
    stage.finish(own, "CYCLES", *((480, 16) if duration else (960, 32)))
    stage.context.scene.render.use_persistent_data = True
    pictures = []
    for frame in frames:
        stage.render(frame, scratch / "frame.png")
        pictures.append(Image.open(scratch / "frame.png").convert("RGB"))
    moving = {"save_all": True, "append_images": pictures[1:], "duration": duration, "loop": 0}
    pictures[0].save(folder / f"{name}.webp", quality=82, **(moving if duration else {}))


if __name__ == "__main__":
    names = environment.arguments() or [*_MOVING, *_STILLS]
    if set(names) - {*_MOVING, *_STILLS}:
        sys.exit(f"Choose from {', '.join([*_MOVING, *_STILLS])}")
    environment.enter()
    temporary, pictures_folder = Path(tempfile.mkdtemp()), environment.ROOT / "docs" / "pictures"
    pictures_folder.mkdir(exist_ok=True)
    build.install(build.build(temporary))
    for each in names:
        _make(each, temporary, pictures_folder)
    environment.leave(0)
