// Vectors as arrays of three numbers.

/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(point: number[], direction: number[], scale: number) => number[]} */
export const addScaled = (point, direction, scale) => point.map((part, axis) => part + direction[axis] * scale);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Right, up and back, for something that looks from an azimuth and elevation.
 * @param {{azimuth: number, elevation: number}} angles
 */
export function axesOf({ azimuth, elevation }) {
  const [x, z] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [y, horizontal] = [Math.sin(elevation), Math.cos(elevation)];
  return [[z, 0, -x], [-x * y, horizontal, -z * y], [x * horizontal, y, z * horizontal]];
}

/**
 * A matrix in WebGL's order. Each row is a direction, a scale and an offset, about an origin.
 * @param {number[]} origin
 * @param {[number[], number, number][]} rows
 */
export function matrix(origin, rows) {
  return [0, 1, 2, 3].flatMap((column) => rows.map(([direction, scale, offset]) =>
    column < 3 ? direction[column] * scale : offset - dot(direction, origin) * scale));
}
