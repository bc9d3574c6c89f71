import pytest
from django.urls import reverse

from animestudio.projects.access import role_of
from animestudio.projects.invitations import find_invitation, invite
from animestudio.projects.models import Project, Role
from tests.studio import PASSWORD


def member_url(action, user):
    membership = user.memberships.get()
    return reverse(f"projects:{action}", args=[membership.project_id, membership.pk])


def test_whoever_makes_a_project_owns_it(viewer, client_for):
    response = client_for(viewer).post(reverse("projects:create"), {"name": "Episode 2"})
    project = Project.objects.get(name="Episode 2")
    assert response.url == reverse("interp:spans", args=[project.pk])
    assert role_of(viewer, project.pk) == Role.OWNER


@pytest.mark.parametrize(("name", "kept"), [("<b>Finale", "<b>Finale"), ("  ", "Pilot"), ("x" * 101, "Pilot")])
def test_renaming_takes_only_a_usable_name(project, owner, client_for, name, kept):
    page = client_for(owner).post(reverse("projects:rename", args=[project.pk]), {"name": name}, follow=True).text
    project.refresh_from_db()
    assert project.name == kept
    assert ("needs a name" in page) == (kept == "Pilot")
    assert "<b>" not in page


def test_an_owner_changes_and_removes_members(project, owner, viewer, client_for):
    client = client_for(owner)
    client.post(member_url("set_role", viewer), {"role": 9})
    assert role_of(viewer, project.pk) == Role.VIEWER
    client.post(member_url("set_role", viewer), {"role": Role.EDITOR})
    assert role_of(viewer, project.pk) == Role.EDITOR
    client.post(member_url("remove", viewer))
    assert role_of(viewer, project.pk) is None


def test_a_project_keeps_its_last_owner(project, owner, editor, client_for):
    leave = reverse("projects:leave", args=[project.pk])
    for url in (member_url("set_role", owner), member_url("remove", owner), leave):
        assert "needs an owner" in client_for(owner).post(url, {"role": Role.EDITOR}, follow=True).text
        assert role_of(owner, project.pk) == Role.OWNER


def test_an_owner_who_leaves_takes_their_invitations_along(project, owner, editor, client_for):
    token = invite(project, Role.OWNER, owner)
    client = client_for(owner)
    client.post(member_url("set_role", editor), {"role": Role.OWNER})
    assert client.post(reverse("projects:leave", args=[project.pk])).url == "/"
    assert role_of(owner, project.pk) is None
    assert find_invitation(token) is None


def test_signing_in_changing_the_password_and_signing_out(owner, client):
    def sign_in(password):
        return client.post("/sign-in/", {"username": "owner", "password": password}).status_code == 302

    assert sign_in(PASSWORD)
    client.post("/password/", {"old_password": PASSWORD, "new_password1": "peg-bar-77", "new_password2": "peg-bar-77"})
    client.post("/sign-out/")
    assert client.get("/").status_code == 302
    assert not sign_in(PASSWORD)
    assert sign_in("peg-bar-77")
