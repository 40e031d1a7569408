"""Bakes several effects in one pass over the timeline, or in turns if the GPU cannot hold them all."""

import contextlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

import bpy

from ..blender import kinds
from ..blender.kinds import Simulated
from ..blender.read import render_depsgraph, timeline
from ..blender.write import ownership, uv_source
from ..errors import PetrichorError
from ..gpu import context as gpu_context
from . import estimates, physics, showing
from .cache import cleaning, draft, links, session
from .job import Job
from .writer import Writer

MAX_FRAMES = 100_000
LAST_FRAME = 1_048_574  # Blender's own limit, either side of 0


@dataclass(frozen=True)
class Progress:
    done: int  # frames, of every effect
    resumed: int  # how many of those came from a bake that was stopped
    is_recovered: bool  # whether all came from finished bakes that were never saved
    physics: tuple[str, ...] = ()  # the scene and the objects whose physics it has baked too


def check_frames(frames: range) -> None:
    first, last = frames.start, frames.stop - 1
    if max(abs(first), abs(last)) > LAST_FRAME:
        raise PetrichorError(
            "Cannot bake frames {} to {}. Blender's own run from {:,} to {:,}",
            first,
            last,
            -LAST_FRAME,
            LAST_FRAME,
        )
    if not 0 < len(frames) <= MAX_FRAMES:
        raise PetrichorError(
            "Cannot bake frames {} to {}. Give from 1 to {:,} frames, with the start first",
            first,
            last,
            MAX_FRAMES,
        )


def bake(
    context: bpy.types.Context, effects: Sequence[Simulated], frames: range, is_undo_step: bool = False
) -> Generator[Progress | None, None, None]:
    """Yields often, and None once when the bakes are on disk and have only to be shown.

    Closing it before then, or there, changes nothing in the file, and leaves what is done to be taken up.
    """
    check_frames(frames)
    for effect in effects:
        showing.check(context, effect)
        links.check_format(effect.record)
    estimates.check_disk(effects, frames)
    session.note()
    with contextlib.ExitStack() as stack:
        writer = stack.enter_context(contextlib.closing(Writer(estimates.texels(effects) * len(frames))))
        gpu_context.ensure()  # The workers start meanwhile.
        jobs = {each.key: stack.enter_context(_job(context, each, frames, writer)) for each in effects}
        turns = [[jobs[each.key] for each in turn] for turn in estimates.in_turns(effects)]
        locks = stack.enter_context(contextlib.ExitStack())
        baked_physics: list[str] = []
        objects = [effect.object for effect in effects]
        try:
            for turn in turns:
                locks.close()
                for job in turn:
                    locks.enter_context(draft.locked(job.draft.target))
                if turn is turns[0]:
                    physics.free(context)
                # The timeline goes back first, or the last bake's dense mesh would be built once more.
                with (
                    render_depsgraph.opened(context, effects) as reader,
                    timeline.restoring_frame(context.scene),
                ):
                    for _ in timeline.follow(reader, [job.simulate(reader) for job in turn]):
                        yield _progress(turns)
                    caches = physics.relied_on(context.scene, [*reader.met, *objects])
                    for _ in physics.play_out(context.scene, caches):
                        yield _progress(turns)
                    physics.keep(context, caches)
                    baked_physics += [cache.owner.name for cache in caches]
                for job in turn:
                    job.finish()
        except GeneratorExit:
            for job in jobs.values():
                job.save()
            raise
        finally:
            writer.close()  # Before an unfinished folder is deleted.
        yield replace(_progress(turns), physics=tuple(baked_physics))
        yield None
        for job in jobs.values():
            job.show()
        for effect in effects:
            kinds.look_of(effect).retimed(context)
        session.note()
    if is_undo_step:
        session.note_undo_step(job.draft.folder for job in jobs.values())
    cleaning.sweep()


def _progress(turns: Sequence[Sequence[Job]]) -> Progress:
    jobs = [job for turn in turns for job in turn]
    done = sum(min(job.done for job in turn) for turn in turns) // len(turns)
    return Progress(done, min(job.resumed for job in jobs), all(job.is_recovered for job in jobs))


@contextlib.contextmanager
def _job(context: bpy.types.Context, effect: Simulated, frames: range, writer: Writer) -> Iterator[Job]:
    ownership.make_own(effect.object)
    with draft.opened(links.target_of(effect)) as folder:
        job = Job(context, effect, frames, folder, writer)
        try:
            yield job
        finally:
            uv_source.discard(job.guide)
