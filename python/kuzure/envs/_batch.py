"""What the sites of every version of the environments share."""

import abc
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from .. import _arguments as args
from .. import _grid, _native, _render

# The contents of a cell.
AIR, TERRAIN = 0, 2
# The action that starts a new episode.
RESET = -1
PICTURE_SIZE = (480, 360)

Bools = NDArray[np.bool_]
Grid = NDArray[np.int8]
Info = dict[str, Any]


def grid_size(size: ArrayLike) -> tuple[int, ...]:
    sides = args.array("size", size, np.int64)
    if sides.shape != (3,) or (sides < 1).any():
        raise ValueError(f"size must be three sides with room to build in, not {size!s}")
    args.integer("the volume of size", math.prod(sides.tolist()), 1, 2**21)
    return tuple(sides.tolist())


def material_name(material: object) -> str:
    if not isinstance(material, str):
        raise TypeError(f"material must be a name, not {material!r}")
    return material


class Batch(abc.ABC):
    """Building sites that are stepped together. A single environment is a batch of one."""

    count: int
    size: tuple[int, ...]
    _native: _native.Sites | _native.Episodes

    reset_options: frozenset[str] = frozenset()
    """The keys that `options` may have in `reset`."""

    @abc.abstractmethod
    def observation_space(self) -> spaces.Box: ...

    @abc.abstractmethod
    def observations(self, start: int, end: int) -> NDArray[Any]: ...

    @abc.abstractmethod
    def grid(self, index: int) -> Grid: ...

    @abc.abstractmethod
    def score(self, index: int, grid: Grid) -> float: ...

    @abc.abstractmethod
    def draw_site(
        self, index: int, random: np.random.Generator, options: Mapping[str, Any]
    ) -> None:
        """Chooses the site of one environment's next episode."""

    @abc.abstractmethod
    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], Bools, Info]:
        """The rewards, which episodes have met their goal, and the info."""

    def action_space(self) -> spaces.Discrete:  # type: ignore[type-arg,unused-ignore]
        return spaces.Discrete(self._native.action_count())

    @property
    def wait(self) -> int:
        """The action that does nothing, which is the last."""
        return self._native.action_count() - 1

    def actions(self, name: str, value: object) -> NDArray[np.int64]:
        # Learners step single environments, and the general checks would double the cost.
        if self.count == 1 and isinstance(value, int | np.integer) and 0 <= value <= self.wait:
            return np.array([value], np.int64)
        actions = args.rows(name, value, 0, np.int64).ravel()
        if len(actions) != self.count:
            raise ValueError(f"{name} must have {self.count} entries, not {len(actions)}")
        if not 0 <= actions.min() <= actions.max() <= self.wait:
            raise ValueError(f"{name} must be from 0 to {self.wait}")
        return actions

    def cells(self, grid: ArrayLike) -> Grid:
        """A user's grid, in C order."""
        ids = _grid.grid("grid", grid)
        if ids.shape != self.size or not AIR <= ids.min() <= ids.max() <= TERRAIN:
            raise ValueError(f"grid must have the shape {self.size}, and hold only 0, 1 and 2")
        return ids.astype(np.int8).ravel()

    def masks(self, start: int, end: int) -> Bools:
        return self._native.masks(start, end).reshape(end - start, -1)

    def picture(self, index: int) -> NDArray[np.uint8]:
        target = np.array(self.size) / 2
        distance = 2.2 * max(self.size[0] / 1.2, self.size[1], self.size[2]) + 5
        eye = target + distance * np.array([0.38, 0.3, 0.87])
        camera = ":".join(",".join(f"{part:.2f}" for part in point) for point in (eye, target))
        pixels = self._native.picture(index).pixels(
            _render.options(PICTURE_SIZE, camera=camera + ":30")
        )
        return pixels.reshape(PICTURE_SIZE[1], PICTURE_SIZE[0], 4)[..., :3].copy()
