from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Judgment, Rater, Study
from tests.factories import answer, arrive, run_jobs

SHEET = b"Doc;Article;old;new;Topic\n1;A text;Short;Shorter;sport\n"


def as_shown(response, **changes):
    """The page's first form, as a browser would send it."""
    form, values = BeautifulSoup(response.text, "html.parser").select_one("main form"), {}
    for field in form.select("input[name], textarea, select"):
        if field.name == "select":
            values[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") not in ("radio", "checkbox") or field.has_attr("checked"):
            text = field.text.removeprefix("\n").replace("\n", "\r\n")
            values.setdefault(field["name"], []).append(
                field.get("value", text or "on" * field.has_attr("checked"))
            )
    return values | changes


def test_upload_confirm_the_columns_and_create(team):
    set_up = team.outsider.post("/new/", {"data": SimpleUploadedFile("my_summaries.csv", SHEET)}).url
    assert team.owner.get(set_up).status_code == 404
    guessed = as_shown(team.outsider.get(set_up))
    assert (guessed["source"], guessed["outputs"], guessed["title"]) == (
        "Article",
        ["old", "new", "Topic"],
        ["My summaries"],
    )
    refused = team.outsider.post(set_up, guessed | {"raters_per_task": 0, "title": "Typed"})
    assert list(refused.context["form"].errors) == ["raters_per_task"]
    assert as_shown(refused)["title"] == ["Typed"]
    team.outsider.post(set_up, guessed | {"id": "Doc", "outputs": ["old", "new"], "design": "pairwise"})
    study = Study.objects.get(memberships__user=team.outsider.user)
    assert (study.state, study.systems, study.task_count) == ("draft", ["old", "new"], 1)


def test_a_large_file_is_previewed_by_a_worker(team):
    rows = b"".join(b"%d;%s;a;b;c\n" % (number, b"long " * 100) for number in range(2, 5001))
    set_up = team.owner.post("/new/", {"data": SimpleUploadedFile("large.csv", SHEET + rows)}).url
    assert team.owner.get(set_up).status_code == 202
    run_jobs()
    assert "5,000 rows" in team.owner.get(set_up).text


def test_a_file_that_is_no_table_is_refused_on_the_form(team):
    page = team.owner.post("/new/", {"data": SimpleUploadedFile("photo.csv", b"\x89PNG\r\n\x1a\n\0\0")})
    assert "photo.csv" in page.context["form"].non_field_errors()[0]


def test_an_uploaded_study_file_never_reads_the_servers_files(team):
    files = {
        "data": SimpleUploadedFile("a.csv", SHEET),
        "definition": SimpleUploadedFile("s.yaml", b"title: Mine\ndata: examples/summaries.csv"),
    }
    team.owner.post("/new/", files)
    assert Study.objects.get(slug="mine").sources.get().text == "A text"


def test_a_preview_checks_answers_and_stores_nothing(team):
    assert team.viewer.post(team.url("preview/2/"), {"adequacy": "fully"}).status_code == 400
    assert team.viewer.post(team.url("preview/2/"), {"adequacy": "fully", "reason": "r"}).url == team.url(
        "preview/3/"
    )
    assert (Rater.objects.count(), Judgment.objects.count()) == (0, 0)


def test_saving_a_form_untouched_changes_nothing_even_once_raters_have_begun(team):
    answer(arrive(team.study, "one"))
    for page in ("settings/", "questions/", "file/"):
        assert team.editor.post(team.url(page), as_shown(team.editor.get(team.url(page)))).status_code == 302
    assert not team.study.events.filter(action="changed").exists()
    refused = team.editor.post(
        team.url("settings/"), as_shown(team.editor.get(team.url("settings/")), instructions="New")
    )
    assert "raters have seen this" in refused.context["form"].errors["instructions"][0]


def test_a_researcher_adds_a_question_of_their_own(team):
    own = {"form-1-name": "tone", "form-1-prompt": "Is it polite?", "form-1-labels": "no = Rude\r\nyes"}
    team.editor.post(team.url("questions/"), as_shown(team.editor.get(team.url("questions/")), **own))
    team.study.refresh_from_db()
    _, question = team.study.definition.questions
    assert (question.name, question.labels, question.captions) == ("tone", ["no", "yes"], {"no": "Rude"})


def test_the_log_says_who_did_what(team):
    team.editor.post(team.url("pause/"))
    team.viewer.get(team.url("judgments.csv"))
    events = [(str(event.user), event.action) for event in team.viewer.get(team.url("log/")).context["page"]]
    assert events[:2] == [("viewer", "exported"), ("editor", "paused")]
