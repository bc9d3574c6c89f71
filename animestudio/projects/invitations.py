"""Single-use links that lead into a project, or create the studio's first account."""

import hashlib
import logging
import secrets
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from animestudio.projects.members import MembershipError, create_project
from animestudio.projects.models import Invitation, Project, Role

logger = logging.getLogger(__name__)

LIFETIME = timedelta(days=7)
MAX_OPEN = 50


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires__gt=timezone.now())


def invite(project: Project | None, role: Role, invited_by: User | None) -> str:
    """Return the link's token, which cannot be recovered later."""
    if open_invitations().filter(project=project).count() >= MAX_OPEN:
        raise MembershipError(f"This project already has {MAX_OPEN} unused invitations. Revoke some first.")
    token = new_token()
    Invitation.objects.create(
        project=project, role=role, invited_by=invited_by, token_hash=hash_of(token), expires=timezone.now() + LIFETIME
    )
    return token


def invite_first_owner() -> str | None:
    """Replace any earlier first-start link with a new one, unless the studio has an account."""
    # With Redis there may be several web servers, each of which has printed a link.
    spared = list(_first_links().order_by("-pk").values_list("pk", flat=True)[: 10 * bool(settings.REDIS_URL)])
    _first_links().exclude(pk__in=spared).delete()
    return None if User.objects.exists() else invite(None, Role.OWNER, None)


def _first_links() -> QuerySet[Invitation]:
    return Invitation.objects.filter(project=None)


def find_invitation(token: str) -> Invitation | None:
    return open_invitations().filter(token_hash=hash_of(token)).first()


def accept(invitation: Invitation, get_user: Callable[[], User]) -> tuple[User, Project]:
    """Use the invitation up. `get_user` may create the account: it is only called if the link is still good."""
    with transaction.atomic():
        deleted, _ = open_invitations().filter(pk=invitation.pk).delete()
        if not deleted:
            raise MembershipError("This link has just been used.")
        user = get_user()
        # Otherwise a reset at this very moment could hand its maker an account with one more project than was checked.
        if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, password=user.password).first():
            raise MembershipError("This account’s password has just been changed.")
        if project := invitation.project:
            membership, _ = project.memberships.get_or_create(user=user, defaults={"role": invitation.role})
            membership.role = max(membership.role, invitation.role)
            membership.save()
            return user, project
        _first_links().delete()
        project = create_project("Sample", user)
    for name in settings.SAMPLES:
        try:
            import_string(name)(project)
        except Exception:  # It must not cost the owner their account.
            logger.exception("The sample project was left without what %s adds", name)
    return user, project


def new_token() -> str:
    return secrets.token_urlsafe(24)


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
