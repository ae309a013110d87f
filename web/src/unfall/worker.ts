import { assemble, type AssembleOptions, type Assembly, init, type Target } from "kuzure/unfall";

import { progress, serve } from "../shared/serve.ts";

export interface Take {
  id: number;
  target: Target;
  options: AssembleOptions;
}

let last: { id: number; assembly: Assembly } | undefined;

/** The last take is kept, but a cancel loses it with the worker. */
function assemblyOf({ id, target, options }: Take): Assembly {
  if (last?.id === id) return last.assembly;
  const assembly = assemble(target, { ...options, onProgress: progress });
  last?.assembly.free();
  last = { id, assembly };
  return assembly;
}

const api = {
  /** The animation as a clip for the viewer, extracted from the HTML player. */
  solve(take: Take) {
    const assembly = assemblyOf(take);
    const page = new TextDecoder().decode(assembly.encode("html", 60));
    const [clip] = page.split('id="clip">')[1].split("<", 1);
    return { clip, pieces: assembly.pieces, seconds: assembly.formedFrame * assembly.dt, notes: assembly.notes };
  },
  gltf: (take: Take) => assemblyOf(take).encode("glb"),
};

export type Api = typeof api;
serve(() => init(), api);
