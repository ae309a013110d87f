// The triangles of each form.

/** @import { Part } from "./clip.js" */

/**
 * The triangles of a cube from -1 to 1 with each face cut into squares. More than one square a
 * side makes it a sphere.
 * @param {number} squares
 */
function subdividedCube(squares) {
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
 * The triangles of a cylinder or capsule along y. The round ends of a capsule lie between 1 and 2.
 * @param {boolean} isCapsule
 * @param {number} steps In a quarter turn.
 */
function revolved(isCapsule, steps) {
  /** @param {number} step */
  const arc = (step) => [Math.cos((step * Math.PI) / 2 / steps), Math.sin((step * Math.PI) / 2 / steps)];
  const end = Array.from({ length: steps + 1 }, (_, step) => arc(step)).map(([x, y]) => [x, 1 + y]);
  const upper = isCapsule ? end : [[1, 1], [0, 1]];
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
 * @param {boolean} isCoarse Whether there are so many that each should be coarse.
 */
export function geometry({ form, corners = [] }, isCoarse) {
  if (form === "mesh") return new Float32Array(corners);
  if (form === "box" || form === "ball") return subdividedCube(form === "box" ? 1 : isCoarse ? 5 : 16);
  return revolved(form === "capsule", isCoarse ? 4 : 10);
}
