import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("models") and not importlib.util.find_spec("flair"):
        pytest.skip("needs the models extra")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("ADEQUA_TEST_DATA", ""))
    if not (folder / "judgments").is_dir():
        pytest.skip("ADEQUA_TEST_DATA does not name a folder of corpora and real judgment files")
    return folder
