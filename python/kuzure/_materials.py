"""Materials, and the settings of a structure."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args
from . import _native


@dataclass(frozen=True)
class Material:
    """A custom material. The defaults are stone's.

    The density is in kg/m³, and the strengths and the modulus are in pascals.
    """

    density: float = 2400.0
    youngs_modulus: float = 30e9
    poisson_ratio: float = 0.2
    tensile_strength: float = 2e6
    compressive_strength: float = 20e6
    shear_strength: float = 3e6
    loose: bool = False
    """Whether it has no cohesion, like sand."""


Materials = Mapping[int, "str | Material | None"]
"""What each id of a grid is: the name of a built-in material, a `Material`, or None for air."""


def rules(
    voxel_size: float, joins: str, ground: int | None, strength: float, falls: bool = True
) -> _native.Rules:
    return _native.Rules(
        args.number("voxel_size", voxel_size, 1e-3, 100),
        args.choice("joins", joins, ("faces", "touching")) == "touching",
        None
        if ground is None
        else args.integer("ground_level", ground, -args.MAX_COORDINATE, args.MAX_COORDINATE),
        args.number("strength", strength, 1e-9, 1e9),
        bool(falls),
    )


class Palette:
    """Maps the ids of a grid to material indices, with -1 for air."""

    def __init__(self, rules: _native.Rules, materials: Materials | None) -> None:
        if materials is None:
            indices = {index + 1: index for index in range(len(rules.names()))}
        elif isinstance(materials, Mapping):
            indices = {
                args.integer("each key of materials", key, -(2**63)): _index(rules, key, material)
                for key, material in materials.items()
            }
        else:
            raise TypeError(
                f"materials must map ids to names, and not be {type(materials).__name__}"
            )
        self._set_table({0: -1} | indices)

    @classmethod
    def from_table(cls, table: dict[int, int]) -> "Palette":
        palette = object.__new__(cls)
        palette._set_table(table)
        return palette

    def _set_table(self, table: dict[int, int]) -> None:
        self._ids, self._indices = np.array(sorted(table.items())).T

    def table(self) -> dict[int, int]:
        return dict(zip(self._ids.tolist(), self._indices.tolist(), strict=True))

    def look_up(self, name: str, ids: NDArray[np.int64]) -> args.Cells:
        positions = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
        unknown = ids[self._ids[positions] != ids]
        if unknown.size:
            raise ValueError(
                f"{name} holds the id {unknown.flat[0]}, which materials does not name"
            )
        return np.asarray(self._indices[positions], np.int32)


def _index(rules: _native.Rules, key: int, material: object) -> int:
    try:
        if isinstance(material, Material):
            *numbers, loose = vars(material).values()
            return rules.define(f"material {key}", numbers, loose)
        if material is None or isinstance(material, str):
            return -1 if material in (None, "air") else rules.find(str(material))
    except (ValueError, TypeError) as error:
        raise type(error)(f"materials[{key}]: {error}") from None
    raise TypeError(f"materials[{key}] must be a name, a Material or None, not {material!r}")
