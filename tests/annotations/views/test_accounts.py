import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotations.models import AccountLink, Role
from annotations.services import accounts
from tests.factories import run_jobs, signed_in

pytestmark = pytest.mark.django_db
NEW_ACCOUNT = {"username": "researcher", "password1": "a long phrase", "password2": "a long phrase"}


def sign_in(password, name="researcher"):
    return Client().post("/sign-in/", {"username": name, "password": password}).status_code


def test_a_sign_in_link_works_once_and_expires(client):
    link = accounts.make_link("sign-in", user=accounts.operator())
    assert client.get(link, follow=True).context["user"].is_superuser
    assert Client().get(link).status_code == 410
    link = accounts.make_link("sign-in", user=accounts.operator())
    AccountLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 410


def test_only_one_first_account_can_be_made():
    links = [accounts.make_link("first"), accounts.make_link("first")]
    assert Client().post(links[0], NEW_ACCOUNT).status_code == 302
    assert Client().post(links[1], NEW_ACCOUNT | {"username": "second"}).status_code == 410
    assert User.objects.get().is_superuser


def test_a_first_account_link_dies_once_the_operator_exists():
    link = accounts.make_link("first")
    accounts.operator()
    assert Client().post(link, NEW_ACCOUNT).status_code == 410


def test_an_invitation_makes_an_account_with_its_role(team):
    link = team.owner.post(team.url("team/"), {"role": Role.EDITOR}).context["invitation"]
    assert Client().post(link, NEW_ACCOUNT).url == team.url()
    membership = team.study.memberships.get(user__username="researcher")
    assert (membership.role, membership.user.is_superuser) == (Role.EDITOR, False)


def test_the_last_owner_cannot_leave(team):
    page = team.owner.post(team.url("team/"), {"username": "owner", "role": Role.VIEWER})
    assert page.context["form"].errors == {"role": ["A study needs an owner. Make someone else one first."]}


def test_sign_in_attempts_are_limited():
    User.objects.create_user("researcher", password="right")
    assert [sign_in("right") for _ in range(12)] == [302] * 12
    assert [sign_in("wrong") for _ in range(11)] == [200] * 10 + [429]
    assert sign_in("right", "ｒesearcher") == 429


def test_a_password_is_reset_by_mail(client, settings, mailoutbox):
    settings.EMAIL_HOST, settings.PUBLIC_URL = "localhost", "http://testserver"
    earlier = signed_in(User.objects.create_user("researcher", "researcher@example.org", "old"))
    pages = [
        client.post("/forgot/", {"email": f"{name}@example.org"}).text for name in ("nobody", "Researcher")
    ]
    run_jobs()
    [mail] = mailoutbox
    client.post(
        re.search(r"http\S+", mail.body)[0],
        {"new_password1": "a new phrase", "new_password2": "a new phrase"},
    )
    assert pages[0] == pages[1]
    assert (sign_in("old"), sign_in("a new phrase"), earlier.get("/").status_code) == (200, 302, 302)


def test_a_token_is_shown_once_and_can_be_revoked(team):
    secret = team.viewer.post("/account/", {"action": "token", "name": "Script"}).context["secret"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in team.viewer.get("/account/").text
    assert script.get("/api/studies/").json()["count"] == 1
    team.viewer.post("/account/", {"action": "revoke", "token": team.viewer.user.api_tokens.get().pk})
    assert script.get("/api/studies/").status_code == 401
