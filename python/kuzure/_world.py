"""Rigid bodies."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as args
from . import _native, _shapes
from ._animation import Animation
from ._arguments import EVERY_LAYER, IDENTITY, ZERO
from ._queries import Queries
from ._reports import Contacts, DebugLines, Event, Impulses, Joints, Profile

KINDS = ("dynamic", "static", "kinematic")


class World(Queries):
    """Rigid bodies, which are added, read and pushed many at a time.

    Wherever a call takes a value for each body, it also takes one for all. Rotations are quaternions
    [x, y, z, w].

    Args:
        gravity: In m/s².
        planar: Keeps all motion in x and y.
        ground: Whether there is a floor at y = 0, or its friction and restitution.
        solver: "auto", "soft", "exact" or "classic".
        threads: By default, one per core. Neither this nor `simd` changes any result.
    """

    def __init__(
        self,
        *,
        gravity: ArrayLike = (0.0, -9.8, 0.0),
        planar: bool = False,
        ground: bool | tuple[float, float] = True,
        sleep: bool = True,
        solver: str = "auto",
        threads: int | None = None,
        simd: str = "auto",
    ) -> None:
        surface = (0.6, 0.0) if ground is True else ground or None
        self._compute_options = args.compute_options(threads, simd)
        self._native = _native.World(
            args.vector("gravity", gravity),
            (bool(planar), bool(sleep)),
            surface and tuple(args.vector("ground", surface, 2)),
            args.choice("solver", solver, ("auto", "soft", "exact", "classic")),
            self._compute_options,
        )

    @classmethod
    def from_scene(
        cls,
        scene: args.PathLike,
        *,
        pieces: int | None = None,
        ball: bool = False,
        seed: int = 0,
        threads: int | None = None,
        simd: str = "auto",
    ) -> "World":
        """Opens a scene file, a built-in scene, or a voxel model as bricks.

        Only the physics is read. A scene's `dt`, names, colours and `remove_at` are for `kuzure run`.
        """
        world = cls(threads=threads, simd=simd)
        pieces = None if pieces is None else args.integer("pieces", pieces, 1)
        options = (pieces, bool(ball), args.integer("seed", seed))
        world._native = _native.World.open(
            args.source("scene", scene), options, world._compute_options
        )
        return world

    @classmethod
    def restore(cls, snapshot: bytes, *, threads: int | None = None, simd: str = "auto") -> "World":
        """The world of a `snapshot`, which continues bit for bit."""
        world = cls(threads=threads, simd=simd)
        world._native = _native.World.restore(args.snapshot(snapshot), world._compute_options)
        return world

    def snapshot(self) -> bytes:
        """The whole world as bytes, which every later release can `restore`."""
        return self._native.snapshot()

    def add(
        self,
        shape: _shapes.Shape,
        position: ArrayLike = ZERO,
        *,
        rotation: ArrayLike = IDENTITY,
        velocity: ArrayLike = ZERO,
        angular_velocity: ArrayLike = ZERO,
        kind: str = "dynamic",
        density: ArrayLike = 1000.0,
        mass: ArrayLike | None = None,
        friction: ArrayLike = 0.6,
        restitution: ArrayLike = 0.0,
        linear_damping: ArrayLike = 0.0,
        angular_damping: ArrayLike = 0.0,
        gravity_scale: ArrayLike = 1.0,
        surface_velocity: ArrayLike = ZERO,
        lock_rotation: bool = False,
        sensor: bool = False,
        report_contacts: bool = False,
        layers: int = 1,
        mask: int = EVERY_LAYER,
    ) -> args.Ids:
        """Adds a body for each row, and returns their ids. After an error, none has been added.

        The options are the keys of a body in a scene file. `density` is in kg/m³, and a `mass` in
        kilograms takes its place. Dampings are rates per second.
        """
        shape_kind, sizes, *shared = _shapes.unpack(shape)
        numbers = {
            **({"density": density} if mass is None else {"mass": mass}),
            "friction": friction,
            "restitution": restitution,
            "linear_damping": linear_damping,
            "angular_damping": angular_damping,
            "gravity_scale": gravity_scale,
        }
        table = args.columns(
            np.float32,
            position=args.floats("position", position),
            rotation=args.floats("rotation", rotation, 4),
            velocity=args.floats("velocity", velocity),
            angular_velocity=args.floats("angular_velocity", angular_velocity),
            **{name: args.floats(name, value, 0) for name, value in numbers.items()},
            surface_velocity=args.floats("surface_velocity", surface_velocity),
            shape=sizes,
        )
        body_options = {
            "kind": args.choice("kind", kind, KINDS),
            "by_mass": mass is not None,
            "lock_rotation": bool(lock_rotation),
            "sensor": bool(sensor),
            "report_contacts": bool(report_contacts),
            "layers": args.integer("layers", layers, 0, EVERY_LAYER),
            "mask": args.integer("mask", mask, 0, EVERY_LAYER),
        }
        shapes = (shape_kind, table[:, -3:].copy(), *shared)
        return self._native.add(shapes, table[:, :-3].copy(), body_options)

    def add_joints(
        self,
        kind: str,
        a: ArrayLike | None,
        b: ArrayLike,
        anchor: ArrayLike,
        *,
        axis: ArrayLike = (0.0, 1.0, 0.0),
        anchor_b: ArrayLike | None = None,
        limits: ArrayLike | None = None,
        motor: ArrayLike | None = None,
        spring: ArrayLike | None = None,
        cone: float | None = None,
        breaking_force: float | None = None,
        breaking_torque: float | None = None,
        collide: bool = False,
    ) -> args.Ids:
        """Joins each of `b` to one of `a`, or to the world for None or 0, and returns the joints' ids.

        Args:
            kind: "fixed", "hinge", "ball", "slider" or "distance".
            anchor: In world coordinates, at the bodies' present poses. A distance runs from it to `anchor_b`.
            limits: The least and greatest angle, offset or length. A rope's are 0 and its length.
            motor: Speed in m/s or rad/s, and strength in N or N·m.
            spring: Rest value, stiffness in N/m or N·m/rad, and damping in N·s/m or N·m·s/rad.
            cone: How far a ball joint's axis may swing, in radians.
            breaking_force, breaking_torque: In N and N·m.
        """
        kind = args.choice("kind", kind, ("fixed", "hinge", "ball", "slider", "distance"))
        if (kind == "distance") != (anchor_b is not None):
            raise ValueError("anchor_b is needed for a distance joint, and for no other")
        second = {"axis": axis} if anchor_b is None else {"anchor_b": anchor_b}
        ends = {"a": args.ids(0 if a is None else a, "a"), "b": args.ids(b, "b")}
        vectors = {
            name: args.floats(name, value) for name, value in {"anchor": anchor, **second}.items()
        }
        frames = args.columns(np.float32, **ends, **vectors)[:, 2:].copy()
        bodies = args.columns(np.uint64, **ends, anchor=frames[:, :0])
        joint_options: dict[str, Any] = {"kind": kind, "collide": bool(collide)}
        for name, value, length in [
            ("limits", limits, 2),
            ("motor", motor, 2),
            ("spring", spring, 3),
        ]:
            joint_options[name] = None if value is None else args.vector(name, value, length)
        scalars = {
            "cone": cone,
            "breaking_force": breaking_force,
            "breaking_torque": breaking_torque,
        }
        joint_options |= {
            name: None if value is None else args.number(name, value, 0)
            for name, value in scalars.items()
        }
        return self._native.add_joints((bodies, frames), joint_options)

    def remove(self, ids: ArrayLike) -> None:
        """Removes bodies, with their joints."""
        self._native.remove(args.ids(ids).ravel())

    def remove_joints(self, ids: ArrayLike) -> None:
        """Removes joints."""
        self._native.remove_joints(args.ids(ids).ravel())

    def step(self, dt: float = 1 / 60, steps: int = 1) -> None:
        """Takes steps of `dt` seconds."""
        self._native.step(args.number("dt", dt, 0, 1), args.integer("steps", steps), False)

    def record(self, seconds: float, dt: float = 1 / 60) -> Animation:
        """Steps for some seconds, and returns every frame from now to then."""
        dt = args.number("dt", dt, 1e-7, 1)
        steps = round(args.number("seconds", seconds, 0) / dt)
        if steps * max(len(self), 1) > 10**8:
            raise ValueError("seconds would record over 100 million states")
        animation = self._native.step(dt, steps, True)
        assert animation is not None
        return Animation(animation)

    @property
    def ids(self) -> args.Ids:
        """Every body, in the order of the arrays below."""
        return self._native.ids()

    def _read(self, ids: ArrayLike | None, columns: slice | int) -> args.Floats:
        return self._native.states(None if ids is None else args.ids(ids).ravel())[
            :, columns
        ].copy()

    def positions(self, ids: ArrayLike | None = None) -> args.Floats:
        """The positions of some bodies or of all, in metres, of shape (n, 3)."""
        return self._read(ids, slice(0, 3))

    def rotations(self, ids: ArrayLike | None = None) -> args.Floats:
        """Unit quaternions, of shape (n, 4)."""
        return self._read(ids, slice(3, 7))

    def velocities(self, ids: ArrayLike | None = None) -> args.Floats:
        """The velocities of the centres of mass, in m/s, of shape (n, 3)."""
        return self._read(ids, slice(7, 10))

    def angular_velocities(self, ids: ArrayLike | None = None) -> args.Floats:
        """The angular velocities in rad/s, of shape (n, 3)."""
        return self._read(ids, slice(10, 13))

    def masses(self, ids: ArrayLike | None = None) -> args.Floats:
        """The masses in kilograms, and 0 for a body that is not dynamic."""
        return self._read(ids, 13)

    def energies(self, ids: ArrayLike | None = None) -> args.Floats:
        """Kinetic plus potential energy, in joules."""
        return self._read(ids, 14)

    def asleep(self, ids: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Whether each has come to rest, and is no longer simulated."""
        return self._read(ids, 15).astype(bool)

    def _apply(self, method: str, ids: ArrayLike, **values: ArrayLike | None) -> None:
        bodies = args.ids(ids)
        tables = {
            name: args.floats(name, value, 4 if name == "rotation" else 3)
            for name, value in values.items()
            if value is not None or name != "point"
        }
        table = args.columns(np.float32, ids=bodies[:, :0], **tables)
        self._native.apply(method, np.resize(bodies, len(table)), table)

    def set_pose(
        self, ids: ArrayLike, position: ArrayLike, rotation: ArrayLike | None = None
    ) -> None:
        """Teleports bodies. Without a rotation, they keep theirs."""
        rotation = self.rotations(ids) if rotation is None else rotation
        self._apply("set_pose", ids, position=position, rotation=rotation)

    def set_velocity(self, ids: ArrayLike, velocity: ArrayLike) -> None:
        """Sets linear velocities, in m/s."""
        self._apply("set_velocity", ids, velocity=velocity)

    def set_angular_velocity(self, ids: ArrayLike, angular_velocity: ArrayLike) -> None:
        """Sets angular velocities, in rad/s."""
        self._apply("set_angular_velocity", ids, angular_velocity=angular_velocity)

    def apply_force(self, ids: ArrayLike, force: ArrayLike, point: ArrayLike | None = None) -> None:
        """Applies forces in newtons for the next step, at the centre of mass or a world point."""
        self._apply("apply_force", ids, force=force, point=point)

    def apply_torque(self, ids: ArrayLike, torque: ArrayLike) -> None:
        """Applies torques in newton metres for the next step."""
        self._apply("apply_torque", ids, torque=torque)

    def apply_impulse(
        self, ids: ArrayLike, impulse: ArrayLike, point: ArrayLike | None = None
    ) -> None:
        """Applies impulses in newton seconds, at the centre of mass or a world point."""
        self._apply("apply_impulse", ids, impulse=impulse, point=point)

    def redefine(
        self,
        ids: ArrayLike,
        *,
        kind: str | None = None,
        friction: float | None = None,
        restitution: float | None = None,
        surface_velocity: ArrayLike | None = None,
        gravity_scale: float | None = None,
        layers: int | None = None,
        mask: int | None = None,
        report_contacts: bool | None = None,
    ) -> None:
        """Changes some options of bodies, which keep their ids, their motion and their joints."""
        numbers = {"friction": friction, "restitution": restitution, "gravity_scale": gravity_scale}
        bits = {"layers": layers, "mask": mask}
        belt = surface_velocity
        changes = {
            "kind": None if kind is None else args.choice("kind", kind, KINDS),
            "surface_velocity": None if belt is None else args.vector("surface_velocity", belt),
            "report_contacts": None if report_contacts is None else bool(report_contacts),
            **{name: it if it is None else args.number(name, it) for name, it in numbers.items()},
            **{
                name: it if it is None else args.integer(name, it, 0, EVERY_LAYER)
                for name, it in bits.items()
            },
        }
        self._native.redefine(args.ids(ids).ravel(), json.dumps(changes))

    def shift_origin(self, origin: ArrayLike) -> None:
        """Makes a point the new origin, to keep precision far from the old one."""
        self._native.shift_origin(args.vector("origin", origin))

    def interpolated_poses(
        self, fraction: float, ids: ArrayLike | None = None
    ) -> tuple[args.Floats, args.Floats]:
        """Positions and rotations a fraction of the way through the last step, for drawing."""
        bodies = self.ids if ids is None else args.ids(ids).ravel()
        poses = self._native.poses(bodies, args.number("fraction", fraction, 0, 1))
        return poses[:, :3], poses[:, 3:]

    def joints(self, ids: ArrayLike | None = None) -> Joints:
        """The state of some joints, or of all."""
        ends, rows = self._native.joints(None if ids is None else args.ids(ids).ravel().tolist())
        anchors = rows[:, :6].reshape(-1, 2, 3)
        return Joints(ends[:, 0], ends[:, 1:], anchors, rows[:, 12], rows[:, 6:9], rows[:, 9:12])

    def set_motor(self, ids: ArrayLike, speed: ArrayLike, strength: ArrayLike) -> None:
        """Drives joints at a speed in m/s or rad/s, with at most a strength in N or N·m."""
        joints = args.ids(ids)
        numbers = {
            "speed": args.floats("speed", speed, 0),
            "strength": args.floats("strength", strength, 0),
        }
        motors = args.columns(np.float32, ids=joints[:, :0], **numbers)
        self._native.set_motors(np.resize(joints, len(motors)).tolist(), motors)

    def impulses(self) -> Impulses:
        """The impulses of the last step on bodies with `report_contacts`, for damage and sound."""
        bodies, points = self._native.impulses()
        return Impulses(bodies, points[:, :3], points[:, 3:6], points[:, 6:])

    def debug_lines(self) -> DebugLines:
        """The outline of every collider, the normal of every contact, and the anchors of every joint."""
        ends, colors = self._native.debug_lines()
        return DebugLines(ends.reshape(-1, 2, 3), colors)

    def contacts(self) -> Contacts:
        """Every point at which bodies touch, with its force in newtons."""
        bodies, points = self._native.contacts()
        return Contacts(bodies, points[:, :3], points[:, 3:6], points[:, 6:])

    def events(self) -> list[Event]:
        """What happened in the last call of `step` or `record`, in order."""
        return [Event(kind, (a, b)) for kind, a, b in self._native.events()]

    def set_profiling(self, profiling: bool) -> None:
        """Starts a new profile of the steps, or discards it. It does not affect results."""
        self._native.set_profiling(profiling)

    def profile(self) -> Profile | None:
        """The times of the steps since profiling began, if it is on."""
        fields = self._native.profile()
        if fields is None:
            return None
        steps, stage_ms, serial_ms, slowest_step_ms = fields
        return Profile(steps, dict(stage_ms), serial_ms, slowest_step_ms)

    def state_hash(self) -> str:
        """A hash of the state in 16 hexadecimal digits, as `kuzure run --json` prints it."""
        return f"{self._native.state_hash():016x}"

    def __len__(self) -> int:
        return len(self.ids)

    def __getstate__(self) -> dict[str, Any]:
        return {"snapshot": self.snapshot(), "threads": self._compute_options[0]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(World.restore(state["snapshot"], threads=state["threads"])))

    def __repr__(self) -> str:
        return f"<kuzure.World of {len(self)} bodies>"

    def _repr_png_(self) -> bytes:
        return self.record(0).encode("png")
