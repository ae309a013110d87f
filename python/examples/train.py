"""Trains sb3-contrib's MaskablePPO on a building task, and tests it on the held-out sites.

pip install sb3-contrib pillow
python train.py bridge --seed 0 -o bridge.png
python train.py tower --free diffusion --steps 1500000
"""

import argparse
import json
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from PIL import Image
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import kuzure

SETTINGS: dict[str, Any] = {
    "n_steps": 64,
    "batch_size": 512,
    "n_epochs": 4,
    "learning_rate": 2e-3,
    "gamma": 0.9,
    "gae_lambda": 0.7,
    "ent_coef": 0.01,
}

STEPS = {"tower": 500_000, "bridge": 500_000, "shelter": 1_000_000}

# Free placement where nothing falls, with each kind of penalty.
FREE: dict[str, dict[str, Any]] = {
    "none": {"physics": False},
    "diffusion": {"physics": "penalty", "model": "diffusion"},
    "frame": {"physics": "penalty"},
}


def play(agent: Any, env: Any, site: int) -> tuple[list[int], dict[str, Any]]:
    """The actions of an episode, drawn from the policy as in training, and the last info."""
    (observation, info), actions, has_ended = env.reset(options={"site": site}), [], False
    while not has_ended:
        masks = env.unwrapped.action_masks()
        actions.append(int(agent.predict(observation, action_masks=masks)[0]))
        observation, _, terminated, truncated, info = env.step(actions[-1])
        has_ended = terminated or truncated
    return actions, info


def evaluate(agent: Any, task: str, rules: dict[str, Any]) -> tuple[dict[str, float], Any]:
    """Means over the held-out sites, and a picture of the median episode by falls and score."""
    env: Any = gymnasium.make(f"Kuzure/{task.title()}-v1", sites="held_out", **rules)
    # Whatever the agent was trained under, the frame model says what would fall.
    truth: dict[str, Any] = rules | {"model": "frame", "physics": "penalty"} if rules else {}
    judge = kuzure.ConstructionEnv(task, render_mode="rgb_array", **truth)
    rows, pictures = [], []
    for site in env.unwrapped.site_numbers:
        actions, info = play(agent, env, site)
        judge.reset(options={"site": site})
        judged = [judge.step(action)[4] for action in actions][-1]
        fallen = judged["falling" if rules else "failed"]
        baseline = env.unwrapped.baseline().score
        rows.append([info["score"], baseline, info["is_success"], info["placed"], fallen])
        pictures.append(judge.render())
    score, baseline, success, placed, fallen = np.mean(rows, axis=0).tolist()
    means = {"score": score, "baseline": baseline, "success": success, "placed": placed}
    ranks = [(row[4] / max(row[3], 1), row[0] - row[1]) for row in rows]
    median = ranks.index(sorted(ranks)[len(ranks) // 2])
    return means | {"falling_share": fallen / placed}, pictures[median]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=STEPS)
    parser.add_argument("--free", choices=FREE, help="place freely, under this penalty")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int)
    parser.add_argument("-o", "--output", help="a picture of the median episode's building")
    options = parser.parse_args()

    torch.set_num_threads(1)
    rules = {"placement": "free", **FREE[options.free]} if options.free else {}
    name = f"Kuzure/{options.task.title()}-v1"
    envs = make_vec_env(name, 32, options.seed, env_kwargs={"render_mode": None, **rules})
    agent = MaskablePPO("MlpPolicy", envs, seed=options.seed, device="cpu", **SETTINGS)
    start = time.perf_counter()
    agent.learn(options.steps or STEPS[options.task])
    run = vars(options) | {"steps": agent.num_timesteps, "seconds": time.perf_counter() - start}
    means, picture = evaluate(agent, options.task, rules)
    print(json.dumps(run | means))
    if options.output:
        Image.fromarray(picture).save(options.output)


if __name__ == "__main__":
    main()
