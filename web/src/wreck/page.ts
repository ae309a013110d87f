// A first-person game of destruction. It uses only what the npm package exports.

import { init } from "kuzure";

import { find, onFile, Settings, showError, showMessage, type Upload } from "../shared/page.ts";
import { Controls } from "./controls.ts";
import { DT, Game, type Tool } from "./game.ts";
import { SITES, type Site } from "./sites.ts";
import { View } from "./view.ts";

/** A machine that cannot keep up plays more slowly. */
const MAX_STEPS_PER_FRAME = 4;
/** About three seconds of play. */
const REWIND_STEPS = 54;

const settings = new Settings();
const canvas = find<HTMLCanvasElement>("canvas");
const field = (name: string) => settings.form.elements.namedItem(name) as HTMLInputElement;
const controls = new Controls(canvas, (tool) => (field("tool").value = tool));
let upload: Upload | undefined;
let game: Game | undefined;

function chosenSite(): Site {
  const builtIn = SITES[settings.get("building")];
  if (!builtIn && upload) return { building: upload.bytes, voxelSize: Number(settings.get("size")) };
  field("building").value = builtIn ? settings.get("building") : "house";
  return (builtIn ?? (SITES.house as () => Site))();
}

/** Starts again. If the building cannot be read, the last game goes on. */
function begin(view: View): void {
  try {
    const site = chosenSite();
    const next = new Game(site);
    game?.free();
    game = next;
    view.begin(game, site.voxelSize);
    find("#scale").hidden = settings.get("building") !== "own";
    showMessage("");
  } catch (error) {
    showError(error);
  }
}

function showFigures({ debris, player }: Game, stepMs: number): void {
  find("#standing").textContent = debris.structure.size.toLocaleString("en");
  find("#pieces").textContent = String(debris.bodies().length);
  find("#cost").textContent = `${stepMs.toFixed(1)} ms`;
  find("#place").textContent = player.position.map((part) => part.toFixed(1)).join(", ");
}

function play(view: View): void {
  let [last, lag, stepMs] = [performance.now(), DT, 0];
  const frame = (now: number) => {
    lag = Math.min(lag + Math.max(now - last, 0) / 1000, MAX_STEPS_PER_FRAME * DT);
    last = now;
    requestAnimationFrame(frame);
    if (!game) return;
    try {
      controls.turn(game.gaze);
      for (; lag >= DT; lag -= DT) {
        const began = performance.now();
        const update = game.step(controls.read(settings.get("tool") as Tool));
        stepMs += (performance.now() - began - stepMs) / 20;
        if (update) view.follow(game, update);
      }
      view.draw(game, lag / DT, settings.get("show") === "colliders");
      showFigures(game, stepMs);
    } catch (error) {
      game = undefined;
      showError(error);
    }
  };
  requestAnimationFrame(frame);
}

async function start(): Promise<void> {
  const view = new View(canvas);
  await init();
  find("#reset").addEventListener("click", () => begin(view));
  find("#rewind").addEventListener("click", () => controls.rewind(REWIND_STEPS));
  for (const name of ["building", "size"]) field(name).addEventListener("change", () => begin(view));
  onFile((file) => {
    upload = file;
    Object.assign(find("[value=own]"), { hidden: false, selected: true });
    field("size").value = /\.vox$/i.test(file.name) ? "0.25" : "1";
    begin(view);
  });
  begin(view);
  play(view);
  canvas.focus();
}

start().catch(showError);
