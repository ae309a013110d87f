// Turns the mouse, the keys and fingers into the player's intent.

import type { Euler } from "three";

import { find } from "../shared/page.ts";
import { DT, type Intent, type Tool } from "./game.ts";

const RADIANS_PER_PIXEL = { mouse: 0.0025, touch: 0.007 };
const RADIANS_PER_SECOND = 1.8;
/** How far a finger moves to walk at full speed, in pixels. */
const STICK_REACH = 36;
const TOOLS: Record<string, Tool | undefined> = { Digit1: "dig", Digit2: "shoot", Digit3: "blast" };
const KEYS = /^(Key[WASDR]|Arrow.*|Space|Enter)$/;

export class Controls {
  /** The keys that are down. A button of the mouse or the page stands in for its key. */
  #held = new Set<string>();
  /** Those that went down since the last step, so that a short press is not lost. */
  #pressed = new Set<string>();
  #stick: [number, number] = [0, 0];
  #turn: [number, number] = [0, 0];
  #rewindSteps = 0;

  constructor(canvas: HTMLCanvasElement, onTool: (tool: Tool) => void) {
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const tool = TOOLS[event.code];
      if (tool) onTool(tool);
      if (!KEYS.test(event.code)) return;
      event.preventDefault();
      this.#press(event.code);
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    canvas.addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "mouse") this.#followFinger(canvas, event);
      else if (event.button === 0 && document.pointerLockElement === canvas) this.#press("Enter");
      else if (event.button === 0) canvas.requestPointerLock()?.catch(() => this.#followFinger(canvas, event));
    });
    canvas.addEventListener("mouseup", () => this.#held.delete("Enter"));
    canvas.addEventListener("mousemove", (event) => {
      if (document.pointerLockElement === canvas) this.#look(event.movementX, event.movementY, RADIANS_PER_PIXEL.mouse);
    });
    for (const [selector, key] of [["#use", "Enter"], ["#jump", "Space"]]) {
      find(selector).addEventListener("pointerdown", (event) => {
        event.preventDefault();
        this.#press(key);
      });
      find(selector).addEventListener("lostpointercapture", () => this.#held.delete(key));
      find(selector).addEventListener("pointerup", () => this.#held.delete(key));
      find(selector).addEventListener("click", (event) => event.detail === 0 && this.#pressed.add(key));
    }
  }

  /** Rewinds for some steps, as if the key were held. */
  rewind(steps: number): void {
    this.#rewindSteps += steps;
  }

  #press(key: string): void {
    this.#held.add(key);
    this.#pressed.add(key);
  }

  #look(right: number, down: number, radians: number): void {
    this.#turn = [this.#turn[0] + right * radians, this.#turn[1] + down * radians];
  }

  /** A finger that starts on the left walks, and one on the right looks. */
  #followFinger(canvas: HTMLCanvasElement, start: PointerEvent): void {
    const walks = start.pointerType !== "mouse" && start.offsetX < canvas.clientWidth / 2;
    const lifted = new AbortController();
    let last = start;
    const follow = (event: PointerEvent) => {
      if (event.pointerId !== start.pointerId) return;
      const from = walks ? start : last;
      const [right, down] = [event.clientX - from.clientX, event.clientY - from.clientY];
      const isDown = event.type === "pointermove" && event.buttons > 0;
      if (walks) this.#stick = isDown ? [right / STICK_REACH, down / STICK_REACH] : [0, 0];
      else if (isDown) this.#look(right, down, RADIANS_PER_PIXEL.touch);
      if (!isDown) lifted.abort();
      last = event;
    };
    for (const type of ["pointermove", "pointerup", "pointercancel"] as const) addEventListener(type, follow, lifted);
  }

  /** Turns the gaze as far as the mouse or a finger has moved. */
  turn(gaze: Euler): void {
    gaze.y -= this.#turn[0];
    gaze.x = Math.min(Math.max(gaze.x - this.#turn[1], -1.5), 1.5);
    this.#turn = [0, 0];
  }

  /** The intent for one step. */
  read(tool: Tool): Intent {
    const isDown = (key: string) => this.#held.has(key) || this.#pressed.has(key);
    const axis = (less: string, more: string) => Number(isDown(more)) - Number(isDown(less));
    this.#look(axis("ArrowLeft", "ArrowRight"), axis("ArrowUp", "ArrowDown"), RADIANS_PER_SECOND * DT);
    const intent: Intent = {
      walk: [this.#stick[0] + axis("KeyA", "KeyD"), this.#stick[1] + axis("KeyW", "KeyS")],
      jumps: isDown("Space"),
      uses: isDown("Enter") ? tool : undefined,
      rewinds: isDown("KeyR") || this.#rewindSteps > 0,
    };
    this.#rewindSteps = Math.max(this.#rewindSteps - 1, 0);
    this.#pressed.clear();
    return intent;
  }
}
