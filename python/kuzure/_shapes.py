"""The shapes of bodies. A size is one value for all the bodies that are added together, or one per body."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as args


@dataclass(frozen=True, eq=False)
class Box:
    """A box, from half of its length along each axis."""

    half_extents: ArrayLike = (0.5, 0.5, 0.5)


@dataclass(frozen=True, eq=False)
class Sphere:
    """A ball."""

    radius: ArrayLike = 0.5


@dataclass(frozen=True, eq=False)
class Capsule:
    """A rod along y with round ends, from half of its length between their centres."""

    half_height: ArrayLike
    radius: ArrayLike


@dataclass(frozen=True, eq=False)
class Cylinder:
    """A rod along y with flat ends."""

    half_height: ArrayLike
    radius: ArrayLike


@dataclass(frozen=True, eq=False)
class Hull:
    """The smallest convex solid that holds some points, of shape (n, 3)."""

    points: ArrayLike


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, each three indices into the vertices, for a static or kinematic body."""

    vertices: ArrayLike
    triangles: ArrayLike


@dataclass(frozen=True, eq=False)
class HeightField:
    """Terrain for a static or kinematic body: heights indexed [x, z], and centred on the origin."""

    heights: ArrayLike
    spacing: ArrayLike = (1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Part:
    """A shape in a `Compound`. Its `surface` is a friction and a restitution, in place of its body's."""

    shape: "Shape"
    position: ArrayLike = args.ZERO
    rotation: ArrayLike = args.IDENTITY
    surface: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Compound:
    """Shapes that move as one. Where they overlap, their mass counts twice."""

    parts: Sequence[Part]


Shape = Box | Sphere | Capsule | Cylinder | Hull | Mesh | HeightField | Compound


def _unpack_part(part: Part) -> tuple[Any, ...]:
    if not isinstance(part, Part):
        raise TypeError(f"parts must each be a kuzure.Part, not {type(part).__name__}")
    shape = unpack(part.shape)
    if len(shape[1]) != 1:
        raise ValueError(f"a part's shape must have one size, not {len(shape[1])}")
    return (
        shape,
        args.vector("position", part.position),
        args.vector("rotation", part.rotation, 4),
        None if part.surface is None else args.vector("surface", part.surface, 2),
    )


def unpack(shape: Shape) -> tuple[Any, ...]:
    """The shape's kind, three sizes per body, and the points, triangles and parts that all share."""
    parts = []
    shared, triangles = np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32)
    sizes = {}
    match shape:
        case Box():
            sizes = {"half_extents": args.rows("half_extents", shape.half_extents, 3, np.float32)}
        case Sphere() | Capsule() | Cylinder():
            sizes = {
                name: args.rows(name, size, 0, np.float32) for name, size in vars(shape).items()
            }
        case Hull():
            shared = args.rows("points", shape.points, 3, np.float32)
        case Mesh():
            shared = args.rows("vertices", shape.vertices, 3, np.float32)
            triangles = args.rows("triangles", shape.triangles, 3, np.uint32)
        case HeightField():
            shared = np.ascontiguousarray(args.array("heights", shape.heights, np.float32).T)
            sizes = {"spacing": args.rows("spacing", shape.spacing, 2, np.float32)}
            if shared.ndim != 2:
                raise ValueError(f"heights must have two axes, not {shared.ndim}")
        case Compound():
            parts = [_unpack_part(part) for part in shape.parts]
        case _:
            raise TypeError(f"shape must be a shape, such as kuzure.Box(), not {shape!r}")
    padded = args.columns(np.float32, **sizes, rest=np.zeros((1, 3)))
    return type(shape).__name__.lower(), padded[:, :3].copy(), shared, triangles, parts
