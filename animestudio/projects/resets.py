"""One-time links by which an owner lets a member choose a new password.

Whoever holds the link can become the member, and anyone can own a project. So it must open nothing that its maker does
not own already, both when it is made and when it is used.
"""

import logging
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from animestudio.projects.invitations import hash_of, new_token
from animestudio.projects.members import MembershipError
from animestudio.projects.models import Membership, Reset, Role

logger = logging.getLogger(__name__)

LIFETIME = timedelta(days=1)


def may_reset(owner: User, member: User) -> bool:
    """Projects in the bin count, since they can come back."""
    owned = owner.memberships.filter(role=Role.OWNER).values("project")
    active = owner.is_active and member.is_active
    return active and owner != member and not member.memberships.exclude(project__in=owned).exists()


@transaction.atomic
def offer_reset(membership: Membership, owner: User) -> str:
    """Return the link's token. Earlier links for the member stop working."""
    member = User.objects.select_for_update(no_key=True).get(pk=membership.user_id)
    if member == owner:
        raise MembershipError("To change your own password, choose Change password under your name.")
    if not may_reset(owner, member):
        raise MembershipError(
            f"Only an owner of all {member}’s projects can reset their password. Ask whoever runs the studio."
        )
    Reset.objects.filter(membership__user=member).delete()
    token, expires = new_token(), timezone.now() + LIFETIME
    Reset.objects.create(
        membership=membership,
        made_by=owner,
        token_hash=hash_of(token),
        replaces=hash_of(member.password),
        expires=expires,
    )
    logger.info("%s made a link to reset the password of %s", owner, member)
    return token


def find_reset(token: str) -> Reset | None:
    living = Reset.objects.filter(expires__gt=timezone.now(), membership__project__deleted=None)
    reset = living.filter(token_hash=hash_of(token)).select_related("membership__user", "made_by").first()
    if reset and reset.replaces == hash_of(reset.membership.user.password):
        return reset if may_reset(reset.made_by, reset.membership.user) else None
    return None


def use_reset(token: str, member: User) -> None:
    """Save the password that has been set on `member`, which signs them out everywhere. Raises MembershipError."""
    with transaction.atomic():
        # Joining a project takes the same lock.
        User.objects.select_for_update(no_key=True).get(pk=member.pk)
        if not (reset := find_reset(token)) or reset.membership.user != member:
            raise MembershipError("This link no longer works.")
        reset.delete()
        member.save(update_fields=["password"])
    logger.info("The password of %s was reset, through a link from %s", member, reset.made_by)
