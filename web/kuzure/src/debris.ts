import * as wasm from "../wasm/engine.js";
import { floats, known, native, toCell } from "./native.js";
import type { JointId } from "./reports.js";
import type { Vector } from "./scene.js";
import { type Block, Structure, type StructureUpdate } from "./structure.js";
import { type BodyId, World } from "./world.js";

export interface DebrisOptions {
  /** Seconds after which a piece at rest turns back into blocks, where it can keep its shape: 2, or `null` for never. */
  rest?: number | null;
  /** Above this many pieces, 500 by default, the smallest, stillest and farthest turn back into blocks. */
  maxBodies?: number;
  /** The approximate minimum number of blocks in a shard. */
  shardSize?: number;
  /** The work that a step may spend on all that breaks, in units of about 5 ns: 400,000 by default. */
  budget?: number;
  /** The cell whose lowest corner is the world's origin. */
  origin?: Vector;
  /** By material. Ice has a friction of 0.02 and steel one of 0.4, unless they are listed. */
  surfaces?: Record<string, { friction?: number; restitution?: number }>;
}

/** What happened in a step, and through the edits before it. */
export interface DebrisUpdate {
  /** It lists no pieces, since they have become bodies. */
  structure: StructureUpdate;
  /** The pieces that are new. */
  added: BodyId[];
  /** For each of `added`, the one of `removed` that it was part of, or `undefined` for the structure. */
  parents: (BodyId | undefined)[];
  /** The pieces that split, were dug or turned back into blocks. */
  removed: BodyId[];
  /** The cells of the structure that changed. */
  changed: Vector[];
  /** The chunks of 16³ cells whose meshes changed. */
  changedChunks: Vector[];
  /** The blocks that were crushed to dust or found no cell to rest in, and where they were last. */
  lost: { position: Vector; block: Block }[];
  /** The joints that were removed, because the block that they held is gone. */
  released: JointId[];
}

/** Triangles, anticlockwise from outside. A vertex has three coordinates, a normal and three sRGB bytes. */
export interface BlockMesh {
  positions: Float32Array;
  normals: Float32Array;
  colors: Uint8Array;
  indices: Uint32Array;
}

/**
 * Makes rigid bodies of what breaks off a structure, and lets all the bodies of a world strike it. A joint on the
 * `ruin` or on a piece holds the nearest block: it loads it, follows it, and lets go when it is gone.
 */
export class Debris {
  readonly structure: Structure;
  readonly world: World;
  /** @internal */
  readonly [native]: wasm.Debris;

  constructor(structure: Structure, world: World, options: DebrisOptions = {}) {
    const { rest = 2 } = known(options, ["rest", "maxBodies", "shardSize", "budget", "origin", "surfaces"]);
    if (!(structure instanceof Structure && world instanceof World)) throw new TypeError("Debris needs a Structure and a World");
    this.structure = structure;
    this.world = world;
    this[native] = new wasm.Debris(structure[native], { ...options, rest });
  }

  /** Takes a step of `dt` seconds, in place of both `World.step` and `Structure.solve`. */
  step(dt = 1 / 60): DebrisUpdate {
    const update = this[native].step(this.structure[native], this.world[native], dt);
    return { ...update, structure: JSON.parse(update.structure) };
  }

  /** Removes the blocks whose centres are in a ball, from the structure and from pieces. Anchors stay. */
  dig(center: Vector, radius: number): Block[] {
    return this[native].dig(this.structure[native], this.world[native], floats(center), radius);
  }

  /** Removes blocks from a piece or from the `ruin`, by the cells that a `Hit` gives. */
  remove(body: BodyId, cells: readonly Vector[]): Block[] {
    return this[native].remove(this.structure[native], this.world[native], body, cells);
  }

  /** Breaks the blocks in a ball into dust and chips, and pushes the bodies near it. `speed` is at its edge, in m/s. */
  explode(center: Vector, radius: number, options: { speed?: number } = {}): void {
    const { speed } = known(options, ["speed"]);
    this[native].explode(this.structure[native], this.world[native], floats(center), radius, speed);
  }

  /** Where the player looks from. Beyond `maxBodies`, far pieces go before near ones. */
  setViewpoint(viewpoint: Vector | undefined): void {
    this[native].set_viewpoint(viewpoint && floats(viewpoint));
  }

  /** The mesh of a piece, in the frame of its body. It never changes. */
  pieceMesh(body: BodyId): BlockMesh {
    return this[native].piece_mesh(this.structure[native], body);
  }

  /** The mesh of a chunk of the structure, in the frame of the `ruin`. */
  chunkMesh(chunk: Vector): BlockMesh {
    return this[native].chunk_mesh(this.structure[native], toCell(chunk));
  }

  /** The bodies that are pieces. */
  bodies(): BigUint64Array {
    return this[native].bodies();
  }

  /** The blocks of a piece, by the cells of its body's shape. */
  blocks(body: BodyId): { cell: Vector; block: Block }[] {
    return this[native].blocks(this.structure[native], body);
  }

  /** The static body that has the structure's shape, from the first step on, unless that is empty. */
  get ruin(): BodyId | undefined {
    return this[native].ruin();
  }

  /** Frees its WebAssembly memory, but not that of its structure and its world. */
  free(): void {
    this[native].free();
  }
}

/**
 * A structure, a world and their debris at one moment. Play goes on from it with the same bits. It is cheap enough
 * to take in every frame, as long as old ones are freed.
 */
export class Checkpoint {
  #inner: wasm.Checkpoint;

  constructor(debris: Debris);
  /** @internal */
  constructor(restored: wasm.Checkpoint);
  constructor(from: Debris | wasm.Checkpoint) {
    this.#inner = from instanceof wasm.Checkpoint ? from : new wasm.Checkpoint(...halves(from));
  }

  /** The checkpoint of a `snapshot`, from any platform. */
  static restore(snapshot: Uint8Array): Checkpoint {
    return new Checkpoint(wasm.Checkpoint.restore(snapshot));
  }

  /** The game as bytes, which every later release can `restore`. */
  snapshot(): Uint8Array {
    return this.#inner.snapshot();
  }

  /** Rolls a game back, or forward. Its next update lists what has to be drawn again. */
  revert(debris: Debris): void {
    this.#inner.revert(...halves(debris));
  }

  /** A new game from this moment. Its first update lists every cell as changed and every piece as added. */
  resume(): Debris {
    const debris = new Debris(new Structure(), new World());
    this.#inner.resume(...halves(debris));
    return debris;
  }

  /** Frees its WebAssembly memory without waiting for garbage collection. */
  free(): void {
    this.#inner.free();
  }
}

const halves = (debris: Debris) => [debris.structure[native], debris.world[native], debris[native]] as const;
