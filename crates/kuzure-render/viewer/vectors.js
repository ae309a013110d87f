// Vectors as arrays of three numbers.

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(point: number[], along: number[], by: number) => number[]} */
export const moved = (point, along, by) => point.map((part, axis) => part + along[axis] * by);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Right, up and back, for something that looks from an azimuth and elevation.
 * @param {{azimuth: number, elevation: number}} angles
 */
export function axesOf({ azimuth, elevation }) {
  const [x, z] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [y, level] = [Math.sin(elevation), Math.cos(elevation)];
  return [[z, 0, -x], [-x * y, level, -z * y], [x * level, y, z * level]];
}

/**
 * A matrix in WebGL's order. Each row is a direction, a scale and an offset, about an origin.
 * @param {number[]} origin
 * @param {[number[], number, number][]} rows
 */
export function matrix(origin, rows) {
  return [0, 1, 2, 3].flatMap((column) => rows.map(([along, scale, offset]) =>
    column < 3 ? along[column] * scale : offset - dot(along, origin) * scale));
}
