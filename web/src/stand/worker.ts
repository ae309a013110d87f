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
  /** Present whenever the stresses have been recomputed. */
  report?: Report;
  isMoving: boolean;
  canUndo: boolean;
}

export interface Ray {
  origin: number[];
  direction: number[];
}

/** Steps after which the stresses are recomputed, even if something still moves. */
const RECHECK_STEPS = 90;

let playground: Playground;
let diffusion = false;
let steps = 0;

function frame(isMoving: boolean, needsCheck: boolean): Frame {
  const report = needsCheck ? JSON.parse(playground.check(diffusion, progress)) : undefined;
  return { report, parts: playground.parts(), poses: playground.poses(), isMoving, canUndo: playground.canUndo() };
}

const api = {
  open(name: string, bytes: Uint8Array | undefined) {
    const next = new Playground(name, bytes);
    playground?.free();
    playground = next;
    return [...playground.extent()];
  },
  selectModel(model: string) {
    diffusion = model === "diffusion";
    return frame(false, true);
  },
  /** `tool` is a material to add, "remove" or "ball". There is no frame if the ray hit nothing. */
  useTool(tool: string, ray: Ray) {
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
    let [isMoving, needsCheck] = [true, false];
    for (let step = 0; isMoving && step < count; step++) {
      isMoving = playground.step();
      needsCheck ||= !isMoving || ++steps % RECHECK_STEPS === 0;
    }
    return frame(isMoving, needsCheck);
  },
};

export type Api = typeof api;
serve(init(), api);
