"""Voxel files."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args
from . import _grid, _native, _render


class Model:
    """A building of voxels, with y up. `read` and `Structure.to_model` make one."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @cached_property
    def _voxels(self) -> tuple[args.Cells, NDArray[np.uint8]]:
        return self._native.voxels()

    @property
    def info(self) -> dict[str, Any]:
        """Its format, size, counts, scale and mass, under the keys of `kuzure info --json`."""
        return self._native.info()

    @property
    def cells(self) -> args.Cells:
        """The cell of each voxel except liquids, of shape (n, 3)."""
        return self._voxels[0][:, :3].copy()

    @property
    def colors(self) -> NDArray[np.uint8]:
        """The colour of each of `cells` in sRGB, of shape (n, 3)."""
        return self._voxels[1].copy()

    @property
    def grid(self) -> NDArray[np.int32]:
        """The ids of the blocks that carry load, indexed [x, y, z] from `origin`. Air is 0."""
        return _grid.dense(self._voxels[0])[0]

    @property
    def origin(self) -> args.Cells:
        """The cell of `grid[0, 0, 0]`."""
        return _grid.dense(self._voxels[0])[1]

    @property
    def materials(self) -> dict[int, str]:
        """The material of each id."""
        return dict(enumerate(self._native.rules().names(), 1))

    def save(self, path: args.PathLike) -> list[str]:
        """Writes it as `.vox` or `.schem`. Returns a note for each thing that the file lacks."""
        return self._native.save(args.path("path", path))

    def __repr__(self) -> str:
        return f"<kuzure.Model of {self.info['blocks']} blocks>"

    def _repr_png_(self) -> bytes:
        return _render.heat_map(self._native, 0.0)


def read(
    path: args.PathLike,
    *,
    material: str | None = None,
    materials: args.PathLike | None = None,
    voxel_size: float | None = None,
    ground_level: int | None = None,
    joins: str | None = None,
    strength: float = 1.0,
) -> Model:
    """Reads a MagicaVoxel, Minecraft or structure file, or the built-in `"castle"`.

    The options are the flags of `kuzure check`. Those not given keep the file's values.
    """
    if not isinstance(material, str | None):
        raise TypeError(f"material must be a name, not {material!r}")
    if ground_level is not None:
        ground_level = args.integer(
            "ground_level", ground_level, -args.MAX_COORDINATE, args.MAX_COORDINATE
        )
    joins = None if joins is None else args.choice("joins", joins, ("faces", "touching"))
    options = {
        "material": material,
        "materials": None if materials is None else args.source("materials", materials),
        "voxel_size": None if voxel_size is None else args.number("voxel_size", voxel_size, 0),
        "ground_level": ground_level,
        "touching": None if joins is None else joins == "touching",
        "strength": args.number("strength", strength, 0),
    }
    return Model(_native.Model.open(args.source("path", path), options))
