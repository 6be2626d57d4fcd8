"""Signing in, and a researcher's own account."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations import throttle
from annotations.errors import InputError
from annotations.forms.accounts import EmailForm, NewAccountForm, TokenForm
from annotations.models import AccountLink
from annotations.services import accounts
from annotations.views.responses import site_address, user_of

Purpose = AccountLink.Purpose


def notice(
    request: HttpRequest, heading: str, text: str, status: int = 200, command: str = ""
) -> HttpResponse:
    return render(
        request, "notice.html", {"heading": heading, "text": text, "command": command}, status=status
    )


def too_many(request: HttpRequest) -> HttpResponse:
    return notice(
        request, "Too many attempts", "Wait 15 minutes, or ask the operator for a sign-in link.", 429
    )


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        # As the form will read it, so that another spelling of a name is no fresh allowance.
        limits = throttle.sign_in_limits(request, User.normalize_username(request.POST.get("username", "")))
        if not all(limit.take() for limit in limits):
            return too_many(request)
        response = super().post(request, *arguments, **options)
        if response.status_code == 302:
            for limit in limits:
                limit.give_back()
        return response


def forgot_password(request: HttpRequest) -> HttpResponse:
    if not accounts.can_send_mail():
        text = "This server sends no e-mail. Its operator can make you a link:"
        return notice(request, "Forgot your password?", text, command="adequa login --user NAME --password")
    form = EmailForm(request.POST or None)
    if form.is_valid():
        if not all(limit.take() for limit in throttle.sign_in_limits(request, form.cleaned_data["email"])):
            return too_many(request)
        accounts.request_password_reset(form.cleaned_data["email"])
        return notice(request, "Check your e-mail", "If an account has this address, a link is on its way.")
    return render(
        request, "accounts/form.html", {"form": form, "heading": "Reset your password", "verb": "Send a link"}
    )


def account_link(request: HttpRequest, secret: str) -> HttpResponse:
    if link := accounts.find_link(secret):
        with suppress(InputError):  # Someone has used it at this very moment.
            return follow(request, link)
    text = "A link works once, and not for long. Ask whoever sent it for a new one. On the server, run:"
    return notice(request, "This link no longer works", text, 410, "adequa login")


def follow(request: HttpRequest, link: AccountLink) -> HttpResponse:
    if link.purpose == Purpose.SIGN_IN and link.user:
        return enter(request, link, link.user)
    if link.purpose == Purpose.INVITATION and request.user.is_authenticated:
        if request.method == "POST":
            return enter(request, link, user_of(request))
        return render(request, "accounts/form.html", {"heading": "You are invited", "verb": "Accept"})
    data = request.POST or None
    form = SetPasswordForm(link.user, data) if link.user else NewAccountForm(data)
    if form.is_valid():
        return enter(request, link, form.save(commit=False))
    heading = "Choose a new password" if link.user else "Create your account"
    context = {
        "form": form,
        "heading": heading,
        "verb": "Continue",
        "invited": link.purpose == Purpose.INVITATION,
    }
    return render(request, "accounts/form.html", context)


def enter(request: HttpRequest, link: AccountLink, user: User) -> HttpResponse:
    accounts.use_link(link, user)
    login(request, user)
    return redirect(link.study or "studies")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, action = user_of(request), request.POST.get("action")
    password_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    password_form = password_class(user, request.POST if action == "password" else None)
    for field in password_form.fields.values():
        field.help_text = ""
        field.widget.attrs.pop("autofocus", None)
    password_form.fields["new_password2"].label = "Once more"
    email_form = EmailForm(request.POST if action == "email" else None, initial={"email": user.email})
    token_form = TokenForm(request.POST if action == "token" else None)
    secret = invitation = ""
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, "Your password is set.")
    elif email_form.is_valid():
        User.objects.filter(pk=user.pk).update(email=email_form.cleaned_data["email"])
        messages.success(request, "Your address is saved.")
    elif token_form.is_valid():
        _, secret = accounts.make_api_token(user, token_form.cleaned_data["name"])
    elif action == "revoke" and request.POST.get("token", "").isdecimal():
        user.api_tokens.filter(pk=request.POST["token"]).delete()
    elif action == "invite" and user.is_superuser:
        invitation = site_address(request) + accounts.make_link(Purpose.INVITATION)
    forms = {"password_form": password_form, "email_form": email_form, "token_form": token_form}
    return render(request, "accounts/account.html", forms | {"secret": secret, "invitation": invitation})
