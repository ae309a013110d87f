"""Render options, and display in notebooks."""

import html
import tempfile
from pathlib import Path

from . import _arguments as args
from . import _native
from ._diffusion import Diffusion

RenderOptions = tuple[tuple[int, int], float, str | None, bool]

SIZE = (640, 360)


def options(
    size: tuple[int, int] = SIZE,
    fps: float = 30,
    camera: str | None = None,
    transparent: bool = False,
) -> RenderOptions:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise ValueError(f"size must be a width and a height, not {size!r}")
    if not isinstance(camera, str | None):
        raise TypeError(f'camera must be text, such as "iso" or "30,20", not {camera!r}')
    width, height = (args.integer("size", side, 1, 8192) for side in size)
    return (width, height), args.number("fps", fps, 1, 240), camera, bool(transparent)


def heat_map(model: _native.Model, wind: float | None, diffusion: Diffusion | None = None) -> bytes:
    """A model's heat map as a PNG. `wind` is None for the diffusion model."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "heat.png")
        model.draw(file, options(), wind, diffusion)
        return file.read_bytes()


def iframe(page: str, size: tuple[int, int]) -> str:
    """An HTML page, embedded for a notebook."""
    width, height = size
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" '
        f'width="{width}" height="{height}" style="border: 0; max-width: 100%"></iframe>'
    )
