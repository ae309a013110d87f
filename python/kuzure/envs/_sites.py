"""What the single and the vector environment share."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _arguments as given
from .. import _native, _pictures

# The default size of each task's site, and the steps in its episodes.
TASKS = {"tower": ((3, 12, 3), 24), "bridge": ((14, 5, 1), 32), "shelter": ((7, 3, 7), 72)}

AIR, BLOCK, TERRAIN = 0, 1, 2
PICTURE = (480, 360)

Grid = NDArray[np.int8]


class Sites:
    """Building sites that are stepped together."""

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
        task = given.choice("task", task, TASKS)
        sides = given.array("size", TASKS[task][0] if size is None else size, np.int64)
        if sides.shape != (3,) or (sides < (3 if task == "bridge" else 1, 2, 1)).any():
            raise ValueError(f"size must be three sides with room to build in, not {size}")
        self.size = tuple(sides.tolist())
        self.volume = given.integer("the volume of size", math.prod(self.size), 1, 2**21)
        if not isinstance(material, str):
            raise TypeError(f"material must be a name, not {material!r}")
        if material.strip().lower() in ("sand", "gravel"):
            raise ValueError(f"material must hold together, and {material} does not")
        self.weight = given.number("penalty_weight", penalty_weight, 0) if physics else 0.0
        self._arguments = (task, self.size, material, bool(physics)), count, given.threads(threads)
        self._native = _native.Sites(*self._arguments)
        self.task, self.count = task, count

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(AIR, TERRAIN, self.size, np.int8)

    def action_space(self) -> spaces.Discrete:  # type: ignore[type-arg,unused-ignore]
        return spaces.Discrete(2 * self.volume + 1)

    def actions(self, name: str, value: object) -> NDArray[np.int64]:
        actions = given.rows(name, value, 0, np.int64).ravel()
        if len(actions) != self.count:
            raise ValueError(f"{name} must have {self.count} entries, not {len(actions)}")
        if not 0 <= actions.min() <= actions.max() <= 2 * self.volume:
            raise ValueError(f"{name} must be from 0 to {2 * self.volume}")
        return actions

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], dict[str, Any]]:
        """The rewards, and what else is told. A negative action starts its site afresh."""
        score, gain, penalty, placed, failed = self._native.step(actions).T
        told = {"score": score, "task_reward": gain, "penalty": penalty}
        counts = {"placed": placed.astype(np.int64), "failed": failed.astype(np.int64)}
        return gain - self.weight * penalty, told | counts

    def grids(self) -> Grid:
        return self._native.grids().reshape(-1, *self.size)

    def masks(self) -> NDArray[np.bool_]:
        cells = self._native.grids().reshape(-1, self.volume)
        return np.concatenate(
            [cells == AIR, cells == BLOCK, np.ones((len(cells), 1), bool)], axis=1
        )

    def picture(self, site: int) -> NDArray[np.uint8]:
        target = np.array(self.size) / 2
        away = 2.2 * max(self.size[0] / 1.2, self.size[1], self.size[2]) + 5
        eye = target + away * np.array([0.38, 0.3, 0.87])
        camera = ":".join(",".join(f"{part:.2f}" for part in point) for point in (eye, target))
        pixels = self._native.picture(site).pixels(_pictures.look(PICTURE, camera=camera + ":30"))
        return pixels.reshape(PICTURE[1], PICTURE[0], 4)[..., :3].copy()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.histories()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Sites(*state["_arguments"]))
        self._native.replay(state["_native"])
