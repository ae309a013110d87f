// The game itself: a building, a player with three tools, and eight seconds to rewind. It draws nothing.

import { type BodyId, Character, Checkpoint, Debris, type DebrisUpdate, type Shape, Structure, type Vector, World } from "kuzure";
import { Euler, Vector3 } from "three";

import type { Site } from "./sites.ts";

export const DT = 1 / 60;
const EYE_HEIGHT = 1.65;
const WALKING_SPEED = 4;
const JUMPING_SPEED = 5;
/** The steps between two uses of a tool that is held. */
const PAUSES = { dig: 12, shoot: 15, blast: 45 };
const MAX_BALLS = 24;
/** A checkpoint of a wreck takes about 2 MB, so not every step is kept. */
const STEPS_PER_MOMENT = 10;
const MAX_MOMENTS = 48;
const STEPS_PER_REWIND = 3;
const BALL = { shape: { type: "sphere", radius: 0.16 }, color: 0x2b2e36 } as const;
const DOOR = { shape: { type: "box", half_extents: [0.55, 1.07, 0.03] }, color: 0x2f6f62 } as const;
/** The player is not held up by its own shots. */
const BALL_LAYER = 2;

export type Tool = keyof typeof PAUSES;

/** What the player asks for in a step. */
export interface Intent {
  /** To the right and backward, each from −1 to 1. */
  walk: readonly [number, number];
  jumps: boolean;
  uses?: Tool;
  rewinds: boolean;
}

/** How to draw a body that is not made of blocks. */
export interface Prop {
  shape: Shape;
  color: number;
}

interface Moment {
  checkpoint: Checkpoint;
  props: Map<BodyId, Prop>;
}

export class Game {
  readonly debris: Debris;
  readonly player: Character;
  /** The player's pitch and yaw. */
  readonly gaze = new Euler(0, 0, 0, "YXZ");
  /** The middle of the building, and the radius of a ball around it. */
  readonly bounds: { center: Vector3; radius: number };
  props = new Map<BodyId, Prop>();
  #site: Site;
  #lastFeet: Vector;
  #past: Moment[] = [];
  #steps = 0;
  #pause = 0;

  constructor(site: Site) {
    const structure = Structure.fromModel(site.building, { voxelSize: site.voxelSize });
    this.debris = new Debris(structure, new World(), { maxBodies: 400 });
    const [low, high] = corners(structure.cells()).map((corner) => corner.multiplyScalar(site.voxelSize));
    const center = low.clone().lerp(high, 0.5);
    this.bounds = { center, radius: center.distanceTo(high) };
    const distance = 3 + 0.7 * Math.max(high.y, high.x - low.x);
    this.#lastFeet = [center.x, 0, high.z + distance];
    this.player = new Character(this.#lastFeet, { stepHeight: Math.max(0.4, 1.05 * site.voxelSize), filter: { layers: 1 } });
    this.gaze.x = Math.atan2(0.4 * high.y - EYE_HEIGHT, distance);
    this.#site = site;
  }

  /** Where the player looks from, a fraction of the way through the last step. */
  eye(fraction = 1): Vector3 {
    const eye = new Vector3(...this.#lastFeet).lerp(new Vector3(...this.player.position), fraction);
    return eye.setY(eye.y + EYE_HEIGHT);
  }

  /** While it rewinds, the world waits at each moment, and there is no update. */
  step({ walk, jumps, uses, rewinds }: Intent): DebrisUpdate | undefined {
    const waits = rewinds && this.#steps % STEPS_PER_REWIND !== 0;
    if (rewinds && !waits) this.#rewind();
    if (!rewinds && this.#steps % STEPS_PER_MOMENT === 1) this.#remember();
    if (--this.#pause <= 0 && uses && !rewinds) this.#use(uses);
    this.debris.setViewpoint(this.eye().toArray());
    const update = waits ? undefined : this.debris.step(DT);
    if (this.#steps++ === 0 && this.#site.doorway) this.#hangDoor(this.#site.doorway);

    const velocity = new Vector3(walk[0], 0, walk[1]).clampLength(0, 1).multiplyScalar(WALKING_SPEED);
    if (jumps) this.player.jump(JUMPING_SPEED);
    this.#lastFeet = this.player.position;
    this.player.step(this.debris.world, velocity.applyEuler(new Euler(0, this.gaze.y, 0)).toArray(), DT);
    return update;
  }

  #use(tool: Tool): void {
    const [{ world }, eye, aim] = [this.debris, this.eye(), new Vector3(0, 0, -1).applyEuler(this.gaze)];
    const { voxelSize } = this.#site;
    this.#pause = PAUSES[tool];
    if (tool === "shoot") return this.#shoot(eye, aim);
    const hit = world.castRay(eye.toArray(), aim.toArray(), 500, { layers: 1 });
    if (hit && tool === "dig") this.debris.dig(hit.point, Math.max(0.7, voxelSize));
    if (hit && tool === "blast") this.debris.explode(hit.point, Math.max(1.75, 2.5 * voxelSize));
  }

  #shoot(eye: Vector3, aim: Vector3): void {
    const { world } = this.debris;
    const balls = [...this.props].filter(([, prop]) => prop === BALL);
    for (const [id] of balls.slice(0, 1 - MAX_BALLS)) {
      world.remove(id);
      this.props.delete(id);
    }
    const [position, velocity] = [eye.toArray(), aim.multiplyScalar(70).toArray()];
    const mass = 60 * Math.max(1, this.#site.voxelSize / 0.25) ** 2;
    this.props.set(world.add({ shape: BALL.shape, position, velocity, mass, angular_damping: 2, layers: BALL_LAYER }), BALL);
  }

  /** Its hinge holds the nearest block, and so falls with the wall. */
  #hangDoor([x, y, z]: Vector): void {
    const { world, ruin } = this.debris;
    const door = world.add({ shape: DOOR.shape, position: [x + 0.625, y + 1.125, z + 0.125], mass: 25, angular_damping: 3 });
    const bodies = ruin === undefined ? [door] : [ruin, door];
    world.addJoint({ type: "hinge", bodies, anchor: [x + 0.075, y + 1.125, z + 0.125], axis: [0, 1, 0], limits: [-1.7, 1.7] });
    this.props.set(door, DOOR);
  }

  #remember(): void {
    this.#past.push({ checkpoint: new Checkpoint(this.debris), props: new Map(this.props) });
    if (this.#past.length > MAX_MOMENTS) this.#past.shift()?.checkpoint.free();
  }

  /** Goes back by one moment, and stays at the oldest. */
  #rewind(): void {
    const moment = this.#past.at(-1);
    if (!moment) return;
    moment.checkpoint.revert(this.debris);
    this.props = new Map(moment.props);
    if (this.#past.length > 1) this.#past.pop()?.checkpoint.free();
  }

  free(): void {
    const checkpoints = this.#past.map(({ checkpoint }) => checkpoint);
    for (const it of [...checkpoints, this.player, this.debris, this.debris.world, this.debris.structure]) it.free();
  }
}

/** The lowest and the highest corner of some cells. */
function corners(cells: Int32Array): Vector3[] {
  const [low, high, cell] = [new Vector3().fromArray(cells), new Vector3().fromArray(cells), new Vector3()];
  if (cells.length === 0) throw new Error("The model has no blocks.");
  for (let at = 0; at < cells.length; at += 3) {
    low.min(cell.fromArray(cells, at));
    high.max(cell);
  }
  return [low, high.addScalar(1)];
}
