// Calls into a worker, with a progress bar and a button that cancels.

import { find, tell } from "./page.ts";
import type { Reply } from "./serve.ts";

/** Milliseconds before a call shows that it is at work. */
const PATIENCE = 300;

type Methods = Record<string, (...values: never[]) => unknown>;

export class Cancelled extends Error {
  constructor() {
    super("Cancelled.");
  }
}

/** Calls run one at a time. Cancelling ends the worker, and with it all that it held. */
export class Remote<Api extends Methods> {
  #start: () => Worker;
  #worker?: Worker;
  #waiting: PromiseWithResolvers<unknown>[] = [];
  #timer = 0;
  #bar = find<HTMLProgressElement>("progress");

  constructor(start: () => Worker) {
    this.#start = start;
    find("#cancel").addEventListener("click", () => this.stop(new Cancelled()));
  }

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  call<Name extends keyof Api>(name: Name, ...values: Parameters<Api[Name]>): Promise<ReturnType<Api[Name]>> {
    this.#worker ??= this.#listen(this.#start());
    this.#worker.postMessage({ name, values }, []);
    this.#timer ||= setTimeout(() => this.#show(true), PATIENCE);
    const call = Promise.withResolvers<unknown>();
    this.#waiting.push(call);
    return call.promise as Promise<ReturnType<Api[Name]>>;
  }

  stop(reason: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const call of this.#waiting.splice(0)) call.reject(reason);
    this.#rest();
  }

  #listen(worker: Worker): Worker {
    worker.addEventListener("error", () => this.stop(new Error("The engine could not be loaded.")));
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      if ("share" in data) {
        this.#bar.value = data.share;
        if (!this.#bar.hidden) tell(`${data.stage[0].toUpperCase()}${data.stage.slice(1)}…`);
        return;
      }
      const call = this.#waiting.shift();
      if (!this.isBusy) this.#rest();
      if ("fault" in data) call?.reject(new Error(data.fault));
      else call?.resolve(data.value);
    });
    return worker;
  }

  #rest(): void {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#bar.removeAttribute("value");
    if (!this.#bar.hidden) this.#show(false);
  }

  #show(isBusy: boolean): void {
    this.#bar.hidden = find("#cancel").hidden = !isBusy;
    tell(isBusy ? "Working…" : "");
  }
}
