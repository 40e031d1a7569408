"""Each frame shows its own map, alike in a still and in an animation."""

import re
from collections import defaultdict

import bpy
import numpy as np
import pytest

import studio
from subjects import EVERY, PIXELS, SNOW, WATER, apart, clean, crossed, each

STEPS = range(4, 9, 2)  # of the eleven frames, those that are looked at


def pictures(subject):
    crossed(subject, 1, 11)
    return {step: subject.picture(1 + step) for step in range(STEPS[0] - 1, STEPS[-1] + 2)}


clean_pictures = clean(pictures)


def animation(subject, frames, folder):
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.frame_step = frames.start, frames[-1], frames.step
    scene.render.filepath = f"{folder}/"
    bpy.ops.render.render(animation=True)
    return [subject.seen(studio.read(scene.render.frame_path(frame=frame))) for frame in frames]


@each(EVERY)
def test_the_clean_scene_shows_each_frame_s_file(scene, subject):
    """The other tests compare pictures with these."""
    surface = crossed(subject, 1, 11)

    def expected(number):
        return subject.expected_picture(surface, number)

    for frame in (5, 9):
        picture = subject.picture(frame)
        misses = [apart(picture, expected(number)) for number in (frame - 1, frame, frame + 1)]
        assert picture.shape == (PIXELS, PIXELS) and misses[1] < 0.7 * min(misses[0], misses[2])


SHOTS = {
    "-5 to 5": (-5, {}),
    "1001 to 1011 at 23.976, with Persistent Data": (1001, {"fps_base": 1.001, "use_persistent_data": True}),
    "9995 to 10005": (9995, {}),
    "motion blur": (1, {"use_motion_blur": True}),
}


@each(EVERY)
@pytest.mark.parametrize("shot", SHOTS)
def test_each_frame_shows_its_own_map(subject, shot, tmp_path):
    expected, (first, settings) = clean_pictures(subject), SHOTS[shot]
    scene = bpy.context.scene
    scene.frame_step = STEPS.step
    for name, value in settings.items():
        setattr(scene.render, name, value)
    crossed(subject, first, 11)
    stills = {step: subject.picture(first + step) for step in reversed(STEPS)}
    for step, still in stills.items():
        misses = [apart(still, expected[each]) for each in (step - 1, step, step + 1)]
        # An open shutter rightly sees some of the frame before.
        assert misses[1] < (0.7 * min(misses[0], misses[2]) if "use_motion_blur" in settings else 0.01)

    steps = [step for step in STEPS if first + step >= 0]  # Blender renders no animation before frame 0.
    frames = range(first + steps[0], first + steps[-1] + 1, STEPS.step)
    for step, frame in zip(steps, animation(subject, frames, tmp_path), strict=True):
        assert np.abs(frame - stills[step]).max() < 1e-3 * np.abs(stills[step]).max()


def waiting_for(graph):
    """Each operation of a dependency graph, as (ID, name), with all that can only run after it."""
    dot, names, edges, of_id = graph.debug_relations_graphviz(), {}, defaultdict(set), ""
    for line in dot.splitlines():
        if found := re.search(r'label="ID_REF : (.*) \(orig', line):
            of_id = found[1]
        elif found := re.match(r'"(\d+)" -> "(\d+)"', line):
            edges[found[1]].add(found[2])
        elif found := re.match(r'"(\d+)" \[.*label="(.*)", shape', line):
            names[found[1]] = of_id, found[2]
    for key, name in names.items():
        later, new = set(), {key}
        while new := set().union(*(edges[each] for each in new)) - later:
            later |= new
        yield name, {names[each] for each in later}


@each([SNOW, WATER])
def test_modifiers_wait_for_the_drivers_that_choose_the_frame(scene, subject):
    """Otherwise threads race, and now and then a frame is lifted by the map of the frame before."""
    surface = crossed(subject)
    own = studio.plane().modifiers.new("Mine", "DISPLACE")
    own.texture = bpy.data.textures.new("Mine", "IMAGE")
    own.texture.image = surface.petrichor.effects[0].maps["height"].image
    studio.bake(surface, frame_start=1, frame_end=3)
    lifting = {
        f"TE{modifier.texture.name}": (f"OB{obj.name}", f"MODIFIER({modifier.name})")
        for obj in bpy.context.scene.objects
        for modifier in obj.modifiers
        if modifier.type == "DISPLACE"
    }
    checked = set()
    for (texture, name), later in waiting_for(bpy.context.evaluated_depsgraph_get()):
        if texture in lifting and name.startswith("DRIVER("):
            assert lifting[texture] in later, name
            checked.add(texture)
    assert len(checked) == 3
