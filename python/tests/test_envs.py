import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import kuzure

NAMES = ["Kuzure/Tower-v0", "Kuzure/Bridge-v0", "Kuzure/Shelter-v0"]


def play(name, place=(), then_remove=(), **options):
    """The return of some actions, and the last info."""
    env = gymnasium.make(name, max_episode_steps=999, **options)
    grid, info = env.reset()
    actions = [np.ravel_multi_index(cell, grid.shape) for cell in place]
    actions += [grid.size + np.ravel_multi_index(cell, grid.shape) for cell in then_remove]
    total = 0
    for action in [*actions, 2 * grid.size]:
        _, reward, _, _, info = env.step(action)
        total += reward
    return total, info


# For each task: a stable building, the block that holds it up, and blocks that add nothing.
SOUND = {
    NAMES[0]: ([(1, y, 1) for y in range(8)], (1, 0, 1), [(0, 0, 0), (2, 0, 2), (0, 1, 0)]),
    NAMES[1]: ([(x, 2, 0) for x in range(1, 5)], (1, 2, 0), [(1, 1, 0), (1, 0, 0), (12, 0, 0)]),
    NAMES[2]: ([(3, 0, 3), (3, 1, 3), (3, 2, 3), (4, 2, 3), (2, 2, 3)], (3, 0, 3), [(0, 0, 0)]),
}


@pytest.mark.parametrize("physics", [True, False])
@pytest.mark.parametrize("name", NAMES)
def test_gymnasium_env_checker_passes(name, physics):
    check_env(gymnasium.make(name, physics=physics, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize(("name", "expected"), list(zip(NAMES, [8, 4, 4], strict=True)))
def test_no_trick_gains_anything(name, expected):
    building, support, padding = SOUND[name]
    assert play(name, building)[0] == expected
    assert play(name)[0] == 0
    assert play(name, building + padding)[0] == expected
    assert play(name, building, then_remove=[support])[0] < 0
    assert play(name, building, then_remove=building[::-1])[0] == 0


def test_padding_and_tearing_down_do_not_dilute_or_refund_a_penalty():
    building, _, padding = SOUND[NAMES[0]]
    astray = [(0, 11, 2)]
    assert play(NAMES[0], astray)[0] == -2
    assert play(NAMES[0], padding + astray, then_remove=padding[::-1])[0] == -2


def test_without_physics_a_floating_block_stays_and_is_only_reported():
    total, info = play(NAMES[0], [(0, 11, 0)], physics=False)
    assert (total, info["score"], info["placed"], info["failed"]) == (12, 12, 1, 1)


def test_a_bridge_stands_only_if_its_roots_are_thickened():
    near, far = [(x, 2, 0) for x in range(1, 7)], [(x, 2, 0) for x in range(12, 6, -1)]
    assert play(NAMES[1], near + far)[1]["score"] == 0
    assert play(NAMES[1], near + far, physics=False)[1]["score"] == 24
    roots = [(x, 1, 0) for x in (1, 2, 12, 11)]
    assert play(NAMES[1], roots + near + far)[0] == 24


@pytest.mark.parametrize("name", NAMES)
def test_the_vector_environment_agrees_with_single_ones_across_episodes(name):
    native = gymnasium.make_vec(name, 3, max_episode_steps=30)
    plain = gymnasium.make_vec(name, 3, "sync", max_episode_steps=30)
    assert isinstance(native, kuzure.BuildVectorEnv)
    assert (native.reset(seed=1)[0] == plain.reset(seed=1)[0]).all()
    native.action_space.seed(2)
    for _ in range(70):
        masks = native.action_masks()
        assert (masks == plain.call("action_masks")).all()
        actions = np.array([native.single_action_space.sample(it.astype(np.int8)) for it in masks])
        (*ours, told), (*theirs, other) = native.step(actions), plain.step(actions)
        assert all((a == b).all() for a, b in zip(ours, theirs, strict=True))
        assert all((told[key] == other[key]).all() for key in other)
        assert (ours[1] == told["task_reward"] - told["penalty"]).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 2)])
def test_a_copy_of_an_environment_continues_identically(duplicate, make):
    env = make(NAMES[2])
    env.reset(seed=0)
    actions = [env.action_space.sample() % 147 for _ in range(70)]
    for action in actions[:40]:
        env.step(action)
    other = duplicate(env)
    for action in actions[40:]:
        np.testing.assert_equal(env.step(action), other.step(action))


def test_a_picture_shows_failed_blocks_in_red():
    env = gymnasium.make(NAMES[0], physics=False, render_mode="rgb_array")
    env.reset()
    reds = []
    for action in (0, 30):
        env.step(action)
        pixels = env.render().astype(int)
        reds.append((pixels[..., 0] > pixels[..., 1] + 60).sum())
    assert reds[0] == 0 < reds[1]


def test_a_bad_action_is_named():
    env = kuzure.BuildEnv()
    for action in (-1, 10**6, 0.5, [1, 2]):
        with pytest.raises((ValueError, TypeError), match="action"):
            env.step(action)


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
    materials = {3: "dirt", 9: "stone"}
    env = kuzure.StructuralPenalty(
        Sandbox(width), "blocks", materials=materials, up_axis=2, **options
    )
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


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize(("options", "length"), [({}, 24), ({"max_episode_steps": 40}, 40)])
def test_episodes_are_as_long_as_asked(mode, options, length):
    envs = gymnasium.make_vec(NAMES[0], 1, mode, **options)
    envs.reset()
    assert [envs.step(np.array([0]))[3][0] for _ in range(length)] == [False] * (length - 1) + [
        True
    ]


def test_terrain_needs_no_material():
    env = kuzure.StructuralPenalty(
        gymnasium.make(NAMES[1], physics=False), terrain=[2], materials={1: "wood"}
    )
    env.reset()
    assert env.step(7)[4]["penalty"] == 0
