"""The pieces of a structure as rigid bodies, and checkpoints of a whole game."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as args
from . import _materials, _native
from ._structure import Structure, StructureUpdate
from ._world import World


@dataclass(frozen=True, eq=False)
class Blocks:
    """Blocks that are no longer in their structure. `Structure.kind` explains a model's tags."""

    materials: NDArray[np.str_]
    tags: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.tags)


@dataclass(frozen=True, eq=False)
class BlockMesh:
    """Vertices with normals and sRGB colours, and triangles that run anticlockwise from outside."""

    positions: args.Floats
    normals: args.Floats
    colors: NDArray[np.uint8]
    triangles: NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class DebrisUpdate:
    """What happened in a step, and through the edits before it."""

    structure: StructureUpdate
    """It lists no pieces, since they have become bodies."""
    added: args.Ids
    """The pieces that are new."""
    parents: args.Ids
    """For each of `added`, the one of `removed` that it was part of, or 0 for the structure."""
    removed: args.Ids
    """The pieces that split, were dug or turned back into blocks."""
    changed: args.Cells
    """The cells of the structure that changed."""
    changed_chunks: args.Cells
    """The chunks of 16³ cells whose meshes changed."""
    lost: Blocks
    """The blocks that were crushed to dust, or found no cell to rest in."""
    lost_at: args.Floats
    """Where each of those was last."""
    released: args.Ids
    """The joints that were removed, because the block that they held is gone."""


class Debris:
    """Makes rigid bodies of what breaks off a structure, and lets all the bodies of a world strike it.

    A joint on the `ruin` or on a piece holds the nearest block: it loads it, follows it, and lets go
    when it is gone. A copy or a pickle of it has a structure and a world of its own.

    Args:
        rest: Seconds after which a piece at rest turns back into blocks, where it can keep its shape.
            With None, it never does.
        max_bodies: Above this many pieces, the smallest, stillest and farthest turn back into blocks.
        shard_size: The approximate minimum number of blocks in a shard.
        budget: The work that a step may spend on all that breaks, in units of about 5 ns.
        origin: The cell whose lowest corner is the world's origin.
        surfaces: Friction and restitution by material. Ice has a friction of 0.02 and steel one of
            0.4, unless they are listed.
    """

    def __init__(
        self,
        structure: Structure,
        world: World,
        *,
        rest: float | None = 2.0,
        max_bodies: int = 500,
        shard_size: int = 1,
        budget: int = 400_000,
        origin: ArrayLike = (0, 0, 0),
        surfaces: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        if not (isinstance(structure, Structure) and isinstance(world, World)):
            raise TypeError("Debris needs a Structure and a World")
        options = {
            "rest": None if rest is None else args.number("rest", rest, 0),
            "max_bodies": args.integer("max_bodies", max_bodies),
            "shard_size": args.integer("shard_size", shard_size, 1),
            "budget": args.integer("budget", budget),
            "origin": args.cell("origin", origin),
            "surfaces": [
                (name, args.vector("surfaces", it, 2)) for name, it in (surfaces or {}).items()
            ],
        }
        self._native = _native.Debris(structure._native, options)
        self._structure, self._world = structure, world
        structure._has_debris = True

    @property
    def structure(self) -> Structure:
        """What still stands. Edit it freely between steps."""
        return self._structure

    @property
    def world(self) -> World:
        """The world of the pieces, the ruin and one's own bodies."""
        return self._world

    @property
    def _scene(self) -> tuple[_native.Structure, _native.World]:
        return self._structure._native, self._world._native

    def _blocks(self, rows: args.Cells) -> Blocks:
        return Blocks(self._structure._material_names(rows), rows[:, 5].astype(np.uint32))

    def step(self, dt: float = 1 / 60) -> DebrisUpdate:
        """Takes a step of `dt` seconds, in place of both `World.step` and `Structure.solve`."""
        fields = self._native.step(*self._scene, args.number("dt", dt))
        fields["structure"] = StructureUpdate(**fields["structure"])
        fields["lost"] = self._blocks(fields["lost"])
        return DebrisUpdate(**fields)

    def dig(self, center: ArrayLike, radius: float) -> Blocks:
        """Removes the blocks whose centres are in a ball, from the structure and from pieces."""
        ball = args.vector("center", center), args.number("radius", radius, 0)
        return self._blocks(self._native.dig(*self._scene, *ball))

    def remove(self, body: ArrayLike, cells: ArrayLike) -> Blocks:
        """Removes blocks from a piece or from the `ruin`, by the cells that `Hits` gives."""
        where = args.one_id("body", body), args.cells("cells", cells)
        return self._blocks(self._native.remove(*self._scene, *where))

    def explode(self, center: ArrayLike, radius: float, *, speed: float | None = None) -> None:
        """Breaks the blocks in a ball into dust and chips, and pushes the bodies near it.

        `speed` is what it gives to small bodies at its edge, in m/s.
        """
        ball = args.vector("center", center), args.number("radius", radius, 0)
        self._native.explode(
            *self._scene, *ball, None if speed is None else args.number("speed", speed, 0)
        )

    def set_viewpoint(self, viewpoint: ArrayLike | None) -> None:
        """Where the player looks from. Beyond `max_bodies`, far pieces go before near ones."""
        self._native.set_viewpoint(
            None if viewpoint is None else args.vector("viewpoint", viewpoint)
        )

    def piece_mesh(self, body: ArrayLike) -> BlockMesh:
        """The mesh of a piece, in the frame of its body. It never changes."""
        return BlockMesh(
            *self._native.piece_mesh(self._structure._native, args.one_id("body", body))
        )

    def chunk_mesh(self, chunk: ArrayLike) -> BlockMesh:
        """The mesh of a chunk of the structure, in the frame of the `ruin`."""
        return BlockMesh(
            *self._native.chunk_mesh(self._structure._native, args.cell("chunk", chunk))
        )

    @property
    def bodies(self) -> args.Ids:
        """The bodies that are pieces."""
        return self._native.bodies()

    def blocks(self, body: ArrayLike) -> tuple[args.Cells, Blocks]:
        """The cells of a piece's shape, and the blocks in them."""
        rows = self._native.blocks(args.one_id("body", body))
        return rows[:, :3].copy(), self._blocks(rows)

    @property
    def ruin(self) -> int | None:
        """The static body that has the structure's shape, from the first step on, unless that is empty."""
        return self._native.ruin()

    def __getstate__(self) -> dict[str, Any]:
        return {"checkpoint": Checkpoint(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(state["checkpoint"].resume()))


class Checkpoint:
    """A structure, a world and their debris at one moment. Play goes on from it with the same bits.

    It is cheap enough to take in every frame.
    """

    def __init__(self, debris: Debris) -> None:
        self._native = _native.Checkpoint(*_halves(debris))
        self._palette = debris.structure._palette
        self._compute_options = debris.world._compute_options

    @classmethod
    def restore(
        cls,
        snapshot: bytes,
        *,
        materials: _materials.Materials | None = None,
        threads: int | None = None,
        simd: str = "auto",
    ) -> "Checkpoint":
        """The checkpoint of a `snapshot`. That holds no ids, so give the structure's `materials` again."""
        checkpoint = object.__new__(cls)
        checkpoint._compute_options = args.compute_options(threads, simd)
        checkpoint._native = _native.Checkpoint.restore(
            args.snapshot(snapshot), checkpoint._compute_options
        )
        checkpoint._palette = Structure._from_native(
            checkpoint._native.resume()[0], materials
        )._palette
        return checkpoint

    def snapshot(self) -> bytes:
        """The game as bytes, which every later release can `restore`."""
        return self._native.snapshot()

    def revert(self, debris: Debris) -> None:
        """Rolls a game back, or forward. Its next update lists what has to be drawn again."""
        self._native.revert(*_halves(debris))
        debris.structure._palette = self._palette

    def resume(self) -> Debris:
        """A new game from this moment. Its first update lists every cell and every piece as new."""
        native_structure, native_world, native_debris = self._native.resume()
        structure, world = Structure._from_native(native_structure, None), object.__new__(World)
        structure._palette = self._palette
        world._native, world._compute_options = native_world, self._compute_options
        debris = Debris(structure, world)
        debris._native = native_debris
        return debris

    def __getstate__(self) -> dict[str, Any]:
        threads = self._compute_options[0]
        return {"snapshot": self.snapshot(), "ids": self._palette.table(), "threads": threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Checkpoint.restore(state["snapshot"], threads=state["threads"])))
        self._palette = _materials.Palette.from_table(state["ids"])


def _halves(debris: Debris) -> tuple[_native.Structure, _native.World, _native.Debris]:
    if not isinstance(debris, Debris):
        raise TypeError(f"debris must be a Debris, not {type(debris).__name__}")
    return *debris._scene, debris._native
