"""Bounds on what EEVEE works out in each pixel. It runs every node, so the cost can be counted."""

from collections import Counter

import bpy
import pytest

import studio

ops = bpy.ops.petrichor


def work(material):
    """Counts hashed lattice points and texture taps. A linked Detail is taken as 0, which it mostly is."""
    seen, counts = set(), Counter()

    def visit(socket, groups, shift):
        for link in socket.links:
            node, index = link.from_node, list(link.from_node.outputs).index(link.from_socket)
            if node.type == "GROUP":
                end = next(each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT")
                visit(end.inputs[index], (*groups, node), shift)
            elif node.type == "GROUP_INPUT":
                visit(groups[-1].inputs[index], groups[:-1], shift)
            elif (node, groups, shift) not in seen:
                seen.add((node, groups, shift))
                counts.update(own_work(node))
                for each in node.inputs:
                    is_height = node.type == "BUMP" and each.name == "Height"
                    for way in (shift, "x", "y") if is_height else (shift,):
                        visit(each, groups, way)

    visit(material.node_tree.get_output_node("EEVEE").inputs["Surface"], (), "")
    return counts


def own_work(node):
    if node.type == "TEX_IMAGE":
        return {"taps": 4 if node.interpolation == "Cubic" else 1}
    if node.type == "TEX_NOISE":
        octaves = 1 if node.inputs["Detail"].is_linked else 1 + round(node.inputs["Detail"].default_value)
        channels = 3 if node.outputs["Color"].is_linked else 1
        return {"hashes": octaves * channels * 2 ** int(node.noise_dimensions[0])}
    if node.type == "TEX_VORONOI":
        return {"hashes": 3 ** int(node.voronoi_dimensions[0]) * (1 + (node.feature == "DISTANCE_TO_EDGE"))}
    return {}


@pytest.mark.parametrize(
    ("operator", "options", "size", "hashes", "taps"),
    [
        ("add_footprints", {"ground": "SNOW"}, 2, 0, 35),
        ("add_footprints", {"ground": "SNOW"}, 100, 0, 65),
        ("add_footprints", {"ground": "SAND"}, 2, 48, 39),
        ("add_footprints", {"ground": "MUD"}, 2, 96, 35),
        ("add_footprints", {"ground": "MUD"}, 100, 96, 65),
        ("add_ripples", {"medium": "WATER"}, 2, 30, 29),
        ("add_rain_glass", {}, 7, 39, 11),
    ],
)
def test_a_material_does_no_more_in_a_pixel(scene, operator, options, size, hashes, taps):
    surface = studio.plane(size)
    getattr(ops, operator)(resolution=32, **options)
    counts = work(surface.active_material)
    assert 0 < counts["taps"] <= taps and counts["hashes"] <= hashes
