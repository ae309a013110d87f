"""Gymnasium environments in which agents build, and a penalty wrapper for any other."""

import gymnasium

from . import _episodes, _sites
from ._building import BuildEnv, BuildVectorEnv
from ._construction import ConstructionEnv, ConstructionVectorEnv, Plan
from ._penalty import StructuralPenalty

__all__ = [
    "BuildEnv",
    "BuildVectorEnv",
    "ConstructionEnv",
    "ConstructionVectorEnv",
    "Plan",
    "StructuralPenalty",
]

for _task in _sites.TASKS:
    for _version, _name, _steps in [
        (0, "Build", _sites.TASKS[_task].episode_steps),
        (1, "Construction", _episodes.TASKS[_task].episode_steps),
    ]:
        gymnasium.register(
            f"Kuzure/{_task.title()}-v{_version}",
            entry_point=f"kuzure.envs:{_name}Env",
            vector_entry_point=f"kuzure.envs:{_name}VectorEnv",
            max_episode_steps=_steps,
            kwargs={"task": _task},
        )
