import * as wasm from "../wasm/engine.js";
import { floats, known, native, vector } from "./native.js";
import type { Contact, DebugLines, Impulse, JointId, JointState, Penetration, WorldEvent } from "./reports.js";
import type { Body, Joint, PosedShape, Quaternion, Scene, Vector } from "./scene.js";

/** A body's handle. It is never reused for a later body. */
export type BodyId = bigint;

export interface BodyState {
  /** In metres. */
  position: Vector;
  rotation: Quaternion;
  /** In m/s. */
  velocity: Vector;
  /** In rad/s. */
  angularVelocity: Vector;
  /** In kilograms, and 0 unless it is dynamic. */
  mass: number;
  asleep: boolean;
}

export interface Hit {
  /** `undefined` for the ground. */
  body: BodyId | undefined;
  distance: number;
  point: Vector;
  normal: Vector;
  /** The cell that is hit, if the body is made of voxels. */
  cell?: Vector;
}

/** Where the time of a world's steps went, in milliseconds. */
export interface Profile {
  steps: number;
  /** The mean time per step of each stage. */
  stageMs: Record<string, number>;
  /** The mean time per step in work that only one thread can do. */
  serialMs: number;
  slowestStepMs: number;
}

/** The bodies that a query sees: by default, all but sensors. */
export interface Filter {
  /** One bit a layer. */
  layers?: number;
  except?: BodyId;
  sensors?: boolean;
}

const CHANGEABLE = [
  "kind", "friction", "restitution", "surface_velocity", "gravity_scale", "layers", "mask", "report_contacts",
] as const;

/** @internal */
export const checked = (filter: Filter): Filter => known(filter, ["layers", "except", "sensors"]);
const asScene = ({ shape, position, rotation }: PosedShape) => JSON.stringify({ bodies: [{ shape, position, rotation }] });
const parse = (scene: Scene) => new wasm.World("scene.json", new TextEncoder().encode(JSON.stringify(scene)));

/** Rigid bodies. It gives the same bits as Kuzure does on any other platform. */
export class World {
  /** @internal */
  [native]: wasm.World;

  constructor(scene: Scene = {}) {
    this[native] = parse(scene);
  }

  /** A built-in scene by its name; or, with its bytes, a scene file or a voxel model as bricks. */
  static fromScene(name: string, options: { bytes?: Uint8Array; pieces?: number } = {}): World {
    return new World().#replace(new wasm.World(name, options.bytes, options.pieces));
  }

  /** The world of a `snapshot`, from any platform. */
  static restore(snapshot: Uint8Array): World {
    return new World().#replace(wasm.World.restore(snapshot));
  }

  #replace(inner: wasm.World): this {
    this.free();
    this[native] = inner;
    return this;
  }

  /** The whole world as bytes, which every later release can `restore`. */
  snapshot(): Uint8Array {
    return this[native].snapshot();
  }

  add(body: Body): BodyId {
    return this[native].add(parse({ bodies: [body] }))[0];
  }

  remove(id: BodyId): void {
    this[native].remove(id);
  }

  /** Takes steps of `dt` seconds. */
  step(dt = 1 / 60, steps = 1): void {
    if (!Number.isInteger(steps) || steps < 0) throw new RangeError("steps must be a whole number");
    this[native].step(dt, steps);
  }

  /** Every body, in the order of `poses`. */
  ids(): BigUint64Array {
    return this[native].ids();
  }

  /** Seven numbers a body: its position, and its rotation as a quaternion. */
  poses(): Float32Array {
    return this[native].poses();
  }

  /** The `poses` of some bodies or of all, a fraction of the way through the last step, to draw between fixed steps. */
  interpolatedPoses(fraction: number, ids?: Iterable<BodyId>): Float32Array {
    return this[native].poses(ids && BigUint64Array.from(ids), fraction);
  }

  body(id: BodyId): BodyState {
    const all = this[native].body(id);
    return {
      position: vector(all, 0),
      rotation: [...vector(all, 3), all[6]],
      velocity: vector(all, 7),
      angularVelocity: vector(all, 10),
      mass: all[13],
      asleep: all[14] === 1,
    };
  }

  #modify(method: string, id: BodyId, value: Vector, second: readonly number[] = []): void {
    this[native].modify_body(method, id, floats(value), floats(second));
  }

  /** Teleports a body. Without a rotation, it keeps its own. */
  setPose(id: BodyId, position: Vector, rotation: Quaternion = this.body(id).rotation): void {
    this.#modify("setPose", id, position, rotation);
  }

  /** In m/s. */
  setVelocity(id: BodyId, velocity: Vector): void {
    this.#modify("setVelocity", id, velocity);
  }

  /** In rad/s. */
  setAngularVelocity(id: BodyId, angularVelocity: Vector): void {
    this.#modify("setAngularVelocity", id, angularVelocity);
  }

  /** In newtons, for the next step. */
  applyForce(id: BodyId, force: Vector): void {
    this.#modify("applyForce", id, force);
  }

  /** The same, at a point in world space. */
  applyForceAt(id: BodyId, force: Vector, point: Vector): void {
    this.#modify("applyForce", id, force, point);
  }

  /** In newton metres, for the next step. */
  applyTorque(id: BodyId, torque: Vector): void {
    this.#modify("applyTorque", id, torque);
  }

  /** In newton seconds. */
  applyImpulse(id: BodyId, impulse: Vector): void {
    this.#modify("applyImpulse", id, impulse);
  }

  /** The same, at a point in world space. */
  applyImpulseAt(id: BodyId, impulse: Vector, point: Vector): void {
    this.#modify("applyImpulse", id, impulse, point);
  }

  /** Changes some keys of a body. It keeps its id, its motion and its joints. */
  redefine(id: BodyId, changes: Pick<Body, (typeof CHANGEABLE)[number]>): void {
    this[native].redefine(id, known(changes, CHANGEABLE));
  }

  /** Makes a point the new origin, to keep precision far from the old one. */
  shiftOrigin(origin: Vector): void {
    this[native].shift_origin(floats(origin));
  }

  /** Joins two bodies, or one to the world. Anchors and axes are in world space, at the bodies' present poses. */
  addJoint(joint: Omit<Joint, "bodies"> & { bodies: readonly BodyId[] }): JointId {
    const bodies = joint.bodies.map(() => ({ shape: { type: "sphere", radius: 1 } }));
    const scene = { bodies, joints: [{ ...joint, bodies: [...bodies.keys()] }] };
    return this[native].add_joint(JSON.stringify(scene), BigUint64Array.from(joint.bodies));
  }

  removeJoint(id: JointId): void {
    this[native].remove_joint(id);
  }

  /** Drives a joint at a speed in m/s or rad/s, with at most a strength in N or N·m. */
  setMotor(id: JointId, { speed, strength }: { speed: number; strength: number }): void {
    this[native].set_motor(id, speed, strength);
  }

  /** Every joint. Those of a scene come in its order. */
  jointIds(): BigUint64Array {
    return this[native].joint_ids();
  }

  joint(id: JointId): JointState {
    return this[native].joint(id);
  }

  /** What happened in the last call of `step`, in order. Only bodies with `report_contacts` report contacts. */
  events(): WorldEvent[] {
    return this[native].events();
  }

  /** Every pair of shapes that touch. */
  contacts(): Contact[] {
    return this[native].contacts();
  }

  /** The impulses of the last step on bodies with `report_contacts`, for damage and sound. */
  impulses(): Impulse[] {
    return this[native].impulses();
  }

  /** The outline of every collider, the normal of every point of contact, and the anchors of every joint. */
  debugLines(): DebugLines {
    return this[native].debug_lines();
  }

  /** The first hit of a ray, within a length in metres. */
  castRay(origin: Vector, direction: Vector, length?: number): Hit | undefined;
  /** The same, among some bodies only. */
  castRay(origin: Vector, direction: Vector, length: number | undefined, filter: Filter): Hit | undefined;
  castRay(origin: Vector, direction: Vector, length = 1e4, filter: Filter = {}): Hit | undefined {
    return this[native].cast_ray(floats(origin), floats(direction), length, checked(filter));
  }

  /** The first hit of a shape that moves without turning, within a length in metres. */
  castShape(shape: PosedShape, direction: Vector, length = 1e4, filter: Filter = {}): Hit | undefined {
    return this[native].cast_shape(asScene(shape), floats(direction), length, checked(filter));
  }

  /** The bodies that a shape overlaps. The ground is `undefined`. */
  overlaps(shape: PosedShape, filter: Filter = {}): (BodyId | undefined)[] {
    return this[native].overlaps(asScene(shape), checked(filter));
  }

  /** How deep a shape is in each thing that it overlaps, and the way out. */
  penetrations(shape: PosedShape, filter: Filter = {}): Penetration[] {
    return this[native].penetrations(asScene(shape), checked(filter));
  }

  /** Starts a new profile of the steps, or discards it. It does not affect results. */
  setProfiling(profiling: boolean): void {
    this[native].set_profiling(profiling);
  }

  /** The times of the steps since profiling began, if it is on. */
  profile(): Profile | undefined {
    const json = this[native].profile();
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** A hash of the state in 16 hexadecimal digits, as `kuzure run --json` prints it. */
  stateHash(): string {
    return this[native].state_hash();
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this[native].free();
  }
}
