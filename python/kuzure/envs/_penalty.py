"""The structural penalty, as a wrapper for any environment."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arguments as args
from .. import _grid, _materials, _native
from .._diffusion import LoadModel, constants
from .._structure import Structure

Reader = str | Callable[[Any], ArrayLike] | None


class StructuralPenalty(
    gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Charges an agent for blocks that could not stand, in a world where they never fall.

    Each block is charged once. What was there at the start, or comes into view, is free. `info`
    gains `penalty` and `task_reward`, and under "fall" also `falling`: the blocks that would fall
    now.

    Args:
        grid: Where the grid of ids is. None is the observation itself. A string is a key of the
            observation or of `info`, or else an attribute of the environment. A function is given
            the observation.
        origin: For a grid that moves with the agent, the world's cell of `grid[0, 0, 0]`, in the
            grid's order of axes, and found in the same ways.
        charge: "fall" for the volume that would come down; or "damage" for the rise of each block's
            damage, which counts only the blocks that float or are overloaded themselves.
        score: With "fall", a function from a grid to the task's score. The blocks that would fall
            are then hidden from the task's reward. By default it is the environment's method
            `score_grid`, if it has one.
        weight: The reward that a unit of penalty costs.
        terrain: The ids that are fixed and unbreakable where they are found.
        boundary: With "fixed", blocks that are found on the grid's faces are held by the world
            beyond. That is the default if it moves. The agent's own never are.
        ground_level: The world's layer that stands on rigid ground, or None if it has none.
        materials, model, up_axis, voxel_size, joins, strength: As for `kuzure.check`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        grid: Reader = None,
        *,
        origin: Reader = None,
        charge: str = "damage",
        score: Callable[[NDArray[Any]], float] | None = None,
        model: LoadModel = "frame",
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
        price = {"charge": charge, "score": score, "model": model, "weight": weight}
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, _disable_deepcopy=True, terrain=terrain, **price, **view, **rules
        )
        super().__init__(env)
        # Pickles store the attributes by name, so none may be renamed.
        self._readers, self._axes = (grid, origin), _grid.axes(up_axis)
        self._weight = args.number("weight", weight, 0)
        self._is_held = (
            origin is not None if boundary is None else _grid.is_fixed_boundary(boundary)
        )
        self._empty = Structure(**rules, falls=False)
        self._charges_falls = args.choice("charge", charge, ("fall", "damage")) == "fall"
        if score is not None and not self._charges_falls:
            raise ValueError('score needs charge="fall"')
        self._score, self._diffusion = score, constants(model)
        self._clear()

    def _window_rules(self) -> dict[str, Any]:
        palette = self._empty._palette
        return {
            "materials": palette.listed,
            "fallback": palette.fallback,
            "terrain": self._terrain.ravel().tolist(),
            "fixed_boundary": self._is_held,
            "diffusion": self._diffusion,
            "charges_falls": self._charges_falls,
        }

    def _clear(self) -> None:
        self._mirror = _native.Window(self._empty._native.rules(), self._window_rules())
        # The part of the task's score that rests on blocks that would fall.
        self._hidden_score = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._clear()
        self._observe(observation, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        penalty, grid, corner = self._observe(observation, info)
        if self._charges_falls:
            falling = self._mirror.falling()
            hidden, self._hidden_score = self._hidden_score, self._score_of(falling - corner, grid)
            reward = float(reward) + hidden - self._hidden_score
            info = info | {"falling": len(falling)}
        info = info | {"penalty": penalty, "task_reward": reward}
        return observation, float(reward) - self._weight * penalty, terminated, truncated, info

    def _score_of(self, cells: args.Cells, grid: NDArray[Any]) -> float:
        """The score that the grid would lose without some cells."""
        score = self._score
        if score is None and self.env.has_wrapper_attr("score_grid"):
            score = self.env.get_wrapper_attr("score_grid")
        if score is None or not len(cells):
            return 0.0
        standing = grid.copy()
        view = standing.transpose(self._axes)
        view[tuple(cells[((cells >= 0) & (cells < view.shape)).all(axis=1)].T)] = self._air()
        return float(score(grid)) - float(score(standing))

    def _air(self) -> int:
        """The id that stands for a block that is hidden."""
        ids = [id for id, index in self._empty._palette.listed.items() if index < 0]
        if not ids:
            raise ValueError("materials must name an id of air, to hide blocks from the score")
        return ids[0]

    def _read(self, name: str, reader: Reader, observation: Any, info: dict[str, Any]) -> Any:
        if not isinstance(reader, str):
            return observation if reader is None else reader(observation)
        for table in (observation, info):
            if isinstance(table, dict) and reader in table:
                return table[reader]
        if not self.env.has_wrapper_attr(reader):
            raise ValueError(f"{name} is {reader!r}, which is not in the observation, info or env")
        return self.env.get_wrapper_attr(reader)

    def _observe(
        self, observation: Any, info: dict[str, Any]
    ) -> tuple[float, NDArray[Any], args.Cells]:
        """Updates the mirror. Returns the penalty, the host's grid, and the cell of its corner."""
        grid_reader, origin = self._readers
        grid = self._read("grid", grid_reader, observation, info)
        ids = _grid.grid("grid", grid).transpose(self._axes)
        start = (0, 0, 0) if origin is None else self._read("origin", origin, observation, info)
        corner = args.cells("origin", start)[0, self._axes]
        penalty = self._mirror.observe(corner.tolist(), ids.shape, ids.ravel())
        return penalty, np.asarray(grid), corner

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_mirror": self._mirror.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state if "_mirror" in state else _from_version_1(state))
        self._mirror = _native.Window.restore(vars(self)["_mirror"], self._window_rules())


def _from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """Migrates a pickle that has only `charge="damage"` and the frame model."""
    structure, window, placed = (state.pop(key) for key in ("_structure", "_window", "_placed"))
    mirror: tuple[Any, ...] = (structure.snapshot(), window.tolist(), placed.tolist(), [])
    price = {"_charges_falls": False, "_score": None, "_diffusion": None, "_hidden_score": 0.0}
    return state | price | {"_mirror": mirror}
