"""Materials, and the settings of a structure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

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


Materials = Mapping[Any, "str | Material | None"]
"""What each id of a grid is: a built-in material's name, a block's name such as
"minecraft:oak_planks", a `Material`, or None for air. The key "default" stands for all other ids."""

FALLBACK = "default"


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
        indices: dict[Any, int]
        if materials is None:
            indices = {index + 1: index for index in range(len(rules.names()))}
        elif isinstance(materials, Mapping):
            indices = {_key(key): _index(rules, key, it) for key, it in materials.items()}
        else:
            raise TypeError(
                f"materials must map ids to names, and not be {type(materials).__name__}"
            )
        self._set_table({0: -1} | indices)

    @classmethod
    def from_table(cls, table: dict[Any, int]) -> "Palette":
        palette = object.__new__(cls)
        palette._set_table(table)
        return palette

    def _set_table(self, table: dict[Any, int]) -> None:
        self._table, self.fallback = table, table.get(FALLBACK)
        self.listed: dict[int, int] = {key: it for key, it in table.items() if key != FALLBACK}
        self._ids, self._indices = np.array(sorted(self.listed.items())).T

    def table(self) -> dict[Any, int]:
        return self._table

    def look_up(self, name: str, ids: NDArray[np.int64]) -> args.Cells:
        positions = np.searchsorted(self._ids, ids).clip(max=len(self._ids) - 1)
        indices = np.asarray(self._indices[positions], np.int32)
        is_unknown = self._ids[positions] != ids
        if self.fallback is not None:
            indices[is_unknown] = self.fallback
        elif is_unknown.any():
            raise ValueError(
                f"{name} holds the id {ids[is_unknown].flat[0]}, which materials does not name; "
                f'name it, or add a "{FALLBACK}"'
            )
        return indices


def _key(key: object) -> int | str:
    return FALLBACK if key == FALLBACK else args.integer("each key of materials", key, -(2**63))


def _index(rules: _native.Rules, key: object, material: object) -> int:
    try:
        if isinstance(material, Material):
            *numbers, loose = vars(material).values()
            return rules.define(f"material {key}", numbers, loose)
        if material is None or isinstance(material, str):
            return -1 if material in (None, "air") else rules.find(str(material))
    except (ValueError, TypeError) as error:
        raise type(error)(f"materials[{key!r}]: {error}") from None
    raise TypeError(f"materials[{key!r}] must be a name, a Material or None, not {material!r}")
