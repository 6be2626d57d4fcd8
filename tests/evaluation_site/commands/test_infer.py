import json

import pytest
from django.core.management import CommandError, call_command

from tests.inference.arguments import idebate_records


def infer(tmp_path, name, content, system="ranking", *options):
    (tmp_path / name).write_text(content, encoding="utf-8")
    call_command("infer", tmp_path / name, "--system", system, "-o", tmp_path / "out.jsonl", *options)
    return [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]


@pytest.mark.models
def test_each_row_gets_a_line_and_a_bad_one_its_reason(tmp_path, capsys):
    lines = infer(tmp_path, "a.csv", 'ID,Premises\nzoo,"Zoos are cruel.\nZoos cost much."\nnone,\n')
    assert lines == [
        {"id": "zoo", "system": "ranking", "output": "Zoos"},
        {"id": "none", "system": "ranking", "output": None, "problem": "The argument has no premises."},
    ]
    assert "1 of them have no output" in capsys.readouterr().err


@pytest.mark.models
def test_a_split_is_chosen_and_rows_without_ids_are_numbered(tmp_path):
    content = "premises,split\nZoos are cruel.,train\nDams harm fish.,test\n"
    assert infer(tmp_path, "a.csv", content, "ranking", "--split", "test") == [
        {"id": 3, "system": "ranking", "output": "Dams"}
    ]


@pytest.mark.models
def test_idebates_own_file_is_read(tmp_path):
    [line] = infer(tmp_path, "idebate.json", json.dumps(idebate_records(1)), "ground-truth")
    assert line == {"id": "1000_0", "system": "ground-truth", "output": "Zoos"}


@pytest.mark.parametrize(
    ("name", "system", "message"),
    [
        ("a.jsonl", "ground-truth", "a.jsonl has no column named conclusion"),
        ("a.jsonl", "rankin", "no system named 'rankin'"),
        ("out.jsonl", "ranking", "name a new .jsonl file"),
    ],
)
def test_a_wrong_call_is_refused_and_writes_nothing(tmp_path, name, system, message):
    with pytest.raises(CommandError, match=message):
        infer(tmp_path, name, '{"premises": ["Zoos are cruel."]}', system)
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"premises": ["Zoos are cruel."]}']
