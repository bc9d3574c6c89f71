import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from animestudio.bin.models import KEPT, Deletion
from animestudio.pictures.library import add_picture
from animestudio.projects.access import role_of
from animestudio.projects.models import Project
from animestudio.storage import storage
from interp.spans import create_span, save_edit
from posematch.figures import newest_revision
from posematch.search import Search, search
from tests.cuts.files import cel, encoded
from tests.posematch.figures import figure_in, stance


@pytest.fixture
def post(project, owner, client_for):
    """Returns the page that it leads to."""
    client = client_for(owner)
    return lambda route, *args, **form: client.post(reverse(route, args=[project.pk, *args]), form, follow=True).text


def picture_of(project, x):
    return add_picture(project, io.BytesIO(encoded("a.png", cel(x))), f"A{x}.png")


def age_the_bin():
    Deletion.objects.update(created=timezone.now() - KEPT - timedelta(hours=1))


def test_a_span_comes_back_with_its_edits_and_holds_its_keys_meanwhile(project, post):
    span = create_span(project, picture_of(project, 40), picture_of(project, 70))
    save_edit(span.pk, {"count": 7})
    post("interp:delete", span.pk)
    assert not project.spans.exists()
    assert "in the bin, needs it" in post("pictures:delete", picture=span.first.sha256)
    assert "Restored" in post("bin:restore", project.deletions.get().pk)
    assert project.spans.get().edits["count"] == 7
    assert not project.deletions.exists()


def test_a_picture_lasts_its_time_and_its_file_goes_only_when_no_project_has_it(project, outsider, post, sweep_now):
    shared, own = picture_of(project, 40), picture_of(project, 70)
    picture_of(outsider.memberships.get().project, 40)
    post("pictures:delete", picture=[shared.sha256, own.sha256])
    sweep_now()
    assert len(list(storage().listing("pictures/"))) == 2
    age_the_bin()
    sweep_now()
    assert [file.name for file in storage().listing("pictures/")] == [shared.stored_file]


def test_adding_a_deleted_picture_again_restores_it(project, post):
    picture = picture_of(project, 40)
    post("pictures:delete", picture=picture.sha256)
    assert picture_of(project, 40).pk == project.pictures.get().pk == picture.pk
    assert not project.deletions.exists()


def test_landmarks_leave_and_return_to_the_search_and_need_their_picture(project, owner, client_for, post):
    figure = figure_in(project, "a", stance("Standing"))
    asked = Search(skeleton=figure.skeleton, points=figure.points)

    def found():
        return [each["id"] for each in search(project, asked, None)["results"]]

    assert found() == [figure.pk]
    post("pictures:delete", picture=figure.picture.sha256)
    assert found() == []
    post("bin:restore", project.deletions.get().pk)
    assert found() == [figure.pk]

    client_for(owner).post(reverse("posematch:change", args=[project.pk]), {"action": "remove"}, "application/json")
    post("pictures:delete", picture=figure.picture.sha256)
    picture, landmarks = project.deletions.all()
    assert "Restore “a.png” first" in post("bin:restore", landmarks.pk)
    post("bin:restore", picture.pk)
    assert found() == []
    post("bin:restore", landmarks.pk)
    assert found() == [figure.pk]

    # An index that was not searched while they were in the bin.
    other = figure_in(project, "b", stance("Lying"), pixels=cel(40))
    assert found() == [figure.pk, other.pk]
    post("pictures:delete", picture=figure.picture.sha256)
    post("bin:empty", project.deletions.get().pk)
    assert search(project, asked.model_copy(update={"top": 1, "without": other.pk}), None)["total"] == 1
    assert newest_revision(project.pk) > other.revision


def test_a_review_can_be_reverted_while_its_picture_is_in_the_bin(project, owner, client_for, post):
    picture = picture_of(project, 40)
    url = reverse("tagging:save", args=[project.pk, picture.pk])
    change = client_for(owner).post(url, {"yes": ["hat"]}, "application/json").json()["change"]
    post("pictures:delete", picture=picture.sha256)
    post("tagging:revert", change)
    post("bin:restore", project.deletions.get().pk)
    assert list(project.tag_entries.values_list("reviews", "waiting", "tagged")) == [(0, True, None)]
    assert project.tags.get().count == 0


def test_emptying_the_bin_spares_what_came_after_the_page_was_shown(project, post):
    for x in (40, 70):
        post("pictures:delete", picture=picture_of(project, x).sha256)
    post("bin:empty", project.deletions.last().pk)
    assert [str(each) for each in project.deletions.all()] == ["A70.png"]


def test_a_deleted_project_is_closed_until_an_owner_restores_it(project, owner, editor, client_for, post, sweep_now):
    create_span(project, picture_of(project, 40), picture_of(project, 70))
    assert "Deleted projects" in post("projects:delete")
    assert role_of(owner, project.pk) is None
    assert project.name not in client_for(editor).get("/").text
    assert client_for(editor).post(reverse("projects:restore", args=[project.pk])).status_code == 404
    sweep_now()
    post("projects:restore")
    assert role_of(editor, project.pk)

    Project.objects.update(deleted=timezone.now() - KEPT - timedelta(hours=1))
    sweep_now()
    assert (Project.objects.count(), list(storage().listing("pictures/"))) == (0, [])
