// The live clock. Each frame is drawn from the time alone, so it is right after a sleep or a change of time zone.

import { type Bar, Clock, init } from "kuzure/clock";

import { clearCanvas, find, showError } from "../shared/page.ts";

const canvas = find<HTMLCanvasElement>("canvas");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const seed = Math.abs(Math.trunc(Number(new URLSearchParams(location.search).get("seed")))) || 0;
let clock: Clock | undefined;
let aspect = 0;

/** Bars light up as they meet, so that the present second stands out from the others. */
function paint(context: CanvasRenderingContext2D, { position, rotation, halfExtents, color, age }: Bar): void {
  const [[x, y], [width, height]] = [position, halfExtents];
  const glow = Math.exp(-((age / 0.42) ** 2));
  const levels = color.map((level) => level + (255 - level) * 0.4 * glow ** 4);
  context.save();
  context.translate(x, y);
  context.rotate(2 * Math.atan2(rotation[2], rotation[3]));
  context.fillStyle = `rgb(${levels.join(" ")} / ${0.16 + 0.84 * glow})`;
  context.beginPath();
  context.roundRect(-width, -height, 2 * width, 2 * height, 0.05);
  context.fill();
  context.restore();
}

function draw(): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const newAspect = Math.min(Math.max(width / height || 1, 0.41), 39);
  if (!clock || newAspect !== aspect) {
    clock?.free();
    [clock, aspect] = [new Clock(newAspect, seed), newAspect];
  }
  const now = new Date();
  const second = 3600 * now.getHours() + 60 * now.getMinutes() + now.getSeconds();
  // The digits of a second meet halfway through it, so that they are the brightest throughout.
  const bars = clock.bars(reducedMotion.matches ? second : second + now.getMilliseconds() / 1000 - 0.5);
  const [context, { left, right, top, bottom }] = [clearCanvas(canvas), clock.view];
  const scale = Math.max(width / (right - left), height / (top - bottom));
  context.transform(scale, 0, 0, -scale, width / 2, top * scale);
  bars.sort((a, b) => Math.abs(b.age) - Math.abs(a.age));
  for (const bar of bars) if (!reducedMotion.matches || bar.age === 0) paint(context, bar);
  canvas.ariaLabel = now.toTimeString().slice(0, 8);
  requestAnimationFrame(draw);
}

find("#full").hidden = !document.fullscreenEnabled;
find("#full").addEventListener("click", () => find("main").requestFullscreen().catch(showError));
init().then(draw).catch(showError);
