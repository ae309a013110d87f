"""Scores generated buildings, and draws the tallest that stands.

    python score.py [COUNT]

It writes scores.csv and best.png. Put your own generator in the place of `generate`.
"""

import csv
import sys

import numpy as np
from numpy.typing import NDArray

import kuzure

SIZE = (12, 16, 12)
MATERIALS: dict[int, str] = {1: "stone", 2: "wood", 3: "brick"}


def generate(seed: int) -> NDArray[np.uint8]:
    """Storeys of a slab on four posts, each somewhere over the last. Indexed [x, y, z]."""
    random, grid = np.random.default_rng(seed), np.zeros(SIZE, np.uint8)
    for floor in range(0, 4 * random.integers(1, 5), 4):
        (west, north), (east, south) = random.integers(0, 4, 2), random.integers(6, 12, 2)
        grid[[west, west, east, east], floor : floor + 3, [north, south, north, south]] = 1
        grid[west : east + 1, floor + 3, north : south + 1] = random.integers(1, 4)
    return grid


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    reports = kuzure.check_batch(map(generate, range(count)), materials=MATERIALS)
    columns = ["stands", "max_utilisation", "floating_count", "penalty", "mass"]
    with open("scores.csv", "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["seed", *columns])
        table.writerows(
            [seed, *(getattr(report, key) for key in columns)]
            for seed, report in enumerate(reports)
        )
    standing = [report for report in reports if report.stands]
    print(f"{len(standing)} of {count} stand")
    if standing:
        max(standing, key=lambda report: report.utilisation.any(axis=(0, 2)).sum()).save("best.png")


if __name__ == "__main__":
    main()
