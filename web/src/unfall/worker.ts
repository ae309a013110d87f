import { assemble, type AssembleOptions, type Assembly, init, type Target } from "kuzure/unfall";

import { progress, serve } from "../shared/serve.ts";

let last: Assembly | undefined;

const api = {
  /** The animation as a clip for the viewer, extracted from the HTML player. */
  solve(target: Target, options: AssembleOptions) {
    const assembly = assemble(target, { ...options, onProgress: progress });
    last?.free();
    last = assembly;
    const page = new TextDecoder().decode(assembly.encode("html", 60));
    const [clip] = page.split('id="clip">')[1].split("<", 1);
    return { clip, pieces: assembly.pieces, seconds: assembly.formedFrame * assembly.dt, notes: assembly.notes };
  },
  gltf: () => last?.encode("glb"),
};

export type Api = typeof api;
serve(init(), api);
