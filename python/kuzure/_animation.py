"""Recorded motion, and debris that lands as a target."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args
from . import _native, _render
from ._model import Model
from ._render import Color, Look

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Animation:
    """The poses of some bodies, frame by frame. A notebook shows it as a player."""

    def __init__(self, native: _native.Animation, size: tuple[int, int] = _render.SIZE) -> None:
        self._native, self._size = native, size
        self._look: Look = {}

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
        **look: "Unpack[Look]",
    ) -> None:
        """Writes a .png, .gif, .mp4, .mov, .webm, .html, .glb, .json or .csv file, or frames into a
        FOLDER/. `look` takes the keys of `Look`.
        """
        args.path("path", path)
        options = _render.options(size or self._size, fps, camera, transparent, self._look | look)
        self._native.write(os.fspath(path), options)

    def encode(
        self,
        format: str,
        *,
        size: tuple[int, int] | None = None,
        fps: float = 30,
        camera: str | None = None,
        transparent: bool = False,
        **look: "Unpack[Look]",
    ) -> bytes:
        """The bytes of a "png", "gif", "html" or "glb" file."""
        format = args.choice("format", format, ("png", "gif", "html", "glb"))
        return self._native.encode(
            format, _render.options(size or self._size, fps, camera, transparent, self._look | look)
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
    impacts: list[tuple[float, int, float]]
    """For sound: the time, the piece and its change of speed, of each impact."""
    notes: list[str]


class _Default(str):
    """The value of an argument that was not given."""


_REST = _Default("rest")


def assemble(
    target: args.PathLike | Model | None = None,
    *,
    text: str | None = None,
    font: args.PathLike | None = None,
    weight: float | None = None,
    face: int = 0,
    ending: str = _REST,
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
    shards: bool = False,
    depth: float | None = None,
    inside_color: Color | None = None,
    no_filler: bool = False,
    stagger: float | None = None,
    freeze: bool = False,
    drop_out: bool = False,
    **look: "Unpack[Look]",
) -> Assembly:
    """Lets debris land as an image, a mesh, a model or a scene, or as `text`.

    The options are the flags of `kuzure assemble`, with times in seconds and colours in sRGB from 0
    to 255 or as hex. Pieces start outside the view of `size` and `camera`. A mesh ends
    `instant` unless it is given an ending. `look` takes the keys of `Look`.
    """
    if (target is None) == (text is None):
        raise ValueError("give either target or text")
    if not isinstance(text, str | None):
        raise TypeError(f"text must be a string, not {type(text).__name__}")
    endings = ("rest", "instant", "pile")
    arguments: dict[str, Any] = {
        "text": text,
        "font": None if font is None else args.source("font", font),
        "weight": None if weight is None else args.number("weight", weight, 1, 1000),
        "face": args.integer("face", face, 0, 2**32 - 1),
        "path": None if isinstance(target, Model | None) else args.source("target", target),
        "model": target._native if isinstance(target, Model) else None,
        "ending": None if ending is _REST else args.choice("ending", ending, endings),
        "pieces": None if pieces is None else args.integer("pieces", pieces, 1, 100_000),
        "planar": bool(planar),
        "flat": bool(flat),
        "land_at": None if land_at is None else args.number("land_at", land_at, 0, 600),
        "hold": args.number("hold", hold, 0, 600),
        "seed": args.integer("seed", seed),
        "lift": None if lift is None else args.number("lift", lift, 0),
        "color": args.color("color", color),
        "filler_color": None if filler_color is None else args.color("filler_color", filler_color),
        "prop_color": None if prop_color is None else args.color("prop_color", prop_color),
        "shards": bool(shards),
        "depth": None if depth is None else args.number("depth", depth, 0),
        "inside_color": None if inside_color is None else args.color("inside_color", inside_color),
        "no_filler": bool(no_filler),
        "stagger": None if stagger is None else args.number("stagger", stagger, 0, 1),
        "freeze": bool(freeze),
        "drop_out": bool(drop_out),
    }
    animation, report = _native.assemble(arguments, _render.options(size, camera=camera, look=look))
    assembly = Assembly(animation, size)
    vars(assembly).update(report, _look=look)
    return assembly
