from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse
from django.utils import timezone

from animestudio.projects.models import Invitation, Membership, Project, Role


def test_roles_stored_before_the_reviewer_keep_their_meaning(transactional_db):
    MigrationExecutor(connection).migrate([("projects", "0001_initial")])
    project = Project.objects.create(name="Old")
    for number, name in enumerate(["Viewer", "Editor", "Owner"], 1):
        project.memberships.create(user=User.objects.create_user(name), role=number)
        project.invitations.create(role=number, token_hash=name, expires=timezone.now())

    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    assert [(each.user.username, each.get_role_display()) for each in Membership.objects.order_by("pk")] == [
        (name, name) for name in ("Viewer", "Editor", "Owner")
    ]
    assert [each.get_role_display() for each in Invitation.objects.order_by("pk")] == ["Viewer", "Editor", "Owner"]


def test_a_reviewer_can_look_but_not_add_pictures(project, owner, viewer, client_for):
    url = reverse("projects:set_role", args=[project.pk, viewer.memberships.get().pk])
    assert "viewer is now a reviewer." in client_for(owner).post(url, {"role": Role.REVIEWER}, follow=True).text
    assert client_for(viewer).get(reverse("pictures:library", args=[project.pk])).status_code == 200
    assert client_for(viewer).post(reverse("pictures:upload", args=[project.pk])).status_code == 403
