// The stacks, and a plot of their overlap.

import { clearCanvas } from "../shared/page.ts";

/** Half of a box's width and height, in metres. */
export const HALF_EXTENTS = [1.5, 0.5];
/** The steps that the plot shows. */
export const PLOT_STEPS = 360;

const COLORS = ["#ff8a30", "#4aa3ff"];
const [FAINT, LINE, OVERLAP] = ["#a3aabb", "#343947", "#ff3d5a"];

export interface Stack {
  name: string;
  heights: number[];
  /** The deepest overlap in each of the last steps, in metres. */
  overlaps: number[];
}

type Context = CanvasRenderingContext2D;

function line(context: Context, color: string, points: number[][]): void {
  context.strokeStyle = color;
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

function drawStack(context: Context, { name, heights }: Stack, color: string, [middle, floor, scale]: number[]): void {
  const [left, width] = [middle - HALF_EXTENTS[0] * scale, 2 * HALF_EXTENTS[0] * scale];
  context.fillStyle = `${color}b0`;
  for (const y of heights) {
    context.fillRect(left, floor - (y + HALF_EXTENTS[1]) * scale, width, 2 * HALF_EXTENTS[1] * scale - 1);
  }
  context.fillStyle = OVERLAP;
  heights.forEach((y, level) => {
    const top = (heights[level - 1] ?? -HALF_EXTENTS[1]) + HALF_EXTENTS[1];
    context.fillRect(left, floor - top * scale, width, Math.max(top - y + HALF_EXTENTS[1], 0) * scale);
  });
  line(context, FAINT, [[left - 6, floor], [left + width + 6, floor]]);
  // Where the stack's top would be without any overlap.
  line(context, FAINT, [-6, width + 6].map((x) => [left + x, floor - 2 * HALF_EXTENTS[1] * heights.length * scale]));
  // A stack can sink through the floor, so its name goes on last.
  context.clearRect(left - 6, floor + 8, width + 12, context.canvas.height);
  context.fillStyle = color;
  context.fillText(name, middle, floor + 24);
}

function drawPlot(context: Context, stacks: Stack[], slop: number, [left, top, right, floor]: number[]): void {
  // From 0.1 mm to 1 m.
  const level = (metres: number) => floor - (floor - top) * Math.min(Math.max(1 + Math.log10(metres) / 4, 0), 1);
  const across = (metres: number) => [left, right].map((x) => [x, level(metres)]);
  context.fillStyle = FAINT;
  context.fillText("overlap over 6 s", (left + right) / 2, floor + 24);
  context.textAlign = "right";
  ["0.1 mm", "1 mm", "1 cm", "10 cm", "1 m"].forEach((label, power) => {
    line(context, LINE, across(10 ** (power - 4)));
    context.fillText(label, left - 6, level(10 ** (power - 4)) + 4);
  });
  context.setLineDash([5, 5]);
  line(context, FAINT, across(slop));
  context.fillText("slop", right, level(slop) + 16);
  context.setLineDash([]);
  context.lineWidth = 2;
  stacks.forEach(({ overlaps }, index) => {
    line(context, COLORS[index], overlaps.map((depth, step) => [left + ((right - left) * step) / PLOT_STEPS, level(depth)]));
  });
}

export function draw(canvas: HTMLCanvasElement, stacks: Stack[], slop: number): void {
  const [context, width, height] = [clearCanvas(canvas), canvas.clientWidth, canvas.clientHeight];
  const [top, floor] = [0.06 * height + 6, height - 44];
  const scale = Math.min((floor - top) / (1.1 * stacks[0].heights.length), (0.17 * width) / (2 * HALF_EXTENTS[0]));
  context.font = "14px system-ui, sans-serif";
  context.textAlign = "center";
  stacks.forEach((stack, index) => drawStack(context, stack, COLORS[index], [width * (0.12 + 0.21 * index), floor, scale]));
  drawPlot(context, stacks, slop, [0.44 * width + 54, top, 0.97 * width, floor]);
}
