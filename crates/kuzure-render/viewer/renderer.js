// The passes that make a picture: two shadow maps, then the view.

/** @import { Body, Camera, Stage } from "./clip.js" */
import { Batch } from "./batch.js";
import { FRAGMENT, link } from "./shaders.js";
import { uploadTexture } from "./skins.js";
import { axesOf, matrix, addScaled } from "./vectors.js";

/** The GPU resources. They are created again after a lost context. */
export class Renderer {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Stage} stage
   */
  constructor(gl, stage) {
    const { camera, sun } = stage;
    this.gl = gl;
    this.stage = stage;
    this.range = 2 * camera.distance * Math.tan(camera.fov / 2) * Math.max(camera.aspect, 1);
    this.depthOnly = link(gl, "\nvoid main() {}");
    this.shaded = link(gl, FRAGMENT);
    this.lights = [
      this.shadowMap("sun", 2048, Math.atan2(sun[0], sun[2]), Math.asin(sun[1])),
      this.shadowMap("sky", 512, 0, Math.PI / 2),
    ];
    const far = 40 * camera.distance;
    this.groundBatch = new Batch(gl, [{ body: 0, color: stage.floor ?? stage.backdrop, form: "box", half: [far, 0, far] }]);
    this.groundBatch.setPoses([camera.target[0], 0, camera.target[2], 0, 0, 0, 1]);
    /** @type {Batch[]} */
    this.batches = [];
    this.textures = (stage.textures ?? []).map((texture) => uploadTexture(gl, texture));
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * The shadow map of a directional light.
   * @param {string} name
   * @param {number} size
   * @param {number} azimuth
   * @param {number} elevation
   */
  shadowMap(name, size, azimuth, elevation) {
    const { gl } = this;
    const [map, target] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, map);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, size, size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, map, 0);
    const [[right, up, back], scale] = [axesOf({ azimuth, elevation }), 1 / this.range];
    const viewProjection = matrix(this.stage.camera.target,
      [[right, scale, 0], [up, scale, 0], [back, -scale / 8, 0], [back, 0, 1]]);
    return { name, size, map, target, viewProjection };
  }

  /** @param {Body[]} bodies */
  setBodies(bodies) {
    for (const batch of this.batches) batch.free();
    const groups = new Map();
    bodies.forEach(({ color, parts }, body) => {
      for (const part of parts) {
        const kind = part.skin ?? `${part.glass} ${part.form} ${part.corners}`;
        if (!groups.has(kind)) groups.set(kind, []);
        groups.get(kind).push({ body, color, ...part });
      }
    });
    this.batches = [...groups.values()].map((members) => new Batch(this.gl, members))
      .toSorted((a, b) => Number(a.kind.glass ?? 0) - Number(b.kind.glass ?? 0));
  }

  /**
   * Moves the bodies, and with them their shadows.
   * @param {ArrayLike<number>} poses
   */
  setPoses(poses) {
    const { gl } = this;
    for (const batch of this.batches) batch.setPoses(poses);
    gl.useProgram(this.depthOnly);
    for (const { size, target, viewProjection } of this.lights) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.viewport(0, 0, size, size);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      gl.uniformMatrix4fv(gl.getUniformLocation(this.depthOnly, "viewProjection"), false, viewProjection);
      for (const batch of this.batches) if (!batch.kind.glass) batch.draw(this.depthOnly);
    }
  }

  /**
   * @param {Camera} camera
   * @param {number} covered The fraction of the canvas, at its bottom, to keep the view out of.
   */
  render(camera, covered) {
    const { gl, stage } = this;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const [right, up, back] = axesOf(camera);
    const eye = addScaled(camera.target, back, camera.distance);
    const zoom = Math.min(width / height / camera.aspect, 1 - covered) / Math.tan(camera.fov / 2);
    const raised = addScaled(up, back, -covered / zoom);
    const near = 0.03 * camera.distance;
    /** @param {string} name */
    const uniform = (name) => gl.getUniformLocation(this.shaded, name);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    const opacity = stage.transparent ? 0 : 1;
    const [red, green, blue] = stage.backdrop.map((level) => (opacity * level) / 255);
    gl.clearColor(red, green, blue, opacity);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(this.shaded);
    gl.uniformMatrix4fv(uniform("viewProjection"), false, matrix(eye,
      [[right, (zoom * height) / width, 0], [raised, zoom, 0], [back, -1, -2 * near], [back, -1, 0]]));
    this.lights.forEach(({ name, map, viewProjection }, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, map);
      gl.uniform1i(uniform(`${name}Map`), unit);
      gl.uniformMatrix4fv(uniform(`${name}ViewProjection`), false, viewProjection);
    });
    gl.uniform4f(uniform("backdrop"), red, green, blue, opacity);
    gl.uniform2fv(uniform("fog"), stage.fog ?? [0, 0]);
    gl.uniform3fv(uniform("eye"), eye);
    gl.uniform3fv(uniform("sun"), stage.sun);
    gl.uniform3fv(uniform("focus"), stage.camera.target);
    gl.uniform1f(uniform("range"), this.range);
    gl.uniform3fv(uniform("back"), back);
    gl.uniform1f(uniform("shadow"), stage.shadow ?? 1);
    gl.uniform1i(uniform("picture"), this.lights.length);
    gl.activeTexture(gl.TEXTURE0 + this.lights.length);
    gl.uniform1f(uniform("grid"), stage.grid);
    gl.uniform1i(uniform("transparent"), Number(stage.transparent));

    for (const batch of stage.ground && eye[1] > 0 ? [this.groundBatch, ...this.batches] : this.batches) {
      gl.uniform1i(uniform("ground"), Number(batch === this.groundBatch));
      gl.uniform1i(uniform("glass"), Number(batch.kind.glass ?? 0));
      const { skin } = batch.kind;
      const texture = this.textures[skin?.texture ?? -1] ?? null;
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.uniform3i(uniform("skin"), Number(skin !== undefined), Number(texture !== null), Number(skin?.print ?? 0));
      gl.depthMask(!batch.kind.glass);
      if (batch.kind.glass) gl.enable(gl.BLEND);
      batch.draw(this.shaded);
    }
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }
}
