// The built-in buildings, each of which stands, but not by much.

import type { Building } from "kuzure";

type Plan = (x: number, y: number, z: number) => string | false;

function build(size: [number, number, number], plan: Plan): Building {
  const voxels: [number, number, number, string][] = [];
  for (let x = -size[0]; x <= size[0]; x++) {
    for (let y = 0; y <= size[1]; y++) {
      for (let z = -size[2]; z <= size[2]; z++) {
        const material = plan(Math.abs(x), y, Math.abs(z));
        if (material) voxels.push([x, y, z, material]);
      }
    }
  }
  return { voxels };
}

const house: Plan = (x, y, z) => {
  const [inside, isWall] = [x <= 5 && z <= 4, x === 5 || z === 4];
  if (y < 4) return x === 4 && z === 3 && "stone";
  if (y === 4) return x <= 6 && "wood";
  if (y + z === 13 && x <= 6) return "brick";
  if (y + z === 12 && x <= 6 && z <= 4) return "wood";
  if (!inside || !isWall || y + z > 13) return false;
  return y >= 6 && y <= 7 && (x === 2 || x === 3 || z <= 1) ? "pane" : "wood";
};

const bridge: Plan = (x, y, z) => {
  if (y === 10) return z === 1 && x % 3 === 0 && "wood";
  if (y === 9) return "stone";
  const along = Math.abs((x % 14) - 7);
  return (along >= 7 || y > 4 + Math.sqrt(49 - along ** 2) * 0.6) && "brick";
};

const tower: Plan = (x, y, z) => {
  const out = Math.max(x, z);
  if (y < 5) return x === 2 && z === 2 && "brick";
  if (y === 5) return out === 2 && "stone";
  if (y < 20) return out === 2 && (x === z || y % 5 < 2 || Math.min(x, z) > 0) && "brick";
  if (y === 20) return out <= 4 && "stone";
  if (y < 24) return (x === 3 && z === 3 && "wood") || (y === 21 && out === 4 && (x + z) % 2 === 0 && "stone");
  return (out === 28 - y || (out === 27 - y && y < 28)) && "wood";
};

export const BUILDINGS: Record<string, (() => Building) | undefined> = {
  house: () => build([6, 13, 5], house),
  bridge: () => build([14, 10, 1], bridge),
  tower: () => build([4, 28, 4], tower),
};
