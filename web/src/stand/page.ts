import { find, onFile, Settings, showError, showMessage, type Upload } from "../shared/page.ts";
import { Cancelled, WorkerClient } from "../shared/worker-client.ts";
import { POSE, Viewer } from "../shared/viewer.ts";
import { BUILDINGS } from "./buildings.ts";
import { bodiesOf, HEAT_RAMP, stageFor } from "./scene.ts";
import type { Api, Frame, Report } from "./worker.ts";

/** Pixels that the pointer may move before a click becomes a drag. */
const DRAG_THRESHOLD = 6;
/** Milliseconds of a step, and of a round of the diffusion model. */
const [STEP_MS, EROSION_ROUND_MS] = [1000 / 60, 150];

const settings = new Settings();
const client = new WorkerClient<Api>(() => new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));
const undo = find<HTMLButtonElement>("#undo");
let viewer: Viewer | undefined;
let voxelSize = 1;
let parts: Float32Array = new Float32Array();
let lastFrame: Frame | undefined;
let isRunning = false;
/** Where the keyboard aims, as fractions of the canvas. */
const aim = [0.5, 0.5];

function showReport({ stands, maxUtilisation, floatingCount, overloadedCount, blocks, pieces }: Report): void {
  const peak = maxUtilisation === null ? "Its forces could not be found." : `The most loaded is at ${Math.round(100 * maxUtilisation)}%.`;
  const problems = [`${overloadedCount} overloaded`, `${floatingCount} floating`, `${pieces} fallen piece${pieces === 1 ? "" : "s"}`];
  const counts = [`${blocks} blocks`, ...problems.filter((problem) => !problem.startsWith("0"))];
  find("#verdict").textContent = pieces ? "It gave way" : stands ? "It stands" : "It is overloaded";
  find("#why").textContent = `${counts.join(", ")}. ${peak}`;
}

function rebuildBodies(): void {
  if (!lastFrame) return;
  viewer?.setBodies(bodiesOf(parts, lastFrame.poses.length / POSE, voxelSize, settings.get("colors") === "stress"));
  viewer?.setPoses(lastFrame.poses);
}

function showFrame(frame: Frame | undefined): void {
  if (!frame) return;
  [lastFrame, parts, undo.disabled] = [frame, frame.parts ?? parts, !frame.canUndo];
  if (frame.parts) rebuildBodies();
  else viewer?.setPoses(frame.poses);
  if (frame.report) showReport(frame.report);
  find("#stage").ariaBusy = String(frame.isMoving);
  if (frame.isMoving && !isRunning) run().catch(fail);
}

/** Runs in real time, or in slow motion where the steps take too long. */
async function run(): Promise<void> {
  isRunning = true;
  try {
    for (let lastStepTime = performance.now(); lastFrame?.isMoving;) {
      const now = await new Promise(requestAnimationFrame);
      const steps = Math.floor((now - lastStepTime) / (settings.get("model") === "frame" ? STEP_MS : EROSION_ROUND_MS));
      if (steps < 1 || client.isBusy || !lastFrame?.isMoving) continue;
      lastStepTime = steps > 3 || settings.get("model") !== "frame" ? now : lastStepTime + steps * STEP_MS;
      showFrame(await client.call("advance", Math.min(steps, 3)));
    }
  } finally {
    isRunning = false;
  }
}

function fail(error: unknown): void {
  // Cancelling terminates the worker, which held the building.
  if (error instanceof Cancelled) lastFrame = undefined;
  showError(error instanceof Cancelled ? "Cancelled. Choose a building to go on." : error);
}

function request(call: () => Promise<Frame | undefined>): void {
  if (lastFrame) call().then(showFrame).catch(fail);
}

function useTool([x, y]: number[]): void {
  const tool = settings.get("tool") === "add" ? settings.get("material") : settings.get("tool");
  if (tool === "ball" && settings.get("model") !== "frame") return showMessage("The diffusion model has no impacts, so it cannot take the ball.");
  showMessage("");
  const ray = viewer?.rayAt(x, y);
  if (ray) request(() => client.call("useTool", tool, ray));
}

function listen(canvas: HTMLCanvasElement): void {
  let down: PointerEvent | undefined;
  canvas.addEventListener("pointerdown", (event) => (down = event.isPrimary && !event.button ? event : undefined));
  canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
    if (!down || Math.hypot(offsetX - down.offsetX, offsetY - down.offsetY) > DRAG_THRESHOLD) return;
    useTool([offsetX / canvas.clientWidth, offsetY / canvas.clientHeight]);
  });
  canvas.addEventListener("keydown", (event) => {
    const arrow = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].indexOf(event.key);
    if (arrow >= 0) aim[arrow >> 1] = Math.min(Math.max(aim[arrow >> 1] + (arrow % 2 ? 0.015 : -0.015), 0), 1);
    else if (event.key === "Enter" || event.key === " ") useTool(aim);
    else return;
    event.preventDefault();
    placeCrosshair();
  });
}

function placeCrosshair(): void {
  Object.assign(find("#aim").style, { left: `${100 * aim[0]}%`, top: `${100 * aim[1]}%` });
}

async function open({ name, bytes }: Partial<Upload> & { name: string }): Promise<void> {
  showMessage("");
  const extent = await client.call("open", name, bytes);
  lastFrame = undefined;
  // A viewer cannot give its canvas to another.
  const canvas = find("canvas").cloneNode() as HTMLCanvasElement;
  viewer?.dispose();
  find("canvas").replaceWith(canvas);
  [viewer, voxelSize] = [new Viewer(canvas, stageFor(extent)), extent[3]];
  listen(canvas);
  showFrame(await client.call("selectModel", settings.get("model")));
}

function openBuiltIn(): void {
  const [name, building] = [settings.get("building"), BUILDINGS[settings.get("building")]?.()];
  open({ name, bytes: building && new TextEncoder().encode(JSON.stringify(building)) }).catch(fail);
}

settings.form.addEventListener("change", ({ target }) => {
  const { name } = target as HTMLInputElement;
  if (name === "building") openBuiltIn();
  if (name === "colors") rebuildBodies();
  if (name === "model") request(() => client.call("selectModel", settings.get("model")));
});
find("#release").addEventListener("click", () => request(() => client.call("release")));
undo.addEventListener("click", () => request(() => client.call("undo")));
addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "z" && undo.click());
onFile((file) => open(file).catch(fail));
find("#legend i").style.background = `linear-gradient(90deg, ${HEAT_RAMP.map((levels) => `rgb(${levels})`)})`;
placeCrosshair();
openBuiltIn();
