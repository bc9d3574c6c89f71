"""Making projects and changing who belongs to them."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from animestudio.jobs import JobError
from animestudio.jobs.control import cancel_job
from animestudio.jobs.models import UNFINISHED
from animestudio.projects.models import Membership, Project, Role
from animestudio.projects.turns import in_turn
from animestudio.refusals import RefusedError


class MembershipError(RefusedError):
    """A change that cannot be made, with a message for the person who asked."""


@transaction.atomic
def create_project(name: str, owner: User) -> Project:
    project = Project.objects.create(name=name)
    project.memberships.create(user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def change_role(membership: Membership, role: Role | None) -> None:
    """Give a member another role, or with None remove them."""
    # The lock stops two owners from demoting each other at the same moment.
    project = Project.objects.select_for_update(no_key=True).get(pk=membership.project_id)
    if role != Role.OWNER:
        if not project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk).exists():
            raise MembershipError("A project needs an owner. Make someone else an owner first.")
        # Otherwise a former owner could come back through a link of their own.
        project.invitations.filter(invited_by=membership.user).delete()
    row = project.memberships.filter(pk=membership.pk)
    if role is None:
        row.delete()
    else:
        row.update(role=role)


@in_turn
def delete_project(project: Project) -> None:
    """It is then nobody's, as far as any page can tell, until an owner restores it."""
    Project.objects.filter(pk=project.pk).update(deleted=timezone.now())
    project.invitations.all().delete()
    for job in project.jobs.filter(state__in=UNFINISHED):
        with suppress(JobError):
            cancel_job(job)
