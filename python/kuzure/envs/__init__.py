"""Gymnasium environments in which agents build, and a penalty wrapper for any other."""

import gymnasium

from ._building import BuildEnv, BuildVectorEnv
from ._penalty import StructuralPenalty
from ._sites import TASKS

__all__ = ["BuildEnv", "BuildVectorEnv", "StructuralPenalty"]

for _task, _defaults in TASKS.items():
    gymnasium.register(
        f"Kuzure/{_task.title()}-v0",
        entry_point="kuzure.envs:BuildEnv",
        vector_entry_point="kuzure.envs:BuildVectorEnv",
        max_episode_steps=_defaults.episode_steps,
        kwargs={"task": _task},
    )
