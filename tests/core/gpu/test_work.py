"""Bounds the work that a card is given in a frame. On a card, time follows these counts."""

import sys
from collections import Counter

import bpy
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.bake.runner import Runner
from bl_ext.user_default.petrichor.addon.gpu import driver, field

KINDS = "passes", "waits", "read-backs", "textures", "kB"
# Passes are dispatches and draws. Waits are the read-backs within a step, and kB are uploaded.
MOST = {
    "rain": (48, 7, 11, 6, 60),  # A ball wipes it, and wiping is done in NumPy.
    "untouched rain": (41, 1, 5, 2, 20),
    "classic": (23, 0, 3, 1, 70),
    "sand": (150, 0, 4, 8, 25),
    "snow": (135, 0, 4, 8, 15),
    "water": (140, 0, 4, 4, 10),
    "membrane": (50, 0, 1, 1, 1),
    "screen": (7, 0, 1, 0, 0),
    "pages": (150, 0, 3, 14, 35),
    "windows": (155, 0, 8, 5, 180),
    "weather": (25, 0, 3, 3, 25),
}
CALLS = {"dispatch": "passes", "draw": "passes", "draw_range": "passes", "read_color": "read-backs"}


def work_in_each_frame(obj, monkeypatch):
    frames, in_step = [Counter()], False

    def note(frame, event, called):
        nonlocal in_step
        if event == "c_call" and called.__name__ in CALLS:
            frames[-1][CALLS[called.__name__]] += 1
            frames[-1]["waits"] += in_step and called.__name__ == "read_color"
        elif frame.f_code is Runner.step.__code__ and event in {"call", "return"}:
            frames.extend([Counter()] * (in_step := event == "call"))
        elif frame.f_code is field._texture.__code__ and event == "call":
            frames[-1]["textures"] += 1

    monkeypatch.setattr(driver, "is_software", lambda: False)
    field.upload_listeners.append(lambda size: frames[-1].update(kB=size / 1000))
    sys.setprofile(note)
    try:
        studio.bake(obj)
    finally:
        sys.setprofile(None)
        field.upload_listeners.pop()
    return frames


@pytest.mark.parametrize("name", MOST)
def test_a_frame_gives_the_card_no_more_work_than_it_did(scene, monkeypatch, name):
    assert MOST.keys() > {*effects.NAMES, *effects.LARGE}
    obj = effects.make(name.split()[-1], resolution=128, last=7)
    if name.startswith("untouched"):
        bpy.data.objects.remove(bpy.data.objects["Ball"])
    frames = work_in_each_frame(obj, monkeypatch)[-4:-1]
    typical = {kind: sorted(each[kind] for each in frames)[1] for kind in KINDS}
    assert typical["passes"] and typical["read-backs"]
    assert all(typical[kind] <= most for kind, most in zip(KINDS, MOST[name], strict=True)), str(typical)
