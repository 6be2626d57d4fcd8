from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User

from annotations.forms.base import Form
from annotations.models import Role

EMAIL_HELP = "Optional. Only for resetting your password."


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": "", "email": EMAIL_HELP}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""


class EmailForm(Form):
    email = forms.EmailField(label="E-mail address")


class TokenForm(Form):
    name = forms.CharField(label="Name of a new token", max_length=100)


class MemberForm(Form):
    username = forms.CharField(
        label="Account", required=False, help_text="Leave it empty for an invitation link."
    )
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)))
