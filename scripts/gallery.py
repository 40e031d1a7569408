"""Renders the pictures of the README and the manual from the demo scenes, into docs/pictures/.

python3 scripts/gallery.py [SCENE ...]
"""

import importlib
import sys
import tempfile
from pathlib import Path

import build
import environment

# For an animation: its frames, and the milliseconds that each is shown. The others are stills.
_ANIMATED = {
    "window": (range(1, 37), 42),
    "wake": (range(21, 49), 83),
    "snow": (range(20, 61, 2), 83),
    "magnifier": (range(8, 48, 2), 83),
}
_STILLS = ("street", "snowfall", "windscreen", "lake", "puddle", "mud", "glasses")


def _render_picture(name: str, scratch: Path, folder: Path) -> None:
    from PIL import Image

    import stage

    stage.begin(scratch / f"{name}.blend")
    still_frame = importlib.import_module(f"scenes.{name}").make()
    stage.bake()
    frames, duration = _ANIMATED.get(name, ([still_frame], 0))
    stage.finish(still_frame, "CYCLES", *((480, 16) if duration else (960, 32)))
    stage.context.scene.render.use_persistent_data = True
    pictures = []
    for frame in frames:
        stage.render(frame, scratch / "frame.png")
        pictures.append(Image.open(scratch / "frame.png").convert("RGB"))
    animation = {"save_all": True, "append_images": pictures[1:], "duration": duration, "loop": 0}
    pictures[0].save(folder / f"{name}.webp", quality=82, **(animation if duration else {}))


if __name__ == "__main__":
    names = environment.arguments() or [*_ANIMATED, *_STILLS]
    if set(names) - {*_ANIMATED, *_STILLS}:
        sys.exit(f"Choose from {', '.join([*_ANIMATED, *_STILLS])}")
    environment.enter()
    temporary, pictures_folder = Path(tempfile.mkdtemp()), environment.ROOT / "docs" / "pictures"
    pictures_folder.mkdir(exist_ok=True)
    build.install(build.build(temporary))
    for each in names:
        _render_picture(each, temporary, pictures_folder)
    environment.leave(0)
