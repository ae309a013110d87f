// How the playground is drawn.

import type { Body, Stage } from "../shared/viewer.ts";

const FLOATS_PER_PART = 7;
/** The colours of the codes in place of a utilisation: a block floats, would fall, or was just mended. */
const CODED: Record<number, number[] | undefined> = { [-1]: [196, 92, 214], [-2]: [206, 170, 226], [-3]: [255, 64, 176] };

/** The colours of the command's heat maps, from a thousandth of the strength to all of it. */
export const HEAT_RAMP = [
  [48, 72, 150], [52, 118, 186], [66, 164, 190], [120, 198, 160], [214, 222, 112], [250, 192, 70], [242, 124, 44],
];

function heatColor(utilisation: number): number[] | undefined {
  if (utilisation < 0) return CODED[utilisation];
  if (utilisation > 1) return [206, 22, 44];
  const position = Math.max(1 + Math.log10(utilisation) / 3, 0) * (HEAT_RAMP.length - 1);
  const low = Math.min(Math.floor(position), HEAT_RAMP.length - 2);
  return HEAT_RAMP[low].map((level, at) => level + (HEAT_RAMP[low + 1][at] - level) * (position - low));
}

export function bodiesOf(parts: Float32Array, count: number, voxelSize: number, byStress: boolean): Body[] {
  const bodies: Body[] = Array.from({ length: count }, () => ({ color: [0, 0, 0], parts: [] }));
  for (let at = 0; at < parts.length; at += FLOATS_PER_PART) {
    const [body, x, y, z, rgb, utilisation, radius] = parts.subarray(at, at + FLOATS_PER_PART);
    const color = (byStress && heatColor(utilisation)) || [rgb >> 16, (rgb >> 8) & 255, rgb & 255];
    const half = radius || voxelSize / 2;
    bodies[body].parts.push({ form: radius ? "ball" : "box", half: [half, half, half], position: [x, y, z], color });
  }
  return bodies;
}

/** A stage that frames a building of this size in metres. */
export function stageFor([width, height, depth]: number[]): Stage {
  const fov = 0.5;
  const distance = (0.6 * Math.hypot(width, height, depth, 4)) / Math.tan(fov / 2);
  return {
    camera: { target: [0, 0.42 * height, 0], distance, azimuth: 0.55, elevation: 0.3, fov, aspect: 1 },
    ground: true,
    grid: 10 ** Math.round(Math.log10(distance / 30)),
    transparent: false,
    backdrop: [214, 218, 226],
    sun: [-0.33, 0.77, 0.55],
  };
}
