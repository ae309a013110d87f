// What a world tells of its bodies and joints. Wherever a body is `undefined`, it is the ground or the world itself.

import type { Vector } from "./scene.js";
import type { BodyId } from "./world.js";

export type JointId = bigint;

export type BodyPair = [BodyId | undefined, BodyId | undefined];

/** Moving the shape by `depth` along `normal` frees it from `body`. */
export interface Penetration {
  body: BodyId | undefined;
  depth: number;
  normal: Vector;
  point: Vector;
}

export interface JointState {
  bodies: BodyPair;
  /** In world space. */
  anchors: [Vector, Vector];
  /** Its angle, offset or length. */
  position: number;
  /** The means on the second body in the last step, in newtons and newton metres. */
  force: Vector;
  torque: Vector;
}

/** The normal points to the second body, and the forces, in newtons, act on it. */
export interface Contact {
  bodies: BodyPair;
  normal: Vector;
  depth: number;
  /** The sum along the normal. */
  force: number;
  points: { position: Vector; force: Vector }[];
}

/** All that one point of contact gave the second body in a step, in newton seconds. */
export interface Impulse {
  bodies: BodyPair;
  point: Vector;
  normal: Vector;
  impulse: Vector;
}

/** A body is set aside, and made static, when its motion overflows. */
export type WorldEvent =
  | { type: "contact_began" | "contact_ended"; bodies: BodyPair }
  | { type: "sensor_entered" | "sensor_left"; sensor: BodyId; body: BodyId }
  | { type: "joint_broke"; joint: JointId; bodies: BodyPair }
  | { type: "set_aside"; body: BodyId };

/** Two vertices a line, each with three coordinates and three sRGB bytes. */
export interface DebugLines {
  positions: Float32Array;
  colors: Uint8Array;
}
