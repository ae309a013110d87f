"""Gymnasium's vector interface to a batch of sites."""

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .. import _arguments as args
from ._batch import RESET, Batch, Bools, Info
from ._single import SiteEnv


def _masked(fields: Info, mask: Bools) -> Info:
    """The info of some environments, in Gymnasium's layout."""
    if not mask.all():
        fields = {key: np.where(mask, it, np.zeros_like(it)) for key, it in fields.items()}
    return fields | {f"_{key}": mask.copy() for key in fields}


class SiteVectorEnv(VectorEnv[NDArray[Any], NDArray[np.int64], Any]):
    """Sites that are stepped in one native call, and otherwise behave as in `SyncVectorEnv`.

    Pickles store the attributes by name, so none may be renamed.
    """

    metadata = SiteEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    autoreset_mode = AutoresetMode.NEXT_STEP

    _single: ClassVar[type[SiteEnv]]

    def _attach(
        self,
        sites: Batch,
        render_mode: str | None,
        length: int,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self._sites, self.num_envs, self.render_mode = sites, sites.count, render_mode
        self._length = math.inf if length == -1 else args.integer("max_episode_steps", length, 1)
        self._steps = np.zeros(self.num_envs, np.int64)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._envs[0].observation_space
        self.single_action_space = self._envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def _envs(self) -> list[SiteEnv]:
        """A view of each site, which holds its random generator."""
        first = object.__new__(self._single)
        first._attach(self._sites, self.render_mode)
        envs = [copy.copy(first) for _ in range(self.num_envs)]
        for index, env in enumerate(envs):
            env._index = index
        return envs

    @cached_property
    def _is_met(self) -> Bools:
        return np.zeros(self.num_envs, bool)

    def _take(self, actions: NDArray[np.int64], counted: Bools) -> tuple[Any, Any, Info]:
        rewards, self._is_met, fields = self._sites.step(actions)
        self._steps = np.where(actions == RESET, 0, self._steps + counted)
        return self._sites.observations(0, self.num_envs), rewards, fields

    def _restart(self, mask: Bools) -> tuple[Any, Info]:
        """Starts the episodes whose sites have been drawn, and leaves the others as they are."""
        observations, _, fields = self._take(np.where(mask, RESET, self._sites.wait), mask)
        return observations, fields

    def _draw_sites(self, mask: Bools) -> None:
        for index in np.flatnonzero(mask):
            self._envs[index]._draw_site(None, None)

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            return range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must have {self.num_envs} entries, not {len(seed)}")
        return seed

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], Info]:
        """Starts a new episode on every site, or on those of `options["reset_mask"]`.

        `seed` is one for each site, or the first of consecutive ones.
        """
        options, seeds = dict(options or {}), self._seeds(seed)
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans")
        if unknown := options.keys() - self._sites.reset_options:
            raise ValueError(f"options has keys that this environment lacks: {', '.join(unknown)}")
        for index in np.flatnonzero(mask):
            self._envs[index]._draw_site(seeds[int(index)], options)
        observations, fields = self._restart(mask)
        return observations, _masked(fields, mask)

    def step(self, actions: NDArray[np.int64]) -> tuple[NDArray[Any], Any, Bools, Bools, Info]:
        """Takes an action at each site. `autoreset_mode` says when an ended episode restarts."""
        actions, everywhere = self._sites.actions("actions", actions), np.ones(self.num_envs, bool)
        has_ended = self._is_met | (self._steps >= self._length)
        if self.autoreset_mode == AutoresetMode.DISABLED and has_ended.any():
            raise ValueError("an episode has ended and autoreset is disabled; use reset_mask")
        self._draw_sites(has_ended)
        observations, rewards, fields = self._take(np.where(has_ended, RESET, actions), everywhere)
        terminated, truncated = self._is_met.copy(), self._steps >= self._length
        has_ended = terminated | truncated
        if self.autoreset_mode != AutoresetMode.SAME_STEP or not has_ended.any():
            return observations, rewards, terminated, truncated, _masked(fields, everywhere)

        final_observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(has_ended):
            final_observations[index] = observations[index]
        info: Info = {"final_obs": final_observations, "final_info": _masked(fields, has_ended)}
        info |= {f"_{key}": has_ended.copy() for key in info}
        self._draw_sites(has_ended)
        observations, fresh = self._restart(has_ended)
        fields = {key: np.where(has_ended, fresh[key], it) for key, it in fields.items()}
        return observations, rewards, terminated, truncated, info | _masked(fields, everywhere)

    def action_masks(self) -> Bools:
        """For each site, the actions that would change it, and waiting."""
        return self._sites.masks(0, self.num_envs)

    def render(self) -> Any:
        """An RGB array of each site."""
        return self.call("render") if self.render_mode else None

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Calls a method of each site's environment, or reads an attribute."""
        if name in ("reset", "step"):
            raise ValueError(f"call cannot {name} one site at a time; use the method {name}")
        found = (getattr(env, name) for env in self._envs)
        return tuple(it(*arguments, **keywords) if callable(it) else it for it in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each site's environment."""
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """Sets an attribute of each site's environment, from a list or a tuple, or to one value."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"values must have {self.num_envs} entries, not {len(each)}")
        for env, value in zip(self._envs, each, strict=True):
            setattr(env, name, value)
