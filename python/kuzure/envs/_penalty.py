"""The structural penalty, as a wrapper for any environment."""

import copy
from collections.abc import Callable, Collection, Mapping
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from .. import _arguments as args
from .. import _grid, _materials, _native
from .._structure import Structure

Reader = str | Callable[[Any], ArrayLike] | None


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
        self._terrain = args.array("terrain", list(terrain), np.int64)
        if isinstance(materials, Mapping):
            materials = dict.fromkeys(self._terrain.ravel().tolist(), "stone") | dict(materials)
        rules: dict[str, Any] = {"materials": materials, "ground_level": ground_level}
        rules |= {"voxel_size": voxel_size, "joins": joins, "strength": strength}
        view = {"grid": grid, "origin": origin, "up_axis": up_axis, "boundary": boundary}
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, _disable_deepcopy=True, weight=weight, terrain=terrain, **view, **rules
        )
        super().__init__(env)
        # Pickles store the attributes by name, so none may be renamed.
        self._readers, self._axes = (grid, origin), _grid.axes(up_axis)
        self._weight = args.number("weight", weight, 0)
        self._is_held = (
            origin is not None if boundary is None else _grid.is_fixed_boundary(boundary)
        )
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
        self._observe(observation, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        penalty = self._observe(observation, info)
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

    def _observe(self, observation: Any, info: dict[str, Any]) -> float:
        """Updates the structure to match the grid, and returns the penalty."""
        grid, origin = self._readers
        ids = _grid.grid("grid", self._read("grid", grid, observation, info)).transpose(self._axes)
        start = (0, 0, 0) if origin is None else self._read("origin", origin, observation, info)
        corner = args.cells("origin", start)[0, self._axes]
        window = np.array([corner, corner + ids.shape], np.int32)
        self._placed, revealed_damage, edit_penalty = _native.observe(
            self._structure._native,
            np.concatenate([self._window, window]),
            self._placed,
            self._structure._palette.look_up("grid", ids.ravel()),
            np.isin(ids.ravel(), self._terrain),
            self._is_held,
        )
        self._window = window
        volume = self._saved_kwargs["voxel_size"] ** 3
        return float(revealed_damage.sum() * volume) + edit_penalty
