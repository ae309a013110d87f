"""Blocks that are edited while they run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as given
from . import _materials, _native, _pictures
from ._model import Model


@dataclass(frozen=True, eq=False)
class StructureUpdate:
    """What came of solving a structure, or would come of an edit."""

    solved: bool
    """Until it is, nothing is known to be safe."""
    pieces: list[given.Cells]
    """The cells of each part that broke off, and has left the structure."""
    moves: list[tuple[list[int], list[int] | None]]
    """Each move of a block of sand, in order. It goes to None if there is nothing to land on."""
    unsupported: int
    """The blocks that were found with no path to the ground."""
    cracked_bonds: int
    max_utilisation: float
    """The highest in the buildings that were solved, before cracks relieved it."""
    penalty: float
    """The rise of `Structure.penalty`, in m³."""

    @property
    def holds(self) -> bool:
        """Whether all is solved, and nothing cracked or lost its support."""
        return self.solved and not self.cracked_bonds and not self.unsupported


class Structure:
    """Blocks that can be placed and removed, and that break where they are overloaded.

    Edits are only noted, and `settle` or `solve` catches up with them. Cells are [x, y, z] with y up:
    one, or an array of shape (n, 3).

    Args:
        materials: The caller's own ids, as for `check`.
        ground_level: The layer that stands on rigid ground, or None if only anchors hold anything.
        falls: With False nothing breaks or moves, and only the penalty tells of what should.
        voxel_size, joins, strength: As for `check`.
    """

    def __init__(
        self,
        *,
        materials: _materials.Materials | None = None,
        voxel_size: float = 1.0,
        joins: str = "faces",
        ground_level: int | None = 0,
        strength: float = 1.0,
        falls: bool = True,
    ) -> None:
        rules = _materials.rules(voxel_size, joins, ground_level, strength, falls)
        self._palette = _materials.Palette(rules, materials)
        self._native = _native.Structure(rules)

    @classmethod
    def from_model(cls, model: Model) -> "Structure":
        """The blocks of a model, with its ids. Damage that the first solve finds is free."""
        if not isinstance(model, Model):
            raise TypeError(f"model must be a Model, not {type(model).__name__}")
        return cls._around(_native.Structure.from_model(model._native), None)

    @classmethod
    def restore(
        cls, snapshot: bytes, *, materials: _materials.Materials | None = None
    ) -> "Structure":
        """The structure of a `snapshot`. That holds no ids, so give the `materials` again."""
        return cls._around(_native.Structure.restore(given.snapshot(snapshot)), materials)

    @classmethod
    def _around(
        cls, native: _native.Structure, materials: _materials.Materials | None
    ) -> "Structure":
        structure, rules = object.__new__(cls), native.rules()
        structure._native, structure._palette = native, _materials.Palette(rules, materials)
        if rules.names() != native.rules().names():
            raise ValueError("materials has a Material that the snapshot lacks")
        return structure

    def snapshot(self) -> bytes:
        """All of it but its solvers as bytes, which every later release can `restore`."""
        return self._native.snapshot()

    def to_model(self) -> Model:
        """Its blocks, to check, save or assemble."""
        return Model(self._native.model())

    def _rows(self, cells: ArrayLike, material: str | ArrayLike, anchor: ArrayLike) -> given.Cells:
        if isinstance(material, str):
            indices = np.array([[self._native.rules().find(material)]])
        else:
            indices = self._palette.look_up(
                "material", given.rows("material", material, 0, np.int64)
            )
        return given.columns(
            np.int32,
            cells=given.cells("cells", cells),
            material=indices,
            anchor=given.rows("anchor", anchor, 0, np.int32).astype(bool),
            tag=np.zeros((1, 1)),
        )

    def place(
        self, cells: ArrayLike, material: str | ArrayLike = "stone", *, anchor: ArrayLike = False
    ) -> None:
        """Fills cells with a named material, or with one id or an id each. Anchors never break."""
        self._native.set(self._rows(cells, material, anchor))

    def remove(self, cells: ArrayLike) -> None:
        """Empties cells."""
        air = np.array([[-1, 0, 0]])
        self._native.set(given.columns(np.int32, cells=given.cells("cells", cells), air=air))

    def set_load(self, cells: ArrayLike, force: ArrayLike) -> None:
        """Pushes on blocks with forces in newtons, in place of any earlier ones."""
        forces = given.rows("force", force, 3, np.float64)
        both = given.columns(np.float64, cells=given.cells("cells", cells), force=forces)
        self._native.set_loads(both[:, :3].astype(np.int32), both[:, 3:].copy())

    def settle(self) -> StructureUpdate:
        """Solves until nothing is left to crack, fall or slump."""
        return StructureUpdate(**self._native.solve(None))

    def solve(self, budget: int) -> StructureUpdate:
        """Solves as far as a budget goes, in units of work of about 5 ns."""
        return StructureUpdate(**self._native.solve(given.integer("budget", budget)))

    def preview(self, cell: ArrayLike, material: str | int | None = "stone") -> StructureUpdate:
        """What would come of filling a cell, or of emptying it with None."""
        rows = self._rows(
            given.cells("cell", cell), "stone" if material is None else material, False
        )
        if len(rows) != 1:
            raise ValueError(f"cell must be one cell, not {len(rows)}")
        rows[:, 3] = -1 if material is None else rows[:, 3]
        return StructureUpdate(**self._native.preview(rows[0].tolist()))

    @property
    def cells(self) -> given.Cells:
        """The cell of each block, of shape (n, 3)."""
        return self._native.blocks()[:, :3].copy()

    def materials(self, cells: ArrayLike | None = None) -> NDArray[np.str_]:
        """The name of the material in each of some cells, or of all `cells`. Air is "air"."""
        names = np.array([*self._native.rules().names(), "air"])
        return np.asarray(names[self._native.get(self._chosen(cells))[:, 3]])

    def utilisation(self, cells: ArrayLike | None = None) -> given.Floats:
        """The stress over the strength in each of some cells, or of all `cells`, when last solved."""
        return self._native.read(self._chosen(cells), False)

    def damage(self, cells: ArrayLike | None = None) -> given.Floats:
        """Each block's record: 0 up to a utilisation of 0.8, 1 from 1, and 2 once it has floated."""
        return self._native.read(self._chosen(cells), True)

    def _chosen(self, cells: ArrayLike | None) -> given.Cells:
        return self.cells if cells is None else given.cells("cells", cells)

    @property
    def penalty(self) -> float:
        """All the damage that edits have caused, each block's times its volume. It never falls."""
        return self._native.penalty()

    def __len__(self) -> int:
        return len(self._native)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Structure":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _native=self._native.copy())
        return copy

    def __copy__(self) -> "Structure":
        return self.__deepcopy__({})

    def __getstate__(self) -> dict[str, Any]:
        return {"snapshot": self.snapshot(), "ids": self._palette.table()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._native = _native.Structure.restore(state["snapshot"])
        self._palette = _materials.Palette.of(state["ids"])

    def __repr__(self) -> str:
        return f"<kuzure.Structure of {len(self)} blocks>"

    def _repr_png_(self) -> bytes | None:
        return _pictures.heat_map(self._native.model(), 0.0) if len(self) else None
