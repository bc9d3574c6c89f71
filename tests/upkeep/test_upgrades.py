"""What an earlier release stored, brought up to date by the migrations."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from animestudio.projects.models import Invitation, Membership
from tagging.models import Desk


def as_at(*migration):
    """Go back to a migration, and give the function that finds the models of that time."""
    return MigrationExecutor(connection).migrate([migration]).apps.get_model


def test_roles_and_surveys_keep_their_meaning(transactional_db, settings):
    model = as_at("projects", "0001_initial")
    surveyed, bare = (model("projects.Project").objects.create(name=name) for name in ("Surveyed", "Bare"))
    for number, name in enumerate(["Viewer", "Editor", "Owner"], 1):
        surveyed.memberships.create(user=model("auth.User").objects.create(username=name), role=number)
        surveyed.invitations.create(role=number, token_hash=name, expires=timezone.now())
    model = as_at("tagging", "0001_initial")
    for project in (surveyed, bare):
        model("tagging.Desk").objects.create(project_id=project.pk)
    (folder := settings.MEDIA_ROOT / f"tagging/{surveyed.pk}").mkdir(parents=True)
    (folder / "atlas.safetensors").touch()

    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    assert all(each.user.username == each.get_role_display() for each in Membership.objects.all())
    assert [each.get_role_display() for each in Invitation.objects.order_by("pk")] == ["Viewer", "Editor", "Owner"]
    assert list(Desk.objects.order_by("pk").values_list("survey", flat=True)) == [f"tagging/{surveyed.pk}", ""]
