// The stacks, and a plot of their overlap.

import { freshCanvas } from "../shared/page.ts";

/** Half of a box's width and height, in metres. */
export const HALF = [1.5, 0.5];
/** The steps that the plot shows. */
export const KEPT = 360;

const INKS = ["#ff8a30", "#4aa3ff"];
const [FAINT, LINE, OVERLAP] = ["#a3aabb", "#343947", "#ff3d5a"];

export interface Stack {
  name: string;
  heights: number[];
  /** The deepest in each of the last steps, in metres. */
  overlaps: number[];
}

type Pen = CanvasRenderingContext2D;

function line(pen: Pen, ink: string, points: number[][]): void {
  pen.strokeStyle = ink;
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function drawStack(pen: Pen, { name, heights }: Stack, ink: string, [middle, floor, scale]: number[]): void {
  const [left, width] = [middle - HALF[0] * scale, 2 * HALF[0] * scale];
  pen.fillStyle = ink;
  pen.fillText(name, middle, floor + 24);
  pen.fillStyle = `${ink}b0`;
  for (const y of heights) pen.fillRect(left, floor - (y + HALF[1]) * scale, width, 2 * HALF[1] * scale - 1);
  pen.fillStyle = OVERLAP;
  heights.forEach((y, level) => {
    const top = (heights[level - 1] ?? -HALF[1]) + HALF[1];
    pen.fillRect(left, floor - top * scale, width, Math.max(top - y + HALF[1], 0) * scale);
  });
  line(pen, FAINT, [[left - 6, floor], [left + width + 6, floor]]);
  // Where its top would be without any overlap.
  line(pen, FAINT, [-6, width + 6].map((x) => [left + x, floor - 2 * HALF[1] * heights.length * scale]));
}

function drawPlot(pen: Pen, stacks: Stack[], slop: number, [left, top, right, floor]: number[]): void {
  // From 0.1 mm to 1 m.
  const level = (metres: number) => floor - (floor - top) * Math.min(Math.max(1 + Math.log10(metres) / 4, 0), 1);
  const across = (metres: number) => [left, right].map((x) => [x, level(metres)]);
  pen.fillStyle = FAINT;
  pen.fillText("overlap over 6 s", (left + right) / 2, floor + 24);
  pen.textAlign = "right";
  ["0.1 mm", "1 mm", "1 cm", "10 cm", "1 m"].forEach((label, power) => {
    line(pen, LINE, across(10 ** (power - 4)));
    pen.fillText(label, left - 6, level(10 ** (power - 4)) + 4);
  });
  pen.setLineDash([5, 5]);
  line(pen, FAINT, across(slop));
  pen.fillText("slop", right, level(slop) + 16);
  pen.setLineDash([]);
  pen.lineWidth = 2;
  stacks.forEach(({ overlaps }, index) => {
    line(pen, INKS[index], overlaps.map((depth, step) => [left + ((right - left) * step) / KEPT, level(depth)]));
  });
}

export function draw(canvas: HTMLCanvasElement, stacks: Stack[], slop: number): void {
  const [pen, width, height] = [freshCanvas(canvas), canvas.clientWidth, canvas.clientHeight];
  const [top, floor] = [0.06 * height + 6, height - 44];
  const scale = Math.min((floor - top) / (1.1 * stacks[0].heights.length), (0.17 * width) / (2 * HALF[0]));
  pen.font = "14px system-ui, sans-serif";
  pen.textAlign = "center";
  stacks.forEach((stack, index) => drawStack(pen, stack, INKS[index], [width * (0.12 + 0.21 * index), floor, scale]));
  drawPlot(pen, stacks, slop, [0.44 * width + 54, top, 0.97 * width, floor]);
}
