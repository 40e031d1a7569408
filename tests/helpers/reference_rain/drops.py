import numpy as np

_COLUMNS = {
    "id": np.dtype("i8"),
    "parent": np.dtype("i8"),  # the drop that left this one in its trail, or 0
    "place": np.dtype("3f8"),
    "triangle": np.dtype("i8"),
    "volume": np.dtype("f8"),
    "age": np.dtype("f8"),
    "tail": np.dtype("3f8"),  # from the centre to the end of its tail, its trail, or a drop that it joined
    "speed": np.dtype("f8"),
    "pause": np.dtype("f8"),  # s for which it stays caught
    "shed": np.dtype("3f8"),  # from the centre to where it last shed water
    "stride": np.dtype("f8"),  # m that it runs before it sheds again
    "may_merge": np.dtype("?"),  # whether it has landed, grown or been pushed, and so may touch another
}


def blank(count):
    return np.zeros(count, list(_COLUMNS.items()))
