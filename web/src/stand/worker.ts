import { init } from "kuzure";

import { Site } from "../../kuzure/wasm/engine.js";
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
  /** As `Site.parts` gives them, if they have changed. */
  parts?: Float32Array;
  poses: Float32Array;
  /** Whenever the stresses have been found afresh. */
  report?: Report;
  moves: boolean;
  undoable: boolean;
}

export interface Ray {
  origin: number[];
  direction: number[];
}

/** Steps after which the stresses are found again, even if something still rolls. */
const RECHECK = 90;

let site: Site;
let diffusion = false;
let steps = 0;

function frame(moves: boolean, checks: boolean): Frame {
  const report = checks ? JSON.parse(site.check(diffusion, progress)) : undefined;
  return { report, parts: site.parts(), poses: site.poses(), moves, undoable: site.undoable() > 0 };
}

const api = {
  open(name: string, bytes: Uint8Array | undefined) {
    const next = new Site(name, bytes);
    site?.free();
    site = next;
    return [...site.extent()];
  },
  look(model: string) {
    diffusion = model === "diffusion";
    return frame(false, true);
  },
  /** A material to add, "remove" or "ball". There is no frame if the ray met nothing. */
  use(tool: string, ray: Ray) {
    const [origin, direction] = [Float32Array.from(ray.origin), Float32Array.from(ray.direction)];
    if (tool === "ball") site.throw(origin, direction);
    else if (!site.edit(origin, direction, tool === "remove" ? null : tool)) return undefined;
    steps = 0;
    return frame(true, tool !== "ball");
  },
  release() {
    site.mark();
    return frame(true, false);
  },
  undo() {
    site.undo();
    return frame(false, true);
  },
  advance(count: number) {
    if (diffusion) return frame(site.erode(), true);
    let [moves, checks] = [true, false];
    for (let step = 0; moves && step < count; step++) {
      moves = site.step();
      checks ||= !moves || ++steps % RECHECK === 0;
    }
    return frame(moves, checks);
  },
};

export type Api = typeof api;
serve(init(), api);
