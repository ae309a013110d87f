/** The bytes of a module, or a way to get them. */
export type Source = URL | Response | BufferSource | WebAssembly.Module;

/** Receives the stage of a long job, and the fraction of it that is done. */
export type Progress = (stage: string, share: number) => void;

/** Node cannot fetch a file, so there it is read. */
export async function readable(source: Source): Promise<Source> {
  if (!(source instanceof URL)) return source;
  // The dev server of Vite 7 moves the scripts to a folder of its own, but not the modules.
  if (source.protocol !== "file:") return new URL(source.href.replace("/.vite/wasm/", "/kuzure/wasm/"));
  const name = "node:fs/promises";
  return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).readFile(source);
}
