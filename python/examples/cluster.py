"""Scores a folder of buildings, and collects rollouts, on Ray's workers.

    python cluster.py BUILDINGS RESULTS --rollouts 100 [--address auto]

Each result is a file that is written atomically, so after an interruption the same command
does only what is missing. On a cluster, every worker must see BUILDINGS at the same path.
"""

import argparse
import io
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

import kuzure


def score(file: Path) -> bytes:
    try:
        result = kuzure.check(kuzure.read(file), threads=1)
    except (ValueError, OSError) as error:
        return json.dumps({"error": str(error)}).encode()
    peak = result.max_utilisation if result.converged else None
    summary = {"stands": result.stands, "max_utilisation": peak, "penalty": result.penalty}
    return json.dumps(summary).encode()


def roll_out(seed: int) -> bytes:
    """An episode of a random builder at each of 64 sites. Put your own policy here."""
    envs = kuzure.BuildVectorEnv(64, task="shelter", threads=1)
    envs.action_space.seed(seed)
    grids, _ = envs.reset()
    steps, done = [], False
    while not done:
        actions = envs.action_space.sample()
        after, rewards, _, truncated, _ = envs.step(actions)
        steps.append((grids, actions, rewards))
        grids, done = after, bool(truncated.all())
    all_grids, all_actions, all_rewards = (np.array(column) for column in zip(*steps, strict=True))
    archive = io.BytesIO()
    np.savez_compressed(archive, grids=all_grids, actions=all_actions, rewards=all_rewards)
    return archive.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("buildings", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--rollouts", type=int, default=0)
    parser.add_argument("--address", help="a cluster's address [default: this machine alone]")
    options = parser.parse_args()

    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if not options.address:
        # Ray then listens on loopback only.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    local = {"address": "local", "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    ray.init(**({"address": options.address} if options.address else local))

    files = sorted(file.resolve() for file in options.buildings.iterdir() if file.is_file())
    score_remote, roll_out_remote = ray.remote(score), ray.remote(roll_out)
    jobs: list[tuple[str, Any, object]] = [
        (f"scores/{file.name}.json", score_remote, file) for file in files
    ]
    jobs += [(f"rollouts/{seed}.npz", roll_out_remote, seed) for seed in range(options.rollouts)]
    waiting = {
        task.remote(argument): options.results / name
        for name, task, argument in jobs
        if not (options.results / name).exists()
    }
    print(f"{len(waiting)} to do, {len(jobs) - len(waiting)} done before")
    while waiting:
        [done], _ = ray.wait(list(waiting))
        target = waiting.pop(done)
        try:
            content = ray.get(done)
        except ray.exceptions.RayError as error:
            print(f"{target.name} failed, and is left for the next run: {error}", file=sys.stderr)
            continue
        if content.startswith(b'{"error"'):
            print(json.loads(content)["error"], file=sys.stderr)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(target.name + ".part")
        partial.write_bytes(content)
        partial.replace(target)


if __name__ == "__main__":
    main()
