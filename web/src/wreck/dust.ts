// Motes for the blocks that are crushed. They are only drawn, and touch nothing but the ground.

import { BoxGeometry, Color, InstancedMesh, Matrix4, MeshLambertMaterial, SRGBColorSpace, Vector3 } from "three";
import type { Color as Bytes, Vector } from "kuzure";

const MAX_MOTES = 1500;
const LIFE = 1.2;

interface Mote {
  position: Vector3;
  velocity: Vector3;
  color: Color;
  size: number;
  age: number;
}

export class Dust {
  readonly mesh = new InstancedMesh(new BoxGeometry(), new MeshLambertMaterial(), MAX_MOTES);
  #motes: Mote[] = [];

  constructor() {
    this.mesh.frustumCulled = false;
    this.mesh.setColorAt(0, new Color());
  }

  add(position: Vector, [red, green, blue]: Bytes, blockSize: number): void {
    const color = new Color().setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
    for (let mote = 0; mote < 3 && this.#motes.length < MAX_MOTES; mote++) {
      const velocity = new Vector3().randomDirection().multiplyScalar(1 + 4 * Math.random());
      this.#motes.push({ position: new Vector3(...position), velocity, color, size: blockSize * 0.45, age: 0 });
    }
  }

  step(dt: number): void {
    this.#motes = this.#motes.filter((mote) => (mote.age += dt) < LIFE);
    const matrix = new Matrix4();
    this.#motes.forEach(({ position, velocity, color, size, age }, index) => {
      velocity.y -= 9.8 * dt;
      if (position.y > 0) position.addScaledVector(velocity, dt);
      const side = size * (1 - age / LIFE);
      this.mesh.setMatrixAt(index, matrix.makeScale(side, side, side).setPosition(position));
      this.mesh.setColorAt(index, color);
    });
    this.mesh.count = this.#motes.length;
    for (const attribute of [this.mesh.instanceMatrix, this.mesh.instanceColor]) if (attribute) attribute.needsUpdate = true;
  }
}
