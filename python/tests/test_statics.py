import copy
import csv
import pickle

import numpy as np
import pytest

import kuzure


def cantilever(arm):
    """An arm of stone on an anchor at [0, 3, 0]."""
    grid = np.zeros((8, 5, 2), np.uint8)
    grid[: arm + 1, 3, 0] = 1
    return grid


ROOT = [[0, 3, 0]]


def test_a_column_bears_the_weight_above_it():
    result = kuzure.check(np.ones((1, 10, 1), bool))
    assert result.utilisation[0, :, 0] == pytest.approx(2400 * 9.81 * np.arange(10, 0, -1) / 20e6)
    assert (result.stands, result.penalty, result.max_at) == (True, 0, (0, 0, 0))
    assert result._repr_png_().startswith(b"\x89PNG")


def test_a_stone_arm_of_five_stands_and_one_of_six_does_not():
    five, six = kuzure.check_batch([cantilever(5), cantilever(6)], anchors=ROOT)
    assert five.stands and not six.stands
    assert six.max_utilisation == pytest.approx(3 * 2400 * 9.81 * 36 / 2e6)
    assert (six.max_at, six.cause, six.overloaded_count) == ((1, 3, 0), "tension", 1)


def test_what_floats_is_marked_and_costs_two_a_block():
    result = kuzure.check(cantilever(2), voxel_size=2)
    assert (result.stands, result.floating_count, result.penalty) == (False, 3, 3 * 2 * 8)
    assert (result.floating == cantilever(2)).all() and not result.utilisation.any()


def test_a_fixed_boundary_holds_what_touches_it():
    held = kuzure.check(cantilever(3)[:, :, [1, 0, 1]], boundary="fixed")
    assert held.max_utilisation == pytest.approx(3 * 2400 * 9.81 * 16 / 2e6)
    assert held.stands and held.mass == 4 * 2400


@pytest.mark.parametrize(("up_axis", "axes"), [(0, (1, 0, 2)), ("z", (0, 2, 1))])
def test_the_callers_own_ids_and_axes_give_the_same_result(up_axis, axes):
    grid = np.random.default_rng(3).integers(0, 3, (5, 6, 4))
    plain = kuzure.check(np.array([0, 1, 5])[grid])
    materials = {-4: None, 70: kuzure.Material(), 0: "Wood"}
    own = kuzure.check(
        np.array([-4, 70, 0])[grid].transpose(axes), materials=materials, up_axis=up_axis
    )
    assert own.utilisation.transpose(axes) == pytest.approx(plain.utilisation)
    assert own.max_at == tuple(plain.max_at[axis] for axis in axes)


def test_a_batch_agrees_with_single_checks_under_either_model():
    grids = np.random.default_rng(5).integers(0, 2, (6, 4, 4, 4))
    for model in ("frame", "diffusion"):
        for result, grid in zip(kuzure.check_batch(grids, model=model), grids, strict=True):
            assert (result.utilisation == kuzure.check(grid, model=model).utilisation).all()
    column = kuzure.check(np.ones((1, 7, 1), int), model="diffusion")
    assert column.stands and column.max_utilisation > 0


def test_an_empty_grid_stands():
    for shape in [(0, 0, 0), (3, 3, 3)]:
        for model in ("frame", "diffusion"):
            result = kuzure.check(np.zeros(shape, int), model=model, boundary="fixed")
            assert result.stands and result.utilisation.shape == shape


@pytest.mark.parametrize(
    ("options", "error", "name"),
    [
        ({"grid": np.ones((3, 3), int)}, ValueError, "grid"),
        ({"grid": np.full((3, 3, 3), 0.5)}, TypeError, "grid must hold whole numbers, not 0.5"),
        ({"grid": np.full((3, 3, 3), np.inf)}, ValueError, "grid must be finite"),
        ({"grid": np.full((1, 1, 1), 99)}, ValueError, "grid holds the id 99"),
        ({"materials": {1: "stnoe"}}, ValueError, r"materials\[1\]"),
        ({"materials": {1: kuzure.Material(density=-1)}}, ValueError, "density"),
        ({"anchors": [[9, 9, 9]]}, ValueError, "anchors"),
        ({"up_axis": 3}, ValueError, "up_axis"),
        ({"boundary": "sticky"}, ValueError, "boundary"),
        ({"model": "guess"}, ValueError, "model"),
        ({"voxel_size": "1"}, TypeError, "voxel_size"),
    ],
)
def test_a_bad_argument_is_named(options, error, name):
    with pytest.raises(error, match=name):
        kuzure.check(**{"grid": cantilever(1)} | options)


def test_a_grid_of_whole_floats_is_the_same_building():
    grid = cantilever(4)
    assert kuzure.check(grid.astype(float)).max_utilisation == kuzure.check(grid).max_utilisation


def arm(length):
    structure = kuzure.Structure(materials={7: "stone"})
    structure.place([0, 9, 0], anchor=True)
    structure.place([[x, 9, 0] for x in range(1, length + 1)], 7)
    return structure


def test_a_structure_previews_a_fall_that_then_happens():
    structure = arm(5)
    assert structure.settle().holds and not structure.preview([6, 9, 0]).holds
    assert len(structure) == 6
    structure.place([6, 9, 0])
    update = structure.settle()
    assert [len(piece) for piece in update.pieces] == [6] and structure.penalty == 12
    assert structure.materials([[0, 9, 0], [1, 9, 0]]).tolist() == ["stone", "air"]


def test_sand_settles_into_a_heap():
    structure = kuzure.Structure()
    structure.place([[0, y, 0] for y in range(5)], "sand")
    assert structure.settle().solved and not structure.cells[:, 1].any()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_structure_continues_with_the_same_bits(duplicate):
    def build(structure, seed):
        for cell in np.random.default_rng(seed).integers([0, 8, 0], [7, 11, 2], (120, 3)):
            structure.place(cell, 7)
            structure.settle()
        return structure.penalty, structure.cells.tolist(), structure.utilisation().tolist()

    structure = arm(4)
    build(structure, 1)
    structure.place([0, 10, 5], "sand")
    other = duplicate(structure)
    assert build(other, 2) == build(structure, 2)


def test_a_model_comes_back_from_a_file_and_checks_as_its_grid_does(tmp_path):
    castle = kuzure.read("castle", joins="faces")
    by_grid = kuzure.check(castle.grid, materials=castle.materials, voxel_size=0.5)
    assert kuzure.check(castle).max_utilisation == pytest.approx(by_grid.max_utilisation)
    castle.save(tmp_path / "château.schem")
    assert kuzure.read(tmp_path / "château.schem").grid.shape == castle.grid.shape
    with pytest.raises(FileNotFoundError):
        kuzure.read(tmp_path / "absent.vox")


def test_real_files_hold_what_their_manifest_says(shared):
    with open(shared / "models/manifest.tsv") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            assert kuzure.read(shared / "models" / row["file"]).info["blocks"] == int(
                row["non_air"]
            )


def test_a_batch_may_come_from_one_reused_array():
    def grids():
        shared = cantilever(0)
        for length in (0, 7, 0):
            shared[:] = cantilever(length)
            yield shared

    assert [it.floating_count for it in kuzure.check_batch(grids())] == [1, 8, 1]
    with pytest.raises(ValueError, match=r"grids\[1\] holds the id 99"):
        kuzure.check_batch([cantilever(1), 99 * cantilever(1)])


@pytest.mark.parametrize("option", [{"joins": "faces"}, {"voxel_size": 1.0}])
def test_no_option_of_a_model_is_silently_ignored(option):
    with pytest.raises(ValueError, match="give them to read"):
        kuzure.check(kuzure.read("castle"), **option)


def test_anchors_may_come_as_nonzero_gives_them():
    grid = np.zeros((3, 4, 3), int)
    grid[0, 3, 0] = grid[1, 2, 0] = grid[2, 1, 1] = 1
    assert kuzure.check(grid, anchors=np.nonzero(grid)) and not kuzure.check(grid)


def test_the_report_of_a_model_can_be_pickled_and_still_drawn():
    report = kuzure.check(arm(4).to_model())
    duplicate = pickle.loads(pickle.dumps(report))
    assert duplicate.max_utilisation == report.max_utilisation
    assert duplicate._repr_png_() == report._repr_png_()


def test_a_grid_with_z_up_is_drawn_turned_and_not_mirrored():
    upright = np.zeros((3, 2, 4), int)
    upright[:, 0, 0] = upright[0, 0, :] = upright[0, 1, 3] = 1
    turned = kuzure.check(np.rot90(upright, axes=(1, 2)), up_axis="z")
    cells = turned._model().voxels()[0][:, :3]
    assert sorted((cells - cells.min(axis=0)).tolist()) == np.argwhere(upright).tolist()


def test_a_restored_structure_takes_its_ids_again():
    own = {7: "wood", 8: kuzure.Material(density=10)}
    snapshot = kuzure.Structure(materials=own).snapshot()
    structure = kuzure.Structure.restore(snapshot, materials=own)
    structure.place([[0, 0, 0], [1, 0, 0]], [7, 8])
    assert structure.materials().tolist() == ["wood", "material 8"]
    with pytest.raises(ValueError, match="snapshot lacks"):
        kuzure.Structure.restore(snapshot, materials={9: kuzure.Material()})


def test_the_diffusion_model_gives_g_and_m_under_chosen_constants():
    row, anchors = np.ones((100, 1, 1), int), [[0, 0, 0], [12, 0, 0], [99, 0, 0]]
    grid = np.concatenate([0 * row, 0 * row, row], axis=1)
    model = kuzure.Diffusion(rule="average", sweeps=1000)
    report = kuzure.check(grid, anchors=np.add(anchors, [0, 2, 0]), model=model)
    assert report.g[[6, 30, 55], 2, 0] == pytest.approx([36, 626.1415, 875.0235])
    assert report.m[55, 2, 0] == pytest.approx(710.7096)
    assert kuzure.check(row).g is None
    with pytest.raises(ValueError, match="rule"):
        kuzure.Diffusion(rule="pull")
