import { assemble, type AssembleOptions, type Assembly, init, type Target } from "kuzure/unfall";

import { progress, serve } from "../shared/serve.ts";

let last: Assembly | undefined;

const api = {
  /** The take as a clip for the viewer, which a player's page holds. */
  solve(target: Target, options: AssembleOptions) {
    const take = assemble(target, { ...options, onProgress: progress });
    last?.free();
    last = take;
    const page = new TextDecoder().decode(take.encode("html", 60));
    const [clip] = page.split('id="clip">')[1].split("<", 1);
    return { clip, pieces: take.pieces, seconds: take.formedFrame * take.dt, notes: take.notes };
  },
  gltf: () => last?.encode("glb"),
};

export type Api = typeof api;
serve(init(), api);
