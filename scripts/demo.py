"""Builds and installs the extension, then makes, bakes and renders the demo scenes into out/.

python3 scripts/demo.py [SCENE ...] [--engine EEVEE] [--frames 10 20] [--width 1280] [--samples 64]
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # Blender's executable does not do this for a script.

import build
import environment

SCENES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "scenes")])]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Makes, bakes and renders Petrichor's demo scenes.")
    parser.add_argument(
        "scenes", nargs="*", default=["window"], metavar="SCENE", help=f"of {', '.join(SCENES)}; or all"
    )
    parser.add_argument("--engine", choices=["CYCLES", "EEVEE"], default="CYCLES")
    parser.add_argument("--frames", type=int, nargs="+", help="frames to render, if not each scene's own")
    parser.add_argument("--width", type=int, default=640, help="in pixels")
    parser.add_argument("--samples", type=int, default=12)
    parser.add_argument("--out", type=Path, default=environment.ROOT / "out")
    options = parser.parse_args(environment.arguments())
    for name in set(options.scenes) - {*SCENES, "all"}:
        parser.error(f"there is no scene {name}; choose from {', '.join(SCENES)}")
    return options


def _run(name: str, options: argparse.Namespace) -> None:
    import stage

    out = options.out.resolve()
    stage.begin(out / f"{name}.blend")
    frame = importlib.import_module(f"scenes.{name}").make()
    stage.bake()
    stage.finish(frame, options.engine, options.width, options.samples)
    for each in options.frames or [frame]:
        stage.render(each, out / (f"{name}_{each:04d}.png" if options.frames else f"{name}.png"))


def main() -> None:
    options = _options()
    environment.enter()
    build.install(build.build(Path(tempfile.mkdtemp())))
    names = SCENES if "all" in options.scenes else options.scenes
    for index, name in enumerate(names, 1):
        print(f"[{index}/{len(names)}] {name}", flush=True)
        began = time.monotonic()
        try:
            _run(name, options)
        except (RuntimeError, OSError) as error:  # An operator's report arrives as a RuntimeError.
            print(error, file=sys.stderr)
            environment.leave(1)
        print(f"      done in {time.monotonic() - began:.0f} s", flush=True)
    print(f"The .blend files and renders are in {options.out}")
    environment.leave(0)


if __name__ == "__main__":
    main()
