"""Solves one statics job with pyamg or SciPy, as harness/src/statics.rs describes it.

Only the solver's set-up and iterations are timed, and not assembly or stresses.
"""

from __future__ import annotations

import json
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyamg
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.sparse.linalg import cg

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Solver = Callable[[Any, Floats, Ints], tuple[Floats, int]]

YOUNG = 30e9
SHEAR = YOUNG / 2.4
WEIGHT = 2400 * 9.81
# N, V1, V2, T, M1 and M2 between two blocks. To the ground they are twice as stiff.
SPRINGS = np.array([YOUNG, SHEAR * 5 / 6, SHEAR * 5 / 6, 0.1406 * SHEAR, YOUNG / 12, YOUNG / 12])
TOLERANCE = 1e-6


def selections(cells: Ints, axis: int) -> tuple[Any, Any]:
    """For the bonds along an axis, pick the higher block, and the lower one unless it is ground."""
    corner = cells.min(axis=0) - 1
    index = np.full(cells.max(axis=0) - corner + 1, -1)
    index[tuple((cells - corner).T)] = np.arange(len(cells))
    before = index[tuple((cells - corner - np.eye(3, dtype=np.int64)[axis]).T)]
    bonded = np.flatnonzero((before >= 0) | ((cells[:, 1] == 0) & (axis == 1)))
    # The extra last row, which -1 picks, is empty.
    rows = sp.eye_array(len(cells) + 1, len(cells), format="csr")
    return rows[bonded], rows[before[bonded]]


def stretching(high: Any, low: Any, axis: int) -> tuple[Any, Floats]:
    """The matrix from all motions to the stretch of each spring, and the springs' stiffnesses."""
    s, t = (axis + 1) % 3, (axis + 2) % 3
    turn, lever = np.eye(6)[[axis, s, t, 3 + axis, 3 + s, 3 + t]], np.zeros((6, 6))
    lever[1, 3 + t], lever[2, 3 + s] = -0.5, 0.5
    matrix = sp.kron(high - low, turn, format="csr") + sp.kron(high + low, lever, format="csr")
    return matrix, np.outer(2 - low.sum(axis=1), SPRINGS).ravel()


def assemble(cells: Ints) -> Any:
    """The stiffness matrix, with 32-bit indices and no stored zero, which is fastest."""
    total = sp.csr_array((6 * len(cells),) * 2)
    for axis in range(3):
        matrix, stiffness = stretching(*selections(cells, axis), axis)
        total += matrix.T.tocsr() @ (sp.diags_array(stiffness) @ matrix)
    total.eliminate_zeros()
    total.sort_indices()
    arrays = (total.data, total.indices.astype(np.int32), total.indptr.astype(np.int32))
    return sp.csr_array(arrays, shape=total.shape)


def utilisation(cells: Ints, motion: Floats) -> Floats:
    """Each block's highest stress over its strength."""
    worst = np.zeros(len(cells))
    for axis in range(3):
        high, low = selections(cells, axis)
        matrix, stiffness = stretching(high, low, axis)
        normal, v1, v2, torque, m1, m2 = (stiffness * (matrix @ motion)).reshape(-1, 6).T
        bending, shear = 6 * (abs(m1) + abs(m2)), np.hypot(v1, v2) + abs(torque) / 0.208
        share = np.max([(bending + normal) / 2e6, (bending - normal) / 20e6, shear / 3e6], axis=0)
        worst = np.max([worst, high.T @ share, low.T @ share], axis=0)
    return worst


def conjugate_gradients(matrix: Any, load: Floats, preconditioner: Any) -> tuple[Floats, int]:
    """SciPy's CG, to the residual at which Kuzure stops too."""
    steps: list[None] = []
    motion, status = cg(
        matrix, load, rtol=TOLERANCE, M=preconditioner, callback=lambda _: steps.append(None)
    )
    if status != 0:
        sys.exit("error: conjugate gradients did not converge")
    return motion, len(steps)


def jacobi(matrix: Any, load: Floats, _cells: Ints) -> tuple[Floats, int]:
    """CG with the inverse of the diagonal."""
    return conjugate_gradients(matrix, load, sp.diags_array(1 / matrix.diagonal()))


def smoothed(matrix: Any, load: Floats, cells: Ints) -> tuple[Floats, int]:
    """CG with smoothed aggregation, which is given 6×6 blocks and the six rigid motions."""
    rigid = np.tile(np.eye(6), (len(cells), 1, 1))
    for axis in range(3):
        rigid[:, :3, 3 + axis] = np.cross(np.eye(3)[axis], cells - cells.mean(axis=0))
    blocks = matrix.tobsr(blocksize=(6, 6))
    levels = pyamg.smoothed_aggregation_solver(blocks, B=rigid.reshape(-1, 6))
    return conjugate_gradients(matrix, load, levels.aspreconditioner())


def main() -> None:
    job = json.load(sys.stdin)
    solvers: dict[str, Solver] = {"pyamg": smoothed, "jacobi": jacobi}
    cells = np.array(job.pop("cells"), dtype=np.int64)
    matrix, load = assemble(cells), np.tile([0, -WEIGHT, 0, 0, 0, 0], len(cells))
    wall, cpu = time.perf_counter(), time.process_time()
    motion, steps = solvers[job["solver"]](matrix, load, cells)
    outcome = {
        "seconds": time.perf_counter() - wall,
        "cpu_seconds": time.process_time() - cpu,
        "iterations": steps,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        * (1e-6 if sys.platform == "darwin" else 1024e-6),
        "utilisation": utilisation(cells, motion).tolist(),
    }
    print(json.dumps(outcome))


if __name__ == "__main__":
    main()
