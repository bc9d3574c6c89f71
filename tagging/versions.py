"""A project's taggers: training one, comparing two, and choosing which is in use."""

from datetime import datetime
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Max

from animestudio.bin.moving import put_in_bin
from animestudio.database import chunks
from animestudio.jobs import Run, start_job
from animestudio.jobs.models import UNFINISHED, Job
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn, turn_in
from animestudio.storage import storage
from tagging import decisions
from tagging.engine import metrics
from tagging.engine.basics import Ints, TaggingError, save_arrays
from tagging.engine.calibration import scaled
from tagging.engine.features import Source
from tagging.engine.lesson import ABSENT, NO, TEST, UNKNOWN, YES, Choice, Lesson
from tagging.engine.space import evenly
from tagging.forms import TrainingForm
from tagging.models import LESSON, SEEN, Version
from tagging.suggesting import SharedFeatures, model_of, seen_by
from tagging.vocabulary import Postings, Vocabulary, desk_of, ids_of, picture_ids, union, vocabulary_of

TRAIN, SURVEY = "tagging.train", "tagging.survey"
LOOK, SAY = "tagging.look", "tagging.say"  # parts of those
_UNTOUCHED = 200  # pictures nobody has tagged, so that a tag known only by examples has something to differ from
_NOTICEABLY_WORSE = 2  # mAP


def chosen_tags(project: Project, known: Vocabulary, choice: Choice) -> list[int]:
    """Only among the `known` tags, though a reviewer may have made another since."""
    given, postings = project.tags.filter(count__gt=0).values_list("pk", flat=True), Postings(project)
    used = known.hierarchy.with_ancestors(known.names.keys() & given)
    counts = {tag: len(postings.any_of(known.hierarchy.with_descendants([tag]))) for tag in used}
    return choice.among(counts, known.categories.__getitem__, known.hierarchy)


def labels_of(project: Project, pictures: Ints, tags: list[int]) -> Ints:
    """(pictures, tags) as a `Lesson` has them. A tag is not absent from a picture tagged before the tag existed."""
    hierarchy, postings = vocabulary_of(project).hierarchy, Postings(project)
    made: dict[int, datetime] = dict(project.tags.values_list("pk", "created"))
    times = dict(project.tag_entries.exclude(tagged=None).values_list("pk", "tagged"))
    tagged = np.array([when.timestamp() if (when := times.get(pk)) else 0 for pk in pictures.tolist()])
    labels = np.full((len(pictures), len(tags)), UNKNOWN, np.int8)
    disputes = np.array(project.tag_disputes.filter(settled_by=None).values_list("picture_id", "tag_id")).reshape(-1, 2)
    for column, tag in zip(labels.T, tags, strict=True):
        below = hierarchy.with_descendants([tag])
        column[tagged >= min(made[each] for each in below).timestamp()] = ABSENT
        column[np.isin(pictures, postings.any_of(hierarchy.with_ancestors([tag]), -1))] = NO
        column[np.isin(pictures, postings.any_of(below))] = YES
        column[np.isin(pictures, disputes[disputes[:, 1] == tag, 0])] = UNKNOWN
    return labels


def lesson_of(project: Project, choice: Choice) -> Lesson:
    decisions.enlist(project)
    known, postings = vocabulary_of(project), Postings(project)
    tags = chosen_tags(project, known, choice)
    below = known.hierarchy.with_descendants(tags)
    touched = union([ids_of(project.tag_entries.exclude(tagged=None)), *(postings.any_of(below, v) for v in (1, -1))])
    others = np.setdiff1d(ids_of(project.tag_entries.all()), touched)
    rows = {pk: rest for pk, *rest in project.tag_entries.values_list("pk", "picture__sha256", "split")}
    pictures = np.intersect1d(union([touched, others[evenly(len(others), _UNTOUCHED)]]), np.fromiter(rows, np.int64))
    keys, splits = ([rows[pk][place] for pk in pictures.tolist()] for place in (0, 1))
    names, labels = [known.names[tag] for tag in tags], labels_of(project, pictures, tags)
    return Lesson(list(map(str, keys)), names, labels, known.hierarchy.pairs(tags), np.array(splits, np.int8))


def sources_of(project: Project) -> dict[int, Source]:
    """By picture id, rising."""
    rows = project.pictures.order_by("pk").values_list("pk", "sha256", "name")
    return {pk: Source(key, Picture(sha256=key, name=name).pixels) for pk, key, name in rows}


@in_turn
def _new_version(project: Project, /, user: User, **fields: Any) -> Version:
    number = (Version.everything.filter(project=project).aggregate(last=Max("number"))["last"] or 0) + 1
    return project.taggers.create(number=number, user=user, **fields)


def start_training(project: Project, user: User, form: TrainingForm) -> Job:
    """The lesson is fixed now, so that a resumed run carries on with the same one while people keep reviewing."""
    lesson = lesson_of(project, form.choice)
    lesson.check()
    with turn_in(project.pk):
        version = _new_version(project, user, options=form.model_dump())
        with storage().working_in(version.stored_folder) as workplace:
            lesson.save(workplace.folder / LESSON)
        version.job = start_job(project, user, TRAIN, f"Train tagger model {version.number}", {"version": version.pk})
        version.save()
    return version.job


@in_turn
def start_wd(project: Project, user: User, name: str) -> Job:
    version = project.taggers.filter(wd=name).first() or _new_version(project, user, wd=name)
    return start_survey(project, user, version)


def start_survey(project: Project, user: User | None, version: Version | None, backbone: str | None = None) -> Job:
    """Go over every picture. `version` is put in use when that ends; with None, whichever is in use by then stays."""
    if version and not version.ready:
        raise TaggingError(f"{version} has not finished training.")
    if not project.pictures.exists():
        raise TaggingError("The project has no pictures yet.")
    title = f"Tag pictures with model {version.number}" if version else "Look at the project’s pictures"
    return start_job(project, user, SURVEY, title, {"version": version and version.pk, "backbone": backbone})


def train_version(version: Version, run: Run) -> list[str]:
    """Returns the pictures' problems. Raises TaggingError or BackboneError."""
    from tagging.engine.training import Listener, Settings, train

    project, form, problems = version.project, TrainingForm.stored(version.options), list[str]()
    row, sources = Version.objects.filter(pk=version.pk), sources_of(project)
    ids, by_key = {each.key: pk for pk, each in sources.items()}, {each.key: each for each in sources.values()}
    with storage().working_in(version.stored_folder, run.is_latest) as workplace:

        def report_and_keep(done: float, total: float, note: str) -> None:
            run.progress(done, total, note)
            workplace.keep()

        told = Listener(report_and_keep, lambda curve: row.update(curve=curve), lambda _, why: problems.append(why))
        lesson = Lesson.load(workplace.folder / LESSON)
        lesson = lesson.only(np.array([key in ids for key in lesson.keys]))  # Some may have been deleted since.
        settings = Settings(form.backbone, form.fine_tune, form.epochs)
        outcome = train(lesson, by_key, settings, workplace.folder, SharedFeatures, told)
        pictures, splits = np.array([ids[key] for key in outcome.lesson.keys]), outcome.lesson.splits
        seen = {"pictures": pictures, "splits": splits, "probabilities": outcome.probabilities.astype(np.float32)}
        save_arrays(workplace.folder / SEEN, seen)
    report = outcome.report
    with turn_in(project.pk):
        run.progress(1, 1, "Saving")  # An attempt that has been replaced stops here.
        for split in np.unique(splits):
            for some in chunks(pictures[splits == split].tolist()):
                project.tag_entries.filter(pk__in=some, split=0).update(split=int(split))
        row.update(report=report, curve=report["curve"], taught=report["taught"], overall=report["overall"])
    version.refresh_from_db()
    return problems


def compare(first: Version, second: Version) -> dict[str, Any]:
    """Both on the test pictures and tags that they share, against the team's decisions as they are now."""
    project, known = first.project, vocabulary_of(first.project)
    models = [model_of(each) for each in (first, second)]
    seen = [seen_by(each) for each in (first, second)]
    columns = [{known.find(name): column for column, name in enumerate(model.tags)} for model in models]
    tags = [tag for tag in columns[0] if tag is not None and tag in columns[1]]
    pictures = np.intersect1d(*(each["pictures"][each["splits"] == TEST] for each in seen))
    pictures = np.intersect1d(pictures, picture_ids(project))
    labels, pairs = labels_of(project, pictures, tags), known.hierarchy.pairs(tags)
    names = [known.names[tag] for tag in tags]
    reports = []
    for model, own, column in zip(models, seen, columns, strict=True):
        scores = scaled(own["probabilities"][own["pictures"].searchsorted(pictures)], model.calibration.thresholds)
        reports.append(metrics.report(names, labels, scores[:, [column[tag] for tag in tags]], pairs))
    moves = [
        {"name": a["name"], "first": a["AP"], "second": b["AP"], "gain": round(b["AP"] - a["AP"], 1)}
        for a, b in zip(reports[0]["tags"], reports[1]["tags"], strict=True)
        if a["AP"] != b["AP"]
    ]
    return {
        "pictures": reports[0]["pictures"],
        "tags": len(tags),
        "rows": [
            {"name": str(each), **report["overall"]} for each, report in zip((first, second), reports, strict=True)
        ],
        "moves": sorted(sorted(moves, key=lambda move: -abs(move["gain"]))[:12], key=lambda move: -move["gain"]),
    }


def is_worse(version: Version) -> bool:
    """Than the model in use. Only a model that is not gets put in use without being asked."""
    current = desk_of(version.project).version
    if not current or current.wd:
        return False
    old, new = (row["mAP"] or 0 for row in compare(current, version)["rows"])
    return bool(new < old - _NOTICEABLY_WORSE)


@in_turn
def remove(project: Project, user: User, version: Version) -> None:
    if desk_of(project).version == version:
        raise TaggingError(f"{version} is in use.")
    unfinished = project.jobs.filter(state__in=UNFINISHED, kind__in=(TRAIN, SURVEY))
    if any(params["version"] == version.pk for params in unfinished.values_list("params", flat=True)):
        raise TaggingError(f"A job is using {version}. Cancel it first.")
    put_in_bin(project, user, "Tagger", str(version), project.taggers.filter(pk=version.pk))
