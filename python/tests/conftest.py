import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared folder is absent")
    return folder


@pytest.fixture
def score():
    """The example that generates buildings."""
    return SimpleNamespace(**runpy.run_path(str(ROOT / "python/examples/score.py")))
