"""Bakes the same scenes with Petrichor and with Dynamic Paint, and prints what each took.

python3 scripts/bench.py                       every group but `software`
python3 scripts/bench.py software              groups by name
python3 scripts/bench.py bake:water:1024:48    or cases, as HOW:SCENE:RESOLUTION:FRAMES

HOW is bake, preview, click, operators, read, check, life or idle for Petrichor, and paint or vertex for
Dynamic Paint. It may also be cycles or eevee, with the samples in place of the frames. It needs Linux.
SCENE is water, membrane, sand, snow, mud, dent, rain, wet, shop, window, street, night, snowfall,
lake-WIDTH, journey-METRES, terrain-FACES, crowd-BODIES, dense-TRIANGLES,
plots-SURFACES, props-OBJECTS, town-BUILDINGS, forest-TREES, meadow-TUFTS,
local-PROPS, linked-PROPS or set-PROPS.
A case may also be shot:DEMO:0:FRAMES, with a scene of demo.py. With 0 frames it has its own length.
Or it may be wood:TREES:0:FRAMES, for snow on a wood.
"""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import cast

import demo
import environment

GROUPS = {
    "peer": [f"{how}:{scene}:2048:24" for scene in ("water", "sand", "snow") for how in ("paint", "bake")],
    "shots": [
        f"shot:{name}:0:0" for name in ("mud_road", "street", "night", "snowfall", "lake", "wade", "walk")
    ],
    "operators": [
        f"operators:{scene}:1024:48" for scene in ("water", "lake-200", "sand", "meadow-1000", "rain")
    ],
    "sizes": [
        f"bake:{scene}:{size}:24" for scene in ("water", "rain", "sand", "membrane") for size in (2048, 4096)
    ],
    "live": [f"preview:{scene}:1024:24" for scene in ("water", "snow", "window")],
    "click": ["click:window:1024:1"],
    "vertex": ["vertex:dent:512:24", "bake:dent:512:24"],
    "bodies": [f"bake:crowd-{count}:1024:6" for count in (10, 100, 1000)],
    "triangles": [f"bake:dense-{count}:1024:6" for count in (10_000, 100_000, 1_000_000)],
    "frames": [f"bake:{scene}:256:{count}" for scene in ("water", "dent", "window") for count in (250, 2500)],
    "scene": ["read:plots-1:64:12", "read:plots-16:64:12", "check:props-5000:64:2"],
    "weather": [
        *(f"click:{scene}:1024:250" for scene in ("street", "snowfall", "town-2000", "forest-10000")),
        *(f"bake:{scene}:1024:250" for scene in ("street", "town-2000")),
        *(f"cycles:{scene}:1024:32" for scene in ("street", "night")),
    ],
    "winter": ["wood:125:0:72", "wood:1250:0:72"],
    "files": [
        *(f"life:{way}-{count}:128:2" for way in ("local", "linked", "set") for count in (100, 1000)),
        "idle:props-10000:64:2",
    ],
    "meadow": [f"bake:meadow-{count}:1024:48" for count in (0, 1000, 100_000)],
    "lake": [f"bake:lake-{width}:1024:100" for width in (200, 2000)],
    "journey": [
        *(f"bake:journey-{metres}:1024:{2 * metres}" for metres in (100, 1000)),
        "bake:terrain-1000000:1024:24",
    ],
    "wide": ["click:shop:1024:24", "bake:shop:1024:24"],
    "eevee": [
        f"eevee:{scene}:1024:64"
        for scene in ("rain", "shop", "wet", "water", "membrane", "snow", "street", "night")
    ],
    "software": [
        *(f"{how}:{scene}:1024:24" for scene in ("water", "snow") for how in ("paint", "bake")),
        "bake:dent:1024:24",
        "bake:mud:1024:24",
        "bake:sand:1024:24",
        "click:window:1024:1",
        "click:street:1024:250",
    ],
}
CASE = (
    r"(bake|preview|click|operators|read|check|life|idle|cycles|eevee|paint|vertex):"
    r"(water|membrane|sand|snow|mud|dent|rain|wet|shop|window|street|night|snowfall|"
    r"(lake|journey|terrain|crowd|dense|plots|props|town|forest|meadow|local|linked|set)-\d+):\d+:\d+"
    r"|wood:\d+:0:\d+"
    rf"|shot:({'|'.join(demo.SCENES)}):0:\d+"
)

_ZIP_VARIABLE = "PETRICHOR_BENCH_ZIP"  # set for the child process that measures one case
_RESULT_PREFIX = "figures "  # starts the line of JSON that the child prints
_RAIN_SIDE = 1.15  # m of glass, which holds 50,000 drops
_SHOP_SIDE = 7.0


def measure(case: str, folder: Path) -> dict[str, float | str]:
    import build
    import stage
    from benchmark import files, ours, peer, scenes, shots

    how, name, resolution, frames = case.split(":")
    name, _, count = name.partition("-")
    stage.ops.wm.read_factory_settings(use_empty=True)
    build.install(Path(os.environ[_ZIP_VARIABLE]))
    stage.begin(folder / "bench.blend")
    if how in ("shot", "wood"):
        timed = (
            shots.shot(name, int(frames), folder) if how == "shot" else shots.winter(int(name), int(frames))
        )
        return {**timed, "device": ours.module("gpu.context").describe()}
    stage.context.scene.frame_end = int(frames)
    operators, size = stage.ops.petrichor, int(resolution)
    choices: dict[str, tuple[Callable[[], object], Callable[..., object], dict[str, object]]] = {
        "water": (scenes.wake, operators.add_ripples, {"medium": "WATER"}),
        "lake": (lambda: scenes.lake(int(count)), operators.add_ripples, {"medium": "WATER"}),
        "membrane": (scenes.wake, operators.add_ripples, {"medium": "MEMBRANE"}),
        "sand": (scenes.trails, operators.add_footprints, {"ground": "SAND"}),
        "snow": (scenes.trails, operators.add_footprints, {"ground": "SNOW"}),
        "mud": (scenes.trails, operators.add_footprints, {"ground": "MUD"}),
        "dent": (scenes.trails, operators.add_footprints, {"ground": "CLASSIC"}),
        "journey": (lambda: scenes.journey(int(count)), operators.add_footprints, {}),
        "terrain": (lambda: scenes.terrain(int(count)), operators.add_footprints, {}),
        "crowd": (lambda: scenes.crowd(int(count)), operators.add_footprints, {}),
        "dense": (lambda: scenes.dense(int(count)), operators.add_footprints, {}),
        "plots": (lambda: scenes.plots(int(count)), operators.add_footprints, {"selected": True}),
        "props": (lambda: scenes.props(int(count)), operators.add_footprints, {}),
        "meadow": (lambda: scenes.meadow(int(count)), operators.add_footprints, {}),
        **dict.fromkeys(
            ("local", "linked", "set"),
            (lambda: files.furnish(name, int(count), folder), operators.add_weather, {}),
        ),
        "rain": (lambda: scenes.pane(_RAIN_SIDE), operators.add_rain_glass, {}),
        "wet": (lambda: scenes.pane(_RAIN_SIDE), operators.add_wet_surface, {}),
        "shop": (lambda: scenes.pane(_SHOP_SIDE), operators.add_rain_glass, {}),
        "window": (lambda: None, operators.add_rain_glass, {}),  # The operator makes its own pane.
        "street": (scenes.street, operators.add_weather, {}),
        "night": (scenes.night, operators.add_weather, {}),
        "snowfall": (scenes.street, operators.add_weather, {"kind": "SNOW"}),
        "forest": (lambda: scenes.forest(int(count)), operators.add_weather, {}),
        "town": (lambda: scenes.houses(int(count)), operators.add_weather, {}),
    }
    make, operator, options = choices[name]
    scene = cast(scenes.Scene, make())  # None only for what Dynamic Paint cannot bake.
    if how in ("cycles", "eevee") or name == "shop":
        scenes.frame(scene[0], is_glass=name in ("rain", "shop", "water"))
    add, idle = functools.partial(operator, resolution=size, **options), ours.megabytes("VmRSS")
    kind = "WAVE" if make is scenes.wake else "DISPLACE"
    figures: dict[str, float] = {
        "bake": lambda: (
            ours.bake(add, idle, repeats=3 if int(frames) < 100 else 0) | {"play_ms": shots.playback()}
        ),
        "operators": lambda: shots.operators(add, folder),
        "preview": lambda: ours.preview(add),
        "click": lambda: ours.click(add),
        "read": lambda: ours.read(add),
        "check": lambda: ours.check(add),
        "life": lambda: files.life(add),
        "idle": files.idle,
        "cycles": lambda: ours.render(add, "CYCLES", 960, int(frames)),
        "eevee": lambda: ours.render(add, "EEVEE", 1920, int(frames)),
        "paint": lambda: peer.images(scene, kind, size, folder),
        "vertex": lambda: peer.vertices(scene, kind, size),
    }[how]()
    figures.setdefault("peak_MB", ours.megabytes("VmHWM") - idle)
    device = "CPU" if how in ("paint", "vertex") else ours.module("gpu.context").describe()
    return {**figures, "device": device}


def main(names: list[str]) -> int:
    import bpy

    import build

    names = names or [name for name in GROUPS if name != "software"]
    cases = dict.fromkeys(case for name in names for case in GROUPS.get(name, [name]))
    if not all(re.fullmatch(CASE, case) for case in cases):
        print(f"{__doc__}\nThe groups are: {', '.join(GROUPS)}")
        return 2
    variables = os.environ | {_ZIP_VARIABLE: str(build.build(Path(tempfile.mkdtemp())))}
    if sys.platform != "linux":
        sys.exit("The benchmark reads its memory from /proc, so it needs Linux")
    print(f"Blender {bpy.app.version_string}, {len(os.sched_getaffinity(0))} cores", flush=True)
    devices, failures = {"CPU"}, 0
    for case in cases:
        child = subprocess.run(
            [sys.executable, __file__, case], env=variables, capture_output=True, text=True, check=False
        )
        if _RESULT_PREFIX not in child.stdout:
            print(f"{case} failed:\n{child.stdout[-2000:]}{child.stderr[-2000:]}", flush=True)
            failures += 1
            continue
        figures = json.loads(child.stdout.rpartition(_RESULT_PREFIX)[2])
        if (device := figures.pop("device")) not in devices:
            devices.add(device)
            print(device)
        shown = (
            f"{name} {value:.{2 if value < 10 else 1 if value < 100 else 0}f}"
            for name, value in figures.items()
        )
        print(f"{case:<26}", "  ".join(shown), flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    environment.enter()
    if _ZIP_VARIABLE not in os.environ:
        environment.leave(main(environment.arguments()))
    with tempfile.TemporaryDirectory() as scratch:
        print(_RESULT_PREFIX + json.dumps(measure(sys.argv[1], Path(scratch))))
    environment.leave(0)
