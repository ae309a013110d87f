"""A kinematic character."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as args
from . import _native
from ._queries import Filter, unpack_filter
from ._world import World


class Character:
    """An upright capsule that walks up slopes and steps, rides on what moves and pushes what is loose.

    It has no body: it only asks the world what is in its way. Copy it to keep it beside a `Checkpoint`.

    Args:
        height, radius: In metres. The height is the whole one.
        max_slope: The steepest slope that it stands on, as rise over run.
        step_height: The highest step that it walks up or down, in metres.
        push_force: The most force with which it pushes a body, in newtons.
        filter: The bodies that are in its way.
    """

    def __init__(
        self,
        feet: ArrayLike,
        *,
        height: float = 1.8,
        radius: float = 0.3,
        max_slope: float = 1.2,
        step_height: float = 0.4,
        push_force: float = 600.0,
        filter: Filter | None = None,
    ) -> None:
        radius = args.number("radius", radius, 0)
        numbers = [
            args.number("height", height, 2 * radius),
            radius,
            args.number("max_slope", max_slope, 0),
            args.number("step_height", step_height, 0),
            args.number("push_force", push_force, 0),
        ]
        self._native = _native.Character(args.vector("feet", feet), numbers, unpack_filter(filter))

    def step(self, world: World, velocity: ArrayLike, dt: float = 1 / 60) -> None:
        """Walks at the level part of a velocity for `dt` seconds, and falls. Call it after the world's."""
        if not isinstance(world, World):
            raise TypeError(f"world must be a World, not {type(world).__name__}")
        self._native.step(world._native, args.vector("velocity", velocity), args.number("dt", dt))

    def jump(self, speed: float) -> None:
        """Leaves the floor at a speed in m/s. In the air it does nothing."""
        self._native.jump(args.number("speed", speed, 0))

    @property
    def position(self) -> args.Floats:
        """Where its feet are. Setting it puts them there, at rest."""
        return np.array(self._native.position(), np.float32)

    @position.setter
    def position(self, feet: ArrayLike) -> None:
        self._native.set_position(args.vector("position", feet))

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self.floor is not None

    @property
    def floor(self) -> int | None:
        """The body that it stands on: 0 for the ground, and None in the air."""
        return self._native.floor()

    def __copy__(self) -> "Character":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _native=self._native.copy())
        return copy

    def __deepcopy__(self, memo: dict[int, Any]) -> "Character":
        return self.__copy__()
