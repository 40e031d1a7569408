"""Points as an output of a bake: a table of births, from which nodes work out each flight."""

import numpy as np

# In metres and seconds. A point with a period is born again and again. Those of low rank show first.
BIRTH = np.dtype(
    [
        ("place", "f4", 3),
        ("launch", "f4", 3),
        ("birth", "f4"),
        ("life", "f4"),
        ("period", "f4"),
        ("size", "f4"),
        ("rank", "f4"),
    ]
)
