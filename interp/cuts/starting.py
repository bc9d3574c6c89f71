"""Starting a cut's imports and exports."""

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.projects.models import Project
from interp.cuts.forms import ImportForm
from interp.cuts.models import Cut
from interp.cuts.tasks import Export


def start_import(project: Project, user: User, form: ImportForm) -> Job:
    title = f"Import {form.name}"
    if form.cut is not None:
        title = f"Add files to {get_object_or_404(project.cuts, pk=form.cut).name}"
    return start_job(project, user, "cuts.import", title, form.model_dump(mode="json"))


def start_export(cut: Cut, user: User, kind: Export) -> Job:
    params = {"cut": cut.pk, "format": kind.value}
    return start_job(cut.project, user, "cuts.export", f"Export {cut.name} as {kind.label}", params)
