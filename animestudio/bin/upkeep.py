from django.utils import timezone

from animestudio.bin.models import KEPT, Deletion
from animestudio.bin.moving import delete_for_good
from animestudio.projects.models import Project
from animestudio.upkeep import tidies


@tidies
def empty_bins() -> None:
    long_ago = timezone.now() - KEPT
    for project in Project.objects.filter(deleted__lt=long_ago):
        project.delete()
    expired = Deletion.objects.filter(created__lt=long_ago)
    # A deleted project's bin waits with it.
    for project in Project.objects.filter(pk__in=expired.values("project"), deleted=None):
        delete_for_good(project, expired.filter(project=project))
