"""The sites of version 0 of the environments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _arguments as args
from .. import _native
from ._batch import AIR, TERRAIN, Batch, Bools, Grid, Info, grid_size, material_name


class TaskDefaults(NamedTuple):
    size: list[int]
    min_size: list[int]
    episode_steps: int


TASKS = {
    name: TaskDefaults(size, min_size, steps) for name, size, min_size, steps in _native.tasks()
}


class Sites(Batch):
    """Pickles name this class, its module and its attributes, so none may be renamed."""

    _native: _native.Sites

    def __init__(
        self,
        count: int,
        threads: int | None,
        task: str,
        physics: bool,
        size: tuple[int, int, int] | None,
        material: str,
        penalty_weight: float,
    ) -> None:
        task = args.choice("task", task, TASKS)
        self.size = grid_size(TASKS[task].size if size is None else size)
        if np.less(self.size, TASKS[task].min_size).any():
            raise ValueError(f"size must be three sides with room to build in, not {size}")
        material = material_name(material)
        self.weight = args.number("penalty_weight", penalty_weight, 0) if physics else 0.0
        self._arguments = (task, self.size, material, bool(physics)), count, args.threads(threads)
        self._native = _native.Sites(*self._arguments)
        self.task, self.count = task, count

    def observation_space(self) -> spaces.Box:
        return spaces.Box(AIR, TERRAIN, self.size, np.int8)

    def observations(self, start: int, end: int) -> Grid:
        return self._native.observations(start, end).reshape(-1, *self.size)

    def grid(self, index: int) -> Grid:
        return self._native.observations(index, index + 1).reshape(self.size)

    def score(self, index: int, grid: Grid) -> float:
        return float(self._native.score(grid))

    def draw_site(
        self, index: int, random: np.random.Generator, options: Mapping[str, Any]
    ) -> None:
        """Each task has one site."""

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], Bools, Info]:
        reward, score, task_reward, penalty, placed, failed = self._native.step(
            actions, self.weight
        ).T
        info = {"score": score, "task_reward": task_reward, "penalty": penalty}
        counts = {"placed": placed.astype(np.int64), "failed": failed.astype(np.int64)}
        return reward.copy(), np.zeros(self.count, bool), info | counts

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.histories()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Sites(*state["_arguments"]))
        self._native.replay(state["_native"])
