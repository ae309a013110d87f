// Instanced drawing.

/** @import { Part } from "./clip.js" */
import { POSE } from "./clip.js";
import { geometry } from "./meshes.js";
import { FORMS } from "./shaders.js";
import { uploadSkin } from "./skins.js";

/** @type {(level: number) => number} */
const toLinear = (level) => (level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4);

/** The sizes of an instance's attributes, in the order of the vertex shader. */
const ATTRIBUTES = [3, 4, 3, 4, 3, 3];
const INSTANCE = ATTRIBUTES.reduce((sum, size) => sum + size);

/** Parts of one kind, which are drawn in one call. */
export class Batch {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {(Part & {body: number, color: number[]})[]} members At least one.
   */
  constructor(gl, members) {
    this.gl = gl;
    this.kind = members[0];
    this.bodyIndices = members.map(({ body }) => body);
    this.instances = new Float32Array(members.length * INSTANCE);
    members.forEach(({ position = [0, 0, 0], rotation = [0, 0, 0, 1], half, color }, index) => {
      const constants = [...position, ...rotation, ...half, ...color.map(toLinear)];
      this.instances.set(constants, index * INSTANCE + POSE);
    });
    this.vertexArray = gl.createVertexArray();
    this.buffers = [gl.createBuffer(), gl.createBuffer()];
    gl.bindVertexArray(this.vertexArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[0]);
    if (this.kind.skin) {
      this.count = uploadSkin(gl, this.kind.skin);
    } else {
      const vertices = geometry(this.kind, members.length > 200);
      this.count = vertices.length / 3;
      gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(0);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[1]);
    let offset = 0;
    ATTRIBUTES.forEach((size, index) => {
      gl.enableVertexAttribArray(index + 1);
      gl.vertexAttribPointer(index + 1, size, gl.FLOAT, false, 4 * INSTANCE, 4 * offset);
      gl.vertexAttribDivisor(index + 1, 1);
      offset += size;
    });
  }

  /** @param {ArrayLike<number>} poses */
  setPoses(poses) {
    const { gl, instances } = this;
    this.bodyIndices.forEach((body, index) => {
      for (let component = 0; component < POSE; component++) instances[index * INSTANCE + component] = poses[body * POSE + component];
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[1]);
    gl.bufferData(gl.ARRAY_BUFFER, instances, gl.DYNAMIC_DRAW);
  }

  /** @param {WebGLProgram} program */
  draw(program) {
    const { gl, kind } = this;
    gl.uniform1i(gl.getUniformLocation(program, "form"), FORMS.indexOf(kind.form));
    if (kind.form === "mesh") gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(this.vertexArray);
    gl.drawArraysInstanced(gl.TRIANGLES, 0, this.count, this.bodyIndices.length);
    gl.enable(gl.CULL_FACE);
  }

  free() {
    this.gl.deleteVertexArray(this.vertexArray);
    for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
  }
}
