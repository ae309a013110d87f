// Calls into a worker, with a progress bar and a button that cancels.

import { find, showMessage } from "./page.ts";
import type { Reply } from "./serve.ts";

/** Milliseconds before a call's progress bar appears. */
const PROGRESS_DELAY = 300;

type Methods = Record<string, (...values: never[]) => unknown>;

export class Cancelled extends Error {
  constructor() {
    super("Cancelled.");
  }
}

/** Calls run one at a time. Cancelling terminates the worker, which loses its state. */
export class WorkerClient<Api extends Methods> {
  #start: () => Worker;
  #worker?: Worker;
  #pending: PromiseWithResolvers<unknown>[] = [];
  #timer = 0;
  #bar = find<HTMLProgressElement>("progress");

  constructor(start: () => Worker) {
    this.#start = start;
    find("#cancel").addEventListener("click", () => this.stop(new Cancelled()));
  }

  get isBusy(): boolean {
    return this.#pending.length > 0;
  }

  call<Name extends keyof Api>(name: Name, ...values: Parameters<Api[Name]>): Promise<ReturnType<Api[Name]>> {
    this.#worker ??= this.#listen(this.#start());
    this.#worker.postMessage({ name, values }, []);
    this.#timer ||= setTimeout(() => this.#setBusy(true), PROGRESS_DELAY);
    const call = Promise.withResolvers<unknown>();
    this.#pending.push(call);
    return call.promise as Promise<ReturnType<Api[Name]>>;
  }

  stop(reason: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const call of this.#pending.splice(0)) call.reject(reason);
    this.#clearProgress();
  }

  #listen(worker: Worker): Worker {
    worker.addEventListener("error", () => this.stop(new Error("The engine could not be loaded.")));
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      if ("fraction" in data) {
        this.#bar.value = data.fraction;
        if (!this.#bar.hidden) showMessage(`${data.stage[0].toUpperCase()}${data.stage.slice(1)}…`);
        return;
      }
      const call = this.#pending.shift();
      if (!this.isBusy) this.#clearProgress();
      if ("error" in data) call?.reject(new Error(data.error));
      else call?.resolve(data.value);
    });
    return worker;
  }

  #clearProgress(): void {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#bar.removeAttribute("value");
    if (!this.#bar.hidden) this.#setBusy(false);
  }

  #setBusy(isBusy: boolean): void {
    this.#bar.hidden = find("#cancel").hidden = !isBusy;
    showMessage(isBusy ? "Working…" : "");
  }
}
