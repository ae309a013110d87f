"""A voxel structure that is solved incrementally as it is edited."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as args
from . import _materials, _native, _render
from ._model import Model


@dataclass(frozen=True, eq=False)
class StructureUpdate:
    """The result of solving a structure, or of previewing an edit."""

    solved: bool
    """Whether the solve finished. Until then, nothing is known to be safe."""
    pieces: list[args.Cells]
    """The cells of each part that broke off, and has left the structure."""
    moves: list[tuple[list[int], list[int] | None]]
    """Each move of a block of sand, in order. It goes to None if there is nothing to land on."""
    unsupported: int
    """The blocks that were found with no path to the ground."""
    cracked_bonds: int
    max_utilisation: float
    """The highest utilisation in the buildings that were solved, before any bond cracked."""
    penalty: float
    """The rise of `Structure.penalty`, in m³."""

    @property
    def holds(self) -> bool:
        """Whether all is solved, and nothing cracked or lost its support."""
        return self.solved and not self.cracked_bonds and not self.unsupported


@dataclass(frozen=True)
class AttachedBlock:
    """A torch or the like, by its cell relative to that of the block that it hangs on."""

    offset: list[int]
    name: str
    color: tuple[int, int, int]


@dataclass(frozen=True)
class BlockKind:
    """What a block was in its model. Colours are sRGB bytes."""

    name: str
    color: tuple[int, int, int]
    attached: list[AttachedBlock]


class Structure:
    """Blocks that can be placed and removed, and that break where they are overloaded.

    Edits are queued until the next `settle` or `solve`. Cells are [x, y, z] with y up:
    one, or an array of shape (n, 3).

    Args:
        materials: The caller's own ids, as for `check`.
        ground_level: The layer that stands on rigid ground, or None if only anchors hold anything.
        falls: With False nothing breaks or moves, and failures show only in the penalty.
        voxel_size, joins, strength: As for `check`.
    """

    _has_debris = False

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
        return cls._from_native(_native.Structure.from_model(model._native), None)

    @classmethod
    def restore(
        cls, snapshot: bytes, *, materials: _materials.Materials | None = None
    ) -> "Structure":
        """The structure of a `snapshot`. A snapshot holds no ids, so give the `materials` again."""
        return cls._from_native(_native.Structure.restore(args.snapshot(snapshot)), materials)

    @classmethod
    def _from_native(
        cls, native: _native.Structure, materials: _materials.Materials | None
    ) -> "Structure":
        structure, rules = object.__new__(cls), native.rules()
        structure._native, structure._palette = native, _materials.Palette(rules, materials)
        if rules.names() != native.rules().names():
            raise ValueError("materials has a Material that the snapshot lacks")
        return structure

    def snapshot(self) -> bytes:
        """The structure as bytes, without its solver state, which every later release can `restore`."""
        return self._native.snapshot(not self._has_debris)

    def to_model(self) -> Model:
        """Its blocks, to check, save or assemble."""
        return Model(self._native.model())

    def _rows(
        self, cells: ArrayLike, material: str | ArrayLike, anchor: ArrayLike, tag: ArrayLike = 0
    ) -> args.Cells:
        if isinstance(material, str):
            indices = np.array([[self._native.rules().find(material)]])
        else:
            indices = self._palette.look_up(
                "material", args.rows("material", material, 0, np.int64)
            )
        return args.columns(
            np.int32,
            cells=args.cells("cells", cells),
            material=indices,
            anchor=args.rows("anchor", anchor, 0, np.int32).astype(bool),
            tag=args.rows("tag", tag, 0, np.uint32).view(np.int32),
        )

    def place(
        self,
        cells: ArrayLike,
        material: str | ArrayLike = "stone",
        *,
        anchor: ArrayLike = False,
        tag: ArrayLike = 0,
    ) -> None:
        """Fills cells with a named material, or with one id or an id each. Anchors never break.

        A `tag` is a number of one's own, below 2³¹, that stays with its block.
        """
        self._native.set(self._rows(cells, material, anchor, tag))

    def remove(self, cells: ArrayLike) -> None:
        """Empties cells."""
        air = np.array([[-1, 0, 0]])
        self._native.set(args.columns(np.int32, cells=args.cells("cells", cells), air=air))

    def set_load(self, cells: ArrayLike, force: ArrayLike) -> None:
        """Sets the external force on blocks, in newtons. It replaces any earlier one."""
        forces = args.rows("force", force, 3, np.float64)
        both = args.columns(np.float64, cells=args.cells("cells", cells), force=forces)
        self._native.set_loads(both[:, :3].astype(np.int32), both[:, 3:].copy())

    def settle(self) -> StructureUpdate:
        """Solves until nothing is left to crack, fall or slump."""
        return StructureUpdate(**self._native.solve(None))

    def solve(self, budget: int) -> StructureUpdate:
        """Solves until a budget is spent, in units of work of about 5 ns."""
        return StructureUpdate(**self._native.solve(args.integer("budget", budget)))

    def preview(self, cell: ArrayLike, material: str | int | None = "stone") -> StructureUpdate:
        """The result of filling a cell, or of emptying it with None. Nothing is changed."""
        rows = self._rows(
            args.cells("cell", cell), "stone" if material is None else material, False
        )
        if len(rows) != 1:
            raise ValueError(f"cell must be one cell, not {len(rows)}")
        rows[:, 3] = -1 if material is None else rows[:, 3]
        return StructureUpdate(**self._native.preview(rows[0].tolist()))

    @property
    def cells(self) -> args.Cells:
        """The cell of each block, of shape (n, 3)."""
        return self._native.blocks()[:, :3].copy()

    def materials(self, cells: ArrayLike | None = None) -> NDArray[np.str_]:
        """The name of the material in each of some cells, or of all `cells`. Air is "air"."""
        return self._material_names(self._native.get(self._cells_or_all(cells)))

    def _material_names(self, rows: args.Cells) -> NDArray[np.str_]:
        return np.asarray(np.array([*self._native.rules().names(), "air"])[rows[:, 3]])

    def tags(self, cells: ArrayLike | None = None) -> NDArray[np.uint32]:
        """The tag of the block in each of some cells, or of all `cells`. That of air is 0."""
        return self._native.get(self._cells_or_all(cells))[:, 5].astype(np.uint32)

    def kind(self, tag: int) -> BlockKind | None:
        """What the blocks with a tag were in the model, unless they were placed later."""
        fields = self._native.kind(args.integer("tag", tag, 0, 2**32 - 1))
        if fields is None:
            return None
        name, color, attached = fields
        return BlockKind(name, color, [AttachedBlock(*it) for it in attached])

    def utilisation(self, cells: ArrayLike | None = None) -> args.Floats:
        """Stress divided by strength in each of some cells, or of all `cells`, when last solved."""
        return self._native.read(self._cells_or_all(cells), False)

    def damage(self, cells: ArrayLike | None = None) -> args.Floats:
        """Each block's worst damage: 0 up to a utilisation of 0.8, 1 from 1, and 2 once it has floated."""
        return self._native.read(self._cells_or_all(cells), True)

    def _cells_or_all(self, cells: ArrayLike | None) -> args.Cells:
        return self.cells if cells is None else args.cells("cells", cells)

    @property
    def penalty(self) -> float:
        """The damage that edits have caused times block volume, summed. It never decreases."""
        return self._native.penalty()

    def __len__(self) -> int:
        return len(self._native)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Structure":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _native=self._native.copy(), _has_debris=False)
        return copy

    def __copy__(self) -> "Structure":
        return self.__deepcopy__({})

    def __getstate__(self) -> dict[str, Any]:
        return {"snapshot": self.snapshot(), "ids": self._palette.table()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._native = _native.Structure.restore(state["snapshot"])
        self._palette = _materials.Palette.from_table(state["ids"])

    def __repr__(self) -> str:
        return f"<kuzure.Structure of {len(self)} blocks>"

    def _repr_png_(self) -> bytes | None:
        return _render.heat_map(self._native.model(), 0.0) if len(self) else None
