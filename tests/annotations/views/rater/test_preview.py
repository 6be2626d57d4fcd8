from annotations.models import Judgment, Rater


def test_a_preview_checks_answers_and_stores_nothing(team):
    assert team.viewer.post(team.url("preview/2/"), {"adequacy": "fully"}).status_code == 400
    assert team.viewer.post(team.url("preview/2/"), {"adequacy": "fully", "reason": "r"}).url == team.url(
        "preview/3/"
    )
    assert (Rater.objects.count(), Judgment.objects.count()) == (0, 0)
