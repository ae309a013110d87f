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


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize(("options", "length"), [({}, 24), ({"max_episode_steps": 40}, 40)])
def test_episodes_are_as_long_as_asked(mode, options, length):
    envs = gymnasium.make_vec(NAMES[0], 1, mode, **options)
    envs.reset()
    assert [envs.step(np.array([0]))[3][0] for _ in range(length)] == [False] * (length - 1) + [
        True
    ]
