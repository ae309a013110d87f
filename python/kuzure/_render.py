"""Render options, and display in notebooks."""

import html
import tempfile
from pathlib import Path
from typing import Any, TypedDict

from . import _arguments as args
from . import _native
from ._diffusion import Diffusion

RenderOptions = tuple[tuple[int, int], float, str | None, bool, dict[str, Any]]
Color = tuple[int, int, int] | str

SIZE = (640, 360)


class Look(TypedDict, total=False):
    """The flags of the command for how an animation looks."""

    background: Color
    floor: Color | None
    """None hides it."""
    shadow: float
    camera_to: str
    speed: float
    shutter: float


def _look(look: Look) -> dict[str, Any]:
    for key in look.keys() - Look.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {key!r}")
    background, floor = look.get("background"), look.get("floor")
    return {
        "background": None if background is None else args.color("background", background),
        "floor": None if floor is None else args.color("floor", floor),
        "has_floor": floor is not None or "floor" not in look,
        "shadow": args.number("shadow", look.get("shadow", 1), 0, 1),
        "camera_to": look.get("camera_to"),
        "speed": args.number("speed", look.get("speed", 1), 0.01, 100),
        "shutter": args.number("shutter", look.get("shutter", 0), 0, 360),
    }


def options(
    size: tuple[int, int] = SIZE,
    fps: float = 30,
    camera: str | None = None,
    transparent: bool = False,
    look: Look | None = None,
) -> RenderOptions:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise ValueError(f"size must be a width and a height, not {size!r}")
    if not isinstance(camera, str | None):
        raise TypeError(f'camera must be text, such as "iso" or "30,20", not {camera!r}')
    width, height = (args.integer("size", side, 1, 8192) for side in size)
    fps = args.number("fps", fps, 1, 240)
    return (width, height), fps, camera, bool(transparent), _look(look or {})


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
