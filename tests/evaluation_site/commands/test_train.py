import json

import pytest
from django.core.management import CommandError, call_command

from inference.systems import load_system
from tests.inference.arguments import corpus

pytestmark = pytest.mark.models


def train(tmp_path, rows, *options):
    (tmp_path / "corpus.json").write_text(json.dumps(rows))
    call_command("train", tmp_path / "corpus.json", "-o", tmp_path / "models", *options)
    return tmp_path / "models"


def test_the_ranker_learns_the_corpus_and_never_reads_its_test_rows(tmp_path, capsys):
    rows = [row | {"premises": ["Dams harm fish.", *row["premises"]], "target": "Dams"} for row in corpus()]
    extra = [
        {"premises": ["Secrets matter."], "target": "Secrets", "split": "test"},
        {"target": "No premises"},
    ]
    folder = train(tmp_path, rows + extra, "--only", "ranking", "knowledge-base")
    assert load_system("ranking", folder=folder).predict(rows[:1])[0].output == "Dams"
    assert load_system("ranking").predict(rows[:1])[0].output != "Dams"
    assert (folder / "knowledge-base.txt").read_text() == "Dams\n"
    assert "1 dropped: The argument has no premises." in capsys.readouterr().err


def test_a_file_of_word_vectors_replaces_the_encoder(tmp_path):
    (tmp_path / "words.vec").write_text("4 2\ncats 1 0.2\ndogs 1 -0.2\nzoos 1 0\nhomework 0 1\n")
    folder = train(tmp_path, corpus(), "--only", "embedding", "--vectors", tmp_path / "words.vec")
    [prediction] = load_system("average", folder=folder).predict(
        [{"premises": ["Cats are calm.", "Dogs are loud."]}]
    )
    assert prediction.output == "Zoos"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (corpus()[:3], "needs 10 usable arguments, and has 3"),
        ([{"premises": ["Zoos are cruel."]}], "a conclusion or target"),
        ([row | {"split": "dev"} for row in corpus()], "id Homework is in the split 'dev'"),
    ],
)
def test_an_unfit_corpus_is_refused(tmp_path, rows, message):
    with pytest.raises(CommandError, match=message):
        train(tmp_path, rows)
    assert not list(tmp_path.glob("models/*"))
