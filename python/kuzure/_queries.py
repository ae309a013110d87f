"""Rays, shape casts and overlaps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as args
from . import _native, _shapes
from ._arguments import EVERY_LAYER, IDENTITY


@dataclass(frozen=True, eq=False)
class Filter:
    """The bodies that a query sees: those in some of `layers`, but for the one to `exclude`."""

    layers: int = EVERY_LAYER
    exclude: ArrayLike = 0
    sensors: bool = False


def unpack_filter(only: Filter | None) -> tuple[int, int, bool]:
    only = Filter() if only is None else only
    if not isinstance(only, Filter):
        raise TypeError(f"filter must be a kuzure.Filter, not {type(only).__name__}")
    layers = args.integer("layers", only.layers, 0, EVERY_LAYER)
    return layers, args.one_id("exclude", only.exclude), bool(only.sensors)


@dataclass(frozen=True, eq=False)
class Hits:
    """The first hit of each cast. A miss has infinite distance. Misses and the ground have body 0."""

    body: args.Ids
    distance: args.Floats
    point: args.Floats
    normal: args.Floats
    cell: args.Cells = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    """The cell that is hit in a body of voxels. For any other it is the lowest int32."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 1 had no cells."""
        cell = np.full((len(state["body"]), 3), np.iinfo(np.int32).min, np.int32)
        vars(self).update({"cell": cell} | state)


@dataclass(frozen=True, eq=False)
class Penetrations:
    """Moving a shape by `depth` along `normal` frees it from `body`. The deepest comes first."""

    body: args.Ids
    depth: args.Floats
    point: args.Floats
    normal: args.Floats


def _pose(position: ArrayLike, rotation: ArrayLike) -> tuple[list[float], list[float]]:
    return args.vector("position", position), args.vector("rotation", rotation, 4)


class Queries:
    """The questions that a `World` answers. By default they see every body but sensors."""

    _native: _native.World

    def cast_rays(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        length: ArrayLike = 1e4,
        *,
        filter: Filter | None = None,
    ) -> Hits:
        """The first hit of each ray, within a length in metres."""
        return self._cast(
            None, filter, origin=origin, direction=direction, length=length, rotation=IDENTITY
        )

    def cast_shapes(
        self,
        shape: _shapes.Shape,
        position: ArrayLike,
        direction: ArrayLike,
        length: ArrayLike = 1e4,
        *,
        rotation: ArrayLike = IDENTITY,
        filter: Filter | None = None,
    ) -> Hits:
        """The first hit of each shape that moves without turning, within a length in metres."""
        return self._cast(
            shape, filter, position=position, direction=direction, length=length, rotation=rotation
        )

    def _cast(self, shape: _shapes.Shape | None, only: Filter | None, **values: ArrayLike) -> Hits:
        widths = {"length": 0, "rotation": 4}
        tables = {name: args.floats(name, it, widths.get(name, 3)) for name, it in values.items()}
        shapes = None
        if shape is None:
            casts = args.columns(np.float32, **tables)
        else:
            kind, sizes, *shared = _shapes.unpack(shape)
            table = args.columns(np.float32, **tables, shape=sizes)
            casts, shapes = table[:, :-3].copy(), (kind, table[:, -3:].copy(), *shared)
        bodies, hits, cells = _native.cast(self._native, shapes, casts, unpack_filter(only))
        return Hits(bodies, hits[:, 0], hits[:, 1:4], hits[:, 4:], cells)

    def overlaps(
        self,
        shape: _shapes.Shape,
        position: ArrayLike,
        *,
        rotation: ArrayLike = IDENTITY,
        filter: Filter | None = None,
    ) -> args.Ids:
        """The bodies that one shape overlaps. The ground is 0."""
        return _native.overlaps(
            self._native, _shapes.unpack(shape), _pose(position, rotation), unpack_filter(filter)
        )

    def penetrations(
        self,
        shape: _shapes.Shape,
        position: ArrayLike,
        *,
        rotation: ArrayLike = IDENTITY,
        filter: Filter | None = None,
    ) -> Penetrations:
        """How deep one shape is in each thing that it overlaps, and the way out."""
        bodies, rows = _native.penetrations(
            self._native, _shapes.unpack(shape), _pose(position, rotation), unpack_filter(filter)
        )
        return Penetrations(bodies, rows[:, 0], rows[:, 1:4], rows[:, 4:])
