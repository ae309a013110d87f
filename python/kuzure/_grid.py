"""Conversion between users' dense grids of ids and the engine's block rows."""

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args

# The most cells in a grid that is made for the caller.
MAX_CELLS = 1 << 30


def grid(name: str, value: object) -> NDArray[np.int64]:
    ids = args.array(name, value, np.int64)
    if ids.ndim != 3:
        raise ValueError(f"{name} must have three axes, not the shape {ids.shape}")
    return ids


def axes(up_axis: object) -> tuple[int, int, int]:
    """The caller's axes that are the engine's x, y and z."""
    if isinstance(up_axis, str):
        up = "xyz".index(args.choice("up_axis", up_axis, ("x", "y", "z")))
    else:
        up = args.integer("up_axis", up_axis, -3, 2) % 3
    return ((1, 0, 2), (0, 1, 2), (0, 2, 1))[up]


def anchors(value: object, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """A mask, from a mask, a list of indices, or a tuple of an array for each axis."""
    mask = np.zeros(shape, bool)
    if value is None:
        return mask
    values = args.array("anchors", value, np.int64)
    if isinstance(value, tuple) and values.ndim == 2 and isinstance(value[0], np.ndarray):
        values = values.T  # As np.nonzero gives them.
    if values.ndim == 3:
        if values.shape != shape:
            raise ValueError(f"anchors must have the grid's shape {shape}, not {values.shape}")
        return values.astype(bool)
    cells = args.rows("anchors", values, 3, np.int64)
    if ((cells < 0) | (cells >= shape)).any():
        raise ValueError(f"anchors must lie within the grid's shape {shape}")
    mask[tuple(cells.T)] = True
    return mask


def is_fixed_boundary(boundary: object) -> bool:
    if isinstance(boundary, bool | np.bool_):
        return bool(boundary)
    return args.choice("boundary", boundary, ("open", "fixed")) == "fixed"


def boundary_anchors(solid: NDArray[np.bool_]) -> args.Cells:
    """Block rows for an anchor outside the grid next to each block on the grid's sides and top."""
    outside = []
    for axis, layer, step in [(0, 0, -1), (0, -1, 1), (1, -1, 1), (2, 0, -1), (2, -1, 1)]:
        cells = np.argwhere(solid.take([layer], axis))
        cells[:, axis] = layer % solid.shape[axis] + step
        outside.append(cells)
    cells = np.concatenate(outside)
    return args.columns(np.int32, cells=cells, rest=np.array([[0, 1, 0]]))


def dense(blocks: args.Cells) -> tuple[NDArray[np.int32], args.Cells]:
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
