"""Debris, checkpoints, the character, and the queries that a game makes."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import kuzure
from kuzure import Box, Checkpoint, Debris, Filter, Sphere, Structure, World

STORED = Path(__file__).parents[2] / "crates/kuzure/tests/version-1"


def wall(material, **options):
    """A wall 3 m wide, 2.5 m high and 10 cm thick, at z = 0."""
    structure = Structure(voxel_size=0.1)
    structure.place(np.argwhere(np.ones((30, 25, 1))), material)
    return Debris(structure, World(), **options)


def play(debris, steps):
    return [debris.step() for _ in range(steps)]


def test_a_shot_goes_through_glass_and_every_block_is_accounted_for():
    debris = wall("glass", rest=None)
    shot = debris.world.add(Sphere(0.2), [1.5, 1.5, 2], velocity=[0, 0, -60], mass=50)
    updates = play(debris, 20)
    assert debris.world.positions(shot)[0, 2] < -5 and len(debris.structure) < 745
    debris.explode([1.5, 0.5, 0], 1)
    updates += play(debris, 20)
    in_pieces = sum(len(debris.blocks(body)[1]) for body in debris.bodies)
    lost = np.concatenate([update.lost.materials for update in updates])
    assert set(lost) == {"glass"}
    assert len(debris.structure) + in_pieces + len(lost) == 750


def test_the_meshes_of_the_changed_chunks_cover_the_wall():
    debris = wall("brick")
    meshes = [debris.chunk_mesh(chunk) for chunk in debris.step().changed_chunks]
    a, b, c = np.concatenate([mesh.positions[mesh.triangles] for mesh in meshes]).swapaxes(0, 1)
    assert np.sum(a * np.cross(b, c)) / 6 == pytest.approx(0.75, rel=1e-4)


def test_a_fallen_beam_is_cut_in_two():
    structure = Structure()
    structure.place([[x, 1, 0] for x in range(9)], "steel", tag=np.arange(9))
    debris = Debris(structure, World(), rest=None)
    play(debris, 60)
    [beam] = debris.bodies
    assert len(debris.piece_mesh(beam).triangles) >= 12
    hits = debris.world.cast_rays([4.5, 5, 0.5], [0, -1, 0])
    assert debris.remove(hits.body, hits.cell).tags.tolist() == [4]
    update = debris.step()
    assert update.removed.tolist() == [beam] and update.parents.tolist() == [beam, beam]


def test_a_door_falls_with_its_block():
    debris = wall("wood")
    debris.step()
    door = debris.world.add(Box([0.2, 0.2, 0.02]), [3.25, 2, 0.05], mass=1)
    [hinge] = debris.world.add_joints("hinge", debris.ruin, door, [3, 2, 0.05])
    play(debris, 30)
    assert debris.world.joints().force[0, 1] == pytest.approx(9.8, rel=0.05)
    assert len(debris.dig([3, 2, 0.05], 0.3)) > 0
    assert debris.step().released.tolist() == [hinge]


def test_a_material_has_its_own_friction():
    def slide(**options):
        structure = Structure()
        structure.place([[x, 0, 0] for x in range(20)], "stone")
        debris = Debris(structure, World(), **options)
        box = debris.world.add(Box([0.2] * 3), [0.5, 1.2, 0.5], velocity=[2, 0, 0])
        play(debris, 120)
        return debris.world.positions(box)[0, 0] - 0.5

    assert slide(surfaces={"stone": (0.6 / 16, 0)}) == pytest.approx(4 * slide(), rel=0.1)
    with pytest.raises(ValueError, match="stonne"):
        slide(surfaces={"stonne": (0, 0)})


def test_a_models_blocks_keep_their_kinds():
    structure = Structure.from_model(wall("brick").structure.to_model())
    assert structure.kind(structure.tags([0, 0, 0])[0]).name == "brick"
    assert structure.kind(0) is None


def test_play_goes_on_with_the_same_bits_from_every_kind_of_copy():
    debris = wall("brick")
    debris.step()
    debris.explode([1.5, 0.3, 0], 0.8)
    play(debris, 10)
    checkpoint = Checkpoint(debris)
    games = [
        Checkpoint.restore(checkpoint.snapshot(), threads=1).resume(),
        pickle.loads(pickle.dumps(checkpoint)).resume(),
        pickle.loads(pickle.dumps(debris)),
        copy.deepcopy(debris),
    ]

    def end(game):
        play(game, 40)
        return game.world.state_hash()

    before, expected = debris.world.state_hash(), end(debris)
    checkpoint.revert(debris)
    debris.structure.snapshot()
    assert before != expected
    assert {end(game) for game in [debris, *games]} == {expected}
    assert len(Checkpoint.restore((STORED / "game.kzg").read_bytes()).resume().step().added) > 0


def test_queries_take_shapes_and_filters():
    world = World()
    [first] = world.add(Box([0.5, 1, 1]), [3, 1, 0])
    [second] = world.add(Box([0.5, 1, 1]), [6, 1, 0], layers=2)
    start, along = [0, 1, 0], [1, 0, 0]
    assert world.cast_shapes(Sphere([0.5, 0.25]), start, along).distance == pytest.approx(
        [2, 2.25], abs=0.01
    )
    assert world.cast_shapes(Sphere(), start, along, filter=Filter(exclude=first)).body == second
    assert world.cast_rays(start, along, filter=Filter(layers=2)).body == second
    world.redefine(second, layers=4)
    assert world.cast_rays(start, along, filter=Filter(layers=2)).distance == np.inf

    assert world.overlaps(Sphere(), [2.2, 1, 0]).tolist() == [first]
    found = world.penetrations(Sphere(), [2.2, 1, 0])
    assert [*found.depth, *found.normal[0]] == pytest.approx([0.2, -1, 0, 0], abs=0.01)
    with pytest.raises(ValueError, match="one size"):
        world.overlaps(Sphere([1, 2]), start)


def test_a_refused_change_changes_no_body():
    world = World()
    ids = [*world.add(Box(), [0, 5, 0], kind="kinematic"), *world.add(Box(), [3, 5, 0])]
    before = world.snapshot()
    with pytest.raises(ValueError, match="kinematic"):
        world.redefine(ids, surface_velocity=[1, 0, 0])
    assert world.snapshot() == before


def test_a_belt_carries_a_character_and_a_crate_but_not_one_with_an_icy_sole():
    world = World()
    [belt] = world.add(
        Box([20, 0.5, 20]), [0, 0.5, 0], kind="kinematic", surface_velocity=[1, 0, 0]
    )
    for z, surface in [(3, None), (6, (0, 0))]:
        world.add(kuzure.Compound([kuzure.Part(Box(), surface=surface)]), [0, 1.5, z])
    player = kuzure.Character([0, 1, 0])
    earlier = copy.copy(player)
    for _ in range(120):
        world.step()
        player.step(world, [0, 0, -1])
    assert player.floor == belt and not earlier.grounded
    assert player.position == pytest.approx([2, 1, -2], abs=0.1)
    halfway, _ = world.interpolated_poses(0.5)
    assert (world.positions() - halfway)[:, 0] == pytest.approx([0, 1 / 120, 0], abs=1e-4)


def test_a_motor_turns_a_wheel_and_a_floor_reports_its_impulse():
    world = World(sleep=False)
    hinge = world.add_joints("hinge", None, world.add(Box(), [0, 3, 0], mass=1), [0, 3, 0])
    world.set_motor(hinge, 1, 1000)
    world.add(Sphere(), [5, 0.5, 0], mass=2, report_contacts=True)
    for _ in range(60):
        world.step()
    assert world.joints(hinge).position == pytest.approx([1], abs=0.05)
    assert abs(world.impulses().impulse[:, 1].sum()) == pytest.approx(19.6 / 60, rel=0.02)
    lines = world.debug_lines()
    assert lines.ends.shape == (len(lines.colors), 2, 3) and len(lines.colors) > 12


def test_a_stored_pickle_plays_on_with_its_piece_and_its_belt():
    debris = pickle.loads((STORED / "debris.pickle").read_bytes())
    play(debris, 90)
    [piece] = debris.bodies
    assert debris.blocks(piece)[1].tags.tolist() == [2, 3] and debris.structure.tags().tolist() == [
        1
    ]
    assert debris.world.velocities(piece)[0] == pytest.approx([0.5, 0, 0], abs=0.02)
