import { find, onFile, saveFile, Settings, showError, showMessage } from "../shared/page.ts";
import { Cancelled, WorkerClient } from "../shared/worker-client.ts";
import { BUILDINGS } from "./buildings.ts";
import { type Cut, downloadName, type Plan, redo, type Source, undo, withAction } from "./plan.ts";
import { HEAT_RAMP } from "./scene.ts";
import { View } from "./view.ts";
import type { Api, Frame, Place, Ray } from "./worker.ts";

/** Milliseconds of a step, and of a round of the diffusion model. */
const [STEP_MS, EROSION_ROUND_MS] = [1000 / 60, 150];
/** The most weak places that are listed, and the fewest cells between two of them. */
const [MAX_PLACES, PLACE_SPACING] = [3, 3];

/** What is on the stage. It changes only when the worker has answered, so a cancel leaves it. */
interface Shown {
  plan: Plan;
  view: View;
  /** The lowest cell and the highest. */
  bounds: number[];
  blockCount: number;
  /** Whether the worker has lost its colours to a cancel or an error. */
  isStale?: boolean;
  /** Present once it has been let go. It goes on under the model that it began with. */
  fall?: { diffusion: boolean; isMoving: boolean };
}

const settings = new Settings();
const client = new WorkerClient<Api>(() => new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));
const [depth, list] = [find<HTMLInputElement>("#depth"), find<HTMLSelectElement>("[name=building]")];
const isDiffusion = () => settings.get("model") === "diffusion";
let current: Shown | undefined;
let upload: Source | undefined;
/** The entry of the list of buildings that is on the stage. */
let listed = list.value;
let fileCount = 0;
let queue = Promise.resolve();
let cancelCount = 0;

/** Tasks run one after another. A cancel drops those that wait. */
function enqueue(task: () => Promise<void>): Promise<void> {
  const before = cancelCount;
  queue = queue.then(() => (before === cancelCount ? task() : undefined)).catch((error) => {
    cancelCount += Number(error instanceof Cancelled);
    if (current) current.isStale = true;
    if (current?.fall) current.fall.isMoving = false;
    list.value = listed;
    find("#stage").ariaBusy = "false";
    showError(error);
  });
  return queue;
}

const act = (task: (shown: Shown) => Promise<unknown>) => enqueue(async () => void (current && (await task(current))));

const enable = (id: string, isEnabled: unknown) => (find<HTMLButtonElement>(id).disabled = !isEnabled);
const isNear = (a: Place, b: Place) => a.cell.every((at, axis) => Math.abs(at - b.cell[axis]) < PLACE_SPACING);

function setVerdict(headline: string, reason: string): void {
  [find("#verdict").textContent, find("#why").textContent] = [headline, reason];
}

function listPlaces(view: View, weakest: Place[]): void {
  const places: Place[] = [];
  for (const place of weakest) {
    if (places.length < MAX_PLACES && !places.some((other) => isNear(place, other))) places.push(place);
  }
  view.mark(places);
  find("#places").replaceChildren(...places.map(({ cell, utilisation, cause }, at) => {
    const percent = (100 * utilisation).toFixed(utilisation < 0.1 ? 1 : 0);
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${at + 1}. ${percent}% in ${cause} at ${cell}` });
    button.addEventListener("click", () => setCut(() => ({ ...view.facing(), layer: cell[view.facing().axis] })));
    return button;
  }));
}

function showControls({ plan, bounds, fall }: Shown): void {
  enable("#undo", fall || plan.actions.length);
  enable("#reset", fall || plan.actions.length);
  enable("#redo", plan.undone.length);
  enable("#depth", !fall);
  const { axis, layer, side } = (!fall && plan.cut) || { axis: 2, layer: bounds[5], side: 1 };
  depth.max = String(bounds[axis + 3] - bounds[axis]);
  depth.value = String(side > 0 ? bounds[axis + 3] - layer : layer - bounds[axis]);
  find("#stage").ariaBusy = String(Boolean(fall?.isMoving));
}

/** Stands a plan up. A repair that changes nothing is not recorded. */
async function show(plan: Plan, isRepair = false): Promise<void> {
  const { report, extent, bounds, summary, isMended, frame } = await client.call("show", plan, isDiffusion());
  const isNew = plan.file !== current?.plan.file;
  if (isNew) current?.view.dispose();
  const view = current && !isNew ? current.view : new View(extent, useTool);
  current = { plan: isRepair && !isMended && current ? current.plan : plan, view, bounds, blockCount: frame.standing };
  view.show(frame);
  if (isNew) view.color(settings.get("colors") === "stress");
  setVerdict(report.headline, `${report.blocks} block${report.blocks === 1 ? "" : "s"}. ${report.reason}`);
  listPlaces(view, report.weakest);
  showControls(current);
  showMessage(isNew || isRepair ? summary : "");
}

function setCut(cutOf: (shown: Shown) => Cut | undefined): void {
  act(async (shown) => {
    const plan = { ...shown.plan, cut: cutOf(shown) };
    if (shown.isStale) return show(plan);
    shown.view.show(await client.call("cut", plan.cut));
    shown.plan = plan;
    showControls(shown);
  });
}

function showFall(shown: Shown, fall: NonNullable<Shown["fall"]>, frame: Frame): void {
  const lost = shown.blockCount - frame.standing;
  const fate = fall.diffusion ? "crumbled" : "came down";
  fall.isMoving = frame.isMoving;
  shown.view.show(frame);
  if (lost) setVerdict("It gave way", `${lost} of ${shown.blockCount} solid blocks ${fate}. Undo stands it up again.`);
  else setVerdict(frame.isMoving ? "Letting go…" : "Nothing fell", `All ${shown.blockCount} solid blocks are in place.`);
  showControls(shown);
}

/** Runs in real time, or in slow motion where the steps take too long. */
async function run(falling: Shown, fall: NonNullable<Shown["fall"]>): Promise<void> {
  const isCurrent = () => current === falling;
  for (let lastStepTime = performance.now(); isCurrent() && fall.isMoving;) {
    const now = await new Promise(requestAnimationFrame);
    const steps = Math.floor((now - lastStepTime) / (fall.diffusion ? EROSION_ROUND_MS : STEP_MS));
    if (steps < 1) continue;
    lastStepTime = steps > 3 || fall.diffusion ? now : lastStepTime + steps * STEP_MS;
    await act(async () => isCurrent() && showFall(falling, fall, await client.call("advance", Math.min(steps, 3), fall.diffusion)));
  }
}

async function release(shown: Shown, ray?: Ray): Promise<void> {
  const fall = shown.fall?.isMoving ? shown.fall : { diffusion: isDiffusion(), isMoving: false };
  if (ray && fall.diffusion) return showMessage("The diffusion model has no impacts, so it cannot take the ball.");
  const [frame, wasMoving] = [await client.call("release", shown.plan, ray), fall.isMoving];
  shown.fall = fall;
  showMessage("");
  listPlaces(shown.view, []);
  showFall(shown, fall, frame);
  if (!wasMoving) void run(shown, fall);
}

function useTool(ray: Ray): void {
  const [tool, material] = [settings.get("tool"), settings.get("material")];
  act(async (shown) => {
    if (tool === "ball") return release(shown, ray);
    if (shown.fall) return show(shown.plan).then(() => showMessage("It is standing again, ready to edit."));
    const cell = await client.call("pick", shown.plan, ray, tool === "add");
    if (cell) await show(withAction(shown.plan, { cell, material: tool === "add" ? material : undefined }));
  });
}

function open(file: Source, entry: string): void {
  enqueue(async () => {
    await show({ file, actions: [], undone: [] });
    if (entry === "file") {
      upload = file;
      list.querySelector("[value=file]")?.remove();
      list.add(new Option(file.name, entry));
    }
    list.value = listed = entry;
  });
}

function openListed(): void {
  const [name, building] = [list.value, BUILDINGS[list.value]?.()];
  const bytes = building && new TextEncoder().encode(JSON.stringify(building));
  open(name === "file" && upload ? upload : { id: fileCount++, name, bytes }, name);
}

const buttons: Record<string, (shown: Shown) => Promise<unknown>> = {
  release: (shown) => release(shown),
  repair: ({ plan }) => show(withAction(plan, "repair"), true),
  undo: ({ plan, fall }) => show(fall ? plan : undo(plan)),
  redo: ({ plan }) => show(redo(plan)),
  reset: ({ plan }) => show({ ...undo(plan, Infinity), cut: undefined }),
  async download({ plan }) {
    const name = downloadName(plan.file);
    const { bytes, losses } = await client.call("encode", plan, name);
    saveFile(name, bytes);
    showMessage(losses.map((loss) => `${loss}.`).join(" "));
  },
};
for (const [id, task] of Object.entries(buttons)) find(`#${id}`).addEventListener("click", () => act(task));

depth.addEventListener("input", () => {
  const count = depth.valueAsNumber;
  setCut(({ plan, view, bounds }) => {
    const { axis, side } = plan.cut ?? view.facing();
    const removed = Math.min(count, bounds[axis + 3] - bounds[axis]);
    return removed ? { axis, side, layer: side > 0 ? bounds[axis + 3] - removed : bounds[axis] + removed } : undefined;
  });
});
settings.form.addEventListener("change", ({ target }) => {
  const { name } = target as HTMLInputElement;
  if (name === "building") openListed();
  if (name === "colors") current?.view.color(settings.get("colors") === "stress");
  if (name === "model") act(async ({ plan, fall }) => fall?.isMoving || show(plan));
});
addEventListener("keydown", ({ ctrlKey, metaKey, shiftKey, key }) => {
  const action = { z: shiftKey ? "#redo" : "#undo", y: "#redo" }[key.toLowerCase()];
  if (action && (ctrlKey || metaKey)) find(action).click();
});
onFile((file) => open({ ...file, id: fileCount++ }, "file"));
find("#legend i").style.background = `linear-gradient(90deg, ${HEAT_RAMP.map((levels) => `rgb(${levels})`)})`;
openListed();
