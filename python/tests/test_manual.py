"""The commands that the manual shows, and the schema that it offers."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import tomllib
from PIL import Image

import kuzure

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCHEMA = json.loads((ROOT / "scenes/scene.schema.json").read_text("utf-8"))

# The first runs for ever, the second needs a font, and the third is a pattern.
UNRUNNABLE = re.compile(r"kuzure clock\s*(#|$)|--font|OUTPUT")
COMMANDS = {
    line.strip()
    for page in PAGES
    for line in re.findall(r"^(?: {4})?kuzure .*", page.read_text("utf-8"), re.MULTILINE)
    if not UNRUNNABLE.search(line)
}


def command(*words, cwd):
    return subprocess.run(
        [sys.executable, "-m", "kuzure", *words], cwd=cwd, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def input_folder(tmp_path_factory):
    """The files that the commands name. Models are detected by content, so one serves for all."""
    input_folder = tmp_path_factory.mktemp("input_folder")
    shutil.copytree(ROOT / "scenes", input_folder / "scenes")
    cells = [[x, y, z] for x, y, z in np.ndindex(9, 6, 9) if y == 5 or x % 8 == z % 8 == 0]
    for name, voxels in [("bridge", cells), ("row", [[x, 0, 0] for x in range(9)])]:
        text = json.dumps({"voxels": [[*cell, "wood"] for cell in voxels]})
        (input_folder / f"{name}.json").write_text(text)
    for name in ["house.vox", "house.schem"]:
        kuzure.read(input_folder / "bridge.json").save(input_folder / name)
    for name in ["house.litematic", "tower.litematic"]:
        shutil.copy(input_folder / "house.schem", input_folder / name)
    (input_folder / "house.toml").write_text('1 = "wood"')
    disc = '<circle cx="1" cy="1" r="1" fill="red"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2">{disc}</svg>'
    (input_folder / "logo.svg").write_text(svg)
    corners, faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n", "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    (input_folder / "statue.obj").write_text(corners + faces)
    Image.linear_gradient("L").save(input_folder / "photo.jpg")
    return input_folder


@pytest.mark.parametrize("line", sorted(COMMANDS))
def test_a_command_of_the_manual_runs(line, input_folder, tmp_path):
    shutil.copytree(input_folder, tmp_path, dirs_exist_ok=True)
    words = shlex.split(line, comments=True)[1:]
    outputs = [path for flag, path in zip(words, words[1:], strict=False) if flag == "-o"]
    if any(path.endswith((".gif", ".mp4", "/")) for path in outputs) and "diffusion" not in words:
        for flag, small in [("--size", "64x36"), ("--fps", "2")]:
            words += [] if flag in words else [flag, small]
    result = command(*words, cwd=tmp_path)
    assert result.returncode in ([0, 1] if words[0] == "check" else [0]), result.stderr
    assert all((tmp_path / path).exists() for path in outputs)


def test_the_schema_takes_the_example_scenes_and_no_typo():
    files = [*ROOT.glob("scenes/*.toml"), ROOT / "crates/kuzure/tests/version-1/scene.toml"]
    for file in files:
        jsonschema.validate(tomllib.loads(file.read_text("utf-8")), SCHEMA)
    with pytest.raises(jsonschema.ValidationError, match="gravty"):
        jsonschema.validate({"gravty": [0, 0, 0]}, SCHEMA)


@pytest.mark.parametrize("part", ["scene", "body", "joint"])
def test_the_schema_has_the_keys_that_the_reader_has(part):
    name = "settings" if part == "scene" else part
    source = (ROOT / f"crates/kuzure-files/src/scene/{name}.rs").read_text("utf-8")
    keys = re.findall(r'"(.+?)"', re.search(r"const KEYS.*?= \[(.*?)\];", source, re.DOTALL)[1])
    assert set(SCHEMA["$defs"].get(part, SCHEMA)["properties"]) == set(keys)
