import subprocess
import sys
import traceback

import pytest

from annotations.models import Job, Output
from inference.catalog import find_system, system_names
from inference.endpoint import find_endpoint
from inference.errors import ModelError
from inference.systems import load_system
from tests.factories import make_study, run_jobs
from tests.inference.local_endpoint import KEY, completion, local_endpoint, refusal

ROWS = [{"id": "a", "source": "one"}, {"id": "b", "source": "$source {two}"}]


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    with local_endpoint(tmp_path, monkeypatch) as server:
        yield server


def rewrite(endpoint, old, new):
    endpoint.file.write_text(endpoint.file.read_text().replace(old, new))


def outputs(rows=ROWS):
    return [prediction.output for prediction in load_system("local").predict(rows)]


def test_an_endpoint_is_a_system_and_a_row_stays_text(endpoint):
    assert find_system("local").needs == ("source",)
    assert outputs() == ["SHORTEN: ONE", "SHORTEN: $SOURCE {TWO}"]
    sent = {(r["model"], r["temperature"], r["authorization"]) for r in endpoint.requests}
    assert sent == {("tiny", 0, f"Bearer {KEY}")}


def test_a_list_goes_one_to_a_line_and_a_missing_part_is_named(endpoint):
    rewrite(endpoint, "$source", "$premises")
    assert outputs([{"premises": ["a", "b"]}]) == ["SHORTEN: A\nB"]
    with pytest.raises(ModelError, match="needs 'premises'"):
        outputs()


def test_without_a_prompt_it_is_no_system(endpoint):
    rewrite(endpoint, "Shorten: $source", "")
    assert "local" not in system_names()
    assert find_endpoint("local").model == "tiny"


def test_a_passing_fault_is_retried(endpoint):
    replies = iter([refusal(429, "Slow down"), refusal(503, "Starting"), "At last"])
    endpoint.reply = lambda _: next(replies)
    assert outputs(ROWS[:1]) == ["At last"]


def test_a_text_that_is_refused_or_cut_off_costs_only_its_own_row(endpoint):
    replies = {"long": refusal(400, "Too long"), "cut": (200, completion("Half a", "length")), "void": " "}
    endpoint.reply = lambda text: replies.get(text.removeprefix("Shorten: "), "Fine")
    found = load_system("local").predict([{"source": text} for text in [*replies, "short"]])
    assert [prediction.output for prediction in found] == [None, None, None, "Fine"]
    assert "Too long" in found[0].problem
    assert "cut off" in found[1].problem


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(401, f"Wrong key {KEY[:12]}***"), "did not accept the key"),
        (refusal(400, f"No such option, dear {KEY}"), "HTTP 400. No such option"),
        (refusal(404, "No such model"), "HTTP 404. No such model"),
        (refusal(500, f"Crashed on {KEY}"), "HTTP 500"),
        ((200, {"hello": KEY}), "not a chat completion"),
    ],
)
def test_a_broken_endpoint_raises_its_cause_without_the_key(endpoint, reply, cause):
    endpoint.reply = lambda _: reply
    with pytest.raises(ModelError, match=cause) as raised:
        outputs()
    assert KEY[:12] not in "".join(traceback.format_exception(raised.value)) + repr(load_system("local"))


def test_the_key_can_come_from_a_variable_and_no_other_is_sent(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another")
    rewrite(endpoint, f'key = "{KEY}"', 'key_variable = ""')
    outputs(ROWS[:1])
    rewrite(endpoint, 'key_variable = ""', 'key_variable = "LOCAL_KEY"')
    with pytest.raises(ModelError, match="set LOCAL_KEY"):
        outputs()
    monkeypatch.setenv("LOCAL_KEY", "own\n")
    outputs(ROWS[:1])
    assert [request["authorization"] for request in endpoint.requests] == ["Bearer none", "Bearer own"]


@pytest.mark.parametrize(("old", "new"), [("key =", "kee ="), ('"tiny"', "tiny"), ("http:", "ftp:")])
def test_a_faulty_file_is_explained_and_spares_the_other_systems(endpoint, caplog, old, new):
    rewrite(endpoint, old, new)
    assert "ranking" in system_names()
    with pytest.raises(ModelError, match="ADEQUA_ENDPOINTS") as raised:
        find_endpoint("local")
    assert str(raised.value) in caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_worker_fills_a_study_and_a_dead_endpoint_fails_the_job(endpoint, db):
    settings = {"rows": [{"id": "a", "source": "one"}], "systems": ["local"], "state": "draft"}
    make_study(**settings)
    run_jobs()
    assert list(Output.objects.values_list("system", "text")) == [("local", "SHORTEN: ONE")]
    rewrite(endpoint, "retries = 2", "retries = 0")
    endpoint.shutdown()
    endpoint.server_close()
    make_study(**settings)
    run_jobs()
    assert "cannot be reached" in Job.objects.get(state="failed").error
    assert Output.objects.count() == 1
    assert KEY not in str(list(Job.objects.values()))


def test_listing_endpoints_loads_no_client(endpoint):
    code = "import sys, inference.catalog as c; print('local' in c.system_names(), 'openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]
