import { blame, find, onFile, Settings, tell, type Upload } from "../shared/page.ts";
import { Cancelled, Remote } from "../shared/remote.ts";
import { POSE, Viewer } from "../shared/viewer.ts";
import { BUILDINGS } from "./buildings.ts";
import { bodiesOf, RAMP, stageFor } from "./scene.ts";
import type { Api, Frame, Report } from "./worker.ts";

/** Pixels that a click may wander before it is a drag. */
const WANDER = 6;
/** Milliseconds of a step, and of a round of the diffusion model. */
const [STEP, ROUND] = [1000 / 60, 150];

const settings = new Settings();
const remote = new Remote<Api>(() => new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));
const undo = find<HTMLButtonElement>("#undo");
let viewer: Viewer | undefined;
let edge = 1;
let parts: Float32Array = new Float32Array();
let last: Frame | undefined;
let isRunning = false;
/** Where the keyboard aims, in shares of the canvas. */
const aim = [0.5, 0.5];

function describe({ stands, maxUtilisation, floatingCount, overloadedCount, blocks, pieces }: Report): void {
  const peak = maxUtilisation === null ? "Its forces could not be found." : `The most loaded is at ${Math.round(100 * maxUtilisation)}%.`;
  const faults = [`${overloadedCount} overloaded`, `${floatingCount} floating`, `${pieces} fallen piece${pieces === 1 ? "" : "s"}`];
  const counts = [`${blocks} blocks`, ...faults.filter((fault) => !fault.startsWith("0"))];
  find("#verdict").textContent = pieces ? "It gave way" : stands ? "It stands" : "It is overloaded";
  find("#why").textContent = `${counts.join(", ")}. ${peak}`;
}

function dress(): void {
  if (!last) return;
  viewer?.setBodies(bodiesOf(parts, last.poses.length / POSE, edge, settings.get("colors") === "stress"));
  viewer?.setPoses(last.poses);
}

function show(frame: Frame | undefined): void {
  if (!frame) return;
  [last, parts, undo.disabled] = [frame, frame.parts ?? parts, !frame.undoable];
  if (frame.parts) dress();
  else viewer?.setPoses(frame.poses);
  if (frame.report) describe(frame.report);
  find("#stage").ariaBusy = String(frame.moves);
  if (frame.moves && !isRunning) run().catch(fail);
}

/** Keeps up with the clock, or slows down where the steps cannot. */
async function run(): Promise<void> {
  isRunning = true;
  try {
    for (let due = performance.now(); last?.moves;) {
      const now = await new Promise(requestAnimationFrame);
      const steps = Math.floor((now - due) / (settings.get("model") === "frame" ? STEP : ROUND));
      if (steps < 1 || remote.isBusy || !last?.moves) continue;
      due = steps > 3 || settings.get("model") !== "frame" ? now : due + steps * STEP;
      show(await remote.call("advance", Math.min(steps, 3)));
    }
  } finally {
    isRunning = false;
  }
}

function fail(error: unknown): void {
  // The worker has gone, and the building with it.
  if (error instanceof Cancelled) last = undefined;
  blame(error instanceof Cancelled ? "Cancelled. Choose a building to go on." : error);
}

function act(call: () => Promise<Frame | undefined>): void {
  if (last) call().then(show).catch(fail);
}

function use([x, y]: number[]): void {
  const tool = settings.get("tool") === "add" ? settings.get("material") : settings.get("tool");
  if (tool === "ball" && settings.get("model") !== "frame") return tell("The diffusion model knows no blows.");
  tell("");
  const ray = viewer?.rayAt(x, y);
  if (ray) act(() => remote.call("use", tool, ray));
}

function listen(canvas: HTMLCanvasElement): void {
  let down: PointerEvent | undefined;
  canvas.addEventListener("pointerdown", (event) => (down = event.isPrimary && !event.button ? event : undefined));
  canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
    if (!down || Math.hypot(offsetX - down.offsetX, offsetY - down.offsetY) > WANDER) return;
    use([offsetX / canvas.clientWidth, offsetY / canvas.clientHeight]);
  });
  canvas.addEventListener("keydown", (event) => {
    const arrow = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].indexOf(event.key);
    if (arrow >= 0) aim[arrow >> 1] = Math.min(Math.max(aim[arrow >> 1] + (arrow % 2 ? 0.015 : -0.015), 0), 1);
    else if (event.key === "Enter" || event.key === " ") use(aim);
    else return;
    event.preventDefault();
    placeAim();
  });
}

function placeAim(): void {
  Object.assign(find("#aim").style, { left: `${100 * aim[0]}%`, top: `${100 * aim[1]}%` });
}

async function open({ name, bytes }: Partial<Upload> & { name: string }): Promise<void> {
  tell("");
  const extent = await remote.call("open", name, bytes);
  last = undefined;
  // A viewer cannot give its canvas to another.
  const canvas = find("canvas").cloneNode() as HTMLCanvasElement;
  viewer?.dispose();
  find("canvas").replaceWith(canvas);
  [viewer, edge] = [new Viewer(canvas, stageFor(extent)), extent[3]];
  listen(canvas);
  show(await remote.call("look", settings.get("model")));
}

function openBuiltIn(): void {
  const [name, building] = [settings.get("building"), BUILDINGS[settings.get("building")]?.()];
  open({ name, bytes: building && new TextEncoder().encode(JSON.stringify(building)) }).catch(fail);
}

settings.form.addEventListener("change", ({ target }) => {
  const { name } = target as HTMLInputElement;
  if (name === "building") openBuiltIn();
  if (name === "colors") dress();
  if (name === "model") act(() => remote.call("look", settings.get("model")));
});
find("#release").addEventListener("click", () => act(() => remote.call("release")));
undo.addEventListener("click", () => act(() => remote.call("undo")));
addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "z" && undo.click());
onFile((file) => open(file).catch(fail));
find("#legend i").style.background = `linear-gradient(90deg, ${RAMP.map((levels) => `rgb(${levels})`)})`;
placeAim();
openBuiltIn();
