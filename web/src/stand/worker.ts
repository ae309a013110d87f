import { init } from "kuzure";

import { Playground } from "../../kuzure/wasm/engine.js";
import { progress, serve } from "../shared/serve.ts";

export interface Report {
  stands: boolean;
  maxUtilisation: number | null;
  floatingCount: number;
  overloadedCount: number;
  blocks: number;
  pieces: number;
}

export interface Frame {
  /** As `Playground.parts` gives them, if they have changed. */
  parts?: Float32Array;
  poses: Float32Array;
  /** Whenever the stresses have been found afresh. */
  report?: Report;
  moves: boolean;
  canUndo: boolean;
}

export interface Ray {
  origin: number[];
  direction: number[];
}

/** Steps after which the stresses are found again, even if something still rolls. */
const RECHECK = 90;

let playground: Playground;
let diffusion = false;
let steps = 0;

function frame(moves: boolean, checks: boolean): Frame {
  const report = checks ? JSON.parse(playground.check(diffusion, progress)) : undefined;
  return { report, parts: playground.parts(), poses: playground.poses(), moves, canUndo: playground.canUndo() };
}

const api = {
  open(name: string, bytes: Uint8Array | undefined) {
    const next = new Playground(name, bytes);
    playground?.free();
    playground = next;
    return [...playground.extent()];
  },
  look(model: string) {
    diffusion = model === "diffusion";
    return frame(false, true);
  },
  /** A material to add, "remove" or "ball". There is no frame if the ray met nothing. */
  use(tool: string, ray: Ray) {
    const [origin, direction] = [Float32Array.from(ray.origin), Float32Array.from(ray.direction)];
    if (tool === "ball") playground.throw(origin, direction);
    else if (!playground.edit(origin, direction, tool === "remove" ? null : tool)) return undefined;
    steps = 0;
    return frame(true, tool !== "ball");
  },
  release() {
    playground.checkpoint();
    return frame(true, false);
  },
  undo() {
    playground.undo();
    return frame(false, true);
  },
  advance(count: number) {
    if (diffusion) return frame(playground.erode(progress), true);
    let [moves, checks] = [true, false];
    for (let step = 0; moves && step < count; step++) {
      moves = playground.step();
      checks ||= !moves || ++steps % RECHECK === 0;
    }
    return frame(moves, checks);
  },
};

export type Api = typeof api;
serve(init(), api);
