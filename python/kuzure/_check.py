"""Checks whether buildings stand."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as args
from . import _grid, _materials, _native, _render
from ._diffusion import Diffusion, LoadModel, constants
from ._model import Model

# The most buildings of a batch that are held in memory at once.
CHUNK_SIZE = 1024


@dataclass(frozen=True, eq=False)
class Bonds:
    """A row for each bond between two blocks, or between a block and the ground."""

    cell: args.Cells
    """The index of the block on one side."""
    toward: args.Cells
    """The offset from there to the other side."""
    force: NDArray[np.float64]
    """In newtons: along the bond, positive in tension, and the two shears."""
    moment: NDArray[np.float64]
    """In newton metres: the torque, and the two bending moments."""
    utilisation: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Sensitivities:
    """The gradient of the peak utilisation, for the entries of `CheckReport.utilisation`."""

    peak: float
    """The 16-norm of the bonds' utilisations, which stands in for the highest."""
    stiffness: NDArray[np.float64]
    """By the logarithm of a block's Young's modulus."""
    density: NDArray[np.float64]
    """By the logarithm of its density."""
    force: NDArray[np.float64]
    """By a force on its centre, per newton. The last axis is the force's."""


@dataclass(frozen=True, eq=False)
class CheckReport:
    """What a check found. A utilisation is stress divided by strength, and a bond breaks above 1."""

    stands: bool
    """Whether the solve converged, and nothing is overloaded, floats or slumps."""
    converged: bool
    max_utilisation: float
    floating_count: int
    overloaded_count: int
    penalty: float
    """The damage of each block times its volume: 0 up to 0.8, 1 from 1, and 2 if it floats."""
    mass: float
    """The total mass, in kilograms."""
    max_at: tuple[int, ...] | None
    """The index of the most loaded block."""
    cause: str | None
    """The kind of stress there: tension, compression or shear; or energy in the diffusion model."""
    utilisation: NDArray[np.float64] = field(repr=False)
    """For each entry of the grid, or each of a model's `cells`. Air and floating blocks have 0."""
    floating: NDArray[np.bool_] = field(repr=False)
    """For the same entries, whether the block has no path to the ground."""
    _model: Callable[[], _native.Model] = field(repr=False)
    _wind: float | None = field(repr=False)
    _: KW_ONLY
    g: NDArray[np.float64] | None = field(default=None, repr=False)
    """In the diffusion model, the energy of the same entries. Air and anchors have 0."""
    m: NDArray[np.float64] | None = field(default=None, repr=False)
    """In the diffusion model, their correction."""
    verdict: str | None = None
    """In the frame model, "sound"; or with `settle`, "cracks" or "falls"."""
    falling_count: int | None = None
    """With a verdict, the blocks that float, come loose or slump."""
    falling: NDArray[np.bool_] | None = field(default=None, repr=False)
    """With a verdict, whether each entry is one of them."""
    bonds: Bonds | None = field(default=None, repr=False)
    sensitivities: Sensitivities | None = field(default=None, repr=False)
    _diffusion: Diffusion | None = field(default=None, repr=False)

    def save(
        self,
        path: args.PathLike,
        *,
        size: tuple[int, int] = _render.SIZE,
        camera: str | None = None,
    ) -> None:
        """Writes the heat map as a .png or an .html file."""
        options = _render.options(size, camera=camera)
        self._model().draw(args.path("path", path), options, self._wind, self._diffusion)

    def __bool__(self) -> bool:
        return self.stands

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": _native.Structure.from_model(self._model()).snapshot(False)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _model=lambda: _native.Structure.restore(state["_model"]).model())

    def _repr_png_(self) -> bytes:
        return _render.heat_map(self._model(), self._wind, self._diffusion)


@dataclass(frozen=True)
class CheckOptions:
    """The options of a check."""

    materials: _materials.Materials | None
    up_axis: int | str
    anchors: ArrayLike | None
    boundary: str | bool
    voxel_size: float | None
    joins: str | None
    strength: float
    wind: float | None
    """None for the diffusion model."""
    diffusion: Diffusion | None
    extras: tuple[bool, bool, bool] = (False, False, False)
    """Whether to settle, to list the bonds, and to find the sensitivities."""

    def __post_init__(self) -> None:
        if self.diffusion and any(self.extras):
            raise ValueError("settle, bonds and sensitivities need the frame model")

    @property
    def edge(self) -> float:
        return 1.0 if self.voxel_size is None else self.voxel_size

    def rules(self) -> tuple[_native.Rules, _materials.Palette]:
        joins = "faces" if self.joins is None else self.joins
        rules = _materials.rules(self.edge, joins, 0, self.strength)
        return rules, _materials.Palette(rules, self.materials)

    def run(self, buildings: Iterable[tuple[str, Any]], threads: int | None) -> list[CheckReport]:
        """Each building is converted before the next is taken, since a generator may reuse its array."""
        rules, palette = self.rules()
        cases = [self.prepare(name, building, rules, palette) for name, building in buildings]
        models = [case[0] for case in cases]
        summaries = _native.check(
            models, self.wind, self.diffusion, self.extras, args.threads(threads)
        )
        return [
            self.result(summary, *case[1:]) for summary, case in zip(summaries, cases, strict=True)
        ]

    def prepare(
        self, name: str, building: object, rules: _native.Rules, palette: _materials.Palette
    ) -> tuple[_native.Model, NDArray[np.bool_] | None, Callable[[], _native.Model]]:
        """The model, where its blocks are in the caller's grid, and a function that rebuilds it."""
        if isinstance(building, Model):
            if self != CheckOptions(
                None, 1, None, "open", None, None, 1.0, self.wind, self.diffusion, self.extras
            ):
                raise ValueError(
                    "a Model has its own materials, scale and ground; give them to read"
                )
            return building._native, None, partial(getattr, building, "_native")
        ids, axes = _grid.grid(name, building), _grid.axes(self.up_axis)
        indices = palette.look_up(name, ids)
        solid, fixed = indices >= 0, _grid.anchors(self.anchors, ids.shape)
        blocks = np.zeros((np.count_nonzero(solid), 6), np.int32)
        blocks[:, :3], blocks[:, 3] = np.argwhere(solid)[:, axes], indices[solid]
        blocks[:, 4] = fixed[solid]
        if _grid.is_fixed_boundary(self.boundary) and solid.size:
            blocks = np.concatenate([blocks, _grid.boundary_anchors(solid.transpose(axes))])
        return _native.Model(rules, blocks), solid, partial(self.rebuild, blocks)

    def rebuild(self, blocks: args.Cells) -> _native.Model:
        # Two swapped axes make a mirror image, which only a picture would show.
        signs = [1, 1, 1 if _grid.axes(self.up_axis) == (0, 1, 2) else -1, 1, 1, 1]
        return _native.Model(self.rules()[0], blocks * np.array(signs, np.int32))

    def result(
        self,
        summary: dict[str, Any],
        solid: NDArray[np.bool_] | None,
        model: Callable[[], _native.Model],
    ) -> CheckReport:
        summary["utilisation"][summary["floating"]] = 0
        axes = list(_grid.axes(self.up_axis))
        if "bonds" in summary:
            bonds = Bonds(*summary["bonds"])
            summary["bonds"] = replace(
                bonds, cell=bonds.cell[:, axes], toward=bonds.toward[:, axes]
            )
        if "sensitivities" in summary:
            peak, rows = summary["sensitivities"]
            rows = rows if solid is None else _scattered(rows, solid)
            force = rows[..., 2:][..., axes]
            summary["sensitivities"] = Sensitivities(peak, rows[..., 0], rows[..., 1], force)
        cell, cause = summary.pop("weakest") or (None, None)
        if solid is not None:
            count = int(np.count_nonzero(solid))
            outside = len(summary["floating"]) - count
            summary["mass"] -= outside * _materials.Material.density * self.edge**3
            for key in summary.keys() & {"utilisation", "floating", "falling", "g", "m"}:
                summary[key] = _scattered(summary[key], solid)
            if cell is not None:
                sides = zip(axes, solid.shape, strict=True)
                cell = [min(max(cell[axis], 0), side - 1) for axis, side in sides]
        return CheckReport(
            **summary,
            max_at=cell and tuple(cell),
            cause=cause,
            _model=model,
            _wind=self.wind,
            _diffusion=self.diffusion,
        )


def _scattered(listed: NDArray[Any], solid: NDArray[np.bool_]) -> NDArray[Any]:
    """Each block's row at its place in the grid. The anchors of a fixed boundary come last."""
    grid = np.zeros(solid.shape + listed.shape[1:], listed.dtype)
    grid[solid] = listed[: np.count_nonzero(solid)]
    return grid


def _loading(model: LoadModel, wind: float) -> tuple[float | None, Diffusion | None]:
    wind, diffusion = args.number("wind", wind, 0, 100), constants(model)
    if diffusion and wind:
        raise ValueError("wind needs the frame model")
    return None if diffusion else wind, diffusion


def check(
    grid: ArrayLike | Model,
    *,
    materials: _materials.Materials | None = None,
    up_axis: int | str = 1,
    anchors: ArrayLike | None = None,
    boundary: str | bool = "open",
    model: LoadModel = "frame",
    wind: float = 0.0,
    voxel_size: float | None = None,
    joins: str | None = None,
    strength: float = 1.0,
    settle: bool = False,
    bonds: bool = False,
    sensitivities: bool = False,
    threads: int | None = None,
) -> CheckReport:
    """Finds the stress in a building under its own weight. Its lowest layer stands on the ground.

    Args:
        grid: Ids of materials, indexed [x, y, z], with 0 for air and 1 for stone; or a `Model`.
        materials: The caller's own ids: each to a material's name, a block's name such as
            "minecraft:oak_planks", a `Material`, or None for air. "default" stands for all others.
        up_axis: The axis of the grid that points up, as 0, 1, 2 or "x", "y", "z".
        anchors: The blocks that are fixed and unbreakable, as a mask or a list of indices.
        boundary: "fixed" or True if the grid is a window on a larger world, which holds the blocks
            on its sides and top. With "open" there is only air around it.
        model: "frame", "diffusion", or a `Diffusion` with other constants.
        wind: A horizontal load as a fraction of weight. The worst of four directions is reported.
        voxel_size: The edge of a block in metres, 1 by default.
        joins: "faces" by default, or "touching" if blocks also hold at edges and corners.
        strength: A factor on all strengths.
        settle: Whether a building that is not sound is left to crack, to find what would fall.
        bonds: Whether to report the forces in every bond.
        sensitivities: Whether to report how the peak utilisation responds to each block.
        threads: By default, one per core. The result is the same.
    """
    options = CheckOptions(
        materials,
        up_axis,
        anchors,
        boundary,
        voxel_size,
        joins,
        strength,
        *_loading(model, wind),
        (bool(settle), bool(bonds), bool(sensitivities)),
    )
    return options.run([("grid", grid)], threads)[0]


def check_batch(
    grids: Iterable[ArrayLike | Model],
    *,
    materials: _materials.Materials | None = None,
    up_axis: int | str = 1,
    anchors: ArrayLike | None = None,
    boundary: str | bool = "open",
    model: LoadModel = "frame",
    wind: float = 0.0,
    voxel_size: float | None = None,
    joins: str | None = None,
    strength: float = 1.0,
    settle: bool = False,
    bonds: bool = False,
    sensitivities: bool = False,
    threads: int | None = None,
) -> list[CheckReport]:
    """As `check` for each of many grids, or each along the first of four axes, on all cores."""
    if not isinstance(grids, Iterable) or isinstance(grids, np.ndarray) and grids.ndim != 4:
        raise ValueError("grids must be a sequence of grids, or an array with four axes")
    options = CheckOptions(
        materials,
        up_axis,
        anchors,
        boundary,
        voxel_size,
        joins,
        strength,
        *_loading(model, wind),
        (bool(settle), bool(bonds), bool(sensitivities)),
    )
    results: list[CheckReport] = []
    named_grids = ((f"grids[{index}]", grid) for index, grid in enumerate(grids))
    while batch := options.run(islice(named_grids, CHUNK_SIZE), threads):
        results += batch
    return results
