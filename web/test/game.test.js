// What a game needs of the package, in Node.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Character, Checkpoint, Debris, init, Structure, World } from "kuzure";

await init();

const box = (...half_extents) => ({ type: "box", half_extents });
const ball = (radius) => ({ type: "sphere", radius });
const near = (actual, expected, tolerance = 0.02) => assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
const play = (debris, steps) => Array.from({ length: steps }, () => debris.step());

/** A wall 3 m wide, 2.5 m high and 10 cm thick, at z = 0. */
function wall(material, options) {
  const voxels = Array.from({ length: 750 }, (_, index) => [index % 30, Math.floor(index / 30), 0, material]);
  return new Debris(Structure.fromModel({ voxels, voxel_size: 0.1 }), new World(), options);
}

test("a joint is added, driven, read, broken and removed at run time", () => {
  const world = new World();
  const wheel = world.add({ shape: box(0.5, 0.5, 0.5), position: [0, 3, 0], mass: 10 });
  const hinge = world.addJoint({ type: "hinge", bodies: [wheel], anchor: [0, 3, 0], axis: [0, 1, 0] });
  world.setMotor(hinge, { speed: 1, strength: 1000 });
  world.step(1 / 60, 60);
  near(world.joint(hinge).position, 1, 0.05);
  near(world.joint(hinge).force[1], 98, 1);

  const load = world.add({ shape: ball(0.2), position: [0, 2, 0], mass: 100 });
  const rope = world.addJoint({ type: "rope", bodies: [wheel, load], breaking_force: 500 });
  assert.deepEqual([...world.jointIds()], [hinge, rope]);
  world.step(1 / 60, 30);
  assert.deepEqual(world.events(), [{ type: "joint_broke", joint: rope, bodies: [wheel, load] }]);
  world.removeJoint(hinge);
  assert.throws(() => world.joint(hinge), /joint/);
  assert.throws(() => world.addJoint({ type: "hinge", bodies: [wheel] }), /needs `anchor`/);
});

test("events, contacts and impulses tell of a landing", () => {
  const world = new World({ sleep: false });
  const sensor = world.add({ shape: box(1, 0.1, 1), position: [0, 2, 0], kind: "static", sensor: true });
  const body = world.add({ shape: ball(0.25), position: [0, 3, 0], mass: 2, report_contacts: true });
  world.step(1 / 60, 120);
  assert.deepEqual(world.events().map(({ type }) => type), ["sensor_entered", "sensor_left", "contact_began"]);
  assert.deepEqual(world.events()[0], { type: "sensor_entered", sensor, body });
  const [contact] = world.contacts();
  assert.deepEqual(new Set(contact.bodies), new Set([undefined, body]));
  near(contact.force, 19.6, 0.1);
  near(Math.abs(world.impulses()[0].impulse[1]), 19.6 / 60);
  const lines = world.debugLines();
  assert.ok(lines.positions.length > 0 && lines.colors.length === lines.positions.length);
});

test("an impulse off the centre spins a body", () => {
  const world = new World();
  const cube = world.add({ shape: box(0.5, 0.5, 0.5), position: [0, 5, 0], mass: 6 });
  world.applyImpulseAt(cube, [0, 0, -2], [0.5, 5, 0]);
  near(world.body(cube).angularVelocity[1], 1);
});

test("queries take shapes and filters", () => {
  const world = new World();
  const [first, second] = [3, 6].map((x, index) => world.add({ shape: box(0.5, 1, 1), position: [x, 1, 0], layers: 1 << index }));
  const probe = { shape: ball(0.5), position: [0, 1, 0] };
  near(world.castShape(probe, [1, 0, 0]).distance, 2);
  assert.equal(world.castShape(probe, [1, 0, 0], 10, { except: first }).body, second);
  assert.equal(world.castRay([0, 1, 0], [1, 0, 0], 10, { layers: 2 }).body, second);
  world.redefine(second, { layers: 4 });
  assert.equal(world.castRay([0, 1, 0], [1, 0, 0], 10, { layers: 2 }), undefined);

  const sunk = { shape: ball(0.5), position: [2.2, 1, 0] };
  assert.deepEqual(world.overlaps(sunk), [first]);
  const [{ depth, normal }] = world.penetrations(sunk);
  near(depth, 0.2);
  near(normal[0], -1);
  assert.throws(() => world.overlaps(sunk, { layer: 1 }), /unknown key `layer`/);
});

test("a belt carries a character and a crate, but not a crate with an icy sole", () => {
  const world = new World();
  const belt = world.add({ shape: box(20, 0.5, 20), position: [0, 0.5, 0], kind: "kinematic", surface_velocity: [1, 0, 0] });
  const crate = (z, part) => world.add({ shape: { type: "compound", parts: [{ shape: box(0.5, 0.5, 0.5), ...part }] }, position: [0, 1.5, z] });
  const ids = [crate(3), crate(6, { friction: 0 })];
  const player = new Character([0, 1, 0]);
  for (let step = 0; step < 120; step++) {
    world.step();
    player.step(world, [0, 0, -1]);
  }
  assert.deepEqual([player.grounded, player.floor], [true, belt]);
  near(player.position[0], 2, 0.1);
  near(player.position[2], -2, 0.1);
  const [now, halfway] = [1, 0.5].map((fraction) => world.interpolatedPoses(fraction, ids));
  near(now[0] - halfway[0], 1 / 120, 1e-4);
  near(now[7], 0);
});

test("a shot goes through glass, and every block is accounted for", () => {
  const debris = wall("glass", { rest: null });
  const shot = debris.world.add({ shape: ball(0.2), position: [1.5, 1.5, 2], velocity: [0, 0, -60], mass: 50 });
  const updates = play(debris, 20);
  assert.deepEqual(updates[0].changedChunks.filter((chunk) => debris.chunkMesh(chunk).indices.length).length, 4);
  assert.ok(debris.world.body(shot).position[2] < -5 && debris.structure.size < 745);
  debris.explode([1.5, 0.5, 0], 1);
  updates.push(...play(debris, 20));
  const inPieces = [...debris.bodies()].flatMap((id) => debris.blocks(id)).length;
  const lost = updates.flatMap((update) => update.lost);
  assert.equal(lost[0].block.material, "glass");
  assert.equal(debris.structure.size + inPieces + lost.length, 750);
});

test("a piece is drawn and dug, and a door falls with its block", () => {
  const structure = new Structure();
  for (let x = 0; x < 9; x++) structure.place([x, 1, 0], "steel", { tag: x });
  structure.place([20, 0, 0], "stone");
  const debris = new Debris(structure, new World(), { rest: null, surfaces: { steel: { friction: 0.9 } } });
  const [beam] = play(debris, 60).flatMap((update) => update.added);
  const { positions, normals, colors, indices } = debris.pieceMesh(beam);
  assert.ok(indices.length >= 36 && normals.length === positions.length && colors.length === positions.length);
  const { body, cell } = debris.world.castRay([4.5, 5, 0.5], [0, -1, 0]);
  assert.deepEqual(debris.remove(body, [cell]), [{ material: "steel", anchor: false, tag: 4 }]);
  const { removed, parents } = debris.step();
  assert.deepEqual([removed, parents], [[beam], [beam, beam]]);

  const door = debris.world.add({ shape: box(0.3, 0.3, 0.05), position: [21.4, 0.6, 0.5] });
  const hinge = debris.world.addJoint({ type: "hinge", bodies: [debris.ruin, door], anchor: [21, 0.6, 0.5], axis: [0, 1, 0] });
  structure.place([30, 0, 0], "stone");
  debris.step();
  assert.equal(debris.dig([20.5, 0.5, 0.5], 0.6).length, 1);
  assert.deepEqual(debris.step().released, [hinge]);
});

test("a model's blocks keep their kinds", () => {
  const structure = wall("brick").structure;
  assert.equal(structure.kind(structure.get([0, 0, 0])).name, "brick");
  assert.equal(structure.get([0, 0, 1]), undefined);
  assert.equal(structure.cells().length, 3 * 750);
  assert.throws(() => wall("brick", { surfaces: { brik: {} } }), /brik/);
  assert.throws(() => wall("brick", { maxBodies: -1 }), /options/);
});

test("play goes on from a checkpoint, and from its bytes, with the same bits", () => {
  const debris = wall("brick");
  debris.step();
  debris.explode([1.5, 0.3, 0], 0.8);
  play(debris, 10);
  const checkpoint = new Checkpoint(debris);
  const end = (game) => (play(game, 40), game.world.stateHash());
  const [before, hash] = [debris.world.stateHash(), end(debris)];
  assert.notEqual(before, hash);
  checkpoint.revert(debris);
  assert.equal(end(debris), hash);
  assert.equal(end(Checkpoint.restore(checkpoint.snapshot()).resume()), hash);
  assert.throws(() => Checkpoint.restore(checkpoint.snapshot().slice(0, -1)), /damaged/);

  const stored = Checkpoint.restore(readFileSync(new URL("../../crates/kuzure/tests/version-1/game.kzg", import.meta.url))).resume();
  assert.ok(stored.step().added.length > 0);
});
