"""Small scenes for the weather, and its masks as Cycles renders them."""

import bpy
import numpy as np

import studio
from stage import box, paint, sky
from subjects import look_down

SIDE, PIXELS = 8.0, 32


def yard(last=2):
    """Ground that the camera looks down on, from under any roof."""
    bpy.context.scene.frame_end = last
    ground = studio.plane(SIDE + 2)
    ground.data.materials.append(paint("Asphalt", (0.4, 0.4, 0.4), 0.9))
    sky((1, 1, 1))
    look_down(side=SIDE).location.z = 1.4
    return ground


def dip():
    """Returns a yard's ground that falls to a point at x = 2."""
    bpy.data.objects.remove(yard())
    bpy.ops.mesh.primitive_grid_add(size=SIDE + 2, x_subdivisions=40, y_subdivisions=40)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = 0.04 * np.hypot(vertex.co.x - 2, vertex.co.y)
    return bpy.context.object


def roof(material=None, x=-2.0):
    return box("Roof", (x, 0, 1.6), (4, 10, 0.1), material)


def add(kind="RAIN", rate=10.0, **settings):
    bpy.ops.petrichor.add_weather(kind=kind, rate=rate, resolution=128)
    weather = bpy.context.scene.petrichor.weather
    studio.set_all(weather, settings)
    weather.viewport_amount = 1
    return bpy.data.objects["Weather"]


def show_only(*names):
    """Hides the rest of what is in the air from renders."""
    for name in (
        "Rain",
        "Flakes",
        "Sleet",
        "Spindrift",
        "Veils",
        "Crowns",
        "Splashes",
        "Mist",
        "Drips",
        "Haze",
        "Far Haze",
        "Haze Probe",
    ):
        for obj in [obj for obj in bpy.data.objects if obj.name.split(".")[0] == f"Weather {name}"]:
            obj.hide_render = name not in names


def picture(engine="CYCLES", frame=None, samples=4, size=PIXELS):
    """Of the surfaces alone."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    show_only()
    return studio.render(engine, size, samples)[..., 1]


def mask(name="wet", frame=None, size=PIXELS, samples=4):
    """An AOV, by way of the compositor."""
    scene = bpy.context.scene
    bpy.ops.petrichor.add_masks()
    scene.render.engine = "CYCLES"
    if bpy.app.version >= (5, 0, 0):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Mask", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output = tree.nodes.new("NodeGroupOutput")
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output = tree.nodes.new("CompositorNodeComposite")
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[f"petrichor_{name}"], output.inputs[0])
    scene.render.use_compositing = True
    found = picture(frame=frame, samples=samples, size=size)
    scene.render.use_compositing = False
    return found


def at(values, x):
    """The mean of a picture along a line of this x."""
    return float(values[4:-4, int((x / SIDE + 0.5) * PIXELS)].mean())


def points(name, frame=None):
    """The corners of each streak, (N, 4, 3)."""
    return np.reshape(studio.evaluated_points(bpy.data.objects[f"Weather {name}"], frame), (-1, 4, 3))
