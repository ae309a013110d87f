import copy
import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import kuzure


def heap():
    world = kuzure.World()
    cells = np.argwhere(np.ones((7, 7, 7)))
    turns = np.random.default_rng(1).normal(size=(len(cells), 4))
    world.add(kuzure.Box(), 1.8 * cells + [0, 1, 0], rotation=turns)
    world.step(steps=40)
    return world


def test_bodies_fall_as_far_as_gravity_says_and_weigh_what_their_sizes_say():
    world = kuzure.World(gravity=[0, -10, 0])
    ids = world.add(kuzure.Sphere([0.5, 1]), [[0, 20, 0], [5, 30, 0]], density=3)
    world.step(steps=60)
    assert world.positions()[:, 1] == pytest.approx([15, 25], abs=1e-3)
    assert world.velocities(ids[1])[0] == pytest.approx([0, -10, 0], abs=1e-3)
    assert world.masses() == pytest.approx(4 * np.pi * np.array([0.125, 1]))


def test_every_shape_rests_on_terrain_that_is_indexed_by_x_and_z():
    world = kuzure.World(ground=False)
    world.add(kuzure.HeightField(np.full((21, 3), 2.0)), kind="static")
    corners = np.argwhere(np.ones((2, 2, 2))) - 0.5
    shapes = [
        kuzure.Box(),
        kuzure.Capsule(0.2, 0.3),
        kuzure.Cylinder(0.5, 0.4),
        kuzure.Hull(corners),
    ]
    ids = [world.add(it, [2 * at, 2.6, 0], lock_rotation=True)[0] for at, it in enumerate(shapes)]
    world.step(steps=120)
    assert world.positions(ids)[:, 1] == pytest.approx(2.5, abs=0.005)
    assert world.asleep(ids).all()


def test_impulses_rays_and_contacts_take_and_give_a_row_each():
    world = kuzure.World()
    ids = world.add(kuzure.Box(), [[0, 0.5, 0], [3, 0.5, 0]], mass=[2, 4], report_contacts=True)
    world.step()
    assert {event.type for event in world.events()} == {"contact_began"}
    world.step(steps=20)
    assert world.contacts().force[:, 1].sum() == pytest.approx(6 * 9.8, rel=1e-3)
    hits = world.cast_rays([[3, 9, 0], [0, 9, 0]], [[0, -1, 0], [0, 1, 0]])
    assert hits.body.tolist() == [ids[1], 0]
    assert hits.distance == pytest.approx([8, np.inf], abs=0.01)
    world.apply_impulse(ids, [8, 0, 0])
    assert world.velocities()[:, 0] == pytest.approx([4, 2], abs=1e-3)


def test_a_chain_hangs_until_its_joint_is_removed():
    world = kuzure.World()
    tops = np.arange(10.0, 5, -1)[:, None] * [0, 1, 0]
    links = world.add(kuzure.Capsule(0.3, 0.1), tops - [0, 0.5, 0])
    joints = world.add_joints("ball", np.insert(links[:-1], 0, 0), links, tops)
    world.step(steps=60)
    assert world.positions()[-1, 1] == pytest.approx(5.5, abs=1e-3)
    world.remove_joints(joints[0])
    world.step(steps=30)
    assert world.positions()[-1, 1] < 4.5


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_continues_with_the_same_bits(duplicate):
    world = heap()
    other = duplicate(world)
    world.step(steps=60)
    assert other.state_hash() != world.state_hash()
    other.step(steps=60)
    assert other.state_hash() == world.state_hash()


@pytest.mark.parametrize(
    ("options", "error", "name"),
    [
        ({"position": [[0, 1]]}, ValueError, "position"),
        ({"position": np.zeros((3, 3)), "friction": [1, 2]}, ValueError, "friction"),
        ({"velocity": [0, np.nan, 0]}, ValueError, "velocity"),
        ({"rotation": "upright"}, TypeError, "rotation"),
        ({"mass": [1, -1]}, ValueError, "body 1.*mass"),
        ({"kind": "floating"}, ValueError, "kind"),
    ],
)
def test_a_bad_argument_is_named_and_adds_nothing(options, error, name):
    world = kuzure.World()
    with pytest.raises(error, match=name):
        world.add(kuzure.Box(), **options)
    assert len(world) == 0


def test_a_stale_id_is_refused_and_the_others_are_left():
    world = kuzure.World()
    ids = world.add(kuzure.Box(), [[0, 1, 0], [2, 1, 0]])
    world.remove(ids[1])
    with pytest.raises(ValueError, match="ids"):
        world.remove(ids)
    assert world.ids.tolist() == [ids[0]]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends itself a signal")
@pytest.mark.parametrize(
    "job",
    [
        lambda: kuzure.World().step(steps=10**15),
        lambda: kuzure.check_batch([np.ones((40, 40, 40), int)] * 40, model="diffusion"),
    ],
)
def test_a_long_call_lets_other_threads_run_and_responds_to_ctrl_c(job):
    # A shell's background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        while True:
            job()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_process_can_continue_without_its_parents_threads():
    script = """
import os, numpy, kuzure
world, grids = kuzure.World.from_scene("pile", pieces=400), numpy.ones((4, 3, 3, 3), int)
work = lambda: (world.step(steps=3), kuzure.check_batch(grids))
work()
if os.fork() == 0:
    work()
    os._exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True, timeout=120)


def test_debris_lands_on_time_and_shows_in_a_notebook(tmp_path):
    take = kuzure.assemble(text="Hi", pieces=160, land_at=4, hold=0.5, size=(64, 36))
    poses = take.poses[:, : take.pieces]
    assert take.formed_frame * take.dt == pytest.approx(4)
    assert np.isnan(poses[0]).all()
    assert poses[take.formed_frame] == pytest.approx(poses[-1], abs=0.01)
    assert [255, 138, 48] in take.colors.tolist()
    take.save(tmp_path / "hi.glb")
    assert (tmp_path / "hi.glb").read_bytes().startswith(b"glTF")
    assert take._repr_html_().startswith("<iframe")
    assert heap()._repr_png_().startswith(b"\x89PNG")


def test_the_command_is_installed_and_agrees_with_the_library():
    def command(*arguments):
        program = os.path.join(os.path.dirname(sys.executable), "kuzure")
        return subprocess.run([program, *arguments], capture_output=True, text=True)

    world = kuzure.World.from_scene("dominoes")
    world.step(steps=30)
    assert world.state_hash() in command("run", "dominoes", "--steps", "30", "--json").stdout
    assert command("run", "absent.toml").returncode == 2


def test_no_event_of_a_call_with_many_steps_is_lost():
    world = kuzure.World()
    world.add(kuzure.Sphere(), [0, 1, 0], report_contacts=True)
    world.step(steps=60)
    assert [event.type for event in world.events()] == ["contact_began"]
    world.step()
    assert world.events() == []


def test_a_body_that_is_only_moved_keeps_its_rotation():
    world = kuzure.World()
    body = world.add(kuzure.Box(), rotation=[0, 0.6, 0, 0.8])
    world.set_pose(body, [1, 2, 3])
    assert world.rotations()[0] == pytest.approx([0, 0.6, 0, 0.8])


def test_a_joint_breaks_above_its_torque():
    world = kuzure.World(ground=False)
    arms = world.add(kuzure.Box(), [[1, 0, 0], [1, 0, 5]], mass=[1, 3])
    joints = world.add_joints("fixed", None, arms, [[0, 0, 0], [0, 0, 5]], breaking_torque=20)
    world.step(steps=20)
    assert [event.ids[0] for event in world.events()] == [joints[1]]


def test_a_colour_may_be_hex():
    take = kuzure.assemble(text="I", pieces=30, hold=0, color="#ff0000", filler_color=(0, 0, 255))
    assert {tuple(color) for color in take.colors.tolist()} <= {(255, 0, 0), (0, 0, 255)}


def test_a_profile_times_the_steps_since_it_began():
    world = kuzure.World()
    world.add(kuzure.Box(), [[0, 0.5, 0]])
    world.step()
    assert world.profile() is None
    world.set_profiling(True)
    world.step(steps=3)
    profile = world.profile()
    assert profile.steps == 3
    assert 0 < profile.stage_ms["solve"] <= profile.slowest_step_ms


def test_shards_keep_the_look_that_they_were_made_with():
    options = {"text": "I", "shards": True, "pieces": 30, "hold": 0, "size": (64, 48)}
    dark = kuzure.assemble(**options, background="#101218")
    plain = kuzure.assemble(**options)
    assert dark.encode("png") == plain.encode("png", background=(16, 18, 24)) != plain.encode("png")
    assert plain.encode("png", floor=None) != plain.encode("png", floor="#ff0000")
    assert {piece for _, piece, _ in dark.impacts} == set(range(dark.pieces))
    with pytest.raises(TypeError, match="backgrond"):
        plain.encode("png", backgrond="#101218")
