"""What a saved Sponge schematic keeps, as an independent reader finds it."""

import subprocess
import sys

import nbtlib
from nbtlib import Byte, ByteArray, Compound, Int, IntArray, List, Short, String

import kuzure

STATES = ["air", "stone", "chest[facing=east]", "structure_void", "sand"]


def write(path, size, indices, chest):
    """A file of version 2. Cells are listed along x, then z, then y."""
    sides = zip(["Width", "Height", "Length"], map(Short, size), strict=True)
    entity = {"Pos": IntArray(chest), "Id": String("minecraft:chest"), "Lock": String("key")}
    root = dict(sides) | {
        "Version": Int(2),
        "DataVersion": Int(3465),
        "Offset": IntArray([100, 64, -7]),
        "Metadata": Compound(WEOffsetX=Int(-3), Modded=Byte(1)),
        "PaletteMax": Int(len(STATES)),
        "Palette": Compound({f"minecraft:{it}": Int(at) for at, it in enumerate(STATES)}),
        "BlockData": ByteArray(indices),
        "BlockEntities": List([Compound(entity)]),
    }
    nbtlib.File(root, root_name="Schematic", gzipped=True).save(path)
    return nbtlib.load(path)


def test_each_real_file_is_saved_as_it_was(shared, tmp_path):
    names = ["cottage_v2.schem", "cottage_v3.schem", "smallhouse_v2.schem"]
    names += ["tree_sponge_v1.schematic", "wall_v1_no_version.schem", "../faults/files/void.schem"]
    for path in (shared / "models" / name for name in names):
        kuzure.read(path).save(tmp_path / "copy.schem")
        assert nbtlib.load(tmp_path / "copy.schem").snbt() == nbtlib.load(path).snbt()


def test_a_repair_changes_only_its_own_cells(tmp_path):
    before = write(tmp_path / "in.schem", (2, 3, 1), [1, 2, 0, 3, 1, 0], [1, 0, 0])
    kuzure.repair(kuzure.read(tmp_path / "in.schem")).model.save(tmp_path / "out.schem")
    before["BlockData"] = ByteArray([1, 2, 1, 3, 1, 0])
    assert nbtlib.load(tmp_path / "out.schem").snbt() == before.snbt()


def collapsed(folder):
    command = ["collapse", folder / "in.schem", "--steps=0", "-o", folder / "out.schem"]
    subprocess.run([sys.executable, "-m", "kuzure", *command], capture_output=True, check=True)
    return nbtlib.load(folder / "out.schem")


def test_a_block_that_falls_takes_its_block_entity(tmp_path):
    write(tmp_path / "in.schem", (1, 3, 1), [1, 0, 2], [0, 2, 0])
    after = collapsed(tmp_path)
    assert after["BlockData"].tolist() == [1, 0, 0] and len(after["BlockEntities"]) == 0


def test_the_box_grows_for_sand_that_leaves_it_and_nothing_moves_in_the_world(tmp_path):
    write(tmp_path / "in.schem", (1, 12, 1), [2] + [4] * 11, [0, 0, 0])
    after = collapsed(tmp_path)
    x, y, z = position = after["BlockEntities"][0]["Pos"]
    assert x > 0 and (after["Offset"] + position).tolist() == [100, 64, -7]
    assert after["Metadata"]["WEOffsetX"] + x == -3
    assert after["BlockData"][(y * after["Length"] + z) * after["Width"] + x] == 2
    assert after["BlockData"].tolist().count(4) == 11
