import pytest
from django.urls import reverse

from animestudio.jobs.models import Job
from interp.cuts.document import changes_between, checked
from interp.cuts.editing import document_of
from interp.cuts.models import Cut
from interp.cuts.state import cut_state
from tests.cuts.files import cel, column_of, encoded, layer_of
from tests.parcels import send_parcel


class Artist:
    """Works on one cut through the requests that its page makes."""

    def __init__(self, client, project, run_jobs):
        self.client, self.project, self.run_jobs = client, project, run_jobs
        self.cut_id = None

    @property
    def cut(self):
        return Cut.objects.get(pk=self.cut_id)

    @property
    def state(self):
        return cut_state(self.cut_id)

    @property
    def document(self):
        return document_of(self.cut)

    def column(self, layer="A"):
        return column_of(self.document, layer)

    def span(self, name):
        return self.cut.links.get(span__name=name, on_sheet=True).span

    def drawing(self, label):
        return next({"id": name} | each for name, each in self.state["drawings"].items() if each["label"] == label)

    def finish(self, job):
        self.run_jobs()
        return Job.objects.get(pk=job["id"])

    def drop(self, files, **options):
        """Into the cut if there is one, and else as a new one. Returns the job."""
        parcel = send_parcel(self.client, self.project, {name: encoded(name, each) for name, each in files.items()})
        form = {"parcel": parcel, "cut": self.cut_id} | options
        started = self.client.post(reverse("cuts:import", args=[self.project.pk]), form, "application/json")
        job = self.finish(started.json())
        if "url" in job.result:
            self.cut_id = int(job.result["url"].split("/")[-2])
        return job

    def act(self, kind, /, **fields):
        return self.client.post(self.cut.url("act"), {"type": kind, **fields}, "application/json").json()

    def changes(self, edit):
        """What it would take to do `edit` to layer A, which it is given as plain fields."""
        fields = self.document.plain()
        edit(next(layer for layer in fields["layers"].values() if layer["name"] == "A"))
        return changes_between(self.document, checked(fields))

    def write(self, column):
        def edit(layer):
            ids = {f"k{key['number']}": key_id for key_id, key in layer["keys"].items()}
            layer["cells"] = {frame: ids.get(cell, cell) for frame, cell in layer_of(column).cells.items()}

        return self.act("change", changes=self.changes(edit))

    def undo(self, answer):
        return self.act("change", changes=[(path, now, was) for path, was, now in answer["changes"]])

    def draw(self):
        """Returns how many spans had to be drawn."""
        return self.finish(self.act("draw")["state"]["job"]).result["spans"]

    def export(self, kind):
        job = self.finish(self.client.post(self.cut.url("export"), {"format": kind}, "application/json").json())
        assert not job.error
        return self.client.get(job.snapshot()["download_url"]).getvalue()


@pytest.fixture
def artist_for(client_for, run_jobs):
    def make(user, cut_id=None):
        artist = Artist(client_for(user), user.memberships.get().project, run_jobs)
        artist.cut_id = cut_id
        return artist

    return make


@pytest.fixture
def newcomer(artist_for, editor):
    """An editor with no cut yet."""
    return artist_for(editor)


@pytest.fixture
def artist(newcomer):
    """An editor in a cut of three keys, whose layer A reads 1-o-2-o-3-."""
    newcomer.drop({f"c12/A000{n}.png": cel(x) for n, x in enumerate((40, 70, 100), 1)}, count=1)
    return newcomer
