"""The native vector environments, against Gymnasium's own."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import kuzure

NAMES = [f"Kuzure/{task}-v{version}" for task in ("Tower", "Bridge", "Shelter") for version in "01"]


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", NAMES)
def test_it_agrees_with_single_environments_across_episodes(name, mode):
    options = {"max_episode_steps": 30, "disable_env_checker": True}
    native = gymnasium.make_vec(name, 3, autoreset_mode=mode, **options)
    plain = gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(native, kuzure.BuildVectorEnv | kuzure.ConstructionVectorEnv)
    assert native.metadata["autoreset_mode"] == mode
    assert data_equivalence(native.reset(seed=1), plain.reset(seed=1), exact=True)
    native.single_action_space.seed(2)
    for step in range(90):
        masks = native.action_masks()
        assert (masks == plain.call("action_masks")).all()
        assert (masks == native.call("action_masks")).all()
        actions = np.array([native.single_action_space.sample(it.astype(np.int8)) for it in masks])
        ours = native.step(actions)
        assert data_equivalence(ours, plain.step(actions), exact=True)
        mask = (ours[2] | ours[3]) & (mode == AutoresetMode.DISABLED)
        mask[1] |= step == 12
        if mask.any():
            restarts = [it.reset(options={"reset_mask": mask.copy()}) for it in (native, plain)]
            assert data_equivalence(*restarts, exact=True)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_an_episode_that_meets_its_goal_ends_as_a_single_one_does(mode):
    native = gymnasium.make_vec(NAMES[1], 2, autoreset_mode=mode)
    plain = gymnasium.make_vec(NAMES[1], 2, "sync", {"autoreset_mode": mode})
    assert data_equivalence(native.reset(seed=[5, 9]), plain.reset(seed=[5, 9]))
    for action in native.call("baseline")[0].actions:
        ours = native.step([action, 0])
        assert data_equivalence(ours, plain.step([action, 0]))
    assert ours[2].tolist() == [True, False]
    if mode == AutoresetMode.DISABLED:
        with pytest.raises(ValueError, match="reset_mask"):
            native.step([0, 0])
    else:
        assert data_equivalence(native.step([0, 0]), plain.step([0, 0]))


def test_attributes_are_read_and_set_for_each_site():
    envs = gymnasium.make_vec(NAMES[1], 2, render_mode="rgb_array")
    envs.reset(seed=4)
    envs.set_attr("label", ["a", "b"])
    assert envs.get_attr("label") == ("a", "b") and envs.get_attr("np_random_seed") == (4, 5)
    first, second = envs.render()
    assert first.shape == (360, 480, 3) and (first != second).any()
    with pytest.raises(ValueError, match="one site at a time"):
        envs.call("step", 0)
    with pytest.raises(ValueError, match="reset_mask must"):
        envs.reset(options={"reset_mask": [True]})
