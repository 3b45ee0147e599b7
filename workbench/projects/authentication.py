from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from workbench.projects.models import Credential, Person


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, None]:
        if person := Credential.holder(key, Credential.Kind.TOKEN):
            return person, None
        raise exceptions.AuthenticationFailed(
            "This token is unknown or revoked. Make one on your account page."
        )


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
