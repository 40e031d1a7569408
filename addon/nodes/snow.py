"""What the weather's snow and that of Footprints share."""

from .builder import Out, Tree

COLOUR = 0.9, 0.92, 0.95
# A vector on the mesh, which is zero for snow that never changes. With the depth that it was shaped for as 1:
# how much has been added, the loss that a thaw takes from every place, and how wet the snow is.
STATE = "petrichor_snow_state"


def state(t: Tree) -> tuple[Out, Out, Out]:
    """Returns the parts of `STATE`, in a shader."""
    return t.add("ShaderNodeAttribute", options={"attribute_name": STATE})["Vector"].parts()
