// The timeline and its controls.

/** @import { Clip } from "./clip.js" */
import { clamp } from "./vectors.js";
import { dispatchKey, Viewer } from "./viewer.js";

const CONTROLS = `
<style>
  :host { display: block; position: relative; height: 100%; font: 13px system-ui, sans-serif; }
  canvas { display: block; width: 100%; height: 100%; cursor: grab; outline: none; }
  canvas:active { cursor: grabbing; }
  nav { position: absolute; inset: auto 12px 16px; max-width: 620px; margin: auto; display: flex;
    align-items: center; gap: 8px; padding: 4px 8px; border-radius: 24px; color: #f2f3f6;
    background: #23252dd9; font-variant-numeric: tabular-nums; white-space: nowrap; }
  button { flex: none; width: 40px; height: 40px; padding: 0; border: 0; border-radius: 20px;
    background: none; color: inherit; font: inherit; cursor: pointer; }
  button:hover { background: #fff2; }
  svg { width: 20px; fill: currentColor; vertical-align: middle; }
  input { flex: 1; min-width: 0; height: 40px; margin: 0; accent-color: #e6786e; cursor: pointer; }
  p { position: absolute; inset: 12px 16px auto; margin: 0; color: #5b6070; pointer-events: none; }
  @media (pointer: coarse), (max-width: 640px) { span { display: none; } }
</style>
<canvas role="img" aria-label="The simulation. W, A, S and D orbit; plus and minus zoom."></canvas>
<p>Drag to orbit<span> · scroll to zoom · space pauses · ← → step</span></p>
<nav>
  <button id="play"><svg viewBox="0 0 20 20"><path/></svg></button>
  <input id="frame" type="range" min="0" value="0" aria-label="Frame">
  <time></time>
  <button id="speed" aria-label="Speed" title="Speed">1×</button>
  <button id="reset" aria-label="Reset the view" title="Reset the view"><svg viewBox="0 0 20 20">
    <path d="M2 7V2h5v2H4v3zm11-5h5v5h-2V4h-3zM2 13h2v3h3v2H2zm14 0h2v5h-5v-2h3zM8 8h4v4H8z"/>
  </svg></button>
</nav>`;

/** Seconds for which the last frame stays before the clip starts again. */
const END_HOLD = 1;
const SPEEDS = new Map([[1, "1×"], [0.5, "½×"], [0.25, "¼×"], [0.125, "⅛×"]]);

/** A viewer that plays a clip in a loop, with controls. */
export class Player {
  #root;
  #host = document.createElement("div");
  /** Counted in frames. It runs past the last one while that frame is held. */
  #clock = 0;
  #speed = 1;
  #request = 0;

  /**
   * @param {HTMLElement} parent The player fills it.
   * @param {Clip} clip
   */
  constructor(parent, clip) {
    this.clip = clip;
    this.#root = this.#host.attachShadow({ mode: "open" });
    this.#root.innerHTML = CONTROLS;
    this.viewer = new Viewer(/** @type {HTMLCanvasElement} */ (this.#find("canvas")), clip.stage);
    this.viewer.inset = 60;
    this.viewer.setBodies(clip.bodies);
    parent.append(this.#host);

    const slider = /** @type {HTMLInputElement} */ (this.#find("#frame"));
    slider.max = String(clip.frames - 1);
    slider.addEventListener("input", () => this.seek(slider.valueAsNumber));
    this.#find("#play").addEventListener("click", () => this.play(!this.playing));
    this.#find("#reset").addEventListener("click", () => this.viewer.resetCamera());
    this.#find("#speed").addEventListener("click", () => {
      this.#speed = SPEEDS.has(this.#speed / 2) ? this.#speed / 2 : 1;
      this.#find("#speed").textContent = SPEEDS.get(this.#speed) ?? "";
    });
    // The space bar pauses, whichever button has the focus. Enter presses that.
    this.#host.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
    this.#host.addEventListener("keydown", (event) => {
      this.viewer.press(event);
      dispatchKey(event, {
        " ": () => this.play(!this.playing),
        arrowleft: () => this.seek(Math.ceil(this.frame) - 1),
        arrowright: () => this.seek(Math.floor(this.frame) + 1),
        home: () => this.seek(0),
        end: () => this.seek(Infinity),
      });
    });
    this.seek(0);
    this.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  get playing() {
    return this.#request !== 0;
  }

  /** The frame that is shown, which may lie between two. */
  get frame() {
    return Math.min(this.#clock, this.clip.frames - 1);
  }

  /** @param {boolean} on False pauses. */
  play(on) {
    const { fps, frames } = this.clip;
    let before = Infinity;
    /** @param {number} now */
    const tick = (now) => {
      const shown = this.frame;
      // After a stall or a hidden tab, go on from where the viewer left off.
      this.#clock += clamp((now - before) / 1000, 0, 0.25) * fps * this.#speed;
      if (this.#clock > frames - 1 + END_HOLD * fps * this.#speed) this.#clock = 0;
      before = now;
      this.#request = requestAnimationFrame(tick);
      if (this.frame !== shown) {
        this.#show();
        this.viewer.draw();
      }
    };
    cancelAnimationFrame(this.#request);
    this.#request = on && frames > 1 ? requestAnimationFrame(tick) : 0;
    this.#find("#play").ariaLabel = this.playing ? "Pause" : "Play";
    const icon = this.playing ? "M4 3h4v14H4zm8 0h4v14h-4z" : "M5 2l13 8-13 8z";
    this.#find("#play path").setAttribute("d", icon);
  }

  /** @param {number} frame Pauses there. */
  seek(frame) {
    this.#clock = clamp(frame, 0, this.clip.frames - 1);
    this.play(false);
    this.#show();
  }

  /** Takes the player off the page. */
  dispose() {
    this.play(false);
    this.viewer.dispose();
    this.#host.remove();
  }

  #show() {
    const { fps, posesAt, stage } = this.clip;
    if (stage.path?.length) this.viewer.moveHome(stage.path[Math.round(this.frame)]);
    this.viewer.setPoses(posesAt(this.frame));
    /** @type {HTMLInputElement} */ (this.#find("#frame")).valueAsNumber = this.frame;
    this.#find("time").textContent = `${(this.frame / fps).toFixed(2)} s`;
  }

  /** @param {string} selector */
  #find(selector) {
    return /** @type {HTMLElement} */ (this.#root.querySelector(selector));
  }
}
