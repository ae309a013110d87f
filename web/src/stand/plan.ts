// A building as a file and what was done to it. The page keeps it, so the worker can be cancelled.

export type Action = "repair" | { cell: number[]; material?: string };

export interface Source {
  /** Tells one opening of a file from another. */
  id: number;
  name: string;
  /** The built-in castle has none. */
  bytes?: Uint8Array;
}

/** The layers of `axis` beyond `layer` are cut away: those above it if `side` is 1, and below if -1. */
export interface Cut {
  axis: number;
  layer: number;
  side: number;
}

export interface Plan {
  file: Source;
  actions: Action[];
  /** What `redo` would do, the next one last. */
  undone: Action[];
  cut?: Cut;
}

export const withAction = (plan: Plan, action: Action): Plan => ({ ...plan, actions: [...plan.actions, action], undone: [] });

export function undo(plan: Plan, count = 1): Plan {
  const kept = Math.max(plan.actions.length - count, 0);
  return { ...plan, actions: plan.actions.slice(0, kept), undone: [...plan.undone, ...plan.actions.slice(kept).toReversed()] };
}

export function redo(plan: Plan): Plan {
  return { ...plan, actions: [...plan.actions, ...plan.undone.slice(-1)], undone: plan.undone.slice(0, -1) };
}

/** A `.vox` stays one. Anything else becomes a `.schem`, which holds materials. */
export function downloadName({ name }: Source): string {
  return `${name.replace(/\.[^.]*$/, "")}-edited.${/\.vox$/i.test(name) ? "vox" : "schem"}`;
}
