import zipfile
from collections import Counter

import pytest

from inference.corpora.essays import read_essays
from inference.errors import ModelError

ESSAY = """T1\tMajorClaim 10 40\ttowns should plant trees
T2\tClaim 50 70\tshade saves lives
A1\tStance T2 For
T4\tPremise 120 150\theat harms the old
T3\tPremise 80 110\ttrees cool the streets
T5\tPremise 160 190\tleaves block the drains
T6\tPremise 200 230\tleaves give off water
T7\tMajorClaim 300 330\twe need more trees
R1\tsupports Arg1:T4 Arg2:T2\t
R2\tsupports Arg1:T3 Arg2:T2\t
R3\tattacks Arg1:T5 Arg2:T2\t
R4\tsupports Arg1:T6 Arg2:T3\t
"""


def test_an_essay_gives_its_thesis_and_each_supported_component(tmp_path):
    (tmp_path / "essay001.ann").write_text(ESSAY)
    assert {row["conclusion"]: row["premises"] for row in read_essays(tmp_path)} == {
        "towns should plant trees": ["shade saves lives"],
        "shade saves lives": ["trees cool the streets", "heat harms the old"],
        "trees cool the streets": ["leaves give off water"],
    }


def test_the_zip_is_split_as_in_the_paper_and_its_mac_entries_are_left_out(tmp_path):
    with zipfile.ZipFile(tmp_path / "brat-project-final.zip", "w") as archive:
        for number in range(1, 403):
            archive.writestr(f"brat-project-final/essay{number:03}.ann", ESSAY.replace("\n", "\r\n"))
            archive.writestr(f"__MACOSX/brat-project-final/._essay{number:03}.ann", b"\x00\x05\xff")
    rows = read_essays(tmp_path, theses_only=True)
    assert Counter(row["split"] for row in rows) == {"train": 300, "validation": 50, "test": 52}


@pytest.mark.parametrize(
    ("line", "message"),
    [("T8 Claim 1 2 spaces", "essay001.ann, line 13"), ("R5\tsupports Arg1:T9 Arg2:T2", "names T9")],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "essay001.ann").write_text(ESSAY + line)
    with pytest.raises(ModelError, match=message):
        read_essays(tmp_path)


def test_a_missing_corpus_says_how_to_get_it(tmp_path):
    for path in (tmp_path, tmp_path / "absent.zip"):
        with pytest.raises(ModelError, match="TU Darmstadt"):
            read_essays(path)
