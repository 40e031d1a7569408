"""Times what an artist does to a file of many things."""

import statistics
from collections.abc import Callable
from pathlib import Path

import bpy

import stage
from benchmark import ours
from benchmark.ours import seconds
from stage import context, ops


def _painted_props(count: int) -> list[bpy.types.Object]:
    first, props = stage.box("Prop", (0, 0, 0), (0.2, 0.2, 0.2)), []
    for index in range(count):
        obj = bpy.data.objects.new(f"Prop {index}", stage.get_mesh(first).copy())
        obj.location = index % 100 * 0.3 - 15, index // 100 * 0.3 - 5, 0.1
        stage.get_mesh(obj).materials.append(stage.paint(obj.name, (index / count, 0.2, 0.2)))
        props.append(obj)
    bpy.data.objects.remove(first)
    return props


def furnish(way: str, count: int, folder: Path) -> None:
    """Adds props with a material each: `local` ones, `linked` straight in, or an instanced `set`."""
    kit = bpy.data.collections.new("Set")
    for obj in _painted_props(count):
        kit.objects.link(obj)
    if way != "local":
        bpy.data.libraries.write(str(folder / "set.blend"), {kit})
        bpy.data.orphans_purge(do_recursive=True)
        with bpy.data.libraries.load(str(folder / "set.blend"), link=True) as (_, wanted):  # type: ignore[func-returns-value,attr-defined]
            wanted.collections = ["Set"]
        kit = wanted.collections[0]
    stage.box("Floor", (0, 0, -0.5), (40, 40, 1), stage.paint("Floor", (0.3, 0.3, 0.3)))
    if way == "set":
        ops.object.collection_instance_add(collection=kit.name)
    else:
        context.scene.collection.children.link(kit)


def life(add: Callable[[], object]) -> dict[str, float]:
    def edit() -> None:
        ops.object.empty_add()
        ours.module("ui.catching_up").catch_up(context.scene, only_if_new=True)  # A window's timer does.

    ours.start_gpu()
    return {
        "add_s": seconds(add),
        "save_s": seconds(ops.wm.save_mainfile),
        "open_s": seconds(lambda: ops.wm.open_mainfile(filepath=bpy.data.filepath)),
        "edit_s": statistics.median(seconds(edit) for _ in range(3)),
        "remove_s": seconds(ops.petrichor.remove_weather),
    }


def idle() -> dict[str, float]:
    """Returns the time that our handlers take over a selection, in a file that has no effect."""
    handlers, spent = bpy.app.handlers.depsgraph_update_post, []
    theirs = handlers[:]
    handlers[:] = [lambda *given: spent.append(seconds(lambda: [each(*given) for each in theirs]))]
    for obj in context.scene.objects[:20]:
        obj.select_set(True)
        context.view_layer.update()
    return {"selection_ms": 1000 * statistics.median(spent)}
