import { init } from "kuzure";

import { Design, Playground } from "../../kuzure/wasm/engine.js";
import { progress, serve } from "../shared/serve.ts";
import type { Action, Cut, Plan } from "./plan.ts";

export interface Place {
  cell: number[];
  /** In metres, on the stage. */
  centre: number[];
  utilisation: number;
  cause: string;
}

export interface Report {
  /** With the attached ones, as the command counts them. */
  blocks: number;
  headline: string;
  reason: string;
  weakest: Place[];
}

export interface Frame {
  /** As `Playground.parts` gives them, if they have changed. */
  parts?: Float32Array;
  poses: Float32Array;
  /** The number of blocks that stand. */
  standing: number;
  isMoving: boolean;
}

export interface Ray {
  origin: number[];
  direction: number[];
}

/** Steps after which the stresses are recomputed, even if something still moves. */
const RECHECK_STEPS = 90;

/** The open file's design, and that after each repair, by `keyOf` the actions that led to it. */
const designs = new Map<string, Design>();
let fileId: number | undefined;
let design: Design;
let playground: Playground;
/** What `playground` was built from. */
let builtKey: string | undefined;
let steps = 0;

const keyOf = (actions: Action[]) => JSON.stringify(actions);

/** A new design. Repairs are remembered, and single edits done again. */
function replay(original: Design, actions: Action[]): Design {
  const last = actions.lastIndexOf("repair");
  const key = keyOf(actions.slice(0, last + 1));
  if (last >= 0 && !designs.has(key)) {
    const before = replay(original, actions.slice(0, last));
    designs.set(key, before.repaired(progress));
    before.free();
  }
  const result = (designs.get(key) ?? original).copy();
  for (const action of actions.slice(last + 1)) {
    if (action !== "repair") result.set(action.cell[0], action.cell[1], action.cell[2], action.material);
  }
  return result;
}

function build({ file, actions }: Plan): void {
  const key = keyOf([]);
  const original = (file.id === fileId && designs.get(key)) || new Design(file.name, file.bytes);
  if (original !== designs.get(key)) {
    designs.forEach((old) => old.free());
    designs.clear();
  }
  [fileId, builtKey] = [file.id, undefined];
  designs.set(key, original);
  const next = replay(original, actions);
  const built = new Playground(next, original);
  design?.free();
  playground?.free();
  [design, playground, builtKey, steps] = [next, built, file.id + keyOf(actions), 0];
}

/** Builds a plan unless it is there already, as it is not after a cancel. */
function restore(plan: Plan): void {
  if (builtKey !== plan.file.id + keyOf(plan.actions)) build(plan);
  setCut(plan.cut);
}

function setCut(cut: Cut | undefined): void {
  playground.cut(cut?.axis ?? 0, cut?.layer ?? 0, cut?.side ?? 0);
}

function frame(isMoving: boolean): Frame {
  return { parts: playground.parts(), poses: playground.poses(), standing: playground.count(), isMoving };
}

const flat = ({ origin, direction }: Ray) => [Float32Array.from(origin), Float32Array.from(direction)] as const;

const api = {
  /** Stands a plan up, and checks it. */
  show(plan: Plan, diffusion: boolean) {
    build(plan);
    setCut(plan.cut);
    const report: Report = JSON.parse(playground.check(design, diffusion, progress));
    const [extent, bounds] = [[...playground.extent()], [...design.bounds()]];
    return { report, extent, bounds, summary: design.summary(), isMended: design.isMended(), frame: frame(false) };
  },
  cut(cut: Cut | undefined) {
    setCut(cut);
    return frame(false);
  },
  pick(plan: Plan, ray: Ray, isAdding: boolean) {
    restore(plan);
    const cell = playground.pick(...flat(ray), isAdding);
    return cell && [...cell];
  },
  /** Lets go, with a ball if there is a ray. */
  release(plan: Plan, ray?: Ray) {
    restore({ ...plan, cut: undefined });
    if (ray) playground.throw(...flat(ray));
    return frame(true);
  },
  advance(count: number, diffusion: boolean) {
    let [isMoving, needsCheck] = [true, diffusion];
    if (diffusion) isMoving = playground.erode(progress);
    for (let left = diffusion ? 0 : count; isMoving && left > 0; left--) {
      isMoving = playground.step();
      needsCheck ||= !isMoving || ++steps % RECHECK_STEPS === 0;
    }
    if (needsCheck) playground.recheck(diffusion, progress);
    return frame(isMoving);
  },
  encode(plan: Plan, name: string) {
    restore(plan);
    return { bytes: design.encode(name), losses: design.losses(name) };
  },
};

export type Api = typeof api;
serve(() => init(), api);
