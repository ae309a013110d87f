// Steps the `pyramids` scene in Kuzure's npm package, which web/ must have built, and in Rapier's.

import RAPIER from "@dimforge/rapier3d-simd-compat";

import { init, World } from "../../web/kuzure/dist/index.js";

const [ROUNDS, STEPS, FRICTION] = [5, 100, 0.6];

/** The centres of the cubes of 100 pyramids, each of base 10. */
const places = [];
for (let site = 0; site < 100; site++) {
  for (let row = 0; row < 10; row++) {
    for (let at = row; at < 10; at++) {
      places.push([12 * (site % 10) - 58.5 + at - row / 2, row + 0.5, 4 * Math.floor(site / 10) - 18]);
    }
  }
}

function kuzure() {
  const shape = { type: "box", half_extents: [0.5, 0.5, 0.5] };
  const bodies = places.map((position) => ({ shape, position, friction: FRICTION }));
  const world = new World({ gravity: [0, -10, 0], sleep: false, bodies });
  return { world, heights: () => world.poses().filter((_, at) => at % 7 === 1) };
}

function rapier() {
  const world = new RAPIER.World({ x: 0, y: -10, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(100, 1, 100).setTranslation(0, -1, 0).setFriction(FRICTION));
  const bodies = places.map((place) => {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(...place).setCanSleep(false));
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5).setDensity(1000).setFriction(FRICTION), body);
    return body;
  });
  return { world, heights: () => bodies.map((body) => body.translation().y) };
}

function run(build) {
  const { world, heights } = build();
  const start = performance.now();
  for (let step = 0; step < STEPS; step++) world.step();
  const ms = (performance.now() - start) / STEPS;
  const sag = Math.max(...heights().map((y, at) => places[at][1] - y));
  world.free();
  return { ms, sag };
}

await Promise.all([init(), RAPIER.init()]);
// The first round lets the compiler warm up.
const rounds = Array.from({ length: ROUNDS + 1 }, () => [kuzure, rapier].map(run)).slice(1);
const [ours, theirs] = ["Kuzure", `Rapier ${RAPIER.version()}`].map((name, engine) => {
  const { ms, sag } = rounds.map((round) => round[engine]).toSorted((a, b) => a.ms - b.ms)[ROUNDS >> 1];
  console.log(`${name}: ${ms.toFixed(2)} ms a step, sag ${(1000 * sag).toFixed(1)} mm`);
  return ms;
});
console.log(`Ratio: ${(theirs / ours).toFixed(2)}×, over ${STEPS} steps and the median of ${ROUNDS} rounds, in Node ${process.version}.`);
