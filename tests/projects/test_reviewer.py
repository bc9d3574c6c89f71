from django.urls import reverse

from animestudio.projects.models import Role


def test_a_reviewer_can_look_but_not_add_pictures(project, owner, viewer, client_for):
    url = reverse("projects:set_role", args=[project.pk, viewer.memberships.get().pk])
    assert "viewer is now a reviewer." in client_for(owner).post(url, {"role": Role.REVIEWER}, follow=True).text
    assert client_for(viewer).get(reverse("pictures:library", args=[project.pk])).status_code == 200
    assert client_for(viewer).post(reverse("pictures:upload", args=[project.pk])).status_code == 403
