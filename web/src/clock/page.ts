// The live clock. Each frame is drawn from the time alone, so a sleep or a change of clocks needs no care.

import { type Bar, Clock, init } from "kuzure/clock";

import { blame, find, freshCanvas } from "../shared/page.ts";

const canvas = find<HTMLCanvasElement>("canvas");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const seed = Math.abs(Math.trunc(Number(new URLSearchParams(location.search).get("seed")))) || 0;
let clock: Clock | undefined;
let aspect = 0;

/** Bars light up as they meet, so that the present second stands out from the others. */
function paint(pen: CanvasRenderingContext2D, { position, rotation, halfExtents, color, age }: Bar): void {
  const [[x, y], [width, height]] = [position, halfExtents];
  const glow = Math.exp(-((age / 0.42) ** 2));
  const levels = color.map((it) => it + (255 - it) * 0.4 * glow ** 4);
  pen.save();
  pen.translate(x, y);
  pen.rotate(2 * Math.atan2(rotation[2], rotation[3]));
  pen.fillStyle = `rgb(${levels.join(" ")} / ${0.16 + 0.84 * glow})`;
  pen.beginPath();
  pen.roundRect(-width, -height, 2 * width, 2 * height, 0.05);
  pen.fill();
  pen.restore();
}

function draw(): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const shape = Math.min(Math.max(width / height || 1, 0.41), 39);
  if (!clock || shape !== aspect) {
    clock?.free();
    [clock, aspect] = [new Clock(shape, seed), shape];
  }
  const now = new Date();
  const second = 3600 * now.getHours() + 60 * now.getMinutes() + now.getSeconds();
  // A time forms in the middle of its own second, so that it is the brightest for all of it.
  const bars = clock.bars(calm.matches ? second : second + now.getMilliseconds() / 1000 - 0.5);
  const [pen, { left, right, top, bottom }] = [freshCanvas(canvas), clock.view];
  const scale = Math.max(width / (right - left), height / (top - bottom));
  pen.transform(scale, 0, 0, -scale, width / 2, top * scale);
  bars.sort((a, b) => Math.abs(b.age) - Math.abs(a.age));
  for (const bar of bars) if (!calm.matches || bar.age === 0) paint(pen, bar);
  canvas.ariaLabel = now.toTimeString().slice(0, 8);
  requestAnimationFrame(draw);
}

find("#full").hidden = !document.fullscreenEnabled;
find("#full").addEventListener("click", () => find("main").requestFullscreen().catch(blame));
init().then(draw).catch(blame);
