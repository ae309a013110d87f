"""Version 1 of the environments."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import kuzure

TASKS = ["tower", "bridge", "shelter"]
FREE = {"placement": "free", "removal": True}


def start(task, seed, **options):
    env = kuzure.ConstructionEnv(task, **options)
    env.reset(seed=seed)
    return env


def play(env, actions):
    """The return of some actions, and the last info."""
    total = 0
    for action in actions:
        _, reward, _, _, info = env.step(action)
        total += reward
    return total, info


def placing(env, cells):
    return [np.ravel_multi_index(cell, env.grid.shape) for cell in cells]


@pytest.mark.parametrize("options", [{}, FREE | {"physics": "penalty", "model": "diffusion"}])
@pytest.mark.parametrize("task", TASKS)
def test_gymnasiums_checker_passes(task, options):
    check_env(gymnasium.make(f"Kuzure/{task.title()}-v1", **options).unwrapped)


@pytest.mark.parametrize("task", TASKS)
def test_the_seed_draws_a_site_from_the_chosen_set(task):
    drawn = {}
    for sites in ("training", "held_out"):
        env = kuzure.ConstructionEnv(task, sites=sites)
        drawn[sites] = {env.reset(seed=seed)[0].tobytes() for seed in range(200)}
    assert len(drawn["held_out"]) > 30 and not drawn["held_out"] & drawn["training"]


@pytest.mark.parametrize("task", TASKS)
def test_the_plans_meet_the_goal_in_time_with_nothing_falling(task):
    env = gymnasium.make(f"Kuzure/{task.title()}-v1", sites="all")
    for seed in range(5):
        env.reset(seed=seed)
        plans = env.unwrapped.baseline(), env.unwrapped.best_known()
        assert plans[0].score <= plans[1].score
        for plan in plans:
            env.reset(seed=seed)
            total, info = play(env, plan.actions)
            assert total == pytest.approx(plan.score) == 10 - 0.05 * len(plan.actions)
            assert info["is_success"] and info["failed"] == 0
            assert len(plan.actions) < env.spec.max_episode_steps


def floating_block(env):
    return placing(env, [np.argwhere(env.grid == 0)[-1]])


def pole(env):
    width, height, depth = env.grid.shape
    return placing(env, [(width // 2, y, depth // 2) for y in range(height)])


def slab_on_a_post(env):
    width, height, depth = env.grid.shape
    columns = sorted(
        np.ndindex(width, depth), key=lambda it: abs(it[0] - width // 2) + abs(it[1] - depth // 2)
    )
    return pole(env) + placing(env, [(x, height - 1, z) for x, z in columns])


def padding(env):
    actions = env.baseline().actions
    spare = [it for it in np.flatnonzero(env.grid == 0) if it not in actions]
    return [*actions[:-1], *spare[:3], actions[-1]]


def tearing_down(env):
    actions = env.baseline().actions
    return [*actions[:-1], *(env.grid.size + it for it in actions[:-1]), *actions]


@pytest.mark.parametrize("physics", [True, "penalty"])
@pytest.mark.parametrize("trick", [floating_block, pole, slab_on_a_post, padding, tearing_down])
@pytest.mark.parametrize("task", TASKS)
def test_a_trick_scores_under_the_baseline(task, trick, physics):
    for seed in range(8):
        env = start(task, seed, sites="all", physics=physics, **FREE)
        total, info = play(env, trick(env))
        assert total <= info["score"] + 1e-9 and info["score"] < env.baseline().score
        if physics is True and trick in (floating_block, pole, slab_on_a_post):
            assert info["score"] < 0.5 * env.baseline().score


def test_it_is_the_wind_that_breaks_a_pole():
    calm, windy = (start("tower", 0, load=load) for load in (0, 1))
    assert play(calm, pole(calm))[1]["is_success"]
    assert play(windy, pole(windy))[1]["failed"] > 0


@pytest.mark.parametrize("task", ["bridge", "shelter"])
def test_a_load_raises_the_stress_that_is_observed(task):
    actions, peaks = start(task, 0).baseline().actions, []
    for load in (0, 1):
        env = start(task, 0, load=load)
        observation = [env.step(action)[0] for action in actions][-1]
        stress = observation[env.channels.index("stress")]
        assert not stress[env.grid != 1].any()
        peaks.append(stress.max())
    assert 0 < 1.1 * peaks[0] < peaks[1] < 1


def test_a_shelter_needs_its_door_and_every_wall():
    env = start("shelter", 0)
    actions, goal = env.baseline().actions, env.reset(seed=0)[0][env.channels.index("goal")]
    door = placing(env, [(x, y, goal.shape[2] - 1) for x, y in np.argwhere(goal[..., -1])])
    assert not play(env, [*door, *actions])[1]["is_success"]
    assert not play(start("shelter", 0, **FREE), actions[1:])[1]["is_success"]


def test_masks_allow_only_supported_placements_unless_asked():
    for options, placed in [({}, 0), (FREE, 1)]:
        env = start("tower", 0, **options)
        [action] = floating_block(env)
        assert env.action_masks()[action] == placed == env.step(action)[4]["placed"]
        assert env.action_space.n == (1 + placed) * env.grid.size + 1


@pytest.mark.parametrize("model", ["frame", "diffusion", kuzure.Diffusion(rule="finite")])
def test_where_nothing_falls_a_floating_block_scores_only_without_the_penalty(model):
    rewards = []
    for physics in (False, "penalty"):
        env = start("tower", 0, physics=physics, model=model, **FREE)
        reward, info = play(env, floating_block(env))
        assert (info["penalty"], info["falling"]) == (1, 1)
        rewards.append(reward)
    assert rewards == pytest.approx([9.95, -0.15])


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 2)])
def test_a_pickled_environment_continues_identically(make):
    env = make("Kuzure/Bridge-v1")
    env.reset(seed=3)
    env.action_space.seed(3)
    for _ in range(25):
        env.step(env.action_space.sample())
    other, action = pickle.loads(pickle.dumps(env)), env.action_space.sample()
    assert data_equivalence(env.step(action), other.step(action), exact=True)
    assert data_equivalence(env.reset(), other.reset(), exact=True)


@pytest.mark.parametrize(
    "options",
    [{"size": (2, 2, 2)}, {"sites": "test"}, {"physics": "on"}, {"model": "fem"}, {"load": -1}],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        kuzure.ConstructionEnv("bridge", **options)
