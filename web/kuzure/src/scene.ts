// The keys of a scene file. Units are metres, kilograms, seconds and radians, and y is up.

export type Vector = readonly [x: number, y: number, z: number];
export type Color = readonly [red: number, green: number, blue: number];
export type Quaternion = readonly [x: number, y: number, z: number, w: number];

export type Shape =
  | { type: "box"; half_extents: Vector }
  | { type: "sphere"; radius: number }
  | { type: "capsule" | "cylinder"; half_height: number; radius: number }
  | { type: "hull"; points: readonly Vector[] }
  | { type: "mesh"; vertices: readonly Vector[]; triangles: readonly Vector[] }
  | { type: "height_field"; heights: readonly (readonly number[])[]; spacing?: number | [number, number] }
  | { type: "voxels"; size?: number; cells: readonly (Vector | readonly [...Vector, weight: number])[] }
  // A part with a friction or a restitution of its own has the default of the other, not its body's.
  | { type: "compound"; parts: readonly { shape: Shape; position?: Vector; rotation?: Quaternion; friction?: number; restitution?: number }[] };

export interface PosedShape {
  shape: Shape;
  position?: Vector;
  rotation?: Quaternion;
}

export interface Body {
  shape: Shape;
  kind?: "dynamic" | "static" | "kinematic";
  position?: Vector;
  rotation?: Quaternion;
  velocity?: Vector;
  angular_velocity?: Vector;
  /** 1000 by default. */
  density?: number;
  mass?: number;
  /** 0.6 by default. */
  friction?: number;
  restitution?: number;
  lock_rotation?: boolean;
  linear_damping?: number;
  angular_damping?: number;
  gravity_scale?: number;
  /** One bit a layer. Two bodies collide if each is in the other's `mask`. */
  layers?: number;
  mask?: number;
  /** Makes a kinematic body a conveyor belt. It is in m/s, in the body's own frame. */
  surface_velocity?: Vector;
  /** It reports overlaps as events, and does not collide. */
  sensor?: boolean;
  /** Its contacts make events and impulses. */
  report_contacts?: boolean;
  asleep?: boolean;
  /** What the scene's joints call it. */
  name?: string;
}

export interface Joint {
  type: "fixed" | "hinge" | "ball" | "slider" | "distance" | "rope" | "spring";
  /** By name or index. With one, it is joined to the world. */
  bodies: readonly (string | number)[];
  anchor?: Vector;
  anchors?: readonly [Vector, Vector];
  axis?: Vector;
  length?: number;
  limits?: readonly [number, number];
  cone?: number;
  motor?: { speed: number; strength: number };
  spring?: { rest?: number; stiffness: number; damping?: number };
  breaking_force?: number;
  breaking_torque?: number;
  collide?: boolean;
}

export interface Scene {
  gravity?: Vector;
  /** Keeps all motion in x and y. */
  planar?: boolean;
  /** The floor at y = 0, which is there by default. */
  ground?: boolean | { friction?: number; restitution?: number };
  sleep?: boolean;
  solver?:
    | { type: "auto"; budget?: number }
    | { type: "soft" | "exact" }
    | { type: "classic"; iterations?: number; slop?: number; percent?: number };
  bodies?: readonly Body[];
  joints?: readonly Joint[];
}
