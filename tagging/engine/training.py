"""From a lesson and its pictures to a model and its report. The page and the command both come here."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from animestudio.backbone import Backbone, load_backbone
from animestudio.devices import fast_precision
from tagging.engine import calibration, fitting, gantree, metrics
from tagging.engine.basics import DEFAULT_BACKBONE, TUNED, Floats, Ints, Progress
from tagging.engine.calibration import Calibration
from tagging.engine.extracting import describe, features_of
from tagging.engine.features import SIDE, Caches, Source
from tagging.engine.fitting import Course, Point
from tagging.engine.lesson import ABSENT, TEST, TRAIN, UNKNOWN, VAL, YES, Lesson, fill_splits, trust
from tagging.engine.model import Model
from tagging.engine.network import Parts
from tagging.engine.ridge import fit_ridge
from tagging.engine.space import Space
from tagging.engine.squares import squared
from tagging.engine.tree import assign_labels, correlations

REPORT = "report.json"
CHECKPOINTS = "unfinished"
_TUNING_EPOCHS = 3


@dataclass(frozen=True)
class Settings:
    backbone: str = DEFAULT_BACKBONE
    fine_tune: bool = False
    epochs: int | None = None


class Listener(NamedTuple):
    progress: Progress = lambda *_: None  # May raise, to stop the work.
    curve: Callable[[list[Point]], object] = lambda _: None
    skip: Callable[[str, str], None] = lambda *_: None  # A picture's key, and why it cannot be read.


class Outcome(NamedTuple):
    model: Model
    lesson: Lesson  # without the unreadable pictures, and with every split filled in
    probabilities: Floats  # (pictures, tags), in which the ridge has not seen the picture or its near copies
    report: dict[str, Any]


def train(
    lesson: Lesson, sources: Mapping[str, Source], settings: Settings, folder: Path, cache_for: Caches, told: Listener
) -> Outcome:
    """Train, and save the model and its report in `folder`. Called again after a stop, it resumes.

    Raises TaggingError or BackboneError.
    """
    lesson.check()
    told.progress(0, 0, "Loading the backbone")
    backbone = load_backbone(settings.backbone)
    study = Study(lesson, sources, backbone, cache_for, told)
    if settings.fine_tune:
        backbone = _fine_tune(study, sources, settings, folder)
        study = Study(study.lesson, sources, backbone, cache_for, told)
    network, curve = study.fit(Parts.TREE, settings.epochs, folder / CHECKPOINTS / "network.safetensors")
    fitted, probabilities = study.calibrate(network)

    named = Path(settings.backbone).expanduser()
    model = Model(
        tags=lesson.tags,
        backbone="" if settings.fine_tune else str(named.resolve()) if named.is_dir() else settings.backbone,
        fingerprint=backbone.fingerprint,
        pairs=lesson.pairs,
        homes=study.homes,
        space=study.space,
        tree=study.tree,
        ridge=study.ridge,
        calibration=fitted,
        network=fitting.arrays_of(network.state_dict()),
    )
    report = _report(study.lesson, fitted, probabilities) | {"curve": curve}
    model.save(folder)
    (folder / REPORT).write_text(json.dumps(report, indent=1), "utf-8")
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
    return Outcome(model, study.lesson, probabilities, report)


class Study:
    """All that comes before the network: features, splits, the ridge, the tree and its labels."""

    def __init__(
        self, lesson: Lesson, sources: Mapping[str, Source], backbone: Backbone, cache_for: Caches, told: Listener
    ) -> None:
        self.told = told
        self.cache = cache_for(backbone.fingerprint)
        lesson, self.summaries, blocks = self._read(lesson, sources, backbone)

        told.progress(0, 0, "Comparing whole pictures")
        self.space = Space.fit(self.summaries[lesson.splits != TEST], blocks)
        groups = self.space.near_copies(self.summaries)
        self.lesson = lesson = replace(lesson, splits=fill_splits(lesson, groups))
        taught, self.trust = lesson.splits != TEST, trust(lesson.labels)
        self.ridge, left_out = fit_ridge(self.space, self.summaries[taught], lesson.labels[taught], groups[taught])
        self.ridge_line = calibration.fit_ridge_line(left_out, lesson.labels[taught], self.trust[taught])
        self.ridge_scores = np.empty(lesson.labels.shape, np.float32)
        self.ridge_scores[taught] = left_out
        if not taught.all():
            self.ridge_scores[~taught] = self.ridge.scores(self.space, self.summaries[~taught])

        points, rows = self.space.points(self.summaries), np.flatnonzero(lesson.splits == TRAIN)
        self.tree = gantree.grow(points[rows], lambda leaves: told.progress(leaves, gantree.MOST_LEAVES, "Clustering"))
        self.homes = assign_labels(self.tree, points[rows], lesson.labels[rows], lesson.pairs)
        # A missing tag counts as a "no" only as far as the other pictures agree.
        doubt = expit(calibration.ridge_logits(self.ridge_line, self.ridge_scores))
        self.course = Course(
            patches=lambda batch: self.cache.patches([lesson.keys[row] for row in batch]),
            labels=lesson.labels,
            trust=np.where(np.isin(lesson.labels, (ABSENT, UNKNOWN)), self.trust * (1 - doubt**2), self.trust),
            leaves=self.tree.route(points)[0],
            correlations=correlations(self.tree.parents, self.homes, lesson.pairs),
            rows=rows,
            held_out=np.flatnonzero(lesson.splits == VAL),
        )
        self.digest = lesson.digest() + backbone.fingerprint

    def _read(self, lesson: Lesson, sources: Mapping[str, Source], backbone: Backbone) -> tuple[Lesson, Floats, Ints]:
        readable, summaries, blocks = np.zeros(len(lesson.keys), bool), [], np.empty(0, int)
        ordered = [sources[key] for key in lesson.keys]
        for row, found in features_of(
            backbone, ordered, self.cache, lambda at, why: self.told.skip(ordered[at].key, why)
        ):
            self.told.progress(row, len(ordered), "Looking at pictures")
            readable[row], blocks = True, found.blocks
            summaries.append(found.summary)
        lesson = lesson.only(readable)
        lesson.check()
        return lesson, np.stack(summaries), blocks

    def fit(self, parts: Parts, epochs: int | None, checkpoint: Path) -> tuple[Any, list[Point]]:
        network = fitting.new_network(self.course, self.lesson.pairs, parts)
        epochs = epochs or self.course.usual_epochs()
        saved = (checkpoint, f"{self.digest} {epochs}")
        return network, fitting.fit(network, self.course, epochs, saved, self.reporter("Training"))

    def reporter(self, note: str) -> Callable[[float, list[Point]], None]:
        shown = -1

        def report(share: float, curve: list[Point]) -> None:
            nonlocal shown
            if len(curve) != shown:
                shown = len(curve)
                self.told.curve(curve)
            self.told.progress(share, 1, note)

        return report

    def calibrate(self, network: Any) -> tuple[Calibration, Floats]:
        lesson, val, everything = self.lesson, self.course.held_out, np.arange(len(self.lesson.keys))
        logits = fitting.predict(
            network, self.course, everything, lambda done: self.told.progress(done, len(everything), "Calibrating")
        )
        unboost, taught = np.log(self.course.boost), lesson.splits != TEST
        ridge = calibration.ridge_logits(self.ridge_line, self.ridge_scores[val])
        examples = (lesson.labels[self.course.rows] == YES).sum(0)
        blend = calibration.fit_blend(ridge, logits[val] - unboost, lesson.labels[val], self.trust[val], examples)
        blend[:, 2] -= blend[:, 1] * unboost
        fitted = Calibration(self.ridge_line, blend, np.empty(0))
        probabilities = fitted.probabilities(self.ridge_scores, logits, lesson.pairs)
        return fitted._replace(
            thresholds=calibration.fit_thresholds(probabilities[taught], lesson.pairs)
        ), probabilities


def _fine_tune(study: Study, sources: Mapping[str, Source], settings: Settings, folder: Path) -> Backbone:
    """Train a head on the frozen backbone, then both together. The head is thrown away, since the features move."""
    checkpoints = folder / CHECKPOINTS
    network, _ = study.fit(Parts.DYNAMIC, settings.epochs, checkpoints / "head.safetensors")
    backbone = Backbone(settings.backbone, exact=True)
    backbone.network.requires_grad_(True)

    def patches(rows: Ints) -> Any:
        pixels = np.stack([squared(sources[study.lesson.keys[row]].read(), SIDE) for row in rows])
        with fast_precision(backbone.device, training=True):
            return describe(backbone, pixels)[0]

    epochs = min(_TUNING_EPOCHS, settings.epochs or _TUNING_EPOCHS)
    saved, report = (checkpoints / "backbone.safetensors", study.digest), study.reporter("Fine-tuning the backbone")
    fitting.fit(network, replace(study.course, patches=patches), epochs, saved, report, backbone.network)
    backbone.save(folder / TUNED)
    return Backbone(str(folder / TUNED))


def _report(lesson: Lesson, fitted: Calibration, probabilities: Floats) -> dict[str, Any]:
    split = TEST if (lesson.labels[lesson.splits == TEST] == YES).any() else VAL
    rows = lesson.splits == split
    scores = calibration.scaled(probabilities[rows], fitted.thresholds)
    report = metrics.report(lesson.tags, lesson.labels[rows], scores, lesson.pairs)
    taught = lesson.labels[lesson.splits != TEST]
    for tag, examples, threshold in zip(report["tags"], (taught == YES).sum(0), fitted.thresholds, strict=True):
        tag |= {"examples": int(examples), "threshold": round(float(threshold), 3)}
    about = {"split": "test" if split == TEST else "validation", "taught": int((taught != UNKNOWN).any(1).sum())}
    return {"version": 1, **about, **report}
