"""The scene's camera, for Geometry Nodes. Lengths are in the object's own space."""

from functools import cached_property

from .builder import Out, Tree
from .chart import switch

_NEARER = 1e-3  # the share of its distance from the camera by which a film lies before its object


def camera(t: Tree) -> Out:
    """Returns an Object Info node."""
    return t.add(
        "GeometryNodeObjectInfo",
        t.add("GeometryNodeInputActiveCamera"),
        options={"transform_space": "RELATIVE"},
    )


def nearer_the_camera(t: Tree, geometry: Out) -> Out:
    """Moves it a little, so that it covers the same pixels and lies over what it is a copy of."""
    found = camera(t)
    eye = switch(t, "VECTOR", found["Scale"].length() > 0.0, (0.0, 0.0, 10.0), found["Location"])
    return t.add("GeometryNodeTransform", geometry, translation=eye * _NEARER, scale=1 - _NEARER)


class View:
    """Adds the nodes for each fact when it is first asked for."""

    def __init__(self, t: Tree) -> None:
        self._t, self._camera = t, camera(t)
        self.eye = self._camera["Location"]

    @cached_property
    def _lens(self) -> Out:
        return self._t.add("GeometryNodeCameraInfo", self._t.add("GeometryNodeInputActiveCamera"))

    @cached_property
    def exists(self) -> Out:
        return self._camera["Scale"].length() > 0.0

    @cached_property
    def ahead(self) -> Out:
        return self._t.add("FunctionNodeRotateVector", (0.0, 0.0, -1.0), self._camera["Rotation"])

    @property
    def is_orthographic(self) -> Out:
        return self._lens["Is Orthographic"]

    @cached_property
    def zoom(self) -> Out:
        """Returns the distance at which the picture is 1 wide. It is 1 for a view with no perspective."""
        ratio = self._lens["Focal Length"] / self._lens["Sensor"].parts()[0]
        return self._t.mix(self.exists * (1 - self.is_orthographic), 1.0, ratio)

    def length(self, name: str) -> Out:
        """Returns one of Camera Info's lengths."""
        own = self._t.add("GeometryNodeObjectInfo", self._t.add("GeometryNodeSelfObject"))
        return self._lens[name] / own["Scale"].parts()[0]

    def width_at(self, distance: Out) -> Out:
        """Returns how wide the picture is there."""
        return self._t.mix(self.is_orthographic, distance / self.zoom, self.length("Orthographic Scale"))
