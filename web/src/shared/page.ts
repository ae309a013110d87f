// What the pages share: elements, messages, URL parameters and dropped files.

/** The largest file that a page accepts, in bytes. */
const MAX_FILE_BYTES = 64 << 20;

export function find<T extends Element = HTMLElement>(selector: string): T {
  const element = document.querySelector<T>(selector);
  if (!element) throw new Error(`The page lacks ${selector}.`);
  return element;
}

/** Shows a message as text. An empty one clears it. */
export function showMessage(text: string, isError = false): void {
  find("#message").textContent = text;
  find("#message").classList.toggle("error", isError);
}

export function showError(error: unknown): void {
  showMessage(error instanceof Error ? error.message : String(error), true);
}

/** A form whose values are kept in the URL's query, so that a link restores them. */
export class Settings {
  readonly form = find<HTMLFormElement>("form");
  #defaults = new FormData(this.form);

  /** With `isLive`, every change goes into the URL at once. */
  constructor({ isLive = true } = {}) {
    for (const [name, value] of new URLSearchParams(location.search)) {
      if (!this.#defaults.has(name)) continue;
      const field = this.form.elements.namedItem(name) as HTMLInputElement;
      field.value = value;
      if (field.value === "" && field instanceof HTMLSelectElement) field.selectedIndex = 0;
    }
    if (isLive) this.form.addEventListener("change", () => this.save());
    this.form.addEventListener("submit", (event) => event.preventDefault());
  }

  get(name: string): string {
    return (this.form.elements.namedItem(name) as HTMLInputElement).value;
  }

  /** `undefined` for an empty field. */
  number(name: string): number | undefined {
    return this.get(name) === "" ? undefined : Number(this.get(name));
  }

  /** The values that differ from the defaults. */
  query(): string {
    const changed = [...this.#defaults].filter(([name, initial]) => this.get(name) !== initial);
    return new URLSearchParams(changed.map(([name]) => [name, this.get(name)])).toString();
  }

  save(query = this.query()): void {
    const url = new URL(location.href);
    url.search = query;
    history.replaceState(null, "", url);
  }
}

export interface Upload {
  name: string;
  bytes: Uint8Array;
}

/** Calls back with each file that is chosen, or dropped anywhere on the page. */
export function onFile(callback: (file: Upload) => void): void {
  const input = find<HTMLInputElement>("[type=file]");
  const read = async (file?: File) => {
    if (!file) return;
    if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over 64 MB; use the kuzure command.`);
    callback({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
    input.value = "";
  };
  input.addEventListener("change", () => read(input.files?.[0]).catch(showError));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    read(event.dataTransfer?.files[0]).catch(showError);
  });
}

/** Hands a file to the browser to save. */
export function saveFile(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as BlobPart]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Clears a canvas at the screen's resolution, for drawing in CSS pixels. */
export function clearCanvas(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.reset();
  context.scale(ratio, ratio);
  return context;
}
