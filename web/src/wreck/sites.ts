// The built-in buildings, in blocks of 25 cm. Their fronts face +z.

import type { Building, Vector } from "kuzure";

const VOXEL_SIZE = 0.25;

export interface Site {
  building: Building | Uint8Array;
  /** In metres. */
  voxelSize: number;
  /** The lowest corner of a doorway that is 1.25 m wide and 2.25 m high, in metres. */
  doorway?: Vector;
}

/** The first and the last cell along an axis. */
type Span = readonly [number, number];

class Mason {
  #blocks = new Map<string, readonly [number, number, number, string]>();

  /** Fills a box, or empties it with `null`. */
  lay([x0, x1]: Span, [y0, y1]: Span, [z0, z1]: Span, material: string | null): void {
    for (let x = x0; x <= x1; x++) {
      for (let y = y0; y <= y1; y++) {
        for (let z = z0; z <= z1; z++) {
          if (material) this.#blocks.set(`${x},${y},${z}`, [x, y, z, material]);
          else this.#blocks.delete(`${x},${y},${z}`);
        }
      }
    }
  }

  walls(x: Span, y: Span, z: Span, material: string): void {
    for (const end of x) this.lay([end, end], y, z, material);
    for (const end of z) this.lay(x, y, [end, end], material);
  }

  /** A wooden flight that rises along +x from `x`, and the well above it. */
  stairs(x: number, [bottom, top]: Span, z: Span): void {
    this.lay([x, x + top - bottom], [top, top], z, null);
    for (let y = bottom; y <= top; y++) this.lay([x + y - bottom, x + y - bottom + 1], [y, y], z, "wood");
  }

  site(doorway?: Vector): Site {
    return { building: { voxels: [...this.#blocks.values()] }, voxelSize: VOXEL_SIZE, doorway };
  }
}

function house(): Site {
  const mason = new Mason();
  const [x, z]: Span[] = [[0, 40], [0, 28]];
  mason.lay(x, [12, 12], z, "wood");
  mason.lay(x, [24, 24], z, "wood");
  mason.walls(x, [0, 24], z, "brick");
  mason.walls(x, [0, 1], z, "stone");
  mason.walls(x, [12, 12], z, "stone");
  for (const post of [13, 27]) mason.lay([post, post], [0, 23], [14, 14], "wood");
  mason.stairs(14, [0, 12], [1, 5]);
  for (const sill of [4, 16]) {
    const y: Span = [sill, sill + 4];
    for (const end of z) for (const left of [5, 18, 31]) mason.lay([left, left + 4], y, [end, end], "glass");
    for (const end of x) for (const left of [6, 18]) mason.lay([end, end], y, [left, left + 4], "glass");
  }
  mason.lay([18, 22], [0, 8], [28, 28], null);
  for (let row = -2; row <= 14; row++) {
    const y = 25 + Math.floor(row * 0.7);
    for (const end of x) mason.lay([end, end], [25, y], [row, 28 - row], "brick");
    for (const side of [row, 28 - row]) mason.lay([-2, 42], [y, y + 1], [side, side], "wood");
  }
  mason.lay([1, 3], [0, 39], [13, 15], "brick");
  return mason.site([4.5, 0, 7]);
}

function tower(): Site {
  const mason = new Mason();
  const side: Span = [0, 24];
  for (let storey = 0; storey < 6; storey++) {
    const [floor, ceiling] = [12 * storey, 12 * storey + 11];
    if (storey > 0) {
      mason.walls(side, [floor, floor + 3], side, "brick");
      mason.walls(side, [floor + 4, ceiling], side, "glass");
    }
    mason.lay(side, [ceiling, ceiling], side, "wood");
    mason.walls(side, [ceiling - 1, ceiling], side, "stone");
    for (const x of [0, 22]) for (const z of [0, 22]) mason.lay([x, x + 2], [floor, ceiling], [z, z + 2], "stone");
    mason.stairs(6, [floor, ceiling], storey % 2 ? [17, 21] : [3, 7]);
  }
  mason.walls(side, [72, 74], side, "brick");
  return mason.site();
}

export const SITES: Record<string, (() => Site) | undefined> = { house, tower };
