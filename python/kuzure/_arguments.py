"""Validation of arguments. Each error names the argument."""

import math
import numbers
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Floats = NDArray[np.float32]
Cells = NDArray[np.int32]
Ids = NDArray[np.uint64]
PathLike = str | os.PathLike[str]

T = TypeVar("T", bound=np.generic)

# The largest absolute coordinate of a cell.
MAX_COORDINATE = 1 << 26
ZERO = (0.0, 0.0, 0.0)
IDENTITY = (0.0, 0.0, 0.0, 1.0)
EVERY_LAYER = 2**32 - 1


def array(name: str, value: object, dtype: type[T]) -> NDArray[T]:
    """An array of finite numbers that `dtype` can hold."""
    try:
        values = np.asarray(value)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name} must be a regular array of numbers: {error}") from None
    is_integer = np.issubdtype(dtype, np.integer)
    if values.size and values.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must hold {'integers' if is_integer else 'numbers'}, not {values.dtype}"
        )
    # `np.zeros` makes floats unless it is told otherwise.
    if is_integer and values.dtype.kind == "f" and (odd := values[values != values.round()]).size:
        raise TypeError(f"{name} must hold whole numbers, not {odd[0]:g}")
    if values.size and (values.dtype != dtype or not is_integer):
        limits: Any = np.iinfo(dtype) if is_integer else np.finfo(dtype)
        low, high = (
            (limits.min, limits.max) if is_integer else (-float(limits.max), float(limits.max))
        )
        if not low <= values.min().item() <= values.max().item() <= high:
            raise ValueError(f"{name} must be finite, and from {low:g} to {high:g}")
    return values.astype(dtype, copy=False)


def rows(name: str, value: object, width: int, dtype: type[T]) -> NDArray[T]:
    """One row or many, as a 2D array. With a width of 0, a row is one number."""
    values = array(name, value, dtype)
    row = (width,) if width else ()
    if values.shape != (0,) and row not in (values.shape, values.shape[1:]):
        shapes = f"({width},) or (n, {width})" if width else "() or (n,)"
        raise ValueError(f"{name} must have the shape {shapes}, not {values.shape}")
    return np.ascontiguousarray(values.reshape(-1, width or 1))


def columns(dtype: type[T], **tables: NDArray[Any]) -> NDArray[T]:
    """Joins tables side by side. A table with a single row is broadcast."""
    first, count = next(
        ((name, len(table)) for name, table in tables.items() if len(table) != 1), ("", 1)
    )
    joined = np.empty((count, sum(table.shape[1] for table in tables.values())), dtype)
    start = 0
    for name, table in tables.items():
        if len(table) not in (1, count):
            raise ValueError(f"{name} has {len(table)} rows, but {first} has {count}")
        joined[:, start : start + table.shape[1]] = table
        start += table.shape[1]
    return joined


def vector(name: str, value: ArrayLike, length: int = 3) -> list[float]:
    values = array(name, value, np.float32)
    if values.shape != (length,):
        raise ValueError(f"{name} must have the shape ({length},), not {values.shape}")
    return [float(part) for part in values]


def cells(name: str, value: object) -> Cells:
    values = rows(name, value, 3, np.int32)
    if values.size and max(int(values.max()), -int(values.min())) > MAX_COORDINATE:
        raise ValueError(f"{name} must be within {MAX_COORDINATE} of the origin")
    return values


def cell(name: str, value: object) -> list[int]:
    values = cells(name, value)
    if len(values) != 1:
        raise ValueError(f"{name} must be one cell, not {len(values)}")
    return [int(part) for part in values[0]]


def integer(name: str, value: object, low: int = 0, high: int = 2**63 - 1) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
    return int(value)


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not (low <= float(value) <= high and math.isfinite(value)):
        raise ValueError(f"{name} must be finite, and from {low:g} to {high:g}, not {value}")
    return float(value)


def choice(name: str, value: object, choices: Collection[str]) -> str:
    word = value.strip().lower() if isinstance(value, str) else None
    if word is None or word not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return word


def threads(value: object) -> int | None:
    return None if value is None else integer("threads", value, 1, _native.MAX_THREADS)


def path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    return Path(value)


def source(name: str, value: object) -> Path:
    """A file that exists, or a bare name, which may be a built-in scene or model."""
    file = path(name, value)
    if file.suffix or len(file.parts) != 1:
        file.stat()
    return file


def snapshot(value: object) -> bytes:
    if not isinstance(value, bytes):
        raise TypeError(f"snapshot must be bytes, not {type(value).__name__}")
    return value


def floats(name: str, value: ArrayLike | None, width: int = 3) -> Floats:
    return rows(name, value, width, np.float32)


def ids(value: ArrayLike, name: str = "ids") -> Ids:
    return rows(name, value, 0, np.uint64)


def one_id(name: str, value: ArrayLike) -> int:
    """An id on its own, or in an array such as `World.add` returns."""
    values = ids(value, name)
    if len(values) != 1:
        raise ValueError(f"{name} must be one id, not {len(values)}")
    return int(values[0, 0])


def compute_options(count: int | None, simd: str) -> tuple[int | None, str]:
    known = ("auto", "scalar", "sse2", "sse4.2", "avx2", "avx512", "neon")
    return threads(count), choice("simd", simd, known)


def color(name: str, value: object) -> Any:
    if isinstance(value, str):
        if not re.fullmatch("#?[0-9a-fA-F]{6}", value):
            raise ValueError(f'{name} must be three levels, or such as "#ff8a30", not {value!r}')
        return list(bytes.fromhex(value[-6:]))
    return rows(name, value, 3, np.uint8)[0].tolist()
