"""Repairs buildings."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _arguments as args
from . import _materials, _native
from ._check import CheckOptions, CheckReport
from ._model import Model

MEANS = ("props", "materials")


class Change(NamedTuple):
    """A block that a repair added or replaced."""

    cell: tuple[int, ...]
    before: str | None
    """The name of the block that it replaces, or None if the cell was empty."""
    after: str


@dataclass(frozen=True, eq=False)
class RepairReport:
    """What a repair did."""

    stands: bool
    """Whether the building is sound now."""
    added: int
    replaced: int
    model: Model = field(repr=False)
    """The building with the changes."""
    changes: list[Change] = field(repr=False)
    check: CheckReport = field(repr=False)
    """The check of `model`, which shows what could not be mended."""

    def __bool__(self) -> bool:
        return self.stands


def repair(
    grid: ArrayLike | Model,
    *,
    allow: str | Collection[str] = MEANS,
    materials: _materials.Materials | None = None,
    anchors: ArrayLike | None = None,
    wind: float = 0.0,
    voxel_size: float | None = None,
    joins: str | None = None,
    strength: float = 1.0,
    threads: int | None = None,
) -> RepairReport:
    """Makes a building sound with few changes. It removes no block, and fills no doorway.

    Args:
        grid: Ids of materials, indexed [x, y, z] with y up; or a `Model`.
        allow: "props" of the building's own blocks, stronger "materials" of a like colour, or both.
        materials, anchors, wind, voxel_size, joins, strength, threads: As for `check`.
    """
    listed = allow.split(",") if isinstance(allow, str) else allow
    allowed = {args.choice("allow", means, MEANS) for means in listed}
    wind = args.number("wind", wind, 0, 100)
    options = CheckOptions(materials, 1, anchors, "open", voxel_size, joins, strength, wind, None)
    native, *_ = options.prepare("grid", grid, *options.rules())
    flags = [means in allowed for means in MEANS]
    mended, rows, summary = _native.repair(native, flags, wind, args.threads(threads))
    changes = [Change(tuple(cell), before, after) for cell, before, after in rows]
    added, model = sum(change.before is None for change in changes), Model(mended)
    report = options.result(summary, None, lambda: mended)
    return RepairReport(report.stands, added, len(changes) - added, model, changes, report)
