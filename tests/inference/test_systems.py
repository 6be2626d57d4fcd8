import importlib.util
import subprocess
import sys

import pytest

from inference.catalog import find_system, system_names
from inference.errors import ModelError
from inference.prediction import Prediction
from inference.systems import load_system

PLUGIN = """
class Shouter:
    def predict(self, rows, *, seed):
        return [row["source"].upper() for row in rows]

class Forgetful:
    def predict(self, rows, *, seed):
        return []
"""
ENTRY_POINTS = """[adequa.systems]
shouter = shouting:Shouter
forgetful = shouting:Forgetful
broken = absent_module:load
ranking = shouting:Shouter
"""


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (tmp_path / "shouting.py").write_text(PLUGIN)
    (tmp_path / "shouting-1.dist-info").mkdir()
    (tmp_path / "shouting-1.dist-info" / "METADATA").write_text("Name: shouting\nVersion: 1\n")
    (tmp_path / "shouting-1.dist-info" / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_web_process_can_list_systems_without_heavy_libraries():
    code = "import sys, inference.catalog, inference.corpora, inference.systems; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "inference.catalog" in loaded.split()
    assert not {"torch", "numpy", "sklearn", "nltk"} & set(loaded.split())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ModelError, match=r"'rank'.*ranking.*warrant-best"):
        find_system("rank")


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=r'pip install "\.\[models\]"'):
        load_system("ranking")


def test_a_missing_model_folder_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("ADEQUA_MODELS", str(tmp_path / "gone"))
    with pytest.raises(ModelError, match="gone is not a folder"):
        load_system("ranking")


def test_own_systems_are_listed_unloaded_and_replace_no_built_in_one(plugins):
    assert {"shouter", "broken"} <= set(system_names())
    assert find_system("ranking").needs == ("premises",)


def test_one_bad_row_costs_an_own_system_only_that_row(plugins):
    good, failed, empty = load_system("shouter").predict([{"source": "hi"}, {}, {"source": " "}])
    assert good == Prediction("HI")
    assert failed == Prediction(None, "shouter raised KeyError('source')")
    assert empty.output is None


def test_a_faulty_own_system_is_named(plugins):
    with pytest.raises(ModelError, match="'broken' could not be loaded"):
        load_system("broken")
    with pytest.raises(ModelError, match="0 outputs for 1 rows"):
        load_system("forgetful").predict([{}])
