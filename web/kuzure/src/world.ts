import * as wasm from "../wasm/engine.js";
import type { Body, Quaternion, Scene, Vector } from "./scene.js";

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

const parse = (scene: Scene) => new wasm.World("scene.json", new TextEncoder().encode(JSON.stringify(scene)));
const vector = (all: ArrayLike<number>, at: number): Vector => [all[at], all[at + 1], all[at + 2]];

/** Rigid bodies. It gives the same bits as Kuzure does on any other platform. */
export class World {
  #inner: wasm.World;

  constructor(scene: Scene = {}) {
    this.#inner = parse(scene);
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
    this.#inner = inner;
    return this;
  }

  /** The whole world as bytes, which every later release can `restore`. */
  snapshot(): Uint8Array {
    return this.#inner.snapshot();
  }

  add(body: Body): BodyId {
    return this.#inner.add(parse({ bodies: [body] }))[0];
  }

  remove(id: BodyId): void {
    this.#inner.remove(id);
  }

  /** Takes steps of `dt` seconds. */
  step(dt = 1 / 60, steps = 1): void {
    if (!Number.isInteger(steps) || steps < 0) throw new RangeError("steps must be a whole number");
    this.#inner.step(dt, steps);
  }

  /** Every body, in the order of `poses`. */
  ids(): BigUint64Array {
    return this.#inner.ids();
  }

  /** Seven numbers a body: its position, and its rotation as a quaternion. */
  poses(): Float32Array {
    return this.#inner.poses();
  }

  body(id: BodyId): BodyState {
    const all = this.#inner.body(id);
    return {
      position: vector(all, 0),
      rotation: [...vector(all, 3), all[6]],
      velocity: vector(all, 7),
      angularVelocity: vector(all, 10),
      mass: all[13],
      asleep: all[14] === 1,
    };
  }

  #modify(method: string, id: BodyId, value: Vector, rotation: readonly number[] = []): void {
    this.#inner.modify_body(method, id, Float32Array.from(value), Float32Array.from(rotation));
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

  /** In newton metres, for the next step. */
  applyTorque(id: BodyId, torque: Vector): void {
    this.#modify("applyTorque", id, torque);
  }

  /** In newton seconds. */
  applyImpulse(id: BodyId, impulse: Vector): void {
    this.#modify("applyImpulse", id, impulse);
  }

  /** The first hit of a ray, within a length in metres. */
  castRay(origin: Vector, direction: Vector, length = 1e4): Hit | undefined {
    const hit = this.#inner.cast_ray(Float32Array.from(origin), Float32Array.from(direction), length);
    if (!hit) return undefined;
    const body = (BigInt(hit[0]) << 32n) | BigInt(hit[1]);
    return { body: body || undefined, distance: hit[2], point: vector(hit, 3), normal: vector(hit, 6) };
  }

  /** Starts a new profile of the steps, or discards it. It does not affect results. */
  setProfiling(profiling: boolean): void {
    this.#inner.set_profiling(profiling);
  }

  /** The times of the steps since profiling began, if it is on. */
  profile(): Profile | undefined {
    const json = this.#inner.profile();
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** A hash of the state in 16 hexadecimal digits, as `kuzure run --json` prints it. */
  stateHash(): string {
    return this.#inner.state_hash();
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this.#inner.free();
  }
}
