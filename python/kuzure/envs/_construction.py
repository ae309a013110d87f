"""Version 1 of the building tasks: goals under load, on sites that are drawn from the seed."""

from dataclasses import dataclass
from typing import Any

from gymnasium.vector import AutoresetMode

from .. import _arguments as args
from .._diffusion import LoadModel
from ._episodes import CHANNELS, TASKS, Episodes
from ._single import SiteEnv
from ._vector import SiteVectorEnv


@dataclass(frozen=True)
class Plan:
    """A way to build on an empty site, in which nothing falls."""

    actions: tuple[int, ...]
    score: float
    is_success: bool
    """Whether it meets the goal."""


class ConstructionEnv(SiteEnv):
    """An agent builds a tower in wind, a bridge for a walker, or a shelter under snow.

    The observation is indexed [channel, x, y, z], with the `channels` in order. Of the site's n
    cells in C order, action i fills cell i, and the last action waits. The reward is the rise of the
    score, less the weighted volume that falls. An episode ends when the goal is met, or at the time
    limit that `gymnasium.make` adds. `reset(options={"site": number})` chooses the site.

    Args:
        task: "tower", "bridge" or "shelter".
        sites: The set that `reset` draws from: "training", "held_out" or "all".
        model: "frame", "diffusion", or a `Diffusion`. Diffusion ignores the load.
        physics: With True, what cannot stand falls. With "penalty" it stays, but is charged and does
            not score. With False it stays and scores, and the penalty is only reported.
        placement: "supported", against the ground or a face; or "free", in any empty cell.
        removal: Whether action n + i empties cell i.
        size: The site's cells along x, y and z. The goals scale with it.
        material: What the blocks are made of.
        load: A factor on the wind, the walker or the snow.
        block_cost: The score that each placement costs.
        penalty_weight: The reward that a fallen m³ costs.
    """

    channels = tuple(CHANNELS)

    _sites: Episodes

    def __init__(
        self,
        task: str = "tower",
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
        render_mode: str | None = None,
    ) -> None:
        rules: dict[str, Any] = {"model": model, "physics": physics, "load": load}
        rules |= {"placement": placement, "removal": removal, "size": size, "material": material}
        rules |= {"block_cost": block_cost, "penalty_weight": penalty_weight}
        self._attach(Episodes(1, 1, task, sites=sites, **rules), render_mode)

    @property
    def site_numbers(self) -> list[int]:
        """The sites that `reset` draws from."""
        return list(self._sites.numbers.tolist())

    def baseline(self) -> Plan:
        """The scripted baseline for this episode's site: the lightest standard design that stands."""
        return self._plan(is_best=False)

    def best_known(self) -> Plan:
        """The best plan that a search over designs finds for this episode's site."""
        return self._plan(is_best=True)

    def _plan(self, is_best: bool) -> Plan:
        actions, score, is_success = self._sites.plan(self._index, is_best)
        return Plan(tuple(actions), score, is_success)


class ConstructionVectorEnv(SiteVectorEnv):
    """Many of `ConstructionEnv`, stepped in one native call. It takes the same options, and these.

    Args:
        max_episode_steps: The longest episode. By default it is the task's, and -1 is no limit.
        autoreset_mode: As for Gymnasium's own vector environments.
        disable_env_checker: Accepted as by `gymnasium.make`. There is no checker to disable.
        threads: By default, one per core.
    """

    _single = ConstructionEnv

    def __init__(
        self,
        num_envs: int = 1,
        *,
        task: str = "tower",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        disable_env_checker: bool | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        sites = Episodes(args.integer("num_envs", num_envs, 1, 2**20), threads, task, **options)
        length = TASKS[task].episode_steps if max_episode_steps is None else max_episode_steps
        self._attach(sites, render_mode, length, autoreset_mode)
