"""Whatever an artist does, in any order, every saved file and every undo step shows its own frames."""

import shutil
import tempfile
from pathlib import Path

import bpy
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import takes
from bl_ext.user_default.petrichor.addon.blender import records

PLACES = st.sampled_from(["a/shot.blend", "a/v002.blend", "a/approved.blend", "b/deep/shot.blend"])
PICK = st.integers(0, 9)
FREED = object()  # An undo step whose bake may have gone, as Free Bake and a save ask.


class Artist(RuleBasedStateMachine):
    """A state is the take that is shown, or None."""

    def __init__(self):
        super().__init__()
        self.folder, self.files, self.count = Path(tempfile.mkdtemp()).resolve(), {}, 0
        takes.close(), takes.start()
        self.begin(None)
        self.bake()

    def begin(self, take):
        self.steps, self.at, self.has_freed = [take], 0, False
        takes.push()

    def step(self, take):
        self.steps, self.at = [*self.steps[: self.at + 1], take], self.at + 1
        takes.push()

    @property
    def take(self):
        return self.steps[self.at]

    def has_effect(self):
        return bool(records.get_records(takes.ground()))

    def chosen(self, pick):
        return sorted(self.files)[pick % len(self.files)]

    def saved(self, path, is_open=True):
        self.files[path] = self.take
        if is_open and self.has_freed:
            self.steps = [take if take == self.take else FREED for take in self.steps]

    @rule()
    def bake(self):
        if not self.has_effect():
            takes.add()
        self.count += 1
        takes.bake(self.count % len(takes.LANES))
        # Takes are told apart by lane, so the count is kept to tell those of one lane apart.
        self.step(self.count)

    @precondition(has_effect)
    @rule()
    def free(self):
        takes.free()
        self.has_freed = True
        self.step(None)

    @precondition(has_effect)
    @rule()
    def remove(self):
        takes.ops.remove()
        self.step(None)

    @rule()
    def rename(self):
        takes.ground().name = f"Ground {len(self.steps)}"
        self.step(self.take)

    @precondition(lambda self: bpy.data.filepath)
    @rule()
    def save(self):
        takes.save()
        self.saved(Path(bpy.data.filepath))

    @rule(place=PLACES, as_copy=st.booleans())
    def save_as(self, place, as_copy):
        path = self.folder / place
        if not (as_copy and str(path) == bpy.data.filepath):
            self.saved(takes.save(path, copy=as_copy), not as_copy)

    @precondition(lambda self: self.at and self.steps[self.at - 1] is not FREED)
    @rule()
    def undo(self):
        bpy.ops.ed.undo()
        self.at -= 1

    @precondition(lambda self: self.at + 1 < len(self.steps) and self.steps[self.at + 1] is not FREED)
    @rule()
    def redo(self):
        bpy.ops.ed.redo()
        self.at += 1

    @precondition(lambda self: bpy.data.filepath)
    @rule()
    def revert(self):
        bpy.ops.wm.revert_mainfile()
        self.begin(self.files[Path(bpy.data.filepath)])

    @precondition(lambda self: self.files)
    @rule(pick=PICK, how=st.sampled_from([takes.reopen, takes.append]))
    def open_or_append(self, pick, how):
        how(self.chosen(pick))
        self.begin(self.files[self.chosen(pick)])

    @precondition(lambda self: self.files)
    @rule(pick=PICK, is_renamed=st.booleans())
    def in_the_file_manager(self, pick, is_renamed):
        source = self.chosen(pick)
        self.count += 1
        target = source.with_name(f"copy {self.count}.blend")
        self.files[target] = self.files[source]
        if is_renamed and str(source) != bpy.data.filepath:
            source.rename(target)
            del self.files[source]
        else:
            shutil.copy(source, target)

    @rule()
    def clean(self):
        takes.ops.clean_cache()

    @invariant()
    def the_open_file_shows_its_take(self):
        assert takes.shown() == lane(self.take)

    def teardown(self):
        """A bake that has gone never comes back, so it is enough to look at each file at the end."""
        assert {path: takes.reopen(path) for path in self.files} == {
            path: lane(take) for path, take in self.files.items()
        }
        for path in self.files:
            takes.reopen(path)
            takes.ops.clean_cache(history=True)
        takes.close()
        assert len(takes.on_disk(self.folder)) <= len(self.files) or not self.files
        shutil.rmtree(self.folder)


def lane(take):
    return take and take % len(takes.LANES)


@pytest.mark.slow
def test_any_history():
    run_state_machine_as_test(Artist, settings=settings(stateful_step_count=25, phases=[Phase.generate]))
