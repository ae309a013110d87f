"""What users stored must open in every later release. The files in `version-N` never change."""

import pickle
from pathlib import Path

import pytest

import kuzure

STORED = Path(__file__).parents[2] / "crates/kuzure/tests/version-1"


def unpickle(name, version=1):
    return pickle.loads((STORED.with_name(f"version-{version}") / f"{name}.pickle").read_bytes())


def test_the_snapshots_and_the_trajectory_open():
    assert len(kuzure.World.restore((STORED / "world.snapshot").read_bytes())) == 10
    assert len(kuzure.Structure.restore((STORED / "structure.snapshot").read_bytes())) == 9
    assert kuzure.Animation.open(STORED / "trajectory.json").poses.shape == (5, 10, 7)


def test_a_pickled_world_continues():
    world = unpickle("world")
    world.step(steps=120)
    assert world.positions()[:, 1] == pytest.approx([0.5], abs=0.01)


def test_a_pickled_structure_keeps_its_ids():
    structure = unpickle("structure")
    structure.place([0, 1, 0], 7)
    assert structure.settle().holds and structure.materials().tolist() == ["wood", "wood"]


def test_a_pickled_environment_continues():
    _, reward, _, _, info = unpickle("tower").step(3)
    assert (reward, info["score"], info["placed"]) == (1, 2, 2)


def test_a_pickled_vector_environment_ends_its_episode_on_time():
    _, rewards, _, truncated, _ = unpickle("towers").step([3, 1])
    assert (rewards.tolist(), truncated.tolist()) == ([1, 0], [True, True])


def test_a_pickled_wrapper_charges_only_new_damage():
    env = unpickle("wrapper")
    assert [env.step(action)[4]["penalty"] for action in (216, 20)] == [0, 2]


def test_a_pickled_report_has_its_figures():
    report = unpickle("report")
    assert report.stands and report.mass == 4800 and report.utilisation.shape == (1, 2, 1)


def test_a_pickled_wrapper_remembers_what_would_fall():
    _, reward, _, _, info = unpickle("wrapper", 2).step(20)
    assert (reward, info["penalty"], info["falling"]) == (-1, 1, 2)


def test_a_pickled_construction_continues_on_its_site():
    env = unpickle("construction")
    infos = [env.step(action)[4] for action in env.baseline().actions[3:]]
    assert (infos[0]["site"], infos[0]["placed"], infos[-1]["is_success"]) == (100, 4, True)
