from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.db import transaction

from workbench.core.errors import InputError
from workbench.projects import invitations
from workbench.projects.base import ProjectForm
from workbench.projects.models import Credential, Membership, Person, Project, Role
from workbench.projects.names import require_free_name
from workbench.web.forms import ABSENT, ActionForm, name_field

ROLE_CHOICES = [
    (Role.ANNOTATOR.value, "Annotator: marks word links"),
    (Role.JUDGE.value, "Judge: compares translations and tags errors"),
    (Role.RESEARCHER.value, "Researcher: sees and runs everything in the project"),
]


def language_field(example: str) -> forms.RegexField:
    return forms.RegexField(
        r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*$",
        max_length=20,
        strip=True,
        help_text=f"A language code, such as {example}",
        error_messages={"invalid": "Give a language code, such as en, lv or zh-CN."},
    )


def roles_field() -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(choices=ROLE_CHOICES, widget=forms.CheckboxSelectMultiple)


class PersonalForm(ActionForm):
    """A form that acts for the signed-in person, outside any project."""

    def __init__(self, *args: Any, person: Person = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.person = person


class NewProjectForm(PersonalForm):
    title = "New project"
    intro = "A project holds the corpora, alignments, systems and campaigns of one language pair."
    button = "Create project"

    name = name_field(required=True)
    source_language = language_field("es or zh")
    target_language = language_field("en or lv")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.person and not self.person.is_owner:
            raise PermissionDenied("Only the owner creates projects.")

    @transaction.atomic
    def save(self) -> Project:
        project = Project.objects.create(**self.cleaned_data)
        Membership.objects.create(project=project, person=self.person, roles=Role.values)
        return project


class RenameForm(ProjectForm):
    title = "Project settings"

    name = name_field(required=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["name"] = str(self.project)

    def save(self) -> Project:
        self.project.name = self.cleaned_data["name"]
        self.project.save(update_fields=["name"])
        return self.project


class AccountForm(PersonalForm):
    """Changes one's own account. One that a join link made stays as it was made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.person and self.person.is_confined:
            raise PermissionDenied("This account is for one campaign, and cannot be changed.")


class NameForm(AccountForm):
    name = name_field("Shown beside your work", required=True)

    def clean(self) -> None:
        if (name := self.cleaned_data.get("name")) and name != self.person.name:
            require_free_name(name, Project.objects.filter(memberships__person=self.person), self.person)

    def save(self) -> Person:
        self.person.name = self.cleaned_data["name"]
        self.person.save(update_fields=["name"])
        return self.person


class TokenForm(AccountForm):
    name = name_field("What the token is for")

    def save(self) -> Credential:
        return Credential.issue(self.person, Credential.Kind.TOKEN, self.cleaned_data["name"] or "Token")


class InvitationForm(ProjectForm):
    intro = "Invite one person, by name or from another of your projects."

    name = name_field()
    account = forms.ModelChoiceField(
        Person.objects.none(),
        required=False,
        label="Or someone from another project",
        help_text="Their earlier link stops working, and the new one opens all their projects",
    )
    roles = roles_field()

    def __init__(self, *args: Any, issuer: Person = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.issuer = issuer
        if issuer:
            others = invitations.accounts_managed_by(issuer).exclude(memberships__project=self.project)
            others = others.filter(memberships__confined_to=None)
            self.fields["account"].queryset = others  # type: ignore[attr-defined]

    def clean(self) -> None:
        name, account = self.cleaned_data.get("name"), self.cleaned_data.get("account")
        if bool(name) == bool(account):
            raise InputError("Give either a name or someone from another project.")
        if self.project.memberships.filter(person__name__iexact=name or str(account)).exists():
            raise InputError(f"{name or account} is in this project already. Give them a new link instead.")
        require_free_name(name or str(account), [self.project])

    @transaction.atomic
    def save(self) -> tuple[Membership, Credential]:
        person = self.cleaned_data["account"] or Person.objects.create(name=self.cleaned_data["name"])
        membership = self.project.memberships.create(person=person, roles=self.cleaned_data["roles"])
        return membership, invitations.issue_link(membership, self.issuer)


class RolesForm(ProjectForm):
    title = "Change roles"

    roles = roles_field()

    def __init__(
        self, *args: Any, member: Membership = ABSENT, issuer: Person = ABSENT, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.member = member
        self.issuer = issuer
        if member:
            self.title = f"Roles of {member}"
            self.initial["roles"] = member.roles
            if exposed := invitations.members_open_to(member):
                self.intro = (
                    f"If {member} stops being a researcher, the links that they may have seen end. "
                    f"These people will need new ones: {', '.join(map(str, exposed))}."
                )

    def save(self) -> Membership:
        invitations.change_roles(self.member, self.cleaned_data["roles"], self.issuer)
        return self.member
