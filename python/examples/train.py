"""Trains Stable-Baselines3's PPO on a building task, and says what it builds.

pip install stable-baselines3 pillow
python train.py bridge --seed 0 --no-physics -o bridge.png
"""

import argparse
import json
from typing import Any

import gymnasium
import numpy as np
from PIL import Image
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import kuzure

EPISODES = 100

# Half of all random actions hang a block in the air. At full weight, that teaches an agent to wait
# before it has found out that building pays.
PENALTY_WEIGHT = 0.05


def evaluate(agent: Any, task: str, physics: bool) -> dict[str, float]:
    """Means over episodes in which actions are drawn from the policy, as in training."""
    envs = kuzure.BuildVectorEnv(EPISODES, task=task, physics=physics)
    grids, info = envs.reset()
    done = False
    while not done:
        grids, _, _, truncated, info = envs.step(agent.predict(grids)[0])
        done = bool(truncated.all())
    placed = info["placed"].mean()
    return {
        "score": info["score"].mean(),
        "placed": placed,
        "failed": info["failed"].mean() / placed,
    }


def picture(agent: Any, task: str, physics: bool) -> Any:
    env = gymnasium.make(f"Kuzure/{task.title()}-v0", physics=physics, render_mode="rgb_array")
    (grid, _), done = env.reset(), False
    while not done:
        grid, _, _, done, _ = env.step(np.int64(agent.predict(grid)[0]))
    return Image.fromarray(np.asarray(env.render()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["tower", "bridge", "shelter"])
    parser.add_argument("--physics", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=250_000)
    parser.add_argument("-o", "--output", help="a picture of one episode's building")
    options = parser.parse_args()

    task = {"task": options.task, "physics": options.physics}
    env_kwargs = {"physics": options.physics, "penalty_weight": PENALTY_WEIGHT, "render_mode": None}
    envs = make_vec_env(f"Kuzure/{options.task.title()}-v0", 32, env_kwargs=env_kwargs)
    settings = {
        "n_steps": 128,
        "batch_size": 512,
        "n_epochs": 4,
        "learning_rate": 3e-3,
        "gamma": 0.5,
        "gae_lambda": 0.5,
    }
    agent = PPO("MlpPolicy", envs, seed=options.seed, device="cpu", **settings).learn(options.steps)
    print(json.dumps(task | {"seed": options.seed} | evaluate(agent, **task)))
    if options.output:
        picture(agent, **task).save(options.output)


if __name__ == "__main__":
    main()
