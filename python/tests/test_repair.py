"""Verdicts, sensitivities and repairs."""

import numpy as np
import pytest

import kuzure

STONE = kuzure.Material()


def balcony(length):
    grid = np.zeros((length + 1, 4, 1), int)
    grid[0], grid[:, 3] = 1, 1
    return grid


def blocks(model):
    return set(map(tuple, model.cells.tolist()))


def test_the_verdict_says_what_becomes_of_a_building():
    sound, long = (kuzure.check(balcony(length), settle=True) for length in (3, 9))
    assert (sound.verdict, sound.falling_count, sound.stands) == ("sound", 0, True)
    assert long.verdict == "falls" and long.falling[1:, 3].all() and not long.falling[1:, :3].any()
    assert long.falling_count == long.falling.sum()
    unsettled = kuzure.check(balcony(9))
    assert unsettled.verdict is unsettled.falling_count is None


def test_a_pole_of_sand_falls():
    report = kuzure.check(np.ones((1, 30, 1), int), materials={1: "sand"}, settle=True)
    assert not report.stands and report.verdict == "falls" and report.falling_count > 20


def test_a_real_building_can_crack_and_stay_up(shared):
    report = kuzure.check(kuzure.read(shared / "models/library_tower.nbt"), settle=True)
    assert (report.stands, report.verdict, report.falling_count) == (False, "cracks", 0)


def test_bond_forces_are_those_of_statics_in_the_callers_axes():
    report = kuzure.check(balcony(3).transpose(0, 2, 1), up_axis="z", bonds=True)
    foot = (report.bonds.cell == [0, 0, 0]).all(axis=1)
    assert report.bonds.toward[foot].tolist() == [[0, 0, -1]]
    assert report.bonds.force[foot, 0] == pytest.approx(-7 * 2400 * 9.81)
    assert abs(report.bonds.moment[foot]).max() == pytest.approx(6 * 2400 * 9.81)


@pytest.mark.parametrize(
    ("name", "field"), [("density", "density"), ("stiffness", "youngs_modulus")]
)
def test_sensitivities_match_finite_differences(name, field):
    grid, step = balcony(7), 1e-4
    grid[7], grid[1, 3] = 1, 2
    found = []
    for factor in (1, np.exp(step)):
        changed = kuzure.Material(**{field: factor * getattr(STONE, field)})
        report = kuzure.check(grid, materials={1: STONE, 2: changed}, sensitivities=True)
        found.append(report.sensitivities)
    slope = (found[1].peak - found[0].peak) / step
    assert abs(slope) > 1e-4 and getattr(found[0], name)[1, 3, 0] == pytest.approx(slope, rel=1e-2)


@pytest.mark.parametrize("allow", ["props", "materials", ("props", "materials")])
def test_a_repair_keeps_every_block_and_uses_only_what_is_allowed(allow):
    grid = balcony(9)
    report = kuzure.repair(grid, allow=allow)
    assert report.stands and kuzure.check(report.model).stands
    assert blocks(report.model) >= set(map(tuple, np.argwhere(grid).tolist()))
    assert ("props" in allow or not report.added) and ("materials" in allow or not report.replaced)
    assert 0 < len(report.changes) <= 8


def test_a_sound_building_is_left_alone_and_a_wind_is_braced_against():
    assert kuzure.repair(balcony(3)).changes == []
    pole = np.ones((1, 16, 1), int)
    assert not kuzure.check(pole, wind=0.3)
    assert kuzure.check(kuzure.repair(pole, wind=0.3).model, wind=0.3)


def test_what_cannot_be_mended_is_reported():
    grid = np.array([[[1], [0], [1]]])
    report = kuzure.repair(grid, allow="materials")
    assert not report.stands and report.check.falling_count == 1


def test_a_doorway_is_not_filled():
    wall = np.ones((9, 8, 1), int)
    wall[3:6, :3] = 0
    report = kuzure.repair(wall, materials={1: "dirt"}, allow="props")
    assert not kuzure.check(wall, materials={1: "dirt"}) and not report.added


def test_generated_buildings_are_mended(score):
    grids = map(score.generate, range(60))
    failing = [grid for grid in grids if not kuzure.check(grid, materials=score.MATERIALS)]
    mended = [kuzure.repair(grid, materials=score.MATERIALS).stands for grid in failing]
    assert len(failing) > 10 and np.mean(mended) >= 0.9


@pytest.mark.parametrize("name", ["mansion.litematic", "library_tower.nbt", "tower.litematic"])
def test_a_real_building_is_still_sound_when_its_repair_is_saved(shared, tmp_path, name):
    model = kuzure.read(shared / "models" / name)
    report = kuzure.repair(model)
    report.model.save(tmp_path / "mended.schem")
    assert 0 < len(report.changes) < 0.03 * len(model.cells)
    assert kuzure.check(kuzure.read(tmp_path / "mended.schem")).stands
