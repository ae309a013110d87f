// What the classes of this package share, and its users do not see.

import type { Vector } from "./scene.js";

/** The key of an object's WebAssembly half. @internal */
export const native = Symbol("native");

/** @internal */
export const floats = (values: ArrayLike<number>): Float32Array => Float32Array.from(values);

/** @internal */
export const vector = (all: ArrayLike<number>, at = 0): Vector => [all[at], all[at + 1], all[at + 2]];

/** @internal */
export function toCell(cell: Vector): Int32Array {
  if (cell.every((part) => part === (part | 0))) return Int32Array.from(cell);
  throw new RangeError(`cell must be whole numbers, not ${cell.join(", ")}`);
}

/** Returns some options, unless one has a key that is not among these. @internal */
export function known<T extends object>(options: T, keys: readonly (keyof T & string)[]): T {
  const unknown = Object.keys(options).find((key) => !(keys as readonly string[]).includes(key));
  if (unknown !== undefined) throw new TypeError(`unknown key \`${unknown}\`; the keys are ${keys.join(", ")}`);
  return options;
}
