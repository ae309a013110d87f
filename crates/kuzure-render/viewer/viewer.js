// A WebGL 2 view of bodies at any poses. Importing it changes nothing on a page.

/** @import { Body, Stage } from "./clip.js" */
import { POSE } from "./clip.js";
import { Renderer } from "./renderer.js";
import { axesOf, clamp, addScaled, dot } from "./vectors.js";

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const pointerDistance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

/** Draws bodies on a canvas, which the user can orbit, pan and zoom. It draws only on a change. */
export class Viewer {
  #gl;
  #stage;
  #home;
  #renderer;
  /** @type {Body[]} */
  #bodies = [];
  /** @type {ArrayLike<number>} */
  #poses = [];
  #posesUploaded = false;
  #request = 0;
  #listeners = new AbortController();
  #resizing = new ResizeObserver(() => this.redraw());

  /**
   * @param {HTMLCanvasElement} canvas Its size must be set by CSS.
   * @param {Stage} stage
   */
  constructor(canvas, stage) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("This player needs WebGL 2, which the browser has turned off or lacks.");
    this.canvas = canvas;
    /** Call `redraw` after changing it. */
    this.#home = stage.camera;
    this.camera = { ...stage.camera };
    /** CSS pixels at the bottom that controls cover. The view is fitted above them. */
    this.inset = 0;
    /** Called after each picture. */
    this.onDraw = () => {};
    this.#gl = gl;
    this.#stage = stage;
    this.#renderer = new Renderer(gl, stage);
    this.#resizing.observe(canvas);
    this.#listen();
  }

  /** @param {Body[]} bodies These replace all earlier ones. */
  setBodies(bodies) {
    this.#bodies = bodies;
    this.#renderer.setBodies(bodies);
    this.setPoses(new Float32Array(bodies.length * POSE));
  }

  /** @param {ArrayLike<number>} poses `POSE` numbers for each body. */
  setPoses(poses) {
    this.#poses = poses;
    this.#posesUploaded = false;
    this.redraw();
  }

  /**
   * @param {number} azimuth
   * @param {number} elevation
   */
  orbit(azimuth, elevation) {
    this.camera.azimuth += azimuth;
    this.camera.elevation = clamp(this.camera.elevation + elevation, -Math.PI / 2, Math.PI / 2);
    this.redraw();
  }

  /** @param {number} factor Above 1 moves in. */
  zoom(factor) {
    const { distance } = this.#stage.camera;
    this.camera.distance = clamp(this.camera.distance / factor, distance / 100, distance * 20);
    this.redraw();
  }

  /**
   * Slides the scene by fractions of the picture's height.
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    const { target, distance, fov } = this.camera;
    const [[right, up], height] = [axesOf(this.camera), 2 * distance * Math.tan(fov / 2)];
    this.camera.target = addScaled(addScaled(target, right, -across * height), up, down * height);
    this.redraw();
  }

  /**
   * The ray through a point of the canvas, given in fractions of its size from the top left.
   * @param {number} x
   * @param {number} y
   */
  rayAt(x, y) {
    const { camera } = this;
    const [[right, up, back], { aspect, covered, zoom }] = [axesOf(camera), this.#lens()];
    const aside = addScaled(back.map((part) => -part), right, ((2 * x - 1) * aspect) / zoom);
    const ray = addScaled(aside, up, (1 - 2 * y - covered) / zoom);
    const direction = ray.map((part) => part / Math.hypot(...ray));
    return { origin: addScaled(camera.target, back, camera.distance), direction };
  }

  /**
   * Moves an absolutely positioned element over a point of the scene, or hides it if that is out of view.
   * @param {HTMLElement} element Its containing block must be the canvas's size.
   * @param {number[]} point
   */
  pin(element, point) {
    const [{ target, distance }, { aspect, covered, zoom }] = [this.camera, this.#lens()];
    const [right, up, back] = axesOf(this.camera).map((axis) => dot(axis, addScaled(point, target, -1)));
    const scale = zoom / (distance - back);
    const [x, y] = [(1 + (right * scale) / aspect) / 2, (1 - covered - up * scale) / 2];
    element.hidden = scale <= 0 || Math.min(x, y) < 0 || Math.max(x, y) > 1;
    Object.assign(element.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  }

  #lens() {
    const [aspect, covered] = [this.canvas.clientWidth / this.canvas.clientHeight, this.#covered()];
    const zoom = Math.min(aspect / this.camera.aspect, 1 - covered) / Math.tan(this.camera.fov / 2);
    return { aspect, covered, zoom };
  }

  #covered() {
    return Math.min(this.inset / this.canvas.clientHeight || 0, 0.25);
  }

  /** @param {import("./clip.js").Camera} home The camera's next place. What the user turned or zoomed is kept. */
  moveHome(home) {
    const [{ camera }, last] = [this, this.#home];
    camera.target = addScaled(addScaled(camera.target, home.target, 1), last.target, -1);
    camera.distance *= home.distance / last.distance;
    camera.azimuth += home.azimuth - last.azimuth;
    camera.elevation = clamp(camera.elevation + home.elevation - last.elevation, -Math.PI / 2, Math.PI / 2);
    camera.fov = home.fov;
    this.#home = home;
  }

  resetCamera() {
    this.camera = { ...this.#home };
    this.redraw();
  }

  /** Draws before the next refresh of the screen. */
  redraw() {
    this.#request ||= requestAnimationFrame(() => this.draw());
  }

  /** Draws now. */
  draw() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight]
      .map((side) => Math.max(Math.round(side * Math.min(devicePixelRatio, 2)), 1));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (!this.#posesUploaded) this.#renderer.setPoses(this.#poses);
    this.#posesUploaded = true;
    this.#renderer.render(this.camera, this.#covered());
    this.onDraw();
  }

  /** Stops listening, and frees the GPU's memory. The canvas cannot be used again. */
  dispose() {
    this.#listeners.abort();
    this.#resizing.disconnect();
    cancelAnimationFrame(this.#request);
    this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  #listen() {
    const { canvas } = this;
    const options = { signal: this.#listeners.signal, passive: false };
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    canvas.tabIndex = 0;
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    }, options);
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(end, (event) => pointers.delete(event.pointerId), options);
    }
    canvas.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      const other = [...pointers.values()].find((pointer) => pointer !== last);
      const across = (event.clientX - last.clientX) / canvas.clientHeight;
      const down = (event.clientY - last.clientY) / canvas.clientHeight;
      pointers.set(event.pointerId, event);
      if (other) this.zoom(pointerDistance(event, other) / pointerDistance(last, other));
      if (other || event.shiftKey || event.buttons > 1) this.pan(across / pointers.size, down / pointers.size);
      else this.orbit(-4 * across, 4 * down);
    }, options);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
    }, options);
    canvas.addEventListener("dblclick", () => this.resetCamera(), options);
    canvas.addEventListener("keydown", (event) => this.press(event), options);
    for (const name of ["contextmenu", "webglcontextlost"]) {
      canvas.addEventListener(name, (event) => event.preventDefault(), options);
    }
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(this.#gl, this.#stage);
      this.#renderer.setBodies(this.#bodies);
      this.setPoses(this.#poses);
    }, options);
  }

  /** @param {KeyboardEvent} event Moves the camera if it is one of its keys. */
  press(event) {
    dispatchKey(event, {
      a: () => this.orbit(-0.1, 0),
      d: () => this.orbit(0.1, 0),
      w: () => this.orbit(0, 0.1),
      s: () => this.orbit(0, -0.1),
      "+": () => this.zoom(1.15),
      "=": () => this.zoom(1.15),
      "-": () => this.zoom(1 / 1.15),
      r: () => this.resetCamera(),
    });
  }
}

/**
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions By the key's name in lower case.
 */
export function dispatchKey(event, actions) {
  const action = actions[event.key.toLowerCase()];
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}
