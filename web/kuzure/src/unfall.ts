// Debris that lands as text, an image or a model. It is a module of its own, since it holds a font.

import start, * as wasm from "../wasm/unfall.js";
import { type Progress, readable, type Source } from "./load.js";
import type { Color } from "./scene.js";

/** Loads this module. Await it once, before `assemble`. */
export async function init(source: Source = new URL("../wasm/unfall_bg.wasm", import.meta.url)): Promise<void> {
  await start({ module_or_path: await readable(source) });
}

/** Text, with the bytes of a TTF, OTF, TTC or WOFF file if it needs its own font; or an image, mesh, model or scene file. */
export type Target = { text: string; font?: Uint8Array } | { name: string; bytes: Uint8Array };

/** The flags of `kuzure assemble`. */
export interface AssembleOptions {
  /** `rest` by default, or `instant` for a mesh. */
  ending?: "rest" | "instant" | "pile";
  pieces?: number;
  planar?: boolean;
  flat?: boolean;
  /** For `instant`, how far above the floor the pieces meet, as a fraction of the target's height. */
  lift?: number;
  /** Seconds from the empty first frame to the formed target. */
  landAt?: number;
  /** Seconds after that; 2 by default. */
  hold?: number;
  seed?: number;
  /** The colours of text, filler and props, in sRGB from 0 to 255. */
  color?: Color;
  fillerColor?: Color;
  propColor?: Color;
  /** The weight of a variable font, 700 by default. */
  weight?: number;
  /** Which face of a TTC font, from 0. */
  face?: number;
  /** Font files for the glyphs that the text's font lacks, such as the subsets of a web font. */
  fallbackFonts?: Uint8Array[];
  /** Whether text and images are cut along their outline. A mesh always is. */
  shards?: boolean;
  /** The thickness of the shards of artwork, and the colour of their cut faces. */
  depth?: number;
  insideColor?: Color;
  noFiller?: boolean;
  stagger?: number;
  freeze?: boolean;
  /** Whether the floor goes after the hold, so that the take ends empty. */
  dropOut?: boolean;
  /** Such as "iso" or "30,20". */
  camera?: string;
  cameraTo?: string;
  background?: Color;
  /** `null` hides it. */
  floor?: Color | null;
  /** How dark shadows are, from 0 to 1. */
  shadow?: number;
  transparent?: boolean;
  /** The size of pictures, in pixels. Pieces start outside a view of this shape. */
  size?: readonly [number, number];
  onProgress?: Progress;
}

/** One possible past, to be played back. */
export interface Assembly {
  pieces: number;
  /** The frame in which every piece is in its place, of `frames` that are `dt` seconds apart. */
  formedFrame: number;
  frames: number;
  dt: number;
  /** The factor by which the target was enlarged, to set the pace. */
  scale: number;
  notes: string[];
  /** For sound: the seconds from the first frame, the piece, and its change of speed. */
  impacts: { time: number; piece: number; speed: number }[];
  /** The bytes of a file. A `glb` has the camera, and one node a piece. */
  encode(format: "glb" | "html" | "gif" | "png", fps?: number): Uint8Array;
  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void;
}

/** Computes debris that lands as the target. It can take seconds, so call it in a worker. */
export function assemble(target: Target, options: AssembleOptions = {}): Assembly {
  const { hold = 2, seed = 0, color = [255, 138, 48], size = [640, 360] } = options;
  const { fallbackFonts = [], onProgress, ...rest } = options;
  const json = JSON.stringify({ ...rest, hold, seed, color, size });
  const inner = "text" in target
    ? new wasm.Assembly(target.text, null, target.font, fallbackFonts, json, onProgress)
    : new wasm.Assembly(target.name, target.bytes, null, [], json, onProgress);
  const report: Omit<Assembly, "encode" | "free"> = JSON.parse(inner.report());
  return { ...report, encode: (format, fps = 30) => inner.encode(format, fps), free: () => inner.free() };
}
