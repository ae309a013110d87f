// The clock. It is a module of its own, so that its page loads quickly.

import start, * as wasm from "../wasm/clock.js";
import { readable, type Source } from "./load.js";
import type { Color, Quaternion, Vector } from "./scene.js";

/** Loads the clock. Await it once, before anything else. */
export async function init(source: Source = new URL("../wasm/clock_bg.wasm", import.meta.url)): Promise<void> {
  await start({ module_or_path: await readable(source) });
}

/** One bar of a clock: a box that turns only about z. */
export interface Bar {
  position: Vector;
  rotation: Quaternion;
  halfExtents: Vector;
  /** The colour of its second, in sRGB from 0 to 255. */
  color: Color;
  /** The seconds since it showed the time. They are negative while it is on its way. */
  age: number;
}

/** One face in a picture of a clock: a convex quadrilateral of one colour. */
export interface Quad {
  /** The picture runs from [0, 0] at the top left to [1, 1]. */
  corners: [x: number, y: number][];
  /** In sRGB from 0 to 255, lit for a dark background. */
  color: Color;
  opacity: number;
}

export interface ClockOptions {
  /** Blocks that bounce on a floor between two walls, or by default bars that are tossed from below. */
  style?: "floor" | "toss";
  /** One colour for every second, in sRGB from 0 to 255. */
  color?: Color;
}

const FLOATS_PER_BAR = 14;
const FLOATS_PER_QUAD = 12;

/** Tumbling bars that meet as the time. It reads no clock itself, so the time may jump. */
export class Clock {
  #inner: wasm.Clock;

  /** For a picture that is `aspect` times as wide as it is high, from 0.4 to 40. */
  constructor(aspect: number, seed?: number);
  constructor(aspect: number, seed: number, options: ClockOptions);
  constructor(aspect: number, seed = 0, { style = "toss", color }: ClockOptions = {}) {
    this.#inner = new wasm.Clock(aspect, seed, style, Uint8Array.from(color ?? []));
  }

  /** In metres, the edges of a toss's picture, in which no bar appears or vanishes, or a floor's walls. */
  get view(): { left: number; bottom: number; right: number; top: number } {
    const [left, bottom, right, top] = this.#inner.view();
    return { left, bottom, right, top };
  }

  /** The bars at a time, in seconds since any midnight. */
  bars(time: number): Bar[] {
    const all = this.#inner.bars(time);
    return Array.from({ length: all.length / FLOATS_PER_BAR }, (_, bar) => {
      const [x, y, z, a, b, c, d, width, height, depth, red, green, blue, age] = all.subarray(bar * FLOATS_PER_BAR);
      const color = [red, green, blue] as const;
      return { position: [x, y, z], rotation: [a, b, c, d], halfExtents: [width, height, depth], color, age };
    });
  }

  /** The clock at a time as flat faces, in the order in which to paint them. */
  picture(time: number): Quad[] {
    const all = this.#inner.picture(time);
    return Array.from({ length: all.length / FLOATS_PER_QUAD }, (_, quad) => {
      const row = all.subarray(quad * FLOATS_PER_QUAD);
      const corners = [0, 2, 4, 6].map((at): [number, number] => [row[at], row[at + 1]]);
      return { corners, color: [row[8], row[9], row[10]], opacity: row[11] };
    });
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this.#inner.free();
  }
}
