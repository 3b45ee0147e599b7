from typing import Any, cast

from django.db.models import QuerySet
from django.urls import include, path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.projects import invitations
from workbench.projects.access import membership_in
from workbench.projects.base import Creates, FormViewSet, ProjectViewSet
from workbench.projects.forms import (
    InvitationForm,
    NameForm,
    NewProjectForm,
    RenameForm,
    RolesForm,
    TokenForm,
)
from workbench.projects.models import Credential, Membership, Person, Project, Role


class PersonSerializer(serializers.ModelSerializer[Person]):
    class Meta:
        model = Person
        fields = ["id", "name", "is_owner"]


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["id", "name", "source_language", "target_language", "created"]


class TokenSerializer(serializers.ModelSerializer[Credential]):
    secret = serializers.CharField(help_text="Given once, when the token is made")

    class Meta:
        model = Credential
        fields = ["id", "name", "created", "secret"]


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="person.name")
    needs_link = serializers.BooleanField(help_text="Whether they have no way in until `reissue` is called")
    hired = serializers.SerializerMethodField(help_text="Whether they joined by a link, for one campaign")

    class Meta:
        model = Membership
        fields = ["id", "person", "name", "roles", "revoked", "needs_link", "hired"]

    def get_hired(self, member: Membership) -> bool:
        return member.confined_to is not None


class InvitationSerializer(serializers.Serializer[Any]):
    member = MemberSerializer()
    link = serializers.CharField()
    expires = serializers.DateTimeField()
    local_only = serializers.BooleanField(help_text="Whether the link opens on the server's computer only")


class PersonalViewSet(FormViewSet):
    @property
    def person(self) -> Person:
        return cast(Person, self.request.user)

    def form_arguments(self) -> dict[str, Any]:
        return {"person": self.person}


class Account(PersonalViewSet):
    """The signed-in person."""

    serializer_class = PersonSerializer
    forms = {"partial_update": NameForm}

    def retrieve(self, request: Request) -> Response:
        return Response(PersonSerializer(self.person).data)

    def partial_update(self, request: Request) -> Response:
        return Response(PersonSerializer(self.valid_form().save()).data)


class Projects(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, Creates, PersonalViewSet
):
    """Your projects. Only the owner creates and deletes them."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    forms = {"create": NewProjectForm, "partial_update": RenameForm}

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.none() if self.person.is_confined else self.person.projects()

    def form_arguments(self) -> dict[str, Any]:
        if self.action == "create":
            return super().form_arguments()
        return {"project": membership_in(self.kwargs["pk"], self.person, (Role.RESEARCHER,)).project}

    def partial_update(self, request: Request, **_: object) -> Response:
        return Response(ProjectSerializer(self.valid_form().save()).data)

    def perform_destroy(self, project: Project) -> None:
        project.delete_as(self.person)


class Tokens(mixins.ListModelMixin, mixins.DestroyModelMixin, Creates, PersonalViewSet):
    """Your API tokens."""

    queryset = Credential.objects.none()
    serializer_class = TokenSerializer
    forms = {"create": TokenForm}

    def get_queryset(self) -> QuerySet[Credential]:
        return self.person.credentials.filter(kind=Credential.Kind.TOKEN)


class Members(ProjectViewSet):
    """The people of a project, and their invitations."""

    serializer_class = MemberSerializer
    related = ("person",)
    forms = {"create": InvitationForm, "partial_update": RolesForm}

    def get_queryset(self) -> QuerySet[Membership]:
        return super().get_queryset().prefetch_related("person__credentials")

    @extend_schema(responses={201: InvitationSerializer})
    def create(self, request: Request, **_: object) -> Response:
        return _invitation(*self.valid_form(issuer=request.user).save())

    def partial_update(self, request: Request, **_: object) -> Response:
        member = self.valid_form(member=self.get_object(), issuer=request.user).save()
        return Response(MemberSerializer(member).data)

    @extend_schema(responses={201: InvitationSerializer})
    @action(["post"], detail=True)
    def reissue(self, request: Request, **_: object) -> Response:
        """Make a new link to the same account. Earlier links, tokens and sessions end."""
        member = self.get_object()
        return _invitation(member, invitations.issue_link(member, self.membership.person))

    @action(["post"], detail=True)
    def revoke(self, request: Request, **_: object) -> Response:
        """End this person's access, and the links that they issued. Their work stays."""
        member = self.get_object()
        invitations.revoke(member, self.membership.person)
        return Response(MemberSerializer(member).data)


def _invitation(member: Membership, link: Credential) -> Response:
    member.person.refresh_from_db()  # its credentials have changed
    values = {"member": member, "link": link.link, "expires": link.expires}
    invitation = InvitationSerializer({**values, "local_only": invitations.links_are_local()})
    return Response(invitation.data, status.HTTP_201_CREATED)


personal = routers.SimpleRouter()
personal.register("projects", Projects, "project")
personal.register("tokens", Tokens, "token")
in_project = routers.SimpleRouter()
in_project.register("members", Members, "member")
urlpatterns = [
    path("account/", Account.as_view({"get": "retrieve", "patch": "partial_update"}), name="account-detail"),
    *personal.urls,
    path("projects/<int:project_id>/", include(in_project.urls)),
]
