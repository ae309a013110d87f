// The live clock. Each frame is drawn from the time alone, so it is right after a sleep or a change of time zone.

import { Clock, init, type Quad } from "kuzure/clock";

import { clearCanvas, find, showError } from "../shared/page.ts";

const canvas = find<HTMLCanvasElement>("canvas");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const query = new URLSearchParams(location.search);
const seed = Math.abs(Math.trunc(Number(query.get("seed")))) || 0;
const style = query.get("style") === "toss" ? "toss" : "floor";
let clock: Clock | undefined;
let aspect = 0;

function paint(context: CanvasRenderingContext2D, { corners, color, opacity }: Quad): void {
  context.fillStyle = `rgb(${color.join(" ")} / ${opacity})`;
  context.beginPath();
  for (const [x, y] of corners) context.lineTo(x, y);
  context.fill();
}

function draw(): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const newAspect = Math.min(Math.max(width / height || 1, 0.41), 39);
  if (!clock || newAspect !== aspect) {
    clock?.free();
    [clock, aspect] = [new Clock(newAspect, seed, { style }), newAspect];
  }
  const now = new Date();
  const second = 3600 * now.getHours() + 60 * now.getMinutes() + now.getSeconds();
  // The digits of a second meet halfway through it, so that they are the brightest throughout.
  const picture = clock.picture(reducedMotion.matches ? second : second + now.getMilliseconds() / 1000 - 0.5);
  const context = clearCanvas(canvas);
  context.scale(width, height);
  for (const quad of picture) paint(context, quad);
  canvas.ariaLabel = now.toTimeString().slice(0, 8);
  requestAnimationFrame(draw);
}

find("#full").hidden = !document.fullscreenEnabled;
find("#full").addEventListener("click", () => find("main").requestFullscreen().catch(showError));
init().then(draw).catch(showError);
