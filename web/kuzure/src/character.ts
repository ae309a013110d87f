import * as wasm from "../wasm/engine.js";
import { floats, known, native, vector } from "./native.js";
import type { Vector } from "./scene.js";
import { type BodyId, checked, type Filter, type World } from "./world.js";

export interface CharacterOptions {
  /** Its whole height, 1.8 m by default. */
  height?: number;
  /** 0.3 m by default. */
  radius?: number;
  /** The steepest slope that it stands on, as rise over run. The default is 1.2, or 50°. */
  maxSlope?: number;
  /** The highest step that it walks up or down, 0.4 m by default. */
  stepHeight?: number;
  /** The most force with which it pushes a body, 600 N by default. */
  pushForce?: number;
  /** The bodies that are in its way. */
  filter?: Filter;
}

/**
 * An upright capsule that walks up slopes and steps, slides along walls, rides on what moves and pushes what is
 * loose. It has no body: it only asks the world what is in its way.
 */
export class Character {
  #inner: wasm.Character;

  constructor(feet: Vector, options: CharacterOptions = {}) {
    known(options, ["height", "radius", "maxSlope", "stepHeight", "pushForce", "filter"]);
    const { height = 1.8, radius = 0.3, filter = {} } = options;
    this.#inner = new wasm.Character(floats(feet), { ...options, height, radius }, checked(filter));
  }

  /** Walks at the level part of a velocity for `dt` seconds, and falls. Call it after the world's step. */
  step(world: World, velocity: Vector, dt = 1 / 60): void {
    this.#inner.step(world[native], floats(velocity), dt);
  }

  /** Leaves the floor at a speed in m/s. In the air it does nothing. */
  jump(speed: number): void {
    this.#inner.jump(speed);
  }

  /** Where its feet are. Setting it puts them there, at rest. */
  get position(): Vector {
    return vector(this.#inner.position());
  }

  set position(feet: Vector) {
    this.#inner.set_position(floats(feet));
  }

  /** Whether it stands on something. */
  get grounded(): boolean {
    return this.#inner.is_grounded();
  }

  /** The body that it stands on, unless that is the ground. */
  get floor(): BodyId | undefined {
    return this.#inner.floor();
  }

  /** A copy, to keep beside a `Checkpoint`. */
  clone(): Character {
    const copy = new Character(this.position);
    copy.free();
    copy.#inner = this.#inner.copy();
    return copy;
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this.#inner.free();
  }
}
