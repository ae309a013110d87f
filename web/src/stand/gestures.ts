// Tells a click on the building from a drag, a pinch and the second half of a double tap.

import { find } from "../shared/page.ts";

/** Pixels that the pointer may move before a click becomes a drag. */
const DRAG_THRESHOLD = 6;
/** Milliseconds and pixels within which a second tap belongs to the first. */
const [DOUBLE_TAP_MS, DOUBLE_TAP_DISTANCE] = [300, 24];

let lastTap: PointerEvent | undefined;
find("form").addEventListener("pointerdown", () => (lastTap = undefined));

const distance = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** Calls back with the point of each click or Enter, in fractions of the canvas. Call it before making a viewer. */
export function onAim(canvas: HTMLCanvasElement, use: (point: number[]) => void): void {
  let down: PointerEvent | undefined;
  const aim = [0.5, 0.5];
  const placeCrosshair = () => Object.assign(find("#aim").style, { left: `${100 * aim[0]}%`, top: `${100 * aim[1]}%` });

  canvas.addEventListener("dblclick", (event) => event.stopImmediatePropagation());
  canvas.addEventListener("pointerdown", (event) => (down = event.isPrimary && !event.button ? event : undefined));
  canvas.addEventListener("pointermove", (event) => {
    if (down && distance(event, down) > DRAG_THRESHOLD) down = undefined;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!down) return;
    const isSecond = lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS && distance(event, lastTap) < DOUBLE_TAP_DISTANCE;
    [down, lastTap] = [undefined, isSecond ? undefined : event];
    if (!isSecond) use([event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight]);
  });
  canvas.addEventListener("keydown", (event) => {
    const arrow = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].indexOf(event.key);
    if (arrow >= 0) aim[arrow >> 1] = Math.min(Math.max(aim[arrow >> 1] + (arrow % 2 ? 0.015 : -0.015), 0), 1);
    else if (event.key === "Enter" || event.key === " ") use(aim);
    else return;
    event.preventDefault();
    placeCrosshair();
  });
  placeCrosshair();
}
