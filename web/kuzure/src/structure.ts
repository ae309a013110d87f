import * as wasm from "../wasm/engine.js";
import type { Progress } from "./load.js";
import { known, native, toCell } from "./native.js";
import type { Color, Vector } from "./scene.js";

/** The keys of a structure file. Voxels at y = 0 stand on the ground. */
export interface Building {
  voxels: readonly (readonly [x: number, y: number, z: number, material: string])[];
  /** In metres; 1 by default. */
  voxel_size?: number;
  /** Voxels that are fixed and unbreakable. */
  anchors?: readonly Vector[];
  /** Materials of one's own, or changes to the built-in ones. */
  materials?: Record<string, Record<string, number>>;
}

/** A utilisation is a stress over the matching strength: above 1, it breaks. */
export interface CheckReport {
  /** Whether it is sound: nothing is overloaded, floats or slumps. */
  stands: boolean;
  /** What becomes of it when it is left to crack. `null` in the diffusion model. */
  verdict: "sound" | "cracks" | "falls" | null;
  /** With a verdict, the blocks that float, come loose or slump. */
  fallingCount: number | null;
  /** `null` if the solve did not converge. */
  maxUtilisation: number | null;
  floatingCount: number;
  overloadedCount: number;
  /** The damage of each block times its volume: 0 up to 0.8, 1 from 1, and 2 if it floats. */
  penalty: number;
  cells: Vector[];
  /** For each of `cells`, or `null` where it floats. */
  utilisation: (number | null)[];
}

/** Finds the stress in a building, or in the bytes of any voxel file, under its own weight. */
export function check(
  building: Building | Uint8Array,
  { model = "frame", onProgress }: { model?: "frame" | "diffusion"; onProgress?: Progress } = {},
): CheckReport {
  if (model !== "frame" && model !== "diffusion") throw new RangeError("model must be frame or diffusion");
  return JSON.parse(wasm.check("building", toBytes(building), model === "diffusion", onProgress));
}

function toBytes(building: Building | Uint8Array): Uint8Array {
  return building instanceof Uint8Array ? building : new TextEncoder().encode(JSON.stringify(building));
}

export interface RepairReport {
  /** Whether the building is sound now. */
  stands: boolean;
  added: number;
  replaced: number;
  /** The names of the blocks in each changed cell. `before` is `null` if it was empty. */
  changes: { cell: Vector; before: string | null; after: string }[];
  /** The changed building, as a file of the chosen format. */
  file: Uint8Array;
}

/** Makes a building sound, with props of its own blocks and stronger blocks of a like colour. */
export function repair(
  building: Building | Uint8Array,
  options: { allow?: ("props" | "materials")[]; format?: "schem" | "vox"; onProgress?: Progress } = {},
): RepairReport {
  const { allow = ["props", "materials"], format = "schem", onProgress } = options;
  if (allow.some((means) => means !== "props" && means !== "materials")) {
    throw new RangeError("allow must list only props and materials");
  }
  if (format !== "schem" && format !== "vox") throw new RangeError("format must be schem or vox");
  const repaired = new wasm.Repair(toBytes(building), allow.includes("props"), allow.includes("materials"), onProgress);
  try {
    return { ...JSON.parse(repaired.report()), file: repaired.encode(`building.${format}`) };
  } finally {
    repaired.free();
  }
}

/** The result of solving a structure, or the predicted result of an edit. */
export interface StructureUpdate {
  /** Whether every edit is solved for. Until then, nothing is known to be safe. */
  solved: boolean;
  /** Whether all is solved, and nothing cracked or lost its support. */
  holds: boolean;
  /** The cells of each part that broke off, and has left the structure. */
  pieces: Vector[][];
  /** Each move of a block of sand. It goes to `null` if there is nothing to land on. */
  moves: [from: Vector, to: Vector | null][];
  /** The blocks that were found with no path to the ground. */
  unsupported: number;
  crackedBonds: number;
  /** The highest utilisation in the buildings that were solved, before cracks relieved it. */
  maxUtilisation: number;
  /** The rise of the structure's penalty, in m³. */
  penalty: number;
}

export interface Block {
  material: string;
  /** Whether it is fixed and unbreakable. */
  anchor: boolean;
  /** A number of one's own, below 2³¹, that stays with the block. Higher ones stand for the kinds of a model. */
  tag: number;
}

/** What a block was in its model. Colours are sRGB bytes. */
export interface BlockKind {
  name: string;
  color: Color;
  /** The torches and the like that hang on it, by their cells relative to its own. */
  attached: { offset: Vector; name: string; color: Color }[];
}

/** Blocks that can be placed and removed, and that break where they are overloaded. */
export class Structure {
  /** @internal */
  [native]: wasm.Structure;

  /**
   * `voxelSize` is in metres. `groundLevel` is the layer that stands on rigid ground, or `null` if only anchors give
   * support. With `falls: false` nothing breaks, and overloads only add to the penalty.
   */
  constructor(options: { voxelSize?: number; groundLevel?: number | null; falls?: boolean } = {}) {
    const { voxelSize = 1, groundLevel = 0, falls = true } = options;
    this[native] = new wasm.Structure(voxelSize, groundLevel, falls);
  }

  /** The structure of a `snapshot`, from any platform. */
  static restore(snapshot: Uint8Array): Structure {
    return Structure.#wrap(wasm.Structure.restore(snapshot));
  }

  /** The blocks of a building, or of the bytes of any voxel file, with their kinds. `voxelSize` is in metres. */
  static fromModel(building: Building | Uint8Array, options: { voxelSize?: number } = {}): Structure {
    return Structure.#wrap(wasm.Structure.from_model(toBytes(building), known(options, ["voxelSize"]).voxelSize));
  }

  static #wrap(inner: wasm.Structure): Structure {
    const structure = new Structure();
    structure.free();
    structure[native] = inner;
    return structure;
  }

  /** The settings and the logical state as bytes, which every later release can `restore`. */
  snapshot(): Uint8Array {
    return this[native].snapshot();
  }

  /** Places a block; nothing is solved until `solve` or `settle`. An anchor is fixed and unbreakable. */
  place(cell: Vector, material?: string, { anchor }?: { anchor?: boolean | undefined; tag?: number }): void;
  place(cell: Vector, material = "stone", { anchor = false, tag = 0 } = {}): void {
    this[native].set(toCell(cell), material, anchor, tag);
  }

  remove(cell: Vector): void {
    this[native].set(toCell(cell), null, false, 0);
  }

  /** The block in a cell, if there is one. */
  get(cell: Vector): Block | undefined {
    return this[native].get(toCell(cell));
  }

  /** Three numbers for each block. */
  cells(): Int32Array {
    return this[native].cells();
  }

  /** The number of blocks. */
  get size(): number {
    return this[native].size();
  }

  /** What a block was in the model, unless it was placed later. */
  kind(block: Block): BlockKind | undefined {
    return this[native].kind(block.tag);
  }

  /** Sets the external force on a block, in newtons. It replaces any earlier one. */
  setLoad(cell: Vector, force: Vector): void {
    this[native].set_load(toCell(cell), Float64Array.from(force));
  }

  /** Solves until nothing is left to crack, fall or slump. */
  settle(): StructureUpdate {
    return JSON.parse(this[native].solve());
  }

  /** Solves within a budget, in units of work of about 5 ns. */
  solve(budget: number): StructureUpdate {
    return JSON.parse(this[native].solve(Math.min(Math.max(budget, 0), 2 ** 31)));
  }

  /** Predicts the result of filling a cell, or of emptying it with `null`. */
  preview(cell: Vector, material: string | null = "stone"): StructureUpdate {
    return JSON.parse(this[native].preview(toCell(cell), material));
  }

  /** A block's stress over its strength, when it was last solved. */
  utilisation(cell: Vector): number {
    return this[native].utilisation(toCell(cell));
  }

  /** A block's damage: 0 up to a utilisation of 0.8, 1 from 1, and 2 once it has floated. */
  damage(cell: Vector): number {
    return this[native].damage(toCell(cell));
  }

  /** All the damage that edits have caused, each block's times its volume. It never decreases. */
  get penalty(): number {
    return this[native].penalty();
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this[native].free();
  }
}
