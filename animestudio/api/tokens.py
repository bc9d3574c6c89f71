"""Making tokens, and knowing them again."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from animestudio.api.models import Token
from animestudio.projects.invitations import hash_of
from animestudio.projects.models import Project
from animestudio.refusals import RefusedError

MOST_TOKENS = 50
PREFIX = "anst_"  # so that people, and scanners for leaked secrets, can tell what it is
HOW_TO_SEND = "Send a token that has not been revoked, in the header “Authorization: Bearer TOKEN”."


def make_token(user: User, name: str, project: Project | None = None, *, read_only: bool = False) -> str:
    """Returns the secret, which cannot be had again. Raises RefusedError."""
    if user.tokens.count() >= MOST_TOKENS:
        raise RefusedError(f"You can have {MOST_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_hex(32)
    user.tokens.create(name=name, secret_hash=hash_of(secret), project=project, read_only=read_only)
    return secret


def use_token(secret: str) -> Token | None:
    token = Token.objects.select_related("user").filter(secret_hash=hash_of(secret), user__is_active=True).first()
    now = timezone.now()
    # Writing at every request would make readers wait for the database's one writer.
    if token and (token.used is None or now - token.used > timedelta(minutes=1)):
        Token.objects.filter(pk=token.pk).update(used=now)
    return token


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user, deleted=None)
