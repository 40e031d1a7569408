"""Renders the pictures of the README and the manual from the demo scenes, into docs/pictures/.

python3 scripts/gallery.py [PICTURE ...]
"""

import importlib
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import build
import environment

if TYPE_CHECKING:
    from PIL.Image import Image

_WIDTH = 960
_ANIMATED = {
    "street": range(18, 37, 2),
    "walk": range(632, 658, 2),
    "lake": range(74, 97, 2),
    "shop_window": range(2, 25, 2),
}
_STILLS = ("night", "snowfall", "winter_wood", "mud_road", "wade", "windscreen", "puddle", "glasses")


def _render(frame: int, scratch: Path) -> "Image":
    from PIL import Image

    import stage

    stage.render(frame, scratch / "frame.png")
    return Image.open(scratch / "frame.png").convert("RGB")


def _render_shot(name: str, scratch: Path, path: Path) -> None:
    import stage

    stage.begin(scratch / f"{name}.blend")
    still = importlib.import_module(f"scenes.{name}").make()
    frames = _ANIMATED.get(name, range(still, still + 1))
    stage.bake()
    stage.finish(still, "CYCLES", _WIDTH, 8 if name in _ANIMATED else 16)
    stage.context.scene.render.use_persistent_data = True
    first, *rest = (_render(frame, scratch) for frame in frames)
    milliseconds = round(1000 * frames.step / stage.context.scene.render.fps)
    first.save(path, quality=85, save_all=bool(rest), append_images=rest, duration=milliseconds, loop=0)


def _render_setting(name: str, scratch: Path, path: Path) -> None:
    """Its values side by side, each with a caption."""
    from PIL import Image, ImageDraw

    import comparisons
    import stage

    make, values = comparisons.SETTINGS[name]
    width = _WIDTH // len(values)
    strip = Image.new("RGB", (_WIDTH, width * 9 // 16))
    for index, (caption, value) in enumerate(values.items()):
        stage.begin(scratch / f"{name}.blend")
        frame = make(value)
        stage.finish(frame, "CYCLES", width, 16)
        strip.paste(_render(frame, scratch), (index * width, 0))
        ImageDraw.Draw(strip).text(
            (index * width + 8, 6), caption, font_size=16, stroke_width=2, stroke_fill="black"
        )
    strip.save(path, quality=88)


if __name__ == "__main__":
    environment.enter()
    temporary = Path(tempfile.mkdtemp())
    build.install(build.build(temporary))
    import comparisons

    known = [*_ANIMATED, *_STILLS, *comparisons.SETTINGS]
    names = environment.arguments() or known
    if set(names) - set(known):
        sys.exit(f"Choose from {', '.join(known)}")
    for each in names:
        render = _render_setting if each in comparisons.SETTINGS else _render_shot
        render(each, temporary, environment.ROOT / "docs" / "pictures" / f"{each}.webp")
    environment.leave(0)
