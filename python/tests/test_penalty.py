import json
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import kuzure


class Sandbox(gymnasium.Env):
    """A world with z up, where nothing falls. An action sets cells and moves a window along x."""

    observation_space = gymnasium.spaces.Dict()
    action_space = gymnasium.spaces.Discrete(1)

    def __init__(self, width):
        self.world, self.width, self.x = np.zeros((40, 7, 9), int), width, 0
        self.world[:, :, 0] = 3
        self.world[[3, 25], 3, 6] = 9

    def observe(self):
        return {"blocks": self.world[self.x : self.x + self.width].copy(), "at": (self.x, 0, 0)}

    def reset(self, *, seed=None, options=None):
        return self.observe(), {}

    def step(self, action):
        changes, self.x = action
        for cell, block in changes.items():
            self.world[cell] = block
        return self.observe(), 1.0, False, False, {}


def wrapped(width, **options):
    options = {"materials": {3: "dirt", 9: "stone", 12: "sand"}} | options
    env = kuzure.StructuralPenalty(Sandbox(width), "blocks", up_axis=2, **options)
    env.reset()
    return env


def test_the_wrapper_charges_each_failure_once_and_nothing_for_what_was_there():
    env = wrapped(40, weight=0.5)
    steps = [{}, {(8, 3, 1): 9}, {(8, 3, 2): 9}, {(8, 3, 1): 0}, {}, {(8, 3, 2): 0}, {(8, 3, 2): 9}]
    assert [env.step((changes, 0))[1] for changes in steps] == [1, 1, 1, 0, 1, 1, 0]


def test_a_moving_window_charges_nothing_for_a_walk_and_holds_nothing_of_the_agents():
    env = wrapped(9, origin="at", terrain=[3])
    assert not any(env.step(({}, x))[4]["penalty"] for x in [*range(30), *range(30, 9, -1)])
    assert env.step(({(18, 3, 5): 9}, 10))[4]["penalty"] == 2
    assert not any(env.step(({}, x))[4]["penalty"] for x in [0, 25, 14, 10])
    assert env.step(({(14, 3, 1): 9, (14, 3, 2): 9}, 10))[4]["penalty"] == 0
    other = pickle.loads(pickle.dumps(env))
    for each in (env, other):
        assert each.step(({(14, 3, 1): 0}, 11))[4]["penalty"] == 2


def test_terrain_needs_no_material():
    env = kuzure.StructuralPenalty(
        gymnasium.make("Kuzure/Bridge-v0", physics=False), terrain=[2], materials={1: "wood"}
    )
    env.reset()
    assert env.step(7)[4]["penalty"] == 0


def penalties(env, *steps):
    return [env.step((changes, 0))[4]["penalty"] for changes in steps]


def box(xs, ys, zs, block):
    return {(x, y, z): block for x in xs for y in ys for z in zs}


def test_a_fall_costs_all_that_would_come_down_and_only_once():
    stalk, crown = {(10, 3, 1): 3}, box(range(7, 14), range(7), range(2, 9), 9)
    env = wrapped(40, charge="fall", terrain=[3])
    assert penalties(env, stalk, crown, {}, {(30, 3, 5): 9}) == [0, 344, 0, 1]
    assert env.step(({}, 0))[4]["falling"] == 345
    assert penalties(pickle.loads(pickle.dumps(env)), {(31, 3, 5): 9}) == [1]


def test_a_fall_includes_sand_that_would_slump():
    pole = box([10], [3], range(1, 7), 12)
    assert penalties(wrapped(40, charge="fall"), pole)[0] >= 4
    assert penalties(wrapped(40, charge="fall"), {(10, 3, 1): 12}) == [0]


def test_a_block_that_is_propped_no_longer_counts_as_falling():
    env = wrapped(40, charge="fall")
    assert [env.step(({(8, 3, z): 9}, 0))[4]["falling"] for z in (2, 1)] == [1, 0]


@pytest.mark.parametrize("charge", ["fall", "damage"])
def test_diffusion_misses_a_long_arm_and_charges_for_a_floating_block(charge):
    arm = {(10, 3, 1): 9} | box(range(10, 19), [3], [2], 9)
    frame, diffusion = (
        penalties(wrapped(40, charge=charge, model=model, terrain=[3]), arm, {(30, 3, 5): 9})
        for model in ("frame", "diffusion")
    )
    assert frame[0] > 0 and diffusion[0] == 0
    assert frame[1] == diffusion[1] > 0


def test_blocks_that_would_fall_are_hidden_from_the_hosts_score():
    env = kuzure.StructuralPenalty(gymnasium.make("Kuzure/Tower-v0", physics=False), charge="fall")
    grid, _ = env.reset()
    rewards = [env.step(np.ravel_multi_index((1, y, 1), grid.shape))[1] for y in (11, 2, 0, 1)]
    assert rewards == [-1, -1, 1, 2]


def test_a_score_function_gets_the_grid_in_the_hosts_axes():
    env = wrapped(40, charge="fall", score=lambda grid: 5.0 * (grid[8, 3, 4] == 9))
    assert env.step(({(8, 3, 4): 9}, 0))[4]["task_reward"] == 1 - 5
    assert env.step((box([8], [3], [1, 2, 3], 9), 0))[4]["task_reward"] == 1 + 5
    with pytest.raises(ValueError, match="score needs"):
        wrapped(40, score=np.sum)


def test_materials_take_block_names_and_a_default():
    materials = {
        3: "minecraft:grass_block",
        7: "minecraft:torch",
        "default": "minecraft:oak_planks",
    }
    env = wrapped(40, charge="fall", materials=materials, terrain=[3])
    assert penalties(env, {(8, 3, 5): 7}, {(12, 3, 5): 4711}) == [0, 1]
    grid = np.array([[[4711], [7]]])
    assert kuzure.check(grid, materials=materials).mass == (
        kuzure.check(grid, materials={4711: "wood", 7: None}).mass
    )
    with pytest.raises(ValueError, match=r"materials\[1\].*stnoe"):
        kuzure.check(grid, materials={1: "stnoe"})
    with pytest.raises(ValueError, match='id 4711.*"default"'):
        penalties(wrapped(40), {(8, 3, 5): 4711})


def test_the_penalty_ranks_failing_buildings_as_a_collapse_does(tmp_path, score):
    grids = [score.generate(seed) for seed in range(150)]
    reports = kuzure.check_batch(grids, materials=score.MATERIALS)
    charged, dropped = [], []
    for grid in [grid for grid, report in zip(grids, reports, strict=True) if not report][:12]:
        host = Sandbox(40)
        host.world = np.zeros_like(grid)
        env = kuzure.StructuralPenalty(host, "blocks", materials=score.MATERIALS, charge="fall")
        env.reset()
        charged += penalties(env, {...: grid})
        voxels = [
            [*cell, score.MATERIALS[grid[tuple(cell)]]] for cell in np.argwhere(grid).tolist()
        ]
        (file := tmp_path / "building.json").write_text(json.dumps({"voxels": voxels}))
        command = [sys.executable, "-m", "kuzure", "collapse", file, "--steps=0", "--json"]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        dropped.append(report["fallen"])
    ranks = [np.searchsorted(np.sort(volumes), volumes) for volumes in (charged, dropped)]
    assert len(set(dropped)) > 6 and np.corrcoef(ranks)[0, 1] > 0.95
