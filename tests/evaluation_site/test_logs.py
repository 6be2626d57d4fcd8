import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation_site.logs import SecretsHidden

TOKENS = st.from_regex(r"[A-Za-z0-9_-]{24,43}", fullmatch=True)


def logged(message):
    error = RuntimeError(message)
    record = logging.makeLogRecord({"msg": message, "exc_info": (RuntimeError, error, None)})
    return SecretsHidden().format(record)


@given(
    TOKENS,
    st.sampled_from(["/t/{}/3/", "/eval/r/{}/?x=1", "at /link/{}.", "'/t/{}'", "/t/{}", "/r/a?pid={}"]),
)
def test_a_token_in_an_address_is_hidden(token, line):
    assert token not in logged(line.format(token))


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("GET /r/x/?pid=W42&STUDY_ID=7 failed", "W42"),
        ("Participant 5f3a9c0d1e2b4a6f8c7d9e0b is unknown", "5f3a9c0d1e2b4a6f8c7d9e0b"),
        ("Cannot connect to redis://:sesame@redis:6379/0", "sesame"),
        ("null value in column\nDETAIL:  Failing row contains (1, W42, abc).", "W42"),
        ("no such column\nLINE 1: ...WHERE panel_id = 'W42'", "W42"),
    ],
)
def test_panel_ids_and_passwords_are_hidden(line, secret):
    assert secret not in logged(line)


def test_what_helps_to_find_a_fault_stays():
    line = 'Is it up? File "/lib/a_module_with_a_very_long_name.py", line 3, at /s/my-study/review/'
    assert line in logged(line)
