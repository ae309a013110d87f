// The stage: the building, its debris, and a marker on each weak place.

import { find } from "../shared/page.ts";
import { POSE, Viewer } from "../shared/viewer.ts";
import { onAim } from "./gestures.ts";
import { bodiesOf, stageFor } from "./scene.ts";
import type { Frame, Place, Ray } from "./worker.ts";

export class View {
  #viewer: Viewer;
  #voxelSize: number;
  #parts: Float32Array = new Float32Array();
  #poses: Float32Array = new Float32Array();
  #byStress = true;
  #places: Place[] = [];

  /** `extent` is the building's size and the edge of a block, in metres. */
  constructor(extent: number[], use: (ray: Ray) => void) {
    // A viewer cannot give its canvas to another.
    const canvas = find("canvas").cloneNode() as HTMLCanvasElement;
    find("canvas").replaceWith(canvas);
    onAim(canvas, ([x, y]) => use(this.#viewer.rayAt(x, y)));
    [this.#viewer, this.#voxelSize] = [new Viewer(canvas, stageFor(extent)), extent[3]];
    this.#viewer.onDraw = () => this.#places.forEach(({ centre }, at) => this.#viewer.pin(find("#markers").children[at] as HTMLElement, centre));
  }

  show({ parts, poses }: Frame): void {
    [this.#parts, this.#poses] = [parts ?? this.#parts, poses];
    if (parts) this.color(this.#byStress);
    else this.#viewer.setPoses(poses);
  }

  color(byStress: boolean): void {
    this.#byStress = byStress;
    this.#viewer.setBodies(bodiesOf(this.#parts, this.#poses.length / POSE, this.#voxelSize, byStress));
    this.#viewer.setPoses(this.#poses);
  }

  mark(places: Place[]): void {
    this.#places = places;
    find("#markers").replaceChildren(...places.map((_, at) => Object.assign(document.createElement("b"), { textContent: at + 1 })));
    this.#viewer.redraw();
  }

  /** The axis and the side from which the camera looks most squarely. */
  facing(): { axis: number; side: number } {
    const { direction } = this.#viewer.rayAt(0.5, 0.5);
    const axis = direction.map(Math.abs).indexOf(Math.max(...direction.map(Math.abs)));
    return { axis, side: -Math.sign(direction[axis]) };
  }

  dispose(): void {
    this.#viewer.dispose();
  }
}
