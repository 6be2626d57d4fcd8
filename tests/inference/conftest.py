import importlib.util

import pytest

# These import torch as they are collected.
collect_ignore = [] if importlib.util.find_spec("flair") else ["tagging", "targets", "reproduction"]


@pytest.fixture(scope="session")
def models():
    from inference.targets.models import load_models

    return load_models(None, "cpu")
