"""The three apps together, with no stand-ins."""

from django.urls import reverse

from interp.spans import create_span, edits_of
from posematch.search import Search, allowed_by
from tests.posematch.figures import drawn, figure_in


def test_tags_filter_poses_and_landmarks_guide_a_span(project, editor, client_for):
    stand, wave = (figure_in(project, name, drawn(name)[1], pixels=drawn(name)[0]) for name in ("stand", "wave"))
    tagged = {"tag": "waving", "yes": [wave.picture_id], "no": []}
    client_for(editor).post(reverse("tagging:save_grid", args=[project.pk]), tagged, "application/json")
    assert allowed_by(project, Search.model_construct(tags="waving")) == [wave.pk]
    assert len(edits_of(create_span(project, stand.picture, wave.picture)).guides) > 12
