"""`blender -b shot.blend -c petrichor bake | status | free | clean`."""

import argparse
import contextlib
import dataclasses
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import bpy

from ..bake import actions, disk, estimates, status
from ..bake.cache import cleaning, links, locks, saving
from ..blender import kinds
from ..errors import PetrichorError
from ..text import say
from .progress import Baking

_LONGEST_WAIT = 3600.0  # s for another process to finish saving
_TAKEN_BY = {
    "object": ("bake", "status", "free"),
    "effect": ("bake", "status", "free"),
    "frames": ("bake",),
    "dry_run": ("clean",),
    "history": ("clean",),
}
_handles: list[object] = []
_shown: list[tuple[str, str]] = []  # each window's scene and view layer as loaded, before Blender's -S


def _frames(text: str) -> range:
    found = re.fullmatch(r"(-?\d+)(?:-(-?\d+))?", text)
    if not found:
        raise argparse.ArgumentTypeError(f"write the first and the last frame as 1-250, not as {text}")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        prog="blender -b FILE.blend -c petrichor",
        description="Works on the effects in a file's active scene. Several can run on one file at once.",
    )
    made.add_argument(
        "command",
        choices=["bake", "status", "free", "clean"],
        help="bake, or free the bakes, and save the file; print the state of each bake as JSON; "
        "or delete the bakes that no file uses",
    )
    made.add_argument("--object", action="append", metavar="NAME", help="only this object; may be repeated")
    made.add_argument(
        "--effect",
        action="append",
        metavar="ID",
        help="only this effect, such as RAIN or WET; may be repeated",
    )
    made.add_argument("--frames", type=_frames, metavar="A-B", help="frames to bake, if not the scene's")
    made.add_argument("--dry-run", action="store_true", help="with clean: list them, and delete nothing")
    made.add_argument(
        "--history", action="store_true", help="with clean: also those that only a .blend1 uses"
    )
    return made


def _parse(words: list[str]) -> argparse.Namespace:
    made = parser()
    options = made.parse_args(words)
    for name, commands in _TAKEN_BY.items():
        if getattr(options, name) not in (None, False) and options.command not in commands:
            made.error(f"{options.command} takes no --{name.replace('_', '-')}, which is for {commands[0]}")
    return options


def main(arguments: Sequence[str]) -> int:
    """Gives the exit status: 1 for a failure, and 2 for arguments that make no sense."""
    words = list(arguments)
    for index in reversed(range(len(words) - 1)):  # A value may begin with a minus sign.
        if words[index] in {"--frames", "--object"}:
            words[index : index + 2] = ["=".join(words[index : index + 2])]
    try:
        options = _parse(words)
    except SystemExit as error:
        return int(error.code or 0)
    try:
        if not bpy.data.filepath:
            raise PetrichorError("No file is open. Name a .blend file before -c")
        _leave_edit_mode()
        {"bake": _bake, "status": _status, "free": _free, "clean": _clean}[options.command](options)
    except PetrichorError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    finally:
        sys.stdout.flush()
    return 0


def _effects(options: argparse.Namespace) -> list[kinds.Simulated]:
    scene = bpy.context.scene
    found = kinds.simulated_on(*scene.objects)
    known = dict.fromkeys(effect.object.name for effect in found)
    for name in set(options.object or ()) - known.keys():
        choice = ", ".join(f'"{each}"' for each in known) or "none"
        raise PetrichorError(
            '"{}" has no effect in the scene "{}". Those that do: {}', name, scene.name, choice
        )
    if options.object:
        found = kinds.simulated_on(*(scene.objects[name] for name in dict.fromkeys(options.object)))
    elif options.command != "status":
        found = kinds.editable(bpy.context.view_layer.objects)
    return (
        [effect for name in dict.fromkeys(options.effect) for effect in kinds.choose(found, name)]
        if options.effect
        else found
    )


def _status(options: argparse.Namespace) -> None:
    context, effects = bpy.context, _effects(options)
    found = [dataclasses.asdict(status.read(context.scene, each)) for each in effects]
    print(json.dumps({"file": bpy.data.filepath, "objects": found}, indent=1))
    for effect in effects:
        links.check_format(effect.record)


def note_loaded() -> None:
    _shown[:] = [(each.scene.name, each.view_layer.name) for each in bpy.context.window_manager.windows]


def _reopen() -> None:
    scene = bpy.context.scene.name
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    if bpy.context.window and scene in bpy.data.scenes:
        bpy.context.window.scene = bpy.data.scenes[scene]
    _leave_edit_mode()


def _leave_edit_mode() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    """Keeps other commands from saving the file."""
    file = Path(bpy.data.filepath)
    lock, busy = file.with_name(f".{file.name}.lock"), say('Another process is holding "{}". Stop it', file)
    with disk.reporting(file.parent, say("Or move the file")), locks.held(lock, _LONGEST_WAIT, busy):
        yield


def _save() -> None:
    for window, (scene, layer) in zip(bpy.context.window_manager.windows, _shown, strict=False):
        window.scene = bpy.data.scenes.get(scene, window.scene)
        window.view_layer = window.scene.view_layers.get(layer, window.view_layer)
    try:
        bpy.ops.wm.save_mainfile()
    except RuntimeError as error:
        raise PetrichorError("The file could not be saved. {}", error) from error


def _bake(options: argparse.Namespace) -> None:
    def baking() -> contextlib.closing[Baking]:
        scene, effects = bpy.context.scene, _effects(options)
        if not effects:
            raise PetrichorError("The scene has no effect to bake")
        whole = range(scene.frame_start, scene.frame_end + 1)
        return contextlib.closing(Baking(effects, whole if options.frames is None else options.frames))

    with contextlib.ExitStack() as stack:
        under_way = stack.enter_context(baking())
        under_way.run_through()
        stack.enter_context(_alone())
        if saving.is_behind():
            # This leaves a finished bake on disk, which the newer file takes up.
            under_way.close()
            _reopen()
            under_way = stack.enter_context(baking())
            under_way.run_through()
        report = under_way.finish()
        _save()
    print(report)


def _free(options: argparse.Namespace) -> None:
    with _alone():
        if saving.is_behind():
            _reopen()
        for effect in _effects(options):
            actions.free(bpy.context, effect)
            print(f"Freed the bake of {kinds.title(effect)}")
        _save()


def _clean(options: argparse.Namespace) -> None:
    homes = links.homes(bpy.data.filepath)
    found = [each for each in cleaning.unused(homes) if options.history or not each.is_history]
    for each in found:
        print(f"{estimates.figure(each.bytes):>10}  {each.folder}")
    if found:
        print("Copies of a .blend file elsewhere may still need these")
    if not options.dry_run:
        found = cleaning.clean(homes, options.history)
    size = estimates.figure(sum(each.bytes for each in found))
    print(f"Unused bakes{'' if options.dry_run else ' deleted'}: {len(found)}, of {size}")


def _command(arguments: Sequence[str]) -> int:
    code = main(arguments)
    os.dup2(2, 1)  # Blender has yet to print its own name, which would spoil the JSON.
    return code


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("petrichor", _command))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
