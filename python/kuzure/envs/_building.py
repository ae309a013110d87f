"""The building tasks as Gymnasium environments."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .. import _arguments as args
from ._sites import TASKS, Grid, Sites

METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}

Bools = NDArray[np.bool_]


def _render_mode(render_mode: str | None) -> str | None:
    return None if render_mode is None else args.choice("render_mode", render_mode, ["rgb_array"])


class BuildEnv(gymnasium.Env[Grid, np.int64]):
    """An agent places and removes blocks anywhere on a site, and what cannot stand falls.

    It sees the site as a grid indexed [x, y, z], with 0 for air, 1 for a block and 2 for terrain. Of
    its n cells in C order, action i fills cell i, n + i empties it, and 2n waits. The reward is the
    rise of the score, less the weighted penalty. It never ends by itself: `gymnasium.make` adds a
    time limit, and takes `max_episode_steps`.

    Args:
        task: "tower", "bridge" or "shelter".
        physics: With False nothing falls, and the penalty is reported but not charged.
        size: The site's cells along x, y and z.
        material: What the blocks are made of.
        penalty_weight: The reward that a unit of penalty costs.
    """

    metadata = METADATA

    def __init__(
        self,
        task: str = "tower",
        *,
        physics: bool = True,
        size: tuple[int, int, int] | None = None,
        material: str = "stone",
        penalty_weight: float = 1.0,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = _render_mode(render_mode)
        self._sites = Sites(1, 1, task, physics, size, material, penalty_weight)
        self.observation_space = self._sites.observation_space()
        self.action_space = self._sites.action_space()

    def _step_sites(self, actions: NDArray[np.int64]) -> tuple[Grid, float, dict[str, Any]]:
        rewards, fields = self._sites.step(actions)
        info = {key: values.item() for key, values in fields.items()}
        return self._sites.grids()[0], rewards.item(), info

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Grid, dict[str, Any]]:
        """Clears the site. The initial state is not random."""
        super().reset(seed=seed)
        grid, _, info = self._step_sites(np.array([-1], np.int64))
        return grid, info

    def step(self, action: np.int64 | int) -> tuple[Grid, float, bool, bool, dict[str, Any]]:
        """Takes an action, and lets the site settle."""
        grid, reward, info = self._step_sites(self._sites.actions("action", action))
        return grid, reward, False, False, info

    def action_masks(self) -> Bools:
        """The actions that would change the site, and waiting."""
        return np.asarray(self._sites.masks()[0])

    def render(self) -> Any:
        """The site as an RGB array. Blocks that have floated or been overloaded are red."""
        return self._sites.picture(0) if self.render_mode else None


class BuildVectorEnv(VectorEnv[Grid, NDArray[np.int64], Any]):
    """Many of `BuildEnv`, stepped in one native call. It takes the same options, and these.

    Args:
        max_episode_steps: The length of an episode. By default it is the task's, and -1 is no limit.
        threads: By default, one per core.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        task: str = "tower",
        physics: bool = True,
        size: tuple[int, int, int] | None = None,
        material: str = "stone",
        penalty_weight: float = 1.0,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.num_envs = args.integer("num_envs", num_envs, 1, 2**20)
        self.render_mode = _render_mode(render_mode)
        self._sites = Sites(self.num_envs, threads, task, physics, size, material, penalty_weight)
        length = (
            TASKS[self._sites.task].episode_steps
            if max_episode_steps is None
            else max_episode_steps
        )
        self._length = math.inf if length == -1 else args.integer("max_episode_steps", length, 1)
        self._steps = np.zeros(self.num_envs, np.int64)
        self.single_observation_space = self._sites.observation_space()
        self.single_action_space = self._sites.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _step_sites(self, actions: NDArray[np.int64]) -> tuple[Grid, Any, dict[str, Any]]:
        rewards, fields = self._sites.step(actions)
        self._steps = np.where(actions < 0, 0, self._steps + 1)
        present = {f"_{key}": np.ones(self.num_envs, bool) for key in fields}
        return self._sites.grids(), rewards, fields | present

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Grid, dict[str, Any]]:
        """Clears every site. The initial state is not random."""
        super().reset(seed=seed if isinstance(seed, int) else None)
        if options:
            raise ValueError(f"options has keys that this environment lacks: {', '.join(options)}")
        grids, _, info = self._step_sites(np.full(self.num_envs, -1, np.int64))
        return grids, info

    def step(self, actions: NDArray[np.int64]) -> tuple[Grid, Any, Bools, Bools, dict[str, Any]]:
        """Takes an action at each site. One whose episode ended in the last step is cleared instead."""
        actions = np.where(self._steps >= self._length, -1, self._sites.actions("actions", actions))
        grids, rewards, info = self._step_sites(actions)
        return grids, rewards, np.zeros(self.num_envs, bool), self._steps >= self._length, info

    def action_masks(self) -> Bools:
        """For each site, the actions that would change it, and waiting."""
        return self._sites.masks()

    def render(self) -> Any:
        """An RGB array of each site."""
        return tuple(map(self._sites.picture, range(self.num_envs))) if self.render_mode else None
