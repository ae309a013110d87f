"""Checks of arguments, whose errors name them."""

import math
import numbers
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Cells = NDArray[np.int32]
Ids = NDArray[np.uint64]
PathLike = str | os.PathLike[str]

T = TypeVar("T", bound=np.generic)

# The furthest cell from the origin.
REACH = 1 << 26


def array(name: str, value: object, dtype: type[T]) -> NDArray[T]:
    """An array of finite numbers that `dtype` can hold."""
    try:
        given = np.asarray(value)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} must be a regular array of numbers: {error}") from None
    is_whole = np.issubdtype(dtype, np.integer)
    if given.size and given.dtype.kind not in ("biu" if is_whole else "biuf"):
        raise TypeError(
            f"{name} must hold {'integers' if is_whole else 'numbers'}, not {given.dtype}"
        )
    if given.size and (given.dtype != dtype or not is_whole):
        limits: Any = np.iinfo(dtype) if is_whole else np.finfo(dtype)
        low, high = (
            (limits.min, limits.max) if is_whole else (-float(limits.max), float(limits.max))
        )
        if not low <= given.min().item() <= given.max().item() <= high:
            raise ValueError(f"{name} must be finite, and from {low:g} to {high:g}")
    return given.astype(dtype, copy=False)


def rows(name: str, value: object, width: int, dtype: type[T]) -> NDArray[T]:
    """One row or a table of them, as a table. With a width of 0, a row is one number."""
    given = array(name, value, dtype)
    row = (width,) if width else ()
    if given.shape != (0,) and row not in (given.shape, given.shape[1:]):
        shapes = f"({width},) or (n, {width})" if width else "() or (n,)"
        raise ValueError(f"{name} must have the shape {shapes}, not {given.shape}")
    return np.ascontiguousarray(given.reshape(-1, width or 1))


def columns(dtype: type[T], **tables: NDArray[Any]) -> NDArray[T]:
    """Tables side by side. One with a single row is repeated."""
    first, count = next(((name, len(it)) for name, it in tables.items() if len(it) != 1), ("", 1))
    joined = np.empty((count, sum(table.shape[1] for table in tables.values())), dtype)
    start = 0
    for name, table in tables.items():
        if len(table) not in (1, count):
            raise ValueError(f"{name} has {len(table)} rows, but {first} has {count}")
        joined[:, start : start + table.shape[1]] = table
        start += table.shape[1]
    return joined


def vector(name: str, value: ArrayLike, length: int = 3) -> list[float]:
    given = array(name, value, np.float32)
    if given.shape != (length,):
        raise ValueError(f"{name} must have the shape ({length},), not {given.shape}")
    return [float(part) for part in given]


def cells(name: str, value: object) -> Cells:
    given = rows(name, value, 3, np.int32)
    if given.size and max(int(given.max()), -int(given.min())) > REACH:
        raise ValueError(f"{name} must be within {REACH} of the origin")
    return given


def integer(name: str, value: object, least: int = 0, most: int = 2**63 - 1) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not (least <= float(value) <= most and math.isfinite(value)):
        raise ValueError(f"{name} must be finite, and from {least:g} to {most:g}, not {value}")
    return float(value)


def choice(name: str, value: object, known: Collection[str]) -> str:
    word = value.strip().lower() if isinstance(value, str) else None
    if word is None or word not in known:
        raise ValueError(f"{name} must be one of {', '.join(known)}, not {value!r}")
    return word


def threads(value: object) -> int | None:
    return None if value is None else integer("threads", value, 1, 256)


def path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    return Path(value)


def source(name: str, value: object) -> Path:
    """A file that exists, or a bare word, which may name something built in."""
    file = path(name, value)
    if file.suffix or len(file.parts) != 1:
        file.stat()
    return file


def snapshot(value: object) -> bytes:
    if not isinstance(value, bytes):
        raise TypeError(f"snapshot must be bytes, not {type(value).__name__}")
    return value
