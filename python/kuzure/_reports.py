"""What a world tells of its steps. Wherever a body is 0, it is the ground or the world itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _arguments as args


@dataclass(frozen=True, eq=False)
class Contacts:
    """Each point of contact. The normal points to the second body, and the force acts on it."""

    bodies: args.Ids
    position: args.Floats
    normal: args.Floats
    force: args.Floats


@dataclass(frozen=True)
class Profile:
    """Where the time of a world's steps went, in milliseconds."""

    steps: int
    stage_ms: dict[str, float]
    """The mean time per step of each stage."""
    serial_ms: float
    """The mean time per step in work that only one thread can do."""
    slowest_step_ms: float


@dataclass(frozen=True)
class Event:
    """Something that happened in a step."""

    type: str
    """contact_began, contact_ended, sensor_entered, sensor_left, joint_broke or set_aside."""
    ids: tuple[int, int]
    """Its bodies, a sensor first, or its joint. 0 is the ground, or nothing."""


@dataclass(frozen=True, eq=False)
class Impulses:
    """All that each point of contact gave its second body in a step, in newton seconds."""

    bodies: args.Ids
    position: args.Floats
    normal: args.Floats
    impulse: args.Floats


@dataclass(frozen=True, eq=False)
class Joints:
    """The state of some joints."""

    ids: args.Ids
    bodies: args.Ids
    anchors: args.Floats
    """In world space, of shape (n, 2, 3)."""
    position: args.Floats
    """The angle, offset or length."""
    force: args.Floats
    """The mean on the second body in the last step, in newtons."""
    torque: args.Floats


@dataclass(frozen=True, eq=False)
class DebugLines:
    """Lines in world space: `ends` of shape (n, 2, 3), and sRGB `colors` of shape (n, 3)."""

    ends: args.Floats
    colors: NDArray[np.uint8]
