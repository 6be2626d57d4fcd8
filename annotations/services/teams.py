"""Who belongs to a study."""

from django.contrib.auth.models import User

from annotations import sql
from annotations.errors import InputError
from annotations.models import AccountLink, Role, Study
from annotations.services.accounts import make_link
from annotations.services.events import log


def set_role(study: Study, member: User, role: Role | None, *, user: User) -> None:
    """Without a role, the member leaves the study."""
    with sql.changing(study, results=False):
        owners = list(study.memberships.filter(role=Role.OWNER).values_list("user", flat=True))
        if owners == [member.pk] and role != Role.OWNER:
            raise InputError("A study needs an owner. Make someone else one first.", field="role")
        if member.pk in owners and role != Role.OWNER:
            study.invitations.all().delete()  # One that they kept would let them back in.
        if role:
            study.memberships.update_or_create(user=member, defaults={"role": role})
        else:
            study.memberships.filter(user=member).delete()
        log(study, user, "changed team", f"{member.username}: {role.label.lower() if role else 'removed'}")


def invite_researcher(study: Study, role: Role, *, user: User) -> str:
    log(study, user, "invited", role.label.lower())
    return make_link(AccountLink.Purpose.INVITATION, study=study, role=role)
