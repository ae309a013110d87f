import csv
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import kuzure

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/learning.md"])
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_scoring_example_agrees_with_single_checks(tmp_path, monkeypatch):
    script = ROOT / "python/examples/score.py"
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, script, "40"], check=True)
    example = runpy.run_path(str(script))
    with open("scores.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 40 and {row["stands"] for row in rows} == {"True", "False"}
    for row in rows:
        alone = kuzure.check(example["generate"](int(row["seed"])), materials=example["MATERIALS"])
        assert float(row["max_utilisation"]) == alone.max_utilisation
    assert Path("best.png").read_bytes().startswith(b"\x89PNG")


def test_the_cluster_example_reports_a_bad_file_and_resumes(tmp_path):
    pytest.importorskip("ray")
    buildings, results = tmp_path / "buildings", tmp_path / "results"
    buildings.mkdir()
    for name, y in [("post", 0), ("cloud", 4)]:
        (buildings / f"{name}.json").write_text(json.dumps({"voxels": [[0, y, 0, "wood"]]}))
    (buildings / "torn.vox").write_bytes(b"VOX \x96")

    def run():
        script = ROOT / "python/examples/cluster.py"
        command = [sys.executable, script, buildings, results, "--rollouts", "2"]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)

    assert "torn.vox" in run().stderr
    scores = {file.name: json.loads(file.read_text()) for file in (results / "scores").iterdir()}
    assert scores["post.json.json"]["stands"] and not scores["cloud.json.json"]["stands"]
    assert "error" in scores["torn.vox.json"]

    # What an interruption leaves: some results, and a partial file of another.
    lost = results / "rollouts/1.npz"
    before = lost.read_bytes()
    lost.rename(lost.with_name("1.npz.part"))
    assert "1 to do, 4 done before" in run().stdout
    assert lost.read_bytes() == before
