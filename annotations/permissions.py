"""Who may do what. Pages and the API use the same rules."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotations.models import Role, Study


def visible_studies(user: User) -> QuerySet[Study]:
    return Study.objects.all() if user.is_superuser else Study.objects.filter(memberships__user=user)


def role_of(user: User, study: Study) -> Role:
    """The operator owns every study, including those that a command created."""
    return Role.OWNER if user.is_superuser else Role(study.memberships.get(user=user).role)


def study_for(user: User, slug: str, role: Role) -> Study:
    """Another team's study is not found, so that even its name stays private."""
    study = get_object_or_404(visible_studies(user), slug=slug)
    if role_of(user, study) < role:
        raise PermissionDenied(f"This needs the role of {role.label.lower()} in the study.")
    return study
