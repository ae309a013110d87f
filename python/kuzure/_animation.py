"""Recorded motion, and debris that lands as a target."""

import os
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args
from . import _native, _render
from ._model import Model

Color = tuple[int, int, int] | str


class Animation:
    """The poses of some bodies, frame by frame. A notebook shows it as a player."""

    def __init__(self, native: _native.Animation, size: tuple[int, int] = _render.SIZE) -> None:
        self._native, self._size = native, size

    @staticmethod
    def open(path: args.PathLike) -> "Animation":
        """Reads a trajectory file, as `save` writes it to a .json."""
        return Animation(_native.Animation.open(args.source("path", path)))

    @property
    def dt(self) -> float:
        """Seconds between frames."""
        return self._native.extent()[2]

    @property
    def poses(self) -> args.Floats:
        """Position and rotation, of shape (frames, bodies, 7). They are NaN while a body is absent."""
        return self._native.poses().reshape(*self._native.extent()[:2], 7)

    @property
    def half_extents(self) -> args.Floats:
        """Each body's half extents, of shape (bodies, 3). They are NaN unless it is a box."""
        return self._native.bodies()[0]

    @property
    def colors(self) -> NDArray[np.uint8]:
        """Each body's colour in sRGB, of shape (bodies, 3)."""
        return self._native.bodies()[1]

    def save(
        self,
        path: args.PathLike,
        *,
        size: tuple[int, int] | None = None,
        fps: float = 30,
        camera: str | None = None,
        transparent: bool = False,
    ) -> None:
        """Writes a .png, .gif, .mp4, .html, .glb, .json or .csv file, or frames into a FOLDER/."""
        args.path("path", path)
        options = _render.options(size or self._size, fps, camera, transparent)
        self._native.write(os.fspath(path), options)

    def encode(
        self,
        format: str,
        *,
        size: tuple[int, int] | None = None,
        fps: float = 30,
        camera: str | None = None,
        transparent: bool = False,
    ) -> bytes:
        """The bytes of a "png", "gif", "html" or "glb" file."""
        format = args.choice("format", format, ("png", "gif", "html", "glb"))
        return self._native.encode(
            format, _render.options(size or self._size, fps, camera, transparent)
        )

    def __len__(self) -> int:
        return self._native.extent()[0]

    def __repr__(self) -> str:
        return f"<kuzure.{type(self).__name__} of {len(self)} frames>"

    def _repr_html_(self) -> str:
        return _render.iframe(self.encode("html").decode(), self._size)


class Assembly(Animation):
    """Debris that lands as a target: one possible past, played back."""

    pieces: int
    """The number of pieces, which are the first bodies."""
    formed_frame: int
    """The frame in which every piece is in its place."""
    scale: float
    """The factor by which the target was enlarged, to set the speed of the fall."""
    solve_ms: float
    notes: list[str]


def _color(name: str, value: object) -> Any:
    if isinstance(value, str):
        if not re.fullmatch("#?[0-9a-fA-F]{6}", value):
            raise ValueError(f'{name} must be three levels, or such as "#ff8a30", not {value!r}')
        return list(bytes.fromhex(value[-6:]))
    return args.rows(name, value, 3, np.uint8)[0].tolist()


def assemble(
    target: args.PathLike | Model | None = None,
    *,
    text: str | None = None,
    font: args.PathLike | None = None,
    weight: float | None = None,
    face: int = 0,
    ending: str = "rest",
    pieces: int | None = None,
    planar: bool = False,
    flat: bool = False,
    lift: float | None = None,
    land_at: float | None = None,
    hold: float = 2.0,
    seed: int = 0,
    color: Color = (255, 138, 48),
    filler_color: Color | None = None,
    prop_color: Color | None = None,
    size: tuple[int, int] = _render.SIZE,
    camera: str | None = None,
) -> Assembly:
    """Lets debris land as an image, a model or a scene, or as `text`.

    The options are the flags of `kuzure assemble`, with times in seconds and colours in sRGB from 0
    to 255 or as hex. Pieces start outside the view of `size` and `camera`.
    """
    if (target is None) == (text is None):
        raise ValueError("give either target or text")
    if not isinstance(text, str | None):
        raise TypeError(f"text must be a string, not {type(text).__name__}")
    arguments: dict[str, Any] = {
        "text": text,
        "font": None if font is None else args.source("font", font),
        "weight": None if weight is None else args.number("weight", weight, 1, 1000),
        "face": args.integer("face", face, 0, 2**32 - 1),
        "path": None if isinstance(target, Model | None) else args.source("target", target),
        "model": target._native if isinstance(target, Model) else None,
        "ending": args.choice("ending", ending, ("rest", "instant", "pile")),
        "pieces": None if pieces is None else args.integer("pieces", pieces, 1, 100_000),
        "planar": bool(planar),
        "flat": bool(flat),
        "land_at": None if land_at is None else args.number("land_at", land_at, 0, 600),
        "hold": args.number("hold", hold, 0, 600),
        "seed": args.integer("seed", seed),
        "lift": None if lift is None else args.number("lift", lift, 0),
        "color": _color("color", color),
        "filler_color": None if filler_color is None else _color("filler_color", filler_color),
        "prop_color": None if prop_color is None else _color("prop_color", prop_color),
    }
    animation, report = _native.assemble(arguments, _render.options(size, camera=camera))
    assembly = Assembly(animation, size)
    vars(assembly).update(report)
    return assembly
