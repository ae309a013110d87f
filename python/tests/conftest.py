from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared folder is absent")
    return folder
