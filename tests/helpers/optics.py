"""Lenses before a screen whose colour is its place, so that a render tells where each ray landed."""

import math

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon.nodes.builder import Tree
from stage import activate, camera, node, paint, sky

ENGINES = ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)]
UPRIGHT = (math.pi / 2, 0, 0)
BLUE = 0.05
# Colour grows e times in this many metres. EEVEE keeps 6 bits of it, which is too few for an even ramp.
_FOLD = 0.02


def disc(radius=0.025, **options):
    bpy.ops.mesh.primitive_circle_add(radius=radius, fill_type="NGON", **{"rotation": UPRIGHT} | options)
    return bpy.context.object


def screen(y, scale=1.0, grey=False):
    """Red tells x, green z, and blue is BLUE. If `grey`, all three tell x."""
    material = paint("Screen", (0, 0, 0))
    t = Tree(material.node_tree)
    x, _, z = (t.add("ShaderNodeNewGeometry")["Position"] * (1 / _FOLD / scale)).parts()
    red, green = (t.math("EXPONENT", t.math("MINIMUM", each, 5.0)) * BLUE for each in (x, z))
    t.feed(node(material, "OUTPUT_MATERIAL").inputs["Surface"], red if grey else t.vector(red, green, BLUE))
    material.cycles.emission_sampling = "NONE"
    active = bpy.context.object
    studio.plane(2 * scale, location=(0, y, 0), rotation=UPRIGHT).data.materials.append(material)
    if active:
        activate(active)


def decoded(colours):
    return np.log(np.maximum(colours, 1e-9) / BLUE) * _FOLD


def look(width, distance=1.0, side=-1):
    """A camera that sees this width of the plane y = 0."""
    return camera((0, side * distance, 0), (0, 0, 0), lens=36 * distance / width)


def add_lens(obj=None, **arguments):
    """Gives the inputs of its node, with reflection off."""
    if obj:
        activate(obj)
    assert bpy.ops.petrichor.add_lens(**arguments) == {"FINISHED"}
    inputs = inputs_of(bpy.context.object)
    if "Reflection" in inputs:
        inputs["Reflection"].default_value = 0
    return inputs


def inputs_of(obj):
    nodes = (n for slot in obj.material_slots if slot.material for n in slot.material.node_tree.nodes)
    return next(n for n in nodes if n.type == "GROUP" and "Abbe Number" in n.inputs).inputs


def landings(engine="CYCLES", size=48):
    """(x, z) on the screen for each pixel."""
    bpy.context.scene.cycles.filter_width = 0.01
    return decoded(studio.render(engine, size, 1)[..., :2])


def fit(landed, width, centre=(0, 0), radius=0.012):
    """The matrix that takes a step on the plane y = 0 to one on the screen, and where `centre` lands."""
    places = (
        (np.stack(np.indices(landed.shape[:2])[::-1], 2) + 0.5) / len(landed) * width - width / 2 - centre
    )
    near = np.linalg.norm(places, axis=2) < radius
    terms = np.column_stack([places[near], np.ones(near.sum())])
    solved = np.linalg.lstsq(terms, landed[near], rcond=None)[0]
    return solved[:2].T, solved[2]


def power(landed, width, behind, distance=1.0, centre=(0, 0), radius=0.012):
    """The lens's matrix of power in dioptres, and its optical centre, by the thin lens's ray equation."""
    matrix, middle = fit(landed, width, centre, radius)
    spread = 1 + behind / distance
    found = (spread * np.eye(2) - matrix) / behind
    return found, centre + np.linalg.lstsq(found * behind, middle - spread * np.array(centre), rcond=None)[0]


def prescribed(sphere, cylinder=0.0, axis=0.0):
    meridian = np.array([-math.sin(math.radians(axis)), math.cos(math.radians(axis))])
    return sphere * np.eye(2) + cylinder * np.outer(meridian, meridian)


def direction_world():
    """Colour is 0.5 + direction / 2."""
    background = sky((1, 1, 1))
    tree = bpy.context.scene.world.node_tree
    direction, colour = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeVectorMath")
    colour.operation = "MULTIPLY_ADD"
    colour.inputs[1].default_value = colour.inputs[2].default_value = (0.5,) * 3
    tree.links.new(direction.outputs["Generated"], colour.inputs[0])
    tree.links.new(colour.outputs[0], background.inputs["Color"])
