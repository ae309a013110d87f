// Two stacks side by side, one under the classic solver and one under the default.

import { init, type Scene, World } from "kuzure";

import { find, Settings, showError } from "../shared/page.ts";
import { draw, HALF_EXTENTS, PLOT_STEPS, type Stack } from "./picture.ts";

const STEP_MS = 1000 / 60;

const settings = new Settings();
const value = (name: string) => Number(settings.get(name));
let stacks: (Stack & { world: World })[] = [];
let nextStepTime = 0;

function restart(): void {
  for (const output of document.querySelectorAll("output")) {
    output.value = (output.nextElementSibling as HTMLInputElement).value;
  }
  const bodies = Array.from({ length: value("boxes") }, (_, level) => ({
    shape: { type: "box", half_extents: [HALF_EXTENTS[0], HALF_EXTENTS[1], HALF_EXTENTS[0]] } as const,
    position: [0, 0.6 + 1.1 * level, 0] as const,
    mass: 1,
    lock_rotation: true,
  }));
  const classic = { iterations: value("iterations"), slop: value("slop") / 1000, percent: value("percent") / 100 };
  const solvers: [string, Scene["solver"]][] = [["classic", { type: "classic", ...classic }], ["default", undefined]];
  for (const { world } of stacks) world.free();
  stacks = solvers.map(([name, solver]) => ({ name, heights: [], overlaps: [], world: new World({ bodies, solver, sleep: false }) }));
  step();
}

function step(): void {
  for (const stack of stacks) {
    stack.world.step();
    const heights = (stack.heights = Array.from(stack.world.poses()).filter((_, at) => at % 7 === 1));
    const depths = heights.map((y, level) => (heights[level - 1] ?? -HALF_EXTENTS[1]) + 2 * HALF_EXTENTS[1] - y);
    stack.overlaps = [...stack.overlaps.slice(1 - PLOT_STEPS), Math.max(0, ...depths)];
    find(`#${stack.name}`).textContent = `${(1000 * Math.max(0, ...depths)).toFixed(1)} mm`;
  }
}

function tick(now: number): void {
  // Catch up by at most 10 steps, so that a tab that was hidden resumes where it stopped.
  for (nextStepTime = Math.max(nextStepTime, now - 10 * STEP_MS); nextStepTime < now; nextStepTime += STEP_MS) step();
  draw(find<HTMLCanvasElement>("canvas"), stacks, value("slop") / 1000);
  requestAnimationFrame(tick);
}

async function start(): Promise<void> {
  await init();
  settings.form.addEventListener("input", restart);
  settings.form.addEventListener("submit", restart);
  restart();
  requestAnimationFrame(tick);
}

start().catch(showError);
