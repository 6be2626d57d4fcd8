"""A study's team, and its log."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotations.forms.accounts import MemberForm
from annotations.models import Role, Study
from annotations.services import accounts, teams
from annotations.views.responses import site_address, study_page, study_view, user_of


@study_view(Role.OWNER)
def team(request: HttpRequest, study: Study) -> HttpResponse:
    form, invitation = MemberForm(request.POST or None), ""
    if form.is_valid():
        name, role = form.cleaned_data["username"], form.cleaned_data["role"]
        with form.showing_errors():
            if name:
                teams.set_role(study, accounts.user_named(name), role, user=user_of(request))
                return redirect("studies" if name == request.user.get_username() else request.path)
            invitation = site_address(request) + teams.invite_researcher(study, role, user=user_of(request))
    members = study.memberships.select_related("user").order_by("-role", "user__username")
    return study_page(request, study, "studies/team.html", form=form, members=members, invitation=invitation)


@study_view(Role.OWNER)
@require_POST
def remove_member(request: HttpRequest, study: Study, member: int) -> HttpResponse:
    leaving = get_object_or_404(study.memberships, pk=member).user
    teams.set_role(study, leaving, None, user=user_of(request))
    return redirect("studies") if leaving == request.user else redirect("team", study.slug)


@study_view(Role.VIEWER)
def history(request: HttpRequest, study: Study) -> HttpResponse:
    events = study.events.select_related("user").defer("definition_json").order_by("-pk")
    return study_page(
        request, study, "studies/log.html", page=Paginator(events, 50).get_page(request.GET.get("page"))
    )
