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

SITES, STEPS, ROUNDS = 64, 200, 5
SIZE = (7, 5, 7)


def hut() -> NDArray[np.intp]:
    """The cells of walls three high and their roof, from the bottom up and from the walls in."""
    x, y, z = np.indices(SIZE)
    inset = np.minimum(np.minimum(x, 6 - x), np.minimum(z, 6 - z))
    cells = np.flatnonzero((y < 3) & (inset == 0) | (y == 3) & (inset < 2))
    return cells[np.argsort((10 * y + inset).ravel()[cells], kind="stable")]


def play(seed: int) -> tuple[float, NDArray[np.int8]]:
    """Seconds a step, in which each site by turns loses a block and gets one back; and the last grids."""
    # A roof of stone would soon come down, and leave fewer blocks.
    envs = kuzure.BuildVectorEnv(
        SITES, task="shelter", size=SIZE, material="wood", max_steps=10**6, threads=1
    )
    grids, _ = envs.reset()
    cells, random = hut(), np.random.default_rng(seed)
    for cell in cells:
        grids, *_ = envs.step(np.full(SITES, cell))
    seconds = 0.0
    for step in range(STEPS):
        present = grids.reshape(SITES, -1)[:, cells] == 1
        removes = step % 2 == 0 or step < 20
        chosen = cells[np.argmax((present == removes) + random.random(present.shape), axis=1)]
        start = time.perf_counter()
        grids, *_ = envs.step(chosen + removes * grids[0].size)
        seconds += time.perf_counter() - start
    return seconds / (SITES * STEPS), grids


def refer(reference: Any, grids: NDArray[np.int8]) -> float:
    """Seconds a structure."""
    files = [{"voxels": [[*cell, "wood"] for cell in np.argwhere(it).tolist()]} for it in grids]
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
    ours, theirs = [], []
    for seed in range(ROUNDS):
        seconds, grids = play(seed)
        ours.append(seconds)
        theirs += [refer(reference, grids)] if reference else []
    step = statistics.median(ours)
    print(
        f"{grids.sum() / SITES:.0f} blocks a site: {step * 1e6:.1f} µs a step, {1 / step:,.0f} a second"
    )
    if theirs:
        solve = statistics.median(theirs)
        print(f"reference: {solve * 1e3:.2f} ms a solve, {solve / step:.0f} times as long")


if __name__ == "__main__":
    main()
