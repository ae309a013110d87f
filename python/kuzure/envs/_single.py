"""Gymnasium's interface to one site."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arguments as args
from ._batch import RESET, Batch, Bools, Grid, Info


class SiteEnv(gymnasium.Env[NDArray[Any], np.int64]):
    """One site of a batch. Pickles store the attributes by name, so none may be renamed."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 8}

    _sites: Batch
    _index = 0

    def _attach(self, sites: Batch, render_mode: str | None) -> None:
        if render_mode is not None:
            args.choice("render_mode", render_mode, self.metadata["render_modes"])
        self._sites, self.render_mode = sites, render_mode
        self.observation_space = sites.observation_space()
        self.action_space = sites.action_space()

    def _draw_site(self, seed: int | None, options: dict[str, Any] | None) -> None:
        super().reset(seed=seed)
        self._sites.draw_site(self._index, self.np_random, options or {})

    def _take(self, action: NDArray[np.int64]) -> tuple[NDArray[Any], float, bool, Info]:
        rewards, is_met, fields = self._sites.step(action)
        info = {key: values.item() for key, values in fields.items()}
        return self._sites.observations(0, 1)[0], rewards.item(), is_met.item(), info

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        """Starts an episode on an empty site."""
        self._draw_site(seed, options)
        observation, _, _, info = self._take(np.array([RESET], np.int64))
        return observation, info

    def step(self, action: np.int64 | int) -> tuple[NDArray[Any], float, bool, bool, Info]:
        """Takes an action, and lets the site settle. One that is masked out waits."""
        observation, reward, is_met, info = self._take(self._sites.actions("action", action))
        return observation, reward, is_met, False, info

    def action_masks(self) -> Bools:
        """The actions that would change the site, and waiting."""
        return np.asarray(self._sites.masks(self._index, self._index + 1)[0])

    @property
    def grid(self) -> Grid:
        """The site, indexed [x, y, z], with 0 for air, 1 for a block and 2 for terrain."""
        return self._sites.grid(self._index)

    def score_grid(self, grid: ArrayLike) -> float:
        """The score that this `grid` would have on the site, if all of it stood."""
        return self._sites.score(self._index, self._sites.cells(grid))

    def render(self) -> Any:
        """The site as an RGB array. Blocks that fail where nothing falls are red."""
        return self._sites.picture(self._index) if self.render_mode else None
