"""Steps a second of the vector environment on one core, against a reference solver.

    python benches/envs.py [FRAME_REFERENCE.py]

The reference gets the very structures that the environment held, in the same process.
"""

import importlib.util
import statistics
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kuzure

SITES, BLOCKS, STEPS, ROUNDS = 64, 100, 200, 7

Cells = NDArray[np.intp]


def plan(size: tuple[int, int, int], hollow: bool) -> Cells:
    """The cells of a box, or of its walls and roof, from the bottom up and from the walls in."""
    x, y, z = np.indices(size)
    inset = np.minimum(np.minimum(x, size[0] - 1 - x), np.minimum(z, size[2] - 1 - z))
    cells = np.flatnonzero((inset == 0) | (y == size[1] - 1) | (not hollow))
    return cells[np.argsort((100 * y + inset).ravel()[cells], kind="stable")]


# Each building's size, whether it is hollow, and its material.
BUILDINGS = {
    "stone heap": ((7, 3, 7), False, "stone"),
    "wooden hut": ((7, 4, 7), True, "wood"),
    "stone hut": ((7, 4, 7), True, "stone"),
    "stone wall": ((13, 9, 1), False, "stone"),
}


def play(building: str, seed: int) -> tuple[float, NDArray[np.int8]]:
    """Seconds a step, in which each site loses or gains a random block; and the last grids."""
    size, hollow, material = BUILDINGS[building]
    envs = kuzure.BuildVectorEnv(
        SITES, task="shelter", size=size, material=material, max_episode_steps=10**6, threads=1
    )
    grids, _ = envs.reset()
    cells, random = plan(size, hollow), np.random.default_rng(seed)
    for cell in cells:
        grids, *_ = envs.step(np.full(SITES, cell))
    seconds = []
    for _step in range(len(cells) - BLOCKS + STEPS):
        present = grids.reshape(SITES, -1)[:, cells] == 1
        removes = present.sum(axis=1) > BLOCKS
        odds = (present == removes[:, None]) + random.random(present.shape)
        actions = cells[odds.argmax(axis=1)] + removes * grids[0].size
        start = time.perf_counter()
        grids, *_ = envs.step(actions)
        seconds.append(time.perf_counter() - start)
    return statistics.fmean(seconds[-STEPS:]) / SITES, grids


def refer(reference: Any, grids: NDArray[np.int8], material: str) -> float:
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
        ours, ratios = [], []
        for seed in range(ROUNDS):
            seconds, grids = play(building, seed)
            ours.append(seconds)
            ratios += [refer(reference, grids, material) / seconds] if reference else []
        step = statistics.median(ours)
        line = f"{building}: {grids.sum() / SITES:.0f} blocks, {1 / step:,.0f} steps a second"
        print(line + (f", {statistics.median(ratios):.0f} times the reference" if ratios else ""))


if __name__ == "__main__":
    main()
