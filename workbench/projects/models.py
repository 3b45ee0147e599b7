import hashlib
import secrets
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import ClassVar, Self

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from workbench.core.errors import InputError
from workbench.core.tokenising import is_right_to_left

LINK_LIFETIME = timedelta(days=30)
OWNER_NAME = "Owner"


class Role(models.TextChoices):
    RESEARCHER = "researcher"
    ANNOTATOR = "annotator"
    JUDGE = "judge"


class Person(AbstractBaseUser):
    """An account. People sign in by link; `password` only holds the secret that their sessions hang on."""

    name = models.CharField(max_length=100)
    is_owner = models.BooleanField(default=False)
    # Tells accounts of different servers apart. Those made by version 0.1.0 have none.
    key = models.UUIDField(default=uuid.uuid4, null=True, editable=False)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "id"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["is_owner"], condition=models.Q(is_owner=True), name="one_owner")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:account")

    @classmethod
    def owner(cls) -> "Person":
        defaults = {"name": OWNER_NAME, "password": f"!{secrets.token_hex(20)}"}
        return cls.objects.get_or_create(is_owner=True, defaults=defaults)[0]

    def projects(self) -> models.QuerySet["Project"]:
        return Project.objects.filter(memberships__person=self, memberships__revoked=False)

    @property
    def is_confined(self) -> bool:
        """Whether a join link made this account, for one piece of work."""
        return self.memberships.exclude(confined_to=None).exists()

    def impersonators(self) -> set[int]:
        """The ids of the people who may have seen this account's link, and so could sign in to it."""
        return {pk for credential in self.credentials.all() for pk in credential.known_to}

    def witnesses(self) -> set[int]:
        """The ids of the people who may see a link that this person makes. The owner is never revoked."""
        return set() if self.is_owner else {self.pk, *self.impersonators()}

    def lock_out(self) -> None:
        """End every link, token and session of this account."""
        self.credentials.all().delete()
        self.set_unusable_password()
        self.save(update_fields=["password"])


class Project(models.Model):
    name = models.CharField(max_length=100)
    source_language = models.CharField(max_length=20)
    target_language = models.CharField(max_length=20)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("projects:overview", args=[self.pk])

    @transaction.atomic
    def delete_as(self, person: Person) -> None:
        """Delete the project and all its results. Human work protects it, and so do running jobs."""
        if not person.is_owner:
            raise PermissionDenied("Only the owner deletes projects.")
        if self.jobs.filter(status__in=("queued", "running")).exists():
            raise InputError(f"“{self}” has jobs under way. Cancel them first.")
        people = list(Person.objects.filter(memberships__project=self, is_owner=False))
        self.delete()
        Person.objects.filter(pk__in=[each.pk for each in people], memberships=None).delete()

    @property
    def source_direction(self) -> str:
        return "rtl" if is_right_to_left(self.source_language) else "ltr"

    @property
    def target_direction(self) -> str:
        return "rtl" if is_right_to_left(self.target_language) else "ltr"


class Membership(models.Model):
    """A person's roles in a project. It is revoked and never deleted, since their work refers to it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(Person, models.PROTECT, related_name="memberships")
    roles = models.JSONField(default=list)
    revoked = models.BooleanField(default=False)
    # Of an account that a join link made: the link's `scope`, and a hash that tells the browser that joined.
    confined_to = models.UUIDField(null=True, blank=True)
    visitor = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "person"], name="one_membership")]

    def __str__(self) -> str:
        return self.person.name

    def get_absolute_url(self) -> str:
        return reverse("projects:people", args=[self.project_id])

    @property
    def is_researcher(self) -> bool:
        return Role.RESEARCHER in self.roles

    @property
    def needs_link(self) -> bool:
        """Whether a member has no way in, as after an import or after their link's issuer was revoked."""
        return not (self.revoked or self.person.is_owner or self.person.credentials.all())


class Credential(models.Model):
    """A sign-in link or an API token. Only the secret's hash is stored, so each is shown once."""

    class Kind(models.TextChoices):
        LINK = "link"
        TOKEN = "token"

    person = models.ForeignKey(Person, models.CASCADE, related_name="credentials")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField(null=True)
    # The ids of the other people who may have seen a link: its issuer, and whoever could sign in as them.
    known_to = models.JSONField(default=list)

    secret = ""  # known only to the request that issued it

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, person: Person, kind: Kind, name: str = "", known_to: Iterable[int] = ()) -> "Credential":
        secret = secrets.token_hex(24)
        expires = timezone.now() + LINK_LIFETIME if kind == cls.Kind.LINK else None
        credential = cls.objects.create(
            person=person,
            kind=kind,
            name=name,
            digest=digest_of(secret),
            expires=expires,
            known_to=sorted(known_to),
        )
        credential.secret = secret
        return credential

    @classmethod
    def holder(cls, secret: str, kind: Kind) -> Person | None:
        current = cls.objects.filter(kind=kind, digest=digest_of(secret)).exclude(expires__lt=timezone.now())
        credential = current.select_related("person").first()
        return credential.person if credential else None

    @property
    def link(self) -> str:
        """The secret follows `#`, which browsers do not send, so it reaches no proxy's log."""
        return f"{settings.PUBLIC_URL}{reverse('projects:signin')}#{self.secret}"


class JoinLinkQuerySet(models.QuerySet["JoinLink"]):
    def usable(self) -> "JoinLinkQuerySet":
        return self.filter(revoked=False, expires__gt=timezone.now(), joined__lt=models.F("places"))


class JoinLink(models.Model):
    """One link for many people. Each visitor gets an account, which is confined to the link's `scope`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="join_links")
    scope = models.UUIDField()  # the key of a result of a higher app: a campaign
    role = models.CharField(max_length=16, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    places = models.PositiveIntegerField()
    joined = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    known_to = models.JSONField(default=list)  # as a Credential's

    objects = JoinLinkQuerySet.as_manager()

    secret = ""  # known only to the request that issued it

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Join link {self.pk}"

    @classmethod
    def issue(cls, issuer: Person, **fields: object) -> "JoinLink":
        secret = secrets.token_hex(24)
        link = cls.objects.create(digest=digest_of(secret), known_to=sorted(issuer.witnesses()), **fields)
        link.secret = secret
        return link

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}{reverse('join')}#{self.secret}" if self.secret else ""

    @property
    def state(self) -> str:
        if self.revoked:
            return "revoked"
        if self.expires <= timezone.now():
            return "expired"
        return "full" if self.joined >= self.places else "open"

    def revoke(self) -> None:
        """Admit nobody new. Those who have joined go on."""
        self.revoked = True
        self.save(update_fields=["revoked"])


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
