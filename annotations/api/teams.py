from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import OWNER_ONLY, Api, StudyApi
from annotations.models import Role
from annotations.services import accounts, teams
from annotations.views.responses import site_address

ROLES = [role.name.lower() for role in Role]


@extend_schema_field({"type": "string", "enum": ROLES})
class RoleField(s.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(ROLES, **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


class RoleSerializer(s.Serializer[None]):
    role = RoleField()


class AccountSerializer(s.Serializer[None]):
    username = s.CharField()


class MemberSerializer(RoleSerializer, AccountSerializer):
    pass


class LinkSerializer(s.Serializer[None]):
    link = s.CharField()


class EventSerializer(s.Serializer[None]):
    at = s.DateTimeField()
    user = s.CharField(allow_null=True)
    action = s.CharField()
    detail = s.CharField()


class TokenSerializer(s.Serializer[Any]):
    id = s.IntegerField(read_only=True)
    name = s.CharField(max_length=100)
    created_at = s.DateTimeField(read_only=True)
    token = s.CharField(read_only=True, required=False, help_text="Only in the answer that creates it.")


class Members(StudyApi):
    roles = OWNER_ONLY

    @extend_schema(summary="List the team", responses=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        members = self.study.memberships.order_by("pk").values_list("user__username", "role")
        return self.paged([{"username": name, "role": role} for name, role in members], MemberSerializer)

    @extend_schema(summary="Give an account a role", request=MemberSerializer, responses={204: None})
    def put(self, request: Request, slug: str) -> Response:
        given = self.given(MemberSerializer)
        teams.set_role(self.study, accounts.user_named(given["username"]), given["role"], user=self.user)
        return Response(status=204)

    @extend_schema(summary="Remove a member", parameters=[AccountSerializer], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        member = accounts.user_named(self.given(AccountSerializer)["username"])
        teams.set_role(self.study, member, None, user=self.user)
        return Response(status=204)


class Invitations(StudyApi):
    roles = OWNER_ONLY

    @extend_schema(summary="Make an invitation link", request=RoleSerializer, responses={201: LinkSerializer})
    def post(self, request: Request, slug: str) -> Response:
        path = teams.invite_researcher(self.study, **self.given(RoleSerializer), user=self.user)
        return Response({"link": site_address(request) + path}, status=201)


class Log(StudyApi):
    @extend_schema(summary="Read the log, newest first", responses=EventSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.paged(self.study.events.select_related("user").order_by("-pk"), EventSerializer)


class Tokens(Api):
    @extend_schema(summary="List your tokens", responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.paged(self.user.api_tokens.order_by("pk"), TokenSerializer)

    @extend_schema(summary="Make a token", request=TokenSerializer, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        token, secret = accounts.make_api_token(self.user, **self.given(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class OneToken(Api):
    @extend_schema(summary="Revoke a token", responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        get_object_or_404(self.user.api_tokens, pk=token_id).delete()
        return Response(status=204)
