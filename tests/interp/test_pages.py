import io
from unittest import mock

import numpy as np
import pytest
from django.urls import reverse

from animestudio.pictures.reader import read_picture
from interp.recipe import recipe_of
from interp.sample import add_sample_spans
from interp.spans import save_edit
from tests.interp.drawings import STAND, character, drawn, paper, wave


@pytest.mark.parametrize(
    ("last", "cause"), [(paper(), "B.png is blank"), (character(STAND, (90, 90)), "B.png is 90 × 90")]
)
def test_unusable_keys_make_no_span(project, picture, editor, client_for, last, cause):
    keys = {"first": picture(character(STAND), "A.png").pk, "last": picture(last, "B.png").pk}
    assert cause in client_for(editor).post(reverse("interp:create", args=[project.pk]), keys).json()["error"]
    assert not project.spans.exists()


def test_another_projects_pictures_cannot_be_keys(span, outsider, client_for):
    url = reverse("interp:create", args=[outsider.memberships.get().project_id])
    assert client_for(outsider).post(url, {"first": span.first_id, "last": span.last_id}).status_code == 400


def test_a_frames_address_never_gives_another_edits_picture(span, viewer, client_for):
    client, url = client_for(viewer), f"{span.url('frame', 3)}?v={recipe_of(span).digests[3]}"
    np.testing.assert_array_equal(read_picture(io.BytesIO(client.get(url).content)), drawn(wave(), 0.5))
    save_edit(span.pk, {"count": 6})
    assert client.get(url).status_code == 204
    assert client.get(span.url("frame", 9)).status_code == 404


def test_a_name_stays_text(span, editor, client_for):
    page = client_for(editor).post(span.url("rename"), {"name": "</script><b>走る"}, follow=True).text
    assert "&lt;/script&gt;&lt;b&gt;走る" in page
    assert "<b>" not in page


def test_deleting_a_span_keeps_its_keys(span, editor, client_for):
    client_for(editor).post(span.url("delete"))
    assert (span.project.spans.count(), span.project.pictures.count()) == (0, 2)


def test_the_sample_project_has_spans(project):
    add_sample_spans(project)
    assert [span.name for span in project.spans.all()] == ["Wave", "Hop", "Cheer"]


def test_a_trial_waits_for_room_to_draw(span, owner, client_for):
    with mock.patch("interp.footage.views.drawing_room") as room:
        drawn = client_for(owner).get(reverse("footage:trial", args=[span.project_id, span.pk, "mesh", 50]))
    assert drawn["Content-Type"] == "image/png"
    room.__enter__.assert_called_once()
