// The worker's end of a `WorkerClient`.

export type Reply = { value: unknown } | { error: string } | { stage: string; fraction: number };

const send = (reply: Reply) => postMessage(reply, {});

let lastReportTime = 0;

export function progress(stage: string, fraction: number): void {
  if (performance.now() - lastReportTime < 50) return;
  lastReportTime = performance.now();
  send({ stage, fraction });
}

/** If the engine fails to load, the next call tries again. */
export function serve(load: () => Promise<unknown>, api: Record<string, (...values: never[]) => unknown>): void {
  let ready: Promise<unknown> | undefined;
  addEventListener("message", async ({ data }: MessageEvent<{ name: string; values: never[] }>) => {
    try {
      await (ready ??= load().catch(() => {
        ready = undefined;
        throw new Error("The engine could not be loaded. Check the connection, and try again.");
      }));
      send({ value: api[data.name](...data.values) });
    } catch (error) {
      send({ error: error instanceof Error ? error.message : String(error) });
    }
  });
}
