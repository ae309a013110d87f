"""Steps a second of the vector environments on one core, against a reference solver.

    python benches/envs.py [FRAME_REFERENCE.py]

The reference gets the very structures that version 0 held, in the same process. Version 1 builds the
same with as many blocks, on terrain and under its load.
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import kuzure  # noqa: F401  It registers the environments.

SITES, BLOCKS, STEPS, GROWTH_STEPS, ROUNDS = 64, 100, 200, 11, 7

Cells = NDArray[np.intp]
Grids = NDArray[np.int8]


def plan(size: tuple[int, int, int], hollow: bool) -> Cells:
    """The cells of a box, or of its walls and roof, from the bottom up and from the walls in."""
    x, y, z = np.indices(size)
    inset = np.minimum(np.minimum(x, size[0] - 1 - x), np.minimum(z, size[2] - 1 - z))
    cells = np.flatnonzero((inset == 0) | (y == size[1] - 1) | (not hollow))
    return cells[np.argsort((100 * y + inset).ravel()[cells], kind="stable")]


# Each building's task, size, whether it is hollow, and its material.
BUILDINGS = {
    "stone heap": ("shelter", (7, 3, 7), False, "stone"),
    "wooden hut": ("shelter", (7, 4, 7), True, "wood"),
    "stone hut": ("shelter", (7, 4, 7), True, "stone"),
    "stone wall": ("tower", (13, 9, 1), False, "stone"),
}

# The wall stays this far under the top of its site, so that it never meets the tower's goal.
HEADROOM = 4


def start(version: int, building: str, seed: int, **options: Any) -> tuple[Any, Cells]:
    """Empty sites, and the actions that make the building."""
    task, size, hollow, material = BUILDINGS[building]
    site = (size[0], size[1] + HEADROOM * (task == "tower"), size[2])
    options |= {"size": site, "material": material, "max_episode_steps": -1, "threads": 1}
    envs = gymnasium.make_vec(f"Kuzure/{task.title()}-v{version}", SITES, **options)
    envs.reset(seed=seed)
    return envs, np.ravel_multi_index(np.unravel_index(plan(size, hollow), size), site)


def timed_step(envs: Any, odds: NDArray[np.float64], choices: Cells) -> float:
    """Seconds a site, to take the allowed one of its choices with the highest odds."""
    odds = np.take_along_axis(envs.action_masks(), choices, 1) + odds
    actions = choices[np.arange(SITES), odds.argmax(axis=1)]
    before = time.perf_counter()
    envs.step(actions)
    return (time.perf_counter() - before) / SITES


def grow(building: str, seed: int) -> tuple[float, Grids]:
    """Seconds a step of version 1 at its default rules, in which each site gains a random block of
    the building; and the grids with the nearest number of blocks."""
    envs, cells = start(1, building, seed)
    random, choices = np.random.default_rng(seed), np.tile(cells, (SITES, 1))
    history = []
    for _step in cells:
        grids = np.array(envs.call("grid"))
        distance = abs(np.count_nonzero(grids == 1) / SITES - BLOCKS)
        history.append((distance, timed_step(envs, random.random(choices.shape), choices), grids))
    nearest = sorted(history, key=lambda step: step[0])[:GROWTH_STEPS]
    return statistics.fmean(step[1] for step in nearest), nearest[0][2]


def churn(version: int, building: str, seed: int) -> tuple[float, Grids]:
    """Seconds a step, in which each site loses or gains a random block; and the last grids."""
    envs, cells = start(version, building, seed, **({"removal": True} if version else {}))
    for cell in cells:
        envs.step(np.full(SITES, cell))
    random, seconds = np.random.default_rng(seed), []
    for _step in range(len(cells) - BLOCKS + STEPS):
        grids = np.array(envs.call("grid"))
        present = grids.reshape(SITES, -1)[:, cells] == 1
        removes = present.sum(axis=1) > BLOCKS
        choices = cells + removes[:, None] * grids[0].size
        seconds.append(timed_step(envs, random.random(choices.shape), choices))
    return statistics.fmean(seconds[-STEPS:]), grids


# How each column of the table is played.
MODES: dict[str, Callable[[str, int], tuple[float, Grids]]] = {
    "version 0": partial(churn, 0),
    "version 1": grow,
    "version 1 with removal": partial(churn, 1),
}


def refer(reference: Any, grids: Grids, material: str) -> float:
    """Seconds a structure."""
    files = [{"voxels": [[*cell, material] for cell in np.argwhere(it).tolist()]} for it in grids]
    structures = [reference.parse(file) for file in files]
    start = time.perf_counter()
    for structure in structures:
        reference.solve(structure)
    return (time.perf_counter() - start) / len(files)


def main() -> None:
    reference = None
    if spec := len(sys.argv) > 1 and importlib.util.spec_from_file_location("frame", sys.argv[1]):
        assert spec.loader
        reference = sys.modules["frame"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(reference)
    for building, (*_, material) in BUILDINGS.items():
        rounds, references = [], []
        for seed in range(ROUNDS):
            rounds.append([play(building, seed) for play in MODES.values()])
            references += [refer(reference, rounds[-1][0][1], material)] if reference else []
        for mode, *plays in zip(MODES, *rounds, strict=True):
            seconds, blocks = [it[0] for it in plays], np.count_nonzero(plays[-1][1] == 1) / SITES
            line = f"{building}, {mode}: {blocks:.0f} blocks"
            line += f", {1 / statistics.median(seconds):,.0f} steps a second"
            if reference:
                line += f", {np.median(np.divide(references, seconds)):.0f} times the reference"
            print(line)


if __name__ == "__main__":
    main()
