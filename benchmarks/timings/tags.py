"""Importing tagged pictures, training on them, and tagging new ones. No picture's features are cached."""

from functools import partial
from pathlib import Path

from animestudio.pictures.reader import read_picture
from benchmarks.cases import Cases, counted, seconds
from benchmarks.data import zipped
from benchmarks.peers import PLAIN, PLAIN_COLD, backbone_of
from tagging.engine.features import Source

cases = Cases()
SIZES = counted(30, "pictures")


def _import(interface, owner, files):
    if interface == "api":
        return owner.wait(owner.api("POST tags/import", fields={"file": ("pictures.zip", zipped(files))}))
    return owner.finish(owner.post(f"tags/import/{owner.send(files)}/"))


def importing(interface, bench, count):
    return seconds(_import, interface, bench.project(), bench.data.tagged_files(count))


def _trained(interface, bench, count):
    """The seconds that it took, and the project."""

    def train():
        folder, name = backbone_of(bench), bench.options.backbone
        owner, settings = bench.project(), {"backbone": folder.name if Path(name).expanduser().is_dir() else name}
        _import(interface, owner, bench.data.tagged_files(count))
        if interface == "api":
            return seconds(lambda: owner.wait(owner.api("POST tags/train", json=settings))), owner.project
        return seconds(lambda: owner.finish(owner.post("tags/models/train/", settings))), owner.project

    return bench.once(("trained", interface, count), train)


def _model(bench, count):
    """The command's time, and its model."""

    def train():
        pictures, out = bench.folder(bench.data.tagged_files(count)), bench.folder()
        return bench.command("tags_train", pictures, "--out", out, "--backbone", backbone_of(bench)), out

    return bench.once(("model", count), train)


def tag_in_studio(interface, bench, count):
    """An import into a project that has a model starts the job."""
    owner = bench.owner_in(_trained(interface, bench, SIZES[0].value)[1])
    _import(interface, owner, bench.data.tagged_files(count, tags=False))
    job = owner.api("GET jobs?limit=1")["items"][0]
    assert job["kind"] == "tagging.survey", job
    return seconds(owner.wait if interface == "api" else owner.finish, job)


def tag_in_engine(bench, count):
    from tagging.engine.tagger import Tagger

    tagger = Tagger(_model(bench, SIZES[0].value)[1])
    paths = bench.folder(bench.data.tagged_files(count, tags=False)).iterdir()
    sources = [Source("", partial(read_picture, path)) for path in paths]
    list(tagger.tag(sources[:8], None, print, lambda _: None))
    return seconds(list, tagger.tag(sources, None, print, lambda _: None))


def tag_by_command(bench, count):
    model, pictures = _model(bench, SIZES[0].value)[1], bench.folder(bench.data.tagged_files(count, tags=False))
    return bench.command("tags_predict", pictures, "--model", model, "--out", bench.folder() / "scores.csv")


IN_STUDIO = (("api", ()), ("page", ["large"]))
for interface, _ in IN_STUDIO:
    cases.add("tag-import", "Import tagged pictures", interface, SIZES)(partial(importing, interface))

cases.add("training", "Train a tagger", "command", SIZES)(lambda bench, count: _model(bench, count)[0])
for interface, long in IN_STUDIO:
    cases.add("training", "Train a tagger, and put it in use", interface, SIZES, long=long)(
        lambda bench, count, interface=interface: _trained(interface, bench, count)[0]
    )

cases.add("tagging", "Tag new pictures", "engine", SIZES, PLAIN)(tag_in_engine)
cases.add("tagging", "Tag new pictures", "command", SIZES, PLAIN_COLD)(tag_by_command)
for interface, long in IN_STUDIO:
    cases.add("tagging", "Tag new pictures", interface, SIZES, PLAIN, long=long)(partial(tag_in_studio, interface))
