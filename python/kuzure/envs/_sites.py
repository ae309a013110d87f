"""What the single and the vector environment share."""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _arguments as args
from .. import _native, _render


class TaskDefaults(NamedTuple):
    size: list[int]
    min_size: list[int]
    episode_steps: int


TASKS = {
    name: TaskDefaults(size, min_size, steps) for name, size, min_size, steps in _native.tasks()
}

# The lowest and highest value in an observation.
AIR, TERRAIN = 0, 2
PICTURE_SIZE = (480, 360)

Grid = NDArray[np.int8]


class Sites:
    """Building sites that are stepped together.

    Pickles name this class, its module and its attributes, so none may be renamed.
    """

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
        sides = args.array("size", TASKS[task].size if size is None else size, np.int64)
        if sides.shape != (3,) or (sides < TASKS[task].min_size).any():
            raise ValueError(f"size must be three sides with room to build in, not {size}")
        self.size = tuple(sides.tolist())
        self.volume = args.integer("the volume of size", math.prod(self.size), 1, 2**21)
        if not isinstance(material, str):
            raise TypeError(f"material must be a name, not {material!r}")
        self.weight = args.number("penalty_weight", penalty_weight, 0) if physics else 0.0
        self._arguments = (task, self.size, material, bool(physics)), count, args.threads(threads)
        self._native = _native.Sites(*self._arguments)
        self.task, self.count = task, count

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(AIR, TERRAIN, self.size, np.int8)

    def action_space(self) -> spaces.Discrete:  # type: ignore[type-arg,unused-ignore]
        return spaces.Discrete(self._native.action_count())

    def actions(self, name: str, value: object) -> NDArray[np.int64]:
        actions = args.rows(name, value, 0, np.int64).ravel()
        if len(actions) != self.count:
            raise ValueError(f"{name} must have {self.count} entries, not {len(actions)}")
        last = self._native.action_count() - 1
        if not 0 <= actions.min() <= actions.max() <= last:
            raise ValueError(f"{name} must be from 0 to {last}")
        return actions

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], dict[str, Any]]:
        """The rewards and the info. A negative action resets its site."""
        reward, score, task_reward, penalty, placed, failed = self._native.step(
            actions, self.weight
        ).T
        info = {"score": score, "task_reward": task_reward, "penalty": penalty}
        counts = {"placed": placed.astype(np.int64), "failed": failed.astype(np.int64)}
        return reward.copy(), info | counts

    def grids(self) -> Grid:
        return self._native.grids().reshape(-1, *self.size)

    def masks(self) -> NDArray[np.bool_]:
        return self._native.masks().reshape(self.count, -1)

    def picture(self, site: int) -> NDArray[np.uint8]:
        target = np.array(self.size) / 2
        distance = 2.2 * max(self.size[0] / 1.2, self.size[1], self.size[2]) + 5
        eye = target + distance * np.array([0.38, 0.3, 0.87])
        camera = ":".join(",".join(f"{part:.2f}" for part in point) for point in (eye, target))
        pixels = self._native.picture(site).pixels(
            _render.options(PICTURE_SIZE, camera=camera + ":30")
        )
        return pixels.reshape(PICTURE_SIZE[1], PICTURE_SIZE[0], 4)[..., :3].copy()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.histories()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Sites(*state["_arguments"]))
        self._native.replay(state["_native"])
