"""Geometry Nodes groups that stand one thing in for another."""

from .builder import Out, Tree
from .chart import switch
from .group import Socket, define

_GEOMETRY = [Socket("Geometry", "Geometry", "The surface")]


@define(
    "Petrichor Material",
    "Geometry",
    revision=1,
    inputs=[
        *_GEOMETRY,
        Socket("Old", "Material", "One that a modifier has set"),
        Socket("New", "Material", "The effect's"),
    ],
    outputs=_GEOMETRY,
)
def replace_material(t: Tree, inputs: Out) -> list[Out]:
    """Gives an effect's material to faces that have no slot."""
    return [t.add("GeometryNodeReplaceMaterial", inputs["Geometry"], inputs["Old"], inputs["New"])]


@define(
    "Petrichor Source",
    "Geometry",
    revision=2,
    inputs=[
        *_GEOMETRY,
        Socket("Source", "Object", "The object that this layer shows"),
        Socket("Instances", "Bool", "Show its instances too", True),
        Socket("Reused", "Bool", "Give the viewport nothing, as Petrichor Reuse is on", False),
    ],
    outputs=_GEOMETRY,
)
def source(t: Tree, inputs: Out) -> list[Out]:
    """Gives a layer the geometry of its parent."""
    whole = t.add("GeometryNodeObjectInfo", inputs["Source"])["Geometry"]
    shown = switch(t, "GEOMETRY", inputs["Instances"], t.add("GeometryNodeSeparateComponents", whole), whole)
    return [switch(t, "GEOMETRY", inputs["Reused"] * t.add("GeometryNodeIsViewport"), shown, None)]


@define(
    "Petrichor Reuse",
    "Geometry",
    revision=2,
    inputs=[
        *_GEOMETRY,
        Socket("Built", "Object", "The hidden object that runs copies of the modifiers above"),
    ],
    outputs=_GEOMETRY,
)
def reuse(t: Tree, inputs: Out) -> list[Out]:
    """Gives the viewport a mesh that is built once, in place of one that is built in every frame."""
    built = t.add("GeometryNodeObjectInfo", inputs["Built"])["Geometry"]
    return [switch(t, "GEOMETRY", t.add("GeometryNodeIsViewport"), inputs["Geometry"], built)]
