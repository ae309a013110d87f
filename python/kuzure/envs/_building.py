"""Version 0 of the building tasks: fixed sites with no loads, and free placement."""

from gymnasium.vector import AutoresetMode

from .. import _arguments as args
from ._single import SiteEnv
from ._sites import TASKS, Sites
from ._vector import SiteVectorEnv


class BuildEnv(SiteEnv):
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
        self._attach(Sites(1, 1, task, physics, size, material, penalty_weight), render_mode)


class BuildVectorEnv(SiteVectorEnv):
    """Many of `BuildEnv`, stepped in one native call. It takes the same options, and these.

    Args:
        max_episode_steps: The length of an episode. By default it is the task's, and -1 is no limit.
        autoreset_mode: As for Gymnasium's own vector environments.
        disable_env_checker: Accepted as by `gymnasium.make`. There is no checker to disable.
        threads: By default, one per core.
    """

    _single = BuildEnv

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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        disable_env_checker: bool | None = None,
        threads: int | None = None,
    ) -> None:
        count = args.integer("num_envs", num_envs, 1, 2**20)
        sites = Sites(count, threads, task, physics, size, material, penalty_weight)
        length = TASKS[task].episode_steps if max_episode_steps is None else max_episode_steps
        self._attach(sites, render_mode, length, autoreset_mode)
