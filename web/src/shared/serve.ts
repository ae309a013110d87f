// The worker's end of a `Remote`.

export type Reply = { value: unknown } | { fault: string } | { stage: string; share: number };

const send = (reply: Reply) => postMessage(reply, {});

let reported = 0;

export function progress(stage: string, share: number): void {
  if (performance.now() - reported < 50) return;
  reported = performance.now();
  send({ stage, share });
}

export function serve(ready: Promise<unknown>, api: Record<string, (...values: never[]) => unknown>): void {
  addEventListener("message", async ({ data }: MessageEvent<{ name: string; values: never[] }>) => {
    try {
      await ready;
      send({ value: api[data.name](...data.values) });
    } catch (error) {
      send({ fault: error instanceof Error ? error.message : String(error) });
    }
  });
}
