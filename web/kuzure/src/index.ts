// Rigid bodies and voxel statics. Units are metres, kilograms, seconds and radians; y is up.

import start from "../wasm/engine.js";
import { readable, type Source } from "./load.js";

export { Character, type CharacterOptions } from "./character.js";
export { type BlockMesh, Checkpoint, Debris, type DebrisOptions, type DebrisUpdate } from "./debris.js";
export type { Progress, Source } from "./load.js";
export type { BodyPair, Contact, DebugLines, Impulse, JointId, JointState, Penetration, WorldEvent } from "./reports.js";
export type { Body, Color, Joint, PosedShape, Quaternion, Scene, Shape, Vector } from "./scene.js";
export type { Block, BlockKind, Building, CheckReport, RepairReport, StructureUpdate } from "./structure.js";
export { check, repair, Structure } from "./structure.js";
export { type BodyId, type BodyState, type Filter, type Hit, type Profile, World } from "./world.js";

/** Loads the engine. Await it once, before anything else. */
export async function init(source: Source = new URL("../wasm/engine_bg.wasm", import.meta.url)): Promise<void> {
  await start({ module_or_path: await readable(source) });
}
