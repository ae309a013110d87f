"""The structural penalty, for anyone's environment."""

import copy
from collections.abc import Callable, Collection, Mapping
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arguments as given
from .. import _grid, _materials
from .._structure import Structure

Reader = str | Callable[[Any], ArrayLike] | None

# The tags of blocks that were there when they were first seen, and of those that came later.
FOUND, PLACED = 0, 1


class StructuralPenalty(
    gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Charges an agent for blocks that float or are overloaded, in a world where they never fall.

    Only the rise of each block's damage is charged, so what was there at the start, or comes into
    view, is free. `info` gains `penalty` and `task_reward`.

    Args:
        grid: Where the grid of ids is. None is the observation itself. A string is a key of the
            observation or of `info`, or else an attribute of the environment. A function is given
            the observation.
        origin: For a grid that moves with the agent, the world's cell of `grid[0, 0, 0]`, in the
            grid's order of axes, and found in the same ways.
        weight: The reward that a unit of penalty costs.
        terrain: The ids that are fixed and unbreakable where they are found.
        boundary: With "fixed", blocks that are found on the grid's faces are held by the world
            beyond. That is the default if it moves. The agent's own never are.
        ground_level: The world's layer that stands on rigid ground, or None if it has none.
        materials, up_axis, voxel_size, joins, strength: As for `kuzure.check`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        grid: Reader = None,
        *,
        origin: Reader = None,
        weight: float = 1.0,
        materials: _materials.Materials | None = None,
        terrain: Collection[int] = (),
        up_axis: int | str = 1,
        boundary: str | bool | None = None,
        ground_level: int | None = 0,
        voxel_size: float = 1.0,
        joins: str = "faces",
        strength: float = 1.0,
    ) -> None:
        self._terrain = given.array("terrain", list(terrain), np.int64)
        if isinstance(materials, Mapping):
            materials = dict.fromkeys(self._terrain.ravel().tolist(), "stone") | dict(materials)
        rules: dict[str, Any] = {"materials": materials, "ground_level": ground_level}
        rules |= {"voxel_size": voxel_size, "joins": joins, "strength": strength}
        view = {"grid": grid, "origin": origin, "up_axis": up_axis, "boundary": boundary}
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, _disable_deepcopy=True, weight=weight, terrain=terrain, **view, **rules
        )
        super().__init__(env)
        self._readers, self._axes = (grid, origin), _grid.axes(up_axis)
        self._weight = given.number("weight", weight, 0)
        self._is_held = origin is not None if boundary is None else _grid.is_held(boundary)
        self._empty = Structure(**rules, falls=False)
        self._clear()

    def _clear(self) -> None:
        self._structure = copy.deepcopy(self._empty)
        self._placed = np.zeros((0, 3), np.int32)
        self._window = np.zeros((2, 3), np.int32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._clear()
        self._follow(observation, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        penalty = self._follow(observation, info)
        info = info | {"penalty": penalty, "task_reward": reward}
        return observation, float(reward) - self._weight * penalty, terminated, truncated, info

    def _read(self, name: str, reader: Reader, observation: Any, info: dict[str, Any]) -> Any:
        if not isinstance(reader, str):
            return observation if reader is None else reader(observation)
        for table in (observation, info):
            if isinstance(table, dict) and reader in table:
                return table[reader]
        if not self.env.has_wrapper_attr(reader):
            raise ValueError(f"{name} is {reader!r}, which is not in the observation, info or env")
        return self.env.get_wrapper_attr(reader)

    def _follow(self, observation: Any, info: dict[str, Any]) -> float:
        """Brings the structure up to the grid, and returns the penalty of that."""
        (grid, origin), native = self._readers, self._structure._native
        ids = _grid.grid("grid", self._read("grid", grid, observation, info)).transpose(self._axes)
        start = (0, 0, 0) if origin is None else self._read("origin", origin, observation, info)
        corner = given.cells("origin", start)[0, self._axes]
        before, self._window = self._window, np.array([corner, corner + ids.shape], np.int32)

        blocks = native.get(_cells(self._window))
        cells, indices = blocks[:, :3], self._structure._palette.look_up("grid", ids.ravel())
        is_new = indices != blocks[:, 3]
        is_edit = is_new & _within(cells, before)
        tags = np.where(is_new, np.where(is_edit, PLACED, FOUND), blocks[:, 5])
        is_rim = self._is_held & ~_within(cells, self._window + [[1], [-1]])
        is_fixed = (tags == FOUND) & (indices >= 0) & (is_rim | np.isin(ids.ravel(), self._terrain))
        wanted = np.column_stack([cells, indices, is_fixed, tags]).astype(np.int32)

        seen = wanted[~is_edit & (is_new | (is_fixed != blocks[:, 4]))]
        penalty = self._reveal(np.concatenate([seen, self._left_behind(before)]))
        if is_edit.any():
            native.set(wanted[is_edit])
            penalty += self._structure.settle().penalty
            placed = native.get(np.unique(np.concatenate([self._placed, cells[is_edit]]), axis=0))
            self._placed = placed[placed[:, 5] == PLACED, :3].copy()
        return penalty

    def _left_behind(self, before: given.Cells) -> given.Cells:
        """What was found and is now out of sight, as anchors, so that a long walk stays cheap."""
        if np.array_equal(before, self._window):
            return np.zeros((0, 6), np.int32)
        blocks: given.Cells = self._structure._native.get(_cells(before))
        is_loose = (blocks[:, 3] >= 0) & (blocks[:, 4] == 0) & (blocks[:, 5] == FOUND)
        gone: given.Cells = blocks[is_loose & ~_within(blocks[:, :3], self._window)]
        gone[:, 4] = 1
        return gone

    def _reveal(self, blocks: given.Cells) -> float:
        """Of the damage that comes to light, only that to the agent's own blocks is charged."""
        if len(blocks) == 0:
            return 0.0
        structure = self._structure
        before = structure.damage(self._placed)
        structure._native.set(blocks)
        structure.settle()
        rise = (structure.damage(self._placed) - before).clip(min=0).sum()
        return float(rise * self._saved_kwargs["voxel_size"] ** 3)


def _cells(window: given.Cells) -> given.Cells:
    offsets = np.indices(tuple(window[1] - window[0]), np.int32).reshape(3, -1).T
    return np.ascontiguousarray(offsets + window[0], np.int32)


def _within(cells: given.Cells, window: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(((cells >= window[0]) & (cells < window[1])).all(axis=1))
