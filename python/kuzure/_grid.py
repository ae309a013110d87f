"""Dense grids of ids, as users hold them, and the blocks that the engine takes."""

import numpy as np
from numpy.typing import NDArray

from . import _arguments as given

# The most cells in a grid that is made for the caller.
MAX_CELLS = 1 << 30


def grid(name: str, value: object) -> NDArray[np.int64]:
    ids = given.array(name, value, np.int64)
    if ids.ndim != 3:
        raise ValueError(f"{name} must have three axes, not the shape {ids.shape}")
    return ids


def axes(up_axis: object) -> tuple[int, int, int]:
    """The caller's axes that are the engine's x, y and z."""
    if isinstance(up_axis, str):
        up = "xyz".index(given.choice("up_axis", up_axis, ("x", "y", "z")))
    else:
        up = given.integer("up_axis", up_axis, -3, 2) % 3
    return ((1, 0, 2), (0, 1, 2), (0, 2, 1))[up]


def anchors(value: object, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """A mask, from a mask, a list of indices, or a tuple of an array for each axis."""
    mask = np.zeros(shape, bool)
    if value is None:
        return mask
    marks = given.array("anchors", value, np.int64)
    if isinstance(value, tuple) and marks.ndim == 2 and isinstance(value[0], np.ndarray):
        marks = marks.T  # As np.nonzero gives them.
    if marks.ndim == 3:
        if marks.shape != shape:
            raise ValueError(f"anchors must have the grid's shape {shape}, not {marks.shape}")
        return marks.astype(bool)
    cells = given.rows("anchors", marks, 3, np.int64)
    if ((cells < 0) | (cells >= shape)).any():
        raise ValueError(f"anchors must lie within the grid's shape {shape}")
    mask[tuple(cells.T)] = True
    return mask


def is_held(boundary: object) -> bool:
    if isinstance(boundary, bool | np.bool_):
        return bool(boundary)
    return given.choice("boundary", boundary, ("open", "fixed")) == "fixed"


def beyond(solid: NDArray[np.bool_]) -> given.Cells:
    """An anchor outside the grid beside each block on its sides and top."""
    outside = []
    for axis, layer, step in [(0, 0, -1), (0, -1, 1), (1, -1, 1), (2, 0, -1), (2, -1, 1)]:
        cells = np.argwhere(solid.take([layer], axis))
        cells[:, axis] = layer % solid.shape[axis] + step
        outside.append(cells)
    cells = np.concatenate(outside)
    return given.columns(np.int32, cells=cells, rest=np.array([[0, 1, 0]]))


def dense(blocks: given.Cells) -> tuple[NDArray[np.int32], given.Cells]:
    """The smallest grid that holds some blocks, and the cell of its first entry."""
    blocks = blocks[blocks[:, 3] >= 0]
    if len(blocks) == 0:
        return np.zeros((0, 0, 0), np.int32), np.zeros(3, np.int32)
    origin = blocks[:, :3].min(axis=0)
    cells = blocks[:, :3] - origin
    shape = cells.max(axis=0) + 1
    if shape.prod(dtype=float) > MAX_CELLS:
        raise ValueError(f"the blocks span {shape.tolist()}, too far for a grid; use cells instead")
    ids = np.zeros(shape, np.int32)
    ids[tuple(cells.T)] = blocks[:, 3] + 1
    return ids, origin
