import csv
from collections import Counter

import pytest

from inference.corpora import plain_rows
from inference.corpora.claim_stance import read_claims
from inference.corpora.idebate import read_idebate
from inference.corpora.references import with_references
from inference.corpora.treebank import restore
from inference.errors import ModelError
from tests.inference.arguments import idebate_records


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("It -LRB- or `` this '' -RRB- costs $ 5 , or 7 % .", "It (or “this”) costs $5, or 7%."),
        ("The Church 's rule is n't ` new ' ; why ?", "The Church's rule isn't ‘new’; why?"),
        ("A .22 rifle -LSB- 1 -RSB- and the parents ' view", "A .22 rifle [1] and the parents’ view"),
    ],
)
def test_treebank_tokens_become_readable(tokens, text):
    assert restore(tokens) == text


def test_idebate_premises_are_in_order_and_split_by_debate():
    rows = plain_rows(idebate_records(), split="test")
    assert [row["debate"] for row in rows] == [str(number) for number in range(1517, 1667)]
    assert rows[0]["premises"] == ["Cages aren't homes.", "Last (really)."]


def test_a_part_of_idebate_has_rows_but_no_split():
    assert len(plain_rows(idebate_records(3))) == 3
    with pytest.raises(ModelError, match="whole iDebate file"):
        plain_rows(idebate_records(3), split="train")


def test_a_damaged_idebate_record_is_named():
    with pytest.raises(ModelError, match="record 2"):
        plain_rows([*idebate_records(1), {"_argument_sentences": ""}])


@pytest.mark.parametrize(
    ("cell", "premises"),
    [
        ('["a, b", "c"]', ["a, b", "c"]),
        ("a\r\n\r\n b ", ["a", "b"]),
        ("[1]", ["[1]"]),
        ("", []),
        (["a\nb"], ["a\nb"]),
    ],
)
def test_a_premises_cell_becomes_a_list(cell, premises):
    assert plain_rows([{"premises": cell, "other": 1}]) == [{"premises": premises, "other": 1}]


def test_an_absent_split_names_those_present():
    with pytest.raises(ModelError, match="has: dev"):
        plain_rows([{"split": "dev"}], split="validation")


@pytest.mark.parametrize("read", [read_claims, read_idebate])
def test_a_missing_or_wrong_corpus_says_how_to_get_it(read, tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    for path in (tmp_path, tmp_path / "other.csv"):
        with pytest.raises(ModelError, match="Download and unzip https"):
            read(path)


def test_the_real_idebate_has_the_published_splits(shared_data):
    rows = read_idebate(shared_data)
    assert Counter(row["split"] for row in rows) == {"train": 1635, "validation": 185, "test": 439}
    assert sum(len(row["premises"]) for row in rows) == 17359
    assert not any("-LRB-" in premise or "``" in premise for row in rows for premise in row["premises"])
    referenced = with_references(rows, shared_data / "idebate" / "reference-targets.csv")
    assert sum(row["split"] == "test" for row in referenced) == 390


@pytest.mark.parametrize(("file", "size"), [("test.tsv", 444), ("adversarial/test-adv-negated.csv", 888)])
def test_real_arct_files_give_one_id_for_each_row(shared_data, file, size):
    with (shared_data / "arct" / file).open(encoding="utf-8") as lines:
        rows = plain_rows(list(csv.DictReader(lines, delimiter="\t")))
    assert len({row["id"] for row in rows}) == size
    assert {row["answer"] for row in rows} == {"0", "1"}
