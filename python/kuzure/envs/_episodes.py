"""The sites of version 1 of the environments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _arguments as args
from .. import _native
from .._diffusion import LoadModel, constants
from ._batch import Batch, Bools, Grid, Info, grid_size, material_name


class TaskDefaults(NamedTuple):
    size: list[int]
    material: str
    episode_steps: int
    block_cost: float
    penalty_weight: float


CHANNELS, _tasks = _native.construction_tasks()
TASKS = {task[0]: TaskDefaults(*task[1:]) for task in _tasks}

# The columns of a step's result that follow the reward and whether the goal is met.
AMOUNTS = ("score", "task_reward", "penalty")
COUNTS = ("placed", "failed", "falling", "site")


class Episodes(Batch):
    """Pickles name this class, its module and its attributes, so none may be renamed."""

    _native: _native.Episodes

    reset_options = frozenset({"site"})

    def __init__(
        self,
        count: int,
        threads: int | None,
        task: str,
        *,
        sites: str = "training",
        model: LoadModel = "frame",
        physics: bool | str = True,
        placement: str = "supported",
        removal: bool = False,
        size: tuple[int, int, int] | None = None,
        material: str | None = None,
        load: float = 1.0,
        block_cost: float | None = None,
        penalty_weight: float | None = None,
    ) -> None:
        defaults = TASKS[args.choice("task", task, TASKS)]
        if physics not in (True, False, "penalty"):
            raise ValueError(f'physics must be True, False or "penalty", not {physics!r}')
        cost = defaults.block_cost if block_cost is None else block_cost
        weight = defaults.penalty_weight if penalty_weight is None else penalty_weight
        self.count, self.size = count, grid_size(defaults.size if size is None else size)
        self._arguments = {
            "task": task,
            "size": self.size,
            "material": material_name(defaults.material if material is None else material),
            "diffusion": constants(model),
            "physics": "penalty" if physics == "penalty" else "falls" if physics else "off",
            "placement": args.choice("placement", placement, ("supported", "free")),
            "removal": bool(removal),
            "load": args.number("load", load, 0, 1e6),
            "block_cost": args.number("block_cost", cost, 0),
            "penalty_weight": args.number("penalty_weight", weight, 0),
            "threads": args.threads(threads),
        }
        self._native = _native.Episodes(self._arguments, [(0, [])] * count)
        held_out = np.array(self._native.held_out())
        sets = {"training": ~held_out, "held_out": held_out, "all": np.ones_like(held_out)}
        self.numbers = np.flatnonzero(sets[args.choice("sites", sites, sets)])
        self._last_site, self._next_sites = len(held_out) - 1, np.zeros(count, np.uint32)

    def observation_space(self) -> spaces.Box:
        return spaces.Box(0.0, 1.0, (len(CHANNELS), *self.size), np.float32)

    def observations(self, start: int, end: int) -> NDArray[np.float32]:
        return self._native.observations(start, end).reshape(-1, len(CHANNELS), *self.size)

    def grid(self, index: int) -> Grid:
        return self._native.grid(index).reshape(self.size)

    def score(self, index: int, grid: Grid) -> float:
        return self._native.score(index, grid)

    def plan(self, index: int, is_best: bool) -> tuple[list[int], float, bool]:
        return self._native.plan(index, is_best)

    def draw_site(
        self, index: int, random: np.random.Generator, options: Mapping[str, Any]
    ) -> None:
        if "site" in options:
            self._next_sites[index] = args.integer("site", options["site"], 0, self._last_site)
        else:
            self._next_sites[index] = self.numbers[random.integers(len(self.numbers))]

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], Bools, Info]:
        columns = self._native.step(actions, self._next_sites).T.copy()
        is_met, amounts, counts = columns[1] > 0, columns[2:5], columns[5:].astype(np.int64)
        info = dict(zip(AMOUNTS + COUNTS, (*amounts, *counts), strict=True))
        return columns[0], is_met, info | {"is_success": is_met.copy()}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": self._native.histories()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Episodes(state["_arguments"], state["_native"]))
