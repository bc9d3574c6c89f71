import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from animestudio.projects import invitations
from animestudio.projects.access import role_of
from animestudio.projects.members import MembershipError
from animestudio.projects.models import Project, Role
from tests.studio import PASSWORD


def link(token):
    return reverse("join", args=[token])


def account(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password}


@pytest.fixture
def samples(settings):
    """In place of the apps' own, one that fails and one that only names the project."""
    settings.SAMPLES = ["math.sqrt", f"{__name__}.fill"]


def fill(project):
    Project.objects.filter(pk=project.pk).update(name=f"{project}, filled")


def test_the_first_link_makes_the_owner_and_the_sample(db, client, samples):
    earlier, token = invitations.invite_first_owner(), invitations.invite_first_owner()
    assert "one-time link" in client.get("/sign-in/").text
    assert client.get(link(earlier)).status_code == 404

    response = client.post(link(token), account("first"))

    user, project = User.objects.get(), Project.objects.get(name="Sample, filled")
    assert response.url == project.get_absolute_url()
    assert role_of(user, project.pk) == Role.OWNER
    assert invitations.invite_first_owner() is None


def test_a_link_gives_its_role_once(project, owner, client_for):
    url = link(invitations.invite(project, Role.EDITOR, owner))
    assert client_for(None).post(url, account("second")).status_code == 302
    assert role_of(User.objects.get(username="second"), project.pk) == Role.EDITOR
    assert client_for(None).post(url, account("third")).status_code == 404
    assert not User.objects.filter(username="third").exists()


def test_of_two_people_with_one_link_only_the_first_gets_in(project, owner, outsider):
    token = invitations.invite(project, Role.EDITOR, owner)
    first, second = invitations.find_invitation(token), invitations.find_invitation(token)
    invitations.accept(first, lambda: owner)
    with pytest.raises(MembershipError):
        invitations.accept(second, lambda: outsider)
    assert role_of(outsider, project.pk) is None


@pytest.mark.parametrize("form", [account("second", "password"), account("OWNER"), {}])
def test_a_refused_form_does_not_use_the_link_up(project, owner, client, form):
    token = invitations.invite(project, Role.EDITOR, owner)
    assert client.post(link(token), form).context["form"].errors
    assert invitations.find_invitation(token)


def test_an_account_joins_only_when_it_confirms(project, owner, outsider, client_for):
    url, client = link(invitations.invite(project, Role.VIEWER, owner)), client_for(outsider)
    assert "Join as outsider" in client.get(url).text
    assert role_of(outsider, project.pk) is None
    client.post(url)
    assert role_of(outsider, project.pk) == Role.VIEWER


def test_a_link_never_lowers_a_role(project, owner, client_for):
    client_for(owner).post(link(invitations.invite(project, Role.VIEWER, owner)))
    assert role_of(owner, project.pk) == Role.OWNER


def test_expired_and_revoked_links_do_not_work(project, owner, client, client_for):
    expired = invitations.invite(project, Role.VIEWER, owner)
    project.invitations.update(expires=timezone.now())
    revoked = invitations.invite(project, Role.VIEWER, owner)
    client_for(owner).post(reverse("projects:revoke", args=[project.pk, project.invitations.latest("pk").pk]))
    for token in (expired, revoked):
        assert client.post(link(token), account("second")).status_code == 404


def test_a_link_uses_the_public_address_and_is_shown_once(project, owner, client_for, settings):
    settings.PUBLIC_URL = "http://studio.example:8000"
    client = client_for(owner)
    page = client.post(reverse("projects:invite", args=[project.pk]), {"role": Role.VIEWER}, follow=True)
    assert page.context["new_link"]["url"].startswith("http://studio.example:8000/join/")
    assert "/join/" not in client.get(reverse("projects:members", args=[project.pk])).text


def test_unused_invitations_are_limited(project, owner, client_for, monkeypatch):
    monkeypatch.setattr(invitations, "MAX_OPEN", 1)
    invitations.invite(project, Role.VIEWER, owner)
    page = client_for(owner).post(reverse("projects:invite", args=[project.pk]), {"role": Role.VIEWER}, follow=True)
    assert "Revoke some first" in page.text
    assert project.invitations.count() == 1


def test_an_owner_invites_and_promotes_a_colleague_in_the_browser(studio, page, browser):
    studio.sign_up(page)
    page.goto(f"{studio.url}/projects/1/members/")
    page.get_by_role("button", name="Invite someone").click()
    page.get_by_role("button", name="Create link").click()

    studio.sign_up(browser.new_page(), "second", page.get_by_label("Invitation link").input_value())

    page.reload()
    expect(page.get_by_label("Role of second")).to_have_value(str(Role.EDITOR.value))
    page.get_by_label("Role of second").select_option(label="Owner")
    expect(page.get_by_role("status")).to_have_text("second is now an owner.")


def test_any_web_servers_first_link_works_and_ends_the_others(db, settings, samples):
    settings.REDIS_URL = "redis://127.0.0.1/0"
    links = [invitations.invite_first_owner() for _ in range(2)]
    invitations.accept(invitations.find_invitation(links[0]), lambda: User.objects.create_user("first"))
    assert invitations.find_invitation(links[1]) is None
