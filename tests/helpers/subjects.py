"""Every effect behind one set of verbs, so that a scene is written once and tried on them all."""

import functools

import bpy
import numpy as np
import pytest

import stage
import studio
from bl_ext.user_default.petrichor.addon import compat
from bl_ext.user_default.petrichor.addon.ui import refresh
from studio import new_file

ops = bpy.ops.petrichor
PIXELS = 29  # across a picture. On a 2 m square at resolution 64, each covers 2 by 2 texels


class Subject:
    """Set up so that a ball of radius 0.15 m, whose centre passes 0.1 m over the surface, marks it."""

    map = "height"
    at_rest = 0.0  # what the map holds where nothing has happened

    def __init__(self, name, group, operator, options, settings):
        self.name, self._group, self._operator = name, group, operator
        self._options, self._settings = options, settings

    def __repr__(self):
        return self.name

    def settings_of(self, obj):
        return getattr(obj.petrichor, self._group)

    def add(self, obj=None, resolution=64, follows=None, slot=None, **settings):
        """On a 2 m square, unless given another surface. Only a screen ripple needs to be told of a body."""
        obj = stage.activate(obj or studio.plane())
        options = self._options | ({} if slot is None else {"material_slot": slot})
        getattr(ops, self._operator)(resolution=resolution, **options)
        given, metres = self.settings_of(obj), bpy.context.scene.unit_settings.scale_length
        with refresh.held():
            for name, value in (self._settings | settings).items():
                in_units = given.bl_rna.properties[name].unit in {"LENGTH", "VELOCITY"}
                setattr(given, name, value / metres if in_units else value)
        return obj

    def marks(self, obj, number):
        """What has changed in a baked file, without its gutter."""
        return studio.baked(obj, self.map, number)[3:-3, 3:-3] - self.at_rest

    def wire(self, obj, level=0.0):
        """Makes the object glow by what has changed at each place, plus 1, and hides all else."""
        for other in bpy.context.scene.objects:
            other.visible_camera = other == studio.shown(obj)
        for material in {entry.ours for entry in obj.petrichor.effects[-1].slots}:
            tree = material.node_tree
            value, scale, offset = self._shown(tree, level)
            glow = tree.nodes.new("ShaderNodeMath")
            glow.operation, glow.inputs[1].default_value = "MULTIPLY_ADD", scale
            glow.inputs[2].default_value = 1 + offset - self.at_rest
            tree.links.new(value, glow.inputs[0])
            tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
            material.cycles.emission_sampling = "NONE"

    def _shown(self, tree, level):
        """A socket, and the factor and term that make it the map's value."""
        parts, metres = tree.nodes.new("ShaderNodeSeparateXYZ"), bpy.context.scene.unit_settings.scale_length
        tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], parts.inputs[0])
        return parts.outputs["Z"], metres, -level * metres

    def seen(self, pixels):
        """What has changed, from a render of the wired object."""
        return pixels[..., 0] - 1

    def expected_picture(self, obj, number):
        """From a baked file, on the usual square."""
        return self.marks(obj, number).reshape(PIXELS, 2, PIXELS, 2).mean((1, 3))

    def picture(self, frame):
        bpy.context.scene.frame_set(frame)
        return self.seen(studio.render(size=PIXELS, samples=1))


class Ground(Subject):
    at_rest = 0.1


class Rain(Subject):
    """A body's mark is the fog that it wipes away."""

    map, at_rest = "fog", 1.0

    def _shown(self, tree, level):
        group = next(node for node in tree.nodes if node.type == "GROUP")
        return group.inputs["Fog"].links[0].from_socket, 1.0, 0.0


class Screen(Subject):
    """A touch follows the body, and a plain picture is shaded by the ripples."""

    def add(self, obj=None, resolution=64, follows=None):
        scene = bpy.context.scene
        scene.camera or look_down()
        ops.add_screen_ripple(resolution=resolution)
        if follows:
            ops.add_touch(frame=-100, duration=20_000, object=follows.name, size=0.15)
        return bpy.context.object

    def marks(self, obj, number):
        return studio.baked(obj, "ripple", number)[..., 2]

    def expected_picture(self, obj, number):
        slopes = studio.baked(obj, "ripple", number).reshape(PIXELS, 2, PIXELS, 2, 4).mean((1, 3))
        return 2 ** np.tanh(5 * (slopes[..., 0] - slopes[..., 1])) - 1

    def wire(self, obj, level=0.0):
        for other in bpy.context.scene.objects:
            other.visible_camera = False
        stage.sky((1, 1, 1))
        for node in compat.compositors_of(bpy.context.scene)[-1].nodes:
            if node.type == "GROUP":
                node.inputs["Shading"].default_value = 0.5


# Drops are few and large, and the fog that a body wipes does not come back.
_FOG = {"classic": False, "fog": 1, "fog_time": 1e5, "rate": 0, "wetness": 1e-6, "drop_scale": 100}
# Clods and spray fall at random, so no two bodies would leave quite the same marks.
SNOW = Ground(
    "footprints", "footprints", "add_footprints", {"replace_material": True}, {"crumble": 0, "throw": 0}
)
RAIN = Rain("rain", "rain", "add_rain_glass", {"preset": "CLASSIC"}, _FOG | {"touch_distance": 0.01})
WATER = Subject("water", "ripples", "add_ripples", {"medium": "WATER"}, {"depth": 1, "spray": 0})
MEMBRANE = Subject("membrane", "ripples", "add_ripples", {"medium": "MEMBRANE"}, {"speed": 0.5})
SCREEN = Screen("screen", "screen", "add_screen_ripple", {}, {})
ON_MESHES = [SNOW, RAIN, WATER, MEMBRANE]
EVERY = [*ON_MESHES, SCREEN]


def each(subjects):
    return pytest.mark.parametrize("subject", subjects, ids=repr)


def clean(make):
    """Works out the clean scene's result once, in a file of its own. Ask for it before building another."""
    remembered = functools.cache(lambda *arguments: (new_file(), make(*arguments))[1])
    return lambda *arguments: (remembered(*arguments), new_file())[0]


def look_down(centre=(0, 0, 0), side=2.0):
    """A camera that sees a square, with each pixel a point sample."""
    scene = bpy.context.scene
    camera = stage.camera(np.add(centre, (0, 0, 2 * side)), centre)
    camera.rotation_euler = 0, 0, 0
    camera.data.type, camera.data.ortho_scale, camera.data.clip_end = "ORTHO", side, 10 * side
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.compositor_device, scene.cycles.filter_width = "CPU", 0.01
    return camera


def crossed(subject, first=1, count=3, y=0.0):
    """Bakes a ball's way across the usual square, and makes that ready for pictures."""
    ball = studio.sphere(segments=16, ring_count=8)
    ball.name, last = "Ball", first + count - 1
    studio.key(ball, "location", {first: (-0.75, y, 0.1), last: (0.75, y, 0.1)})
    look_down()
    surface = subject.add(follows=ball)
    studio.bake(surface, frame_start=first, frame_end=last)
    subject.wire(surface)
    return surface


def apart(found, expected):
    """How far one result is from another, as a share of it."""
    assert np.abs(expected).max() > 1e-5, "the clean scene has no marks"
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def glazed_door(size):
    """Makes an upright square whose upper half is Paint, and whose lower half is Glass."""
    bpy.ops.mesh.primitive_grid_add(size=size, x_subdivisions=2, y_subdivisions=2, rotation=(np.pi / 2, 0, 0))
    door = bpy.context.object
    for name in ("Paint", "Glass"):
        door.data.materials.append(stage.paint(name, (1, 1, 1), 0.2))
    for face in door.data.polygons:
        face.material_index = int(face.center.y < 0)
    return door
