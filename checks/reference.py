"""Compares `kuzure check --joins faces` with a reference solver on random structures.

Usage: python checks/reference.py KUZURE REFERENCE.py [COUNT]
"""

from __future__ import annotations

import itertools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LIMIT = 1e-3
SIZES = [(5, 5, 5), (9, 8, 7), (3, 40, 3), (30, 6, 3), (44, 5, 22), (12, 36, 12)]
MATERIALS = ["stone", "dirt", "glass", "brick", "wood", "concrete", "steel", "rubber"]
# A thousand times softer than steel.
RUBBER = {
    "density": 1100,
    "youngs_modulus": 2e8,
    "poisson_ratio": 0.45,
    "tensile_strength": 1e6,
    "compressive_strength": 2e6,
    "shear_strength": 1e6,
}


def structure(seed: int) -> dict[str, Any]:
    """A box with holes, in shuffled order. Every third one is only steel and rubber."""
    dice = random.Random(seed)
    names = MATERIALS[-2:] if seed // len(SIZES) % 3 == 0 else MATERIALS
    fill, cells = dice.uniform(0.45, 0.9), itertools.product(*map(range, SIZES[seed % len(SIZES)]))
    voxels = [[*cell, dice.choice(names)] for cell in cells if dice.random() < fill]
    dice.shuffle(voxels)
    size = dice.choice([0.1, 1.0, 2.5])
    return {"voxel_size": size, "materials": {"rubber": RUBBER}, "voxels": voxels}


def report(*command: str) -> Any:
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    worst = 0.0
    for seed in range(int(sys.argv[3]) if len(sys.argv) == 4 else 18):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "structure.json")
            path.write_text(json.dumps(structure(seed)), encoding="utf-8")
            ours = report(sys.argv[1], "check", str(path), "--json", "--per-voxel")
            theirs = report(sys.executable, sys.argv[2], str(path))
        pairs = list(zip(ours["utilisation"], theirs["utilisation"], strict=True))
        if ours["max_at"] != theirs["max_at"] or any((a is None) != (b is None) for a, b in pairs):
            sys.exit(f"seed {seed}: the weakest bond or the floating voxels differ")
        error = max(abs(a - b) for a, b in pairs if b is not None) / theirs["max_utilisation"]
        print(f"seed {seed}: {len(pairs)} voxels, {ours['multigrid_steps']} steps, {error:.0e}")
        worst = max(worst, error)
    print(f"The largest difference is {worst:.0e} of the peak.")
    sys.exit(worst > LIMIT)


if __name__ == "__main__":
    main()
