// What the viewer shows, and how a page stores it. Units are metres, seconds and radians; y is up.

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
 * @property {Camera[]} [path] Where a moving camera is in each frame.
 * @property {number[] | null} [fog] The z at which fog hides all: one negative, and one positive.
 * @property {boolean} ground Whether there is a floor at y = 0.
 * @property {number} grid The spacing of the floor's lines, or 0 for none.
 * @property {boolean} transparent Whether the page shows through in place of the backdrop.
 * @property {number[]} backdrop sRGB, from 0 to 255.
 * @property {number[]} [floor] Its colour, if not that of the backdrop.
 * @property {number} [shadow] How dark shadows are, from 0 to 1.
 * @property {import("./skins.js").SkinTexture[]} [textures]
 * @property {number[]} sun The unit vector toward the sun, which is not straight up.
 *
 * @typedef {object} Part
 * @property {"box" | "ball" | "cylinder" | "capsule" | "mesh"} form Cylinders and capsules lie along y.
 * @property {number[]} half Half extents of the box around it; for a mesh, its scale.
 * @property {number[]} [corners] For a mesh, nine numbers a triangle.
 * @property {import("./skins.js").Skin} [skin] Or its drawn surface.
 * @property {boolean} [glass] Whether it is translucent.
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

/**
 * Unpacks the clip in a page that Kuzure wrote.
 * @param {string} base64
 * @returns {Promise<Clip>}
 */
export async function decodeClip(base64) {
  const text = atob(base64);
  const compressed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.length - 4;
  const headerStart = end - new DataView(bytes.buffer).getUint32(end, true);
  /** @type {Clip & {moveStep: number, bodies: {from: number, to: number, keys: number}[]}} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(headerStart, end)));
  let at = 0;

  // A zigzag varint. It uses arithmetic and not shifts, since a far body's position does not fit in 32 bits.
  const readResidual = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      more = bytes[at++] > 127;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  };
  const tracks = header.bodies.map((_, body) => {
    const { from, to, keys } = header.bodies[body];
    const values = new Float32Array(keys * POSE);
    for (let part = 0; part < POSE; part++) {
      for (let key = 0, value = 0, slope = 0; key < keys; key++) {
        slope += readResidual();
        value += slope;
        if (key === 0) slope = 0;
        values[key * POSE + part] = part < 3 ? value * header.moveStep : value;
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
  return { stage: header.stage, bodies: header.bodies, fps: header.fps, frames: header.frames, posesAt };
}
