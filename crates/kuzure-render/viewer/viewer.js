// Kuzure's WebGL 2 viewer. It has no dependencies, and importing it changes nothing on a page.
//
// `Viewer` draws bodies at any poses and lets the user orbit them. `Player` adds a timeline for a
// clip from `decodeClip`. Units are metres, seconds and radians, and y is up.

/**
 * @typedef {object} Camera
 * @property {number[]} target
 * @property {number} distance
 * @property {number} azimuth From +z toward +x.
 * @property {number} elevation
 * @property {number} fov From the bottom of the picture to its top.
 * @property {number} aspect A narrower canvas widens the view, so that the sides stay in it.
 *
 * @typedef {object} Stage
 * @property {Camera} camera Where the view starts. Shadows reach a picture's width around it.
 * @property {boolean} ground Whether there is a floor at y = 0.
 * @property {number} grid The spacing of the floor's lines.
 * @property {boolean} transparent Whether the page shows through in place of the backdrop.
 * @property {number[]} backdrop sRGB, from 0 to 255.
 * @property {number[]} sun The unit vector toward the sun, which is not straight up.
 *
 * @typedef {object} Part
 * @property {"box" | "ball" | "cylinder" | "capsule" | "mesh"} form Rods lie along y.
 * @property {number[]} half Half extents of the box around it; for a mesh, its scale.
 * @property {number[]} [corners] For a mesh, nine numbers a triangle.
 * @property {boolean} [glass]
 * @property {number[]} [color] In sRGB, if not that of its body.
 * @property {number[]} [position] In the body's frame.
 * @property {number[]} [rotation] A quaternion: x, y, z, w.
 *
 * @typedef {{color: number[], parts: Part[]}} Body
 *
 * @typedef {object} Clip
 * @property {Stage} stage
 * @property {Body[]} bodies
 * @property {number} fps
 * @property {number} frames
 * @property {(frame: number) => Float32Array} posesAt The frame may lie between two.
 */

/** Numbers in a pose: a position, then a quaternion of any length. Zero hides the body. */
export const POSE = 7;

// ---------------------------------------------------------------------------------------- clips

/**
 * Unpacks the clip in a page that Kuzure wrote.
 * @param {string} base64
 * @returns {Promise<Clip>}
 */
export async function decodeClip(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(10) + 1;
  /** @type {Clip & {moveStep: number, bodies: {from: number, to: number, keys: number}[]}} */
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));

  // Arithmetic in place of shifts, since a far body's steps do not fit in 32 bits.
  const difference = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      more = bytes[at++] > 127;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  };
  const tracks = head.bodies.map((_, body) => {
    const { from, to, keys } = head.bodies[body];
    const values = new Float32Array(keys * POSE);
    for (let part = 0; part < POSE; part++) {
      for (let key = 0, value = 0, speed = 0; key < keys; key++) {
        speed += difference();
        value += speed;
        if (key === 0) speed = 0;
        values[key * POSE + part] = part < 3 ? value * head.moveStep : value;
      }
    }
    return { from, to, keys, values };
  });

  const poses = new Float32Array(tracks.length * POSE);
  /** @param {number} frame */
  const posesAt = (frame) => {
    poses.fill(0);
    tracks.forEach(({ from, to, keys, values }, body) => {
      if (frame < from || frame >= to) return;
      const key = Math.min(Math.floor(frame) - from, keys - 1);
      const next = Math.min(key + 1, keys - 1);
      for (let part = 0; part < POSE; part++) {
        const start = values[key * POSE + part];
        poses[body * POSE + part] = start + (values[next * POSE + part] - start) * (frame % 1);
      }
    });
    return poses;
  };
  return { stage: head.stage, bodies: head.bodies, fps: head.fps, frames: head.frames, posesAt };
}

// -------------------------------------------------------------------------------------- shaders

const FORMS = ["box", "ball", "cylinder", "capsule", "mesh"];
const SHARED = `#version 300 es
precision highp float;
precision highp int;
const int BOX = 0, BALL = 1, CYLINDER = 2, CAPSULE = 3, MESH = 4;
uniform int form;`;

const VERTEX = `
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 bodyPlace;
layout(location = 2) in vec4 bodyTurn;
layout(location = 3) in vec3 partPlace;
layout(location = 4) in vec4 partTurn;
layout(location = 5) in vec3 partHalf;
layout(location = 6) in vec3 partColor;
uniform mat4 lens;
out vec3 world, local;
flat out vec3 halves, color;
flat out mat3 axes;

vec3 turn(vec4 q, vec3 v) { return v + 2. * cross(q.xyz, cross(q.xyz, v) + q.w * v) / dot(q, q); }
vec3 both(vec3 v) { return turn(bodyTurn, turn(partTurn, v)); }

void main() {
  axes = mat3(both(vec3(1, 0, 0)), both(vec3(0, 1, 0)), both(vec3(0, 0, 1)));
  halves = partHalf;
  color = partColor;
  local = corner * partHalf;
  if (form == CAPSULE) local.y = sign(corner.y) * (partHalf.y + (abs(corner.y) - 2.) * partHalf.x);
  world = bodyPlace + turn(bodyTurn, partPlace) + axes * local;
  gl_Position = bodyTurn == vec4(0) ? vec4(2, 2, 2, 1) : lens * vec4(world, 1);
}`;

// The lights and materials follow those of the pictures: look.rs and paint/material.rs.
const FRAGMENT = `
precision highp sampler2DShadow;
uniform sampler2DShadow sunMap, skyMap;
uniform mat4 sunLens, skyLens;
uniform vec3 eye, sun, focus;
uniform float range, grid;
uniform bool glass, ground, transparent;
in vec3 world, local;
flat in vec3 halves, color;
flat in mat3 axes;
out vec4 ink;
const vec3 SUN = vec3(.74, .68, .57), SKY = vec3(.49, .53, .62), BOUNCE = vec3(.46, .45, .44);

// The share of a disc around a point that a light sees. The disc lies flat on the surface.
float seen(sampler2DShadow map, mat4 lens, vec3 point, vec3 normal, float radius) {
  vec3 u = normalize(cross(normal, abs(normal.y) < .9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
  vec3 middle = (lens * vec4(point, 1)).xyz * .5 + .5;
  if (any(greaterThan(abs(middle.xy - .5), vec2(.5)))) return 1.;
  mat2x3 disc = mat3(lens) * mat2x3(u, cross(normal, u)) * .5 * radius;
  float grain = fract(52.98292 * fract(dot(gl_FragCoord.xy, vec2(.06711056, .00583715))));
  float sum = 0.;
  for (float tap = 0.; tap < 16.; tap++) {
    float angle = 2.399963 * tap + 6.283185 * grain;
    sum += textureLod(map, middle + disc * vec2(cos(angle), sin(angle)) * sqrt((tap + .5) / 16.), 0.);
  }
  return sum / 16.;
}

vec3 srgb(vec3 light) {
  return mix(12.92 * light, 1.055 * pow(light, vec3(1. / 2.4)) - .055, step(.0031308, light));
}

vec4 plain(float direct, float sky) {
  float share = .58 * sky + .42 * direct;
  if (transparent) return vec4(0, 0, 0, .49 * (1. - share));
  vec2 cell = world.xz / grid, pixel = fwidth(cell), away = (world - focus).xz / range;
  vec2 line = max(1. - abs(cell - round(cell)) / pixel, 0.) * max(1. - 5. * pixel, 0.);
  share *= 1. - .13 * max(line.x, line.y) * max(1. - dot(away, away), 0.);
  return vec4(srgb(color * share * (1. + vec3(-.17, 0, .3) * (1. - share))), 1);
}

void main() {
  vec3 inset = max(halves - abs(local), 0.), pixel = max(fwidth(local), 1e-9);
  vec3 face = step(inset, min(inset.yzx, inset.zxy));
  vec3 outward = face * sign(local), facet = cross(dFdx(world), dFdy(world));
  float straight = halves.y - halves.x;
  if (form == BALL) outward = local;
  if (form == CAPSULE) outward = local - vec3(0, clamp(local.y, -straight, straight), 0);
  if (form == CYLINDER) outward = local * (inset.y < 1e-4 * halves.y ? vec3(0, 1, 0) : vec3(1, 0, 1));
  vec3 normal = ground ? vec3(0, 1, 0) : normalize(form == MESH ? facet : axes * outward);
  float direct = seen(sunMap, sunLens, world + normal * .0016 * range, normal, .003 * range);
  vec3 aside = normal * vec3(1, 0, 1) * .03 + vec3(0, .004, 0);
  float sky = .45 + .55 * seen(skyMap, skyLens, world + aside * range, vec3(0, 1, 0), .03 * range);
  if (ground) {
    ink = plain(direct, sky);
    return;
  }

  vec3 paint = color, shine = vec3(0);
  float seam = 0.;
  vec3 back = normalize(eye - world);
  if (form != BOX && glass) {
    seam = 1. - .85 * sqrt(abs(dot(normal, back)));
  } else if (form != BOX && form != MESH) {
    vec3 side = clamp(2. * local / pixel, -1., 1.);
    if (form != BALL) side.y = 1.;
    vec3 other = dot(color, vec3(.2, .7, .1)) < .12 ? color * 1.6 + .05 : color * .55;
    paint = mix(color, other, .5 + .5 * side.x * side.y * side.z);
    shine = SUN * .4 * direct * pow(max(dot(normal, normalize(back + sun)), 0.), 64.)
      + SKY * .25 * pow(1. - clamp(dot(normal, back), 0., 1.), 3.);
  } else if (form == BOX) {
    vec3 away = inset / pixel, bevel = .09 * min(halves.x, min(halves.y, halves.z)) / pixel;
    vec3 tilt = max(1. - away / max(bevel + .5, 1.), 0.) * min(bevel, 1.) * (1. - face);
    vec3 strength = min(.55 * min(.4 * halves / pixel, 1.) + .4 * bevel, 1.) * (1. - face);
    vec3 clear = 1. - strength * max(1. - away / (glass ? vec3(1.5) : max(.5 * bevel, 1.)), 0.);
    seam = 1. - clear.x * clear.y * clear.z;
    if (!glass) normal = normalize(normal + axes * (tilt * sign(local)));
  }
  if (glass) direct = sky = 1.;
  vec3 light = mix(BOUNCE, SKY, .5 + .5 * normal.y) * sky + SUN * max(dot(normal, sun), 0.) * direct;
  ink = vec4(srgb(paint * light * (1. - .55 * seam) + shine), 1) * (glass ? .07 + .4 * seam : 1.);
}`;

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragment
 */
function link(gl, fragment) {
  const program = gl.createProgram();
  for (const [index, source] of [VERTEX, fragment].entries()) {
    const kind = index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER;
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, SHARED + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader));
    throw new Error(`The shaders were refused: ${gl.getProgramInfoLog(program)} ${logs}`);
  }
  return program;
}

// ------------------------------------------------------------------------------------- geometry

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(point: number[], along: number[], by: number) => number[]} */
const moved = (point, along, by) => point.map((part, axis) => part + along[axis] * by);
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @type {(level: number) => number} */
const linear = (level) => (level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4);

/**
 * Right, up and back, for something that looks from an azimuth and elevation.
 * @param {{azimuth: number, elevation: number}} angles
 */
function axesOf({ azimuth, elevation }) {
  const [x, z] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [y, level] = [Math.sin(elevation), Math.cos(elevation)];
  return [[z, 0, -x], [-x * y, level, -z * y], [x * level, y, z * level]];
}

/**
 * A matrix in WebGL's order. Each row is a direction, a scale and an offset, about an origin.
 * @param {number[]} origin
 * @param {[number[], number, number][]} rows
 */
function matrix(origin, rows) {
  return [0, 1, 2, 3].flatMap((column) => rows.map(([along, scale, offset]) =>
    column < 3 ? along[column] * scale : offset - dot(along, origin) * scale));
}

/**
 * The triangles of a cube from -1 to 1 with each face cut into squares. More than one square a
 * side makes it a ball.
 * @param {number} squares
 */
function triangles(squares) {
  const corners = [];
  for (let cell = 0; cell < 6 * squares * squares; cell++) {
    const [axis, side, square] = [cell % 3, cell % 6 < 3 ? 1 : -1, Math.floor(cell / 6)];
    for (const [u, v] of [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) {
      const corner = [side, side, side];
      corner[(axis + 1) % 3] *= (2 * ((square % squares) + u)) / squares - 1;
      corner[(axis + 2) % 3] = (2 * (Math.floor(square / squares) + v)) / squares - 1;
      corners.push(...corner.map((part) => (squares > 1 ? part / Math.hypot(...corner) : part)));
    }
  }
  return new Float32Array(corners);
}

/**
 * The triangles of a rod along y. The round ends of a capsule lie between 1 and 2.
 * @param {boolean} round
 * @param {number} steps In a quarter turn.
 */
function rod(round, steps) {
  /** @param {number} step */
  const arc = (step) => [Math.cos((step * Math.PI) / 2 / steps), Math.sin((step * Math.PI) / 2 / steps)];
  const end = Array.from({ length: steps + 1 }, (_, step) => arc(step)).map(([x, y]) => [x, 1 + y]);
  const upper = round ? end : [[1, 1], [0, 1]];
  const profile = [...upper.map(([x, y]) => [x, -y]).toReversed(), ...upper];
  const corners = [];
  for (let ring = 1; ring < profile.length; ring++) {
    for (let step = 0; step < 4 * steps; step++) {
      for (const [u, v] of [[0, 1], [0, 0], [1, 0], [0, 1], [1, 0], [1, 1]]) {
        const [[x, y], [cos, sin]] = [profile[ring - v], arc(step + u)];
        corners.push(x * cos, y, x * sin);
      }
    }
  }
  return new Float32Array(corners);
}

/**
 * @param {Part} part
 * @param {boolean} many Whether there are so many that each should be coarse.
 */
function geometry({ form, corners = [] }, many) {
  if (form === "mesh") return new Float32Array(corners);
  if (form === "box" || form === "ball") return triangles(form === "box" ? 1 : many ? 5 : 16);
  return rod(form === "capsule", many ? 4 : 10);
}

/** The sizes of an instance's attributes, in the order of the vertex shader. */
const ATTRIBUTES = [3, 4, 3, 4, 3, 3];
const INSTANCE = ATTRIBUTES.reduce((sum, size) => sum + size);

/** Parts of one kind, which are drawn in one call. */
class Batch {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {(Part & {body: number, color: number[]})[]} members At least one.
   */
  constructor(gl, members) {
    this.gl = gl;
    this.kind = members[0];
    this.owners = members.map(({ body }) => body);
    this.instances = new Float32Array(members.length * INSTANCE);
    members.forEach(({ position = [0, 0, 0], rotation = [0, 0, 0, 1], half, color }, index) => {
      const fixed = [...position, ...rotation, ...half, ...color.map(linear)];
      this.instances.set(fixed, index * INSTANCE + POSE);
    });
    const corners = geometry(this.kind, members.length > 200);
    this.count = corners.length / 3;
    this.layout = gl.createVertexArray();
    this.buffers = [gl.createBuffer(), gl.createBuffer()];
    gl.bindVertexArray(this.layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[0]);
    gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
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
  place(poses) {
    const { gl, instances } = this;
    this.owners.forEach((body, index) => {
      for (let at = 0; at < POSE; at++) instances[index * INSTANCE + at] = poses[body * POSE + at];
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[1]);
    gl.bufferData(gl.ARRAY_BUFFER, instances, gl.DYNAMIC_DRAW);
  }

  /** @param {WebGLProgram} program */
  draw(program) {
    const { gl, kind } = this;
    gl.uniform1i(gl.getUniformLocation(program, "form"), FORMS.indexOf(kind.form));
    if (kind.form === "mesh") gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(this.layout);
    gl.drawArraysInstanced(gl.TRIANGLES, 0, this.count, this.owners.length);
    gl.enable(gl.CULL_FACE);
  }

  free() {
    this.gl.deleteVertexArray(this.layout);
    for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
  }
}

// -------------------------------------------------------------------------------------- drawing

/** All that lives on the GPU. It is made anew if the browser takes the context away. */
class Painter {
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
      this.light("sun", 2048, Math.atan2(sun[0], sun[2]), Math.asin(sun[1])),
      this.light("sky", 512, 0, Math.PI / 2),
    ];
    const far = 40 * camera.distance;
    this.floor = new Batch(gl, [{ body: 0, color: stage.backdrop, form: "box", half: [far, 0, far] }]);
    this.floor.place([camera.target[0], 0, camera.target[2], 0, 0, 0, 1]);
    /** @type {Batch[]} */
    this.batches = [];
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * A map of what is seen from far away in one direction.
   * @param {string} name
   * @param {number} size
   * @param {number} azimuth
   * @param {number} elevation
   */
  light(name, size, azimuth, elevation) {
    const { gl } = this;
    const [map, target] = [gl.createTexture(), gl.createFramebuffer()];
    gl.bindTexture(gl.TEXTURE_2D, map);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, size, size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, map, 0);
    const [[right, up, back], scale] = [axesOf({ azimuth, elevation }), 1 / this.range];
    const lens = matrix(this.stage.camera.target,
      [[right, scale, 0], [up, scale, 0], [back, -scale / 8, 0], [back, 0, 1]]);
    return { name, size, map, target, lens };
  }

  /** @param {Body[]} bodies */
  cast(bodies) {
    for (const batch of this.batches) batch.free();
    const kinds = new Map();
    bodies.forEach(({ color, parts }, body) => {
      for (const part of parts) {
        const kind = `${part.glass} ${part.form} ${part.corners}`;
        if (!kinds.has(kind)) kinds.set(kind, []);
        kinds.get(kind).push({ body, color, ...part });
      }
    });
    this.batches = [...kinds.values()].map((members) => new Batch(this.gl, members))
      .toSorted((a, b) => Number(a.kind.glass ?? 0) - Number(b.kind.glass ?? 0));
  }

  /**
   * Moves the bodies, and with them their shadows.
   * @param {ArrayLike<number>} poses
   */
  place(poses) {
    const { gl } = this;
    for (const batch of this.batches) batch.place(poses);
    gl.useProgram(this.depthOnly);
    for (const { size, target, lens } of this.lights) {
      gl.bindFramebuffer(gl.FRAMEBUFFER, target);
      gl.viewport(0, 0, size, size);
      gl.clear(gl.DEPTH_BUFFER_BIT);
      gl.uniformMatrix4fv(gl.getUniformLocation(this.depthOnly, "lens"), false, lens);
      for (const batch of this.batches) if (!batch.kind.glass) batch.draw(this.depthOnly);
    }
  }

  /**
   * @param {Camera} camera
   * @param {number} covered The share of the canvas, at its bottom, to keep the view out of.
   */
  paint(camera, covered) {
    const { gl, stage } = this;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const [right, up, back] = axesOf(camera);
    const eye = moved(camera.target, back, camera.distance);
    const zoom = Math.min(width / height / camera.aspect, 1 - covered) / Math.tan(camera.fov / 2);
    const raised = moved(up, back, -covered / zoom);
    const near = 0.03 * camera.distance;
    /** @param {string} name */
    const at = (name) => gl.getUniformLocation(this.shaded, name);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    const opacity = stage.transparent ? 0 : 1;
    const [red, green, blue] = stage.backdrop.map((level) => (opacity * level) / 255);
    gl.clearColor(red, green, blue, opacity);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(this.shaded);
    gl.uniformMatrix4fv(at("lens"), false, matrix(eye,
      [[right, (zoom * height) / width, 0], [raised, zoom, 0], [back, -1, -2 * near], [back, -1, 0]]));
    this.lights.forEach(({ name, map, lens }, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, map);
      gl.uniform1i(at(`${name}Map`), unit);
      gl.uniformMatrix4fv(at(`${name}Lens`), false, lens);
    });
    gl.uniform3fv(at("eye"), eye);
    gl.uniform3fv(at("sun"), stage.sun);
    gl.uniform3fv(at("focus"), stage.camera.target);
    gl.uniform1f(at("range"), this.range);
    gl.uniform1f(at("grid"), stage.grid);
    gl.uniform1i(at("transparent"), Number(stage.transparent));

    for (const batch of stage.ground && eye[1] > 0 ? [this.floor, ...this.batches] : this.batches) {
      gl.uniform1i(at("ground"), Number(batch === this.floor));
      gl.uniform1i(at("glass"), Number(batch.kind.glass ?? 0));
      gl.depthMask(!batch.kind.glass);
      if (batch.kind.glass) gl.enable(gl.BLEND);
      batch.draw(this.shaded);
    }
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }
}

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

/** Draws bodies on a canvas, which the user can orbit, pan and zoom. It draws only on a change. */
export class Viewer {
  #gl;
  #stage;
  #painter;
  /** @type {Body[]} */
  #bodies = [];
  /** @type {ArrayLike<number>} */
  #poses = [];
  #placed = false;
  #request = 0;
  #life = new AbortController();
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
    this.camera = { ...stage.camera };
    /** CSS pixels at the bottom that controls cover. The view is fitted above them. */
    this.inset = 0;
    this.#gl = gl;
    this.#stage = stage;
    this.#painter = new Painter(gl, stage);
    this.#resizing.observe(canvas);
    this.#listen();
  }

  /** @param {Body[]} bodies These take the place of all earlier ones. */
  setBodies(bodies) {
    this.#bodies = bodies;
    this.#painter.cast(bodies);
    this.setPoses(new Float32Array(bodies.length * POSE));
  }

  /** @param {ArrayLike<number>} poses `POSE` numbers for each body. */
  setPoses(poses) {
    this.#poses = poses;
    this.#placed = false;
    this.redraw();
  }

  /**
   * @param {number} round
   * @param {number} up
   */
  orbit(round, up) {
    this.camera.azimuth += round;
    this.camera.elevation = clamp(this.camera.elevation + up, -Math.PI / 2, Math.PI / 2);
    this.redraw();
  }

  /** @param {number} factor Above 1 moves in. */
  zoom(factor) {
    const { distance } = this.#stage.camera;
    this.camera.distance = clamp(this.camera.distance / factor, distance / 100, distance * 20);
    this.redraw();
  }

  /**
   * Slides the scene by shares of the picture's height.
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    const { target, distance, fov } = this.camera;
    const [[right, up], height] = [axesOf(this.camera), 2 * distance * Math.tan(fov / 2)];
    this.camera.target = moved(moved(target, right, -across * height), up, down * height);
    this.redraw();
  }

  /**
   * The line of sight through a place on the canvas, in shares of it from the top left.
   * @param {number} x
   * @param {number} y
   */
  rayAt(x, y) {
    const { camera, canvas } = this;
    const [[right, up, back], shape] = [axesOf(camera), canvas.clientWidth / canvas.clientHeight];
    const [covered, slope] = [this.#covered(), Math.tan(camera.fov / 2)];
    const zoom = Math.min(shape / camera.aspect, 1 - covered) / slope;
    const aside = moved(back.map((part) => -part), right, ((2 * x - 1) * shape) / zoom);
    const sight = moved(aside, up, (1 - 2 * y - covered) / zoom);
    const direction = sight.map((part) => part / Math.hypot(...sight));
    return { origin: moved(camera.target, back, camera.distance), direction };
  }

  #covered() {
    return Math.min(this.inset / this.canvas.clientHeight || 0, 0.25);
  }

  resetCamera() {
    this.camera = { ...this.#stage.camera };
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
    if (!this.#placed) this.#painter.place(this.#poses);
    this.#placed = true;
    this.#painter.paint(this.camera, this.#covered());
  }

  /** Stops listening, and frees the GPU's memory. The canvas cannot be used again. */
  dispose() {
    this.#life.abort();
    this.#resizing.disconnect();
    cancelAnimationFrame(this.#request);
    this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  #listen() {
    const { canvas } = this;
    const options = { signal: this.#life.signal, passive: false };
    /** @type {Map<number, PointerEvent>} */
    const held = new Map();
    canvas.tabIndex = 0;
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      held.set(event.pointerId, event);
    }, options);
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(end, (event) => held.delete(event.pointerId), options);
    }
    canvas.addEventListener("pointermove", (event) => {
      const last = held.get(event.pointerId);
      if (!last) return;
      const other = [...held.values()].find((pointer) => pointer !== last);
      const across = (event.clientX - last.clientX) / canvas.clientHeight;
      const down = (event.clientY - last.clientY) / canvas.clientHeight;
      held.set(event.pointerId, event);
      if (other) this.zoom(gap(event, other) / gap(last, other));
      if (other || event.shiftKey || event.buttons > 1) this.pan(across / held.size, down / held.size);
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
      this.#painter = new Painter(this.#gl, this.#stage);
      this.#painter.cast(this.#bodies);
      this.setPoses(this.#poses);
    }, options);
  }

  /** @param {KeyboardEvent} event Moves the camera if it is one of its keys. */
  press(event) {
    obey(event, {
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
function obey(event, actions) {
  const action = actions[event.key.toLowerCase()];
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

// --------------------------------------------------------------------------------------- player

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
const REST = 1;
const SPEEDS = new Map([[1, "1×"], [0.5, "½×"], [0.25, "¼×"], [0.125, "⅛×"]]);

/** A viewer that plays a clip in a loop, with controls. */
export class Player {
  #root;
  #host = document.createElement("div");
  /** Counted in frames. It runs past the last one during the rest. */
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
    this.#host.addEventListener("keydown", (event) => {
      // On a button, the space bar presses that button.
      if (event.key === " " && this.#root.activeElement instanceof HTMLButtonElement) return;
      this.viewer.press(event);
      obey(event, {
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
      if (this.#clock > frames - 1 + REST * fps * this.#speed) this.#clock = 0;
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
    const { fps, posesAt } = this.clip;
    this.viewer.setPoses(posesAt(this.frame));
    /** @type {HTMLInputElement} */ (this.#find("#frame")).valueAsNumber = this.frame;
    this.#find("time").textContent = `${(this.frame / fps).toFixed(2)} s`;
  }

  /** @param {string} selector */
  #find(selector) {
    return /** @type {HTMLElement} */ (this.#root.querySelector(selector));
  }
}
