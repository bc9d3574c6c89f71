import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from animestudio.projects import invitations
from animestudio.projects.members import MembershipError, change_role, create_project, delete_project
from animestudio.projects.models import Reset, Role
from animestudio.upkeep.registry import tidy_rows

NEW = dict.fromkeys(["new_password1", "new_password2"], "peg-bar-77")


@pytest.fixture
def offer(client_for):
    """`offer(maker, member, project)` is the link that the members page then shows, if any."""

    def ask(maker, member, project):
        url = reverse("projects:offer_reset", args=[project.pk, project.memberships.get(user=member).pk])
        return (
            found := re.search(r'value="\S+(/reset/[\w-]+/)', client_for(maker).post(url, follow=True).text)
        ) and found[1]

    return ask


def test_a_link_sets_a_password_once_and_signs_other_browsers_out(project, owner, editor, offer, client_for, caplog):
    link, before, client = offer(owner, editor, project), client_for(editor), Client()
    assert "owner made this link for editor" in client.get(link).text
    assert "too short" in client.post(link, dict.fromkeys(NEW, "abc")).text
    assert before.get("/").status_code == 200
    assert "Pilot" in client.post(link, NEW, follow=True).text
    assert User.objects.get(pk=editor.pk).check_password("peg-bar-77")
    assert before.get("/").status_code == 302
    assert Client().post(link, NEW).status_code == 404
    assert "was reset, through a link from owner" in caplog.text


def test_owning_some_project_of_theirs_is_not_enough(project, owner, editor, outsider, offer):
    lure = outsider.memberships.get().project
    lure.memberships.create(user=editor, role=Role.VIEWER)
    project.memberships.create(user=outsider, role=Role.EDITOR)
    assert not offer(outsider, editor, lure)
    assert not offer(owner, editor, project)
    delete_project(project)  # It can be restored.
    assert not offer(outsider, editor, lure)
    assert not Reset.objects.exists()


def test_your_own_password_needs_the_old_one(project, owner, offer):
    assert not offer(owner, owner, project)


def new_password(user):
    user.set_password("chosen-since")
    user.save()


def demote(project, owner):
    project.memberships.create(user=User.objects.create_user("heir"), role=Role.OWNER)
    change_role(owner.memberships.get(), Role.EDITOR)


SINCE = {
    "the member has another project": lambda project, owner, member: create_project("Secret", member),
    "the member was removed": lambda project, owner, member: change_role(member.memberships.get(), None),
    "the member chose a password": lambda project, owner, member: new_password(member),
    "the member was deactivated": lambda project, owner, member: User.objects.filter(pk=member.pk).update(is_active=0),
    "the maker was deactivated": lambda project, owner, member: User.objects.filter(pk=owner.pk).update(is_active=0),
    "the maker is no owner": lambda project, owner, member: demote(project, owner),
    "the project was deleted": lambda project, owner, member: delete_project(project),
    "a day has passed": lambda project, owner, member: Reset.objects.update(expires=timezone.now()),
}


@pytest.mark.parametrize("since", SINCE)
def test_a_link_made_earlier_stops_working(project, owner, editor, offer, since):
    link = offer(owner, editor, project)
    SINCE[since](project, owner, editor)
    assert Client().get(link).status_code == Client().post(link, NEW).status_code == 404
    assert not User.objects.get(pk=editor.pk).check_password("peg-bar-77")


def test_a_new_link_replaces_the_last_and_old_ones_are_forgotten(project, owner, editor, offer):
    links = [offer(owner, editor, project) for _ in range(2)]
    assert [Client().get(link).status_code for link in links] == [404, 200]
    Reset.objects.update(expires=timezone.now())
    tidy_rows()
    assert not Reset.objects.exists()


def test_an_account_cannot_join_a_project_in_the_moment_that_it_is_reset(project, owner, editor, outsider, offer):
    token = invitations.invite(outsider.memberships.get().project, Role.OWNER, outsider)
    Client().post(offer(owner, editor, project), NEW)
    with pytest.raises(MembershipError):
        invitations.accept(invitations.find_invitation(token), lambda: editor)
    assert editor.memberships.count() == 1
