// Rigid bodies and voxel statics. Units are metres, kilograms, seconds and radians; y is up.

import start from "../wasm/engine.js";
import { readable, type Source } from "./load.js";

export type { Progress, Source } from "./load.js";
export type { Body, Color, Joint, Quaternion, Scene, Shape, Vector } from "./scene.js";
export { type Building, check, type CheckReport, repair, type RepairReport, Structure, type StructureUpdate } from "./structure.js";
export { type BodyId, type BodyState, type Hit, type Profile, World } from "./world.js";

/** Loads the engine. Await it once, before anything else. */
export async function init(source: Source = new URL("../wasm/engine_bg.wasm", import.meta.url)): Promise<void> {
  await start({ module_or_path: await readable(source) });
}
