"""The tagger's ablation, and how it does with few or missing tags.

DATA holds images/, tags.csv (file, tags, split) and hierarchy.csv. Without it, the sample character is drawn.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit

from animestudio.archives import files_under, open_members
from animestudio.backbone import Backbone, load_backbone
from animestudio.pictures.writer import png_bytes
from tagging.engine import calibration, fitting, metrics
from tagging.engine.basics import DEFAULT_BACKBONE
from tagging.engine.features import FeatureCache
from tagging.engine.files import tables
from tagging.engine.files.gathering import LIMITS, Gathered, pictures_among
from tagging.engine.hierarchy import Hierarchy
from tagging.engine.lesson import ABSENT, TEST, TRAIN, UNKNOWN, VAL, YES, Choice, lesson_from
from tagging.engine.network import Parts
from tagging.engine.ridge import fit_ridge
from tagging.engine.tagger import Tagger
from tagging.engine.training import Listener, Settings, Study, train
from tagging.engine.variants import LINKS, variants


def draw_samples(folder, count):
    (folder / "images").mkdir()
    rows = ["file,tags"]
    for name, pixels, tags in variants(count):
        (folder / "images" / name).write_bytes(png_bytes(pixels))
        rows.append(f"{name},{' '.join(tags)}")
    (folder / "tags.csv").write_text("\n".join(rows))
    (folder / "hierarchy.csv").write_text("\n".join(["child,parent", *map(",".join, LINKS)]))


def read(folder, members):
    gathered = Gathered(pictures_among(members))
    gathered.add_rows(tables.tag_table((folder / "tags.csv").read_text(), "tags.csv"))
    links = tables.relations((folder / "hierarchy.csv").read_text(), "hierarchy.csv").links
    sources = [found.source() for found in gathered.pictures]
    rows = [(source.key, found.tags, found.split) for source, found in zip(sources, gathered.pictures, strict=True)]
    lesson = lesson_from(rows, Hierarchy(links), Choice())
    # A tag that only the hierarchy names is on nearly every picture, and would flatter every row.
    named = {name for found in gathered.pictures for name in found.tags}
    return lesson, {source.key: source for source in sources}, np.isin(lesson.tags, list(named))


def flat_linear(study):
    """Logistic regression on the last layer's class token and mean patch."""
    starts = np.cumsum([0, *study.space.blocks])
    x = torch.from_numpy(study.summaries[:, starts[9] : starts[11]].astype(np.float32))
    x = (x - x.mean(0)) / x.std(0)
    rows, line = study.course.rows, torch.nn.Linear(x.shape[1], len(study.lesson.tags))
    truth = torch.from_numpy(study.lesson.labels[rows] == YES).float()
    optimiser = torch.optim.LBFGS(line.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def cost():
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(line(x[rows]), truth, reduction="sum")
        (loss := loss + 15 * line.weight.square().sum()).backward()
        return loss

    optimiser.step(cost)
    return line(x).detach().numpy()


def ablate(study, scored, split, scratch):
    lesson, rows = study.lesson, study.lesson.splits == split
    labels = lesson.labels[rows][:, scored]

    def show(name, probabilities):
        thresholds = calibration.fit_thresholds(probabilities[lesson.splits != TEST], lesson.pairs)
        found = metrics.figures(
            labels, calibration.scaled(probabilities[rows], thresholds)[:, scored], lesson.pairs[:0]
        )
        print(f"{name:40} mAP {found['mAP']}  OF1 {found['OF1']}  CF1 {found['CF1']}", flush=True)

    show("flat linear", expit(flat_linear(study)))
    show("kernel ridge", expit(calibration.ridge_logits(study.ridge_line, study.ridge_scores)))
    for parts in Parts:
        network, _ = study.fit(parts, None, scratch / f"{parts.name}.safetensors")
        logits = fitting.predict(network, study.course, np.arange(len(lesson.keys)))
        show(f"network, up to {parts.name.lower()}", expit(logits - np.log(study.course.boost)))
    probabilities = study.calibrate(network)[1]
    show("everything", probabilities)

    said, truth = probabilities[rows][:, scored], labels == YES
    for low, high in [(0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)]:
        if (band := (said >= low) & (said < high)).any():
            print(f"said {said[band].mean():.0%}, right {truth[band].mean():.0%}, of {band.sum()}")
    sizes = np.bincount(study.course.leaves)
    print(f"clusters {sizes[sizes > 0].tolist()}, with {(study.homes >= 0).sum()} tags assigned")


def few_examples(study, scored, split):
    """Every tag as if new: some examples, and nothing known of any other picture. The ridge carries such tags."""
    lesson, rng, rows = study.lesson, np.random.default_rng(0), study.course.rows
    held = lesson.splits == split
    truth = lesson.labels[held][:, scored]
    print(f"chance: mAP {metrics.mean_ap(truth, rng.random(truth.shape))}")
    for count in (3, 5, 10):
        labels = np.full((len(rows), scored.sum()), UNKNOWN, np.int8)
        for column, known in zip(labels.T, lesson.labels[rows][:, scored].T, strict=True):
            column[rng.permutation(np.flatnonzero(known == YES))[:count]] = YES
        ridge, _ = fit_ridge(study.space, study.summaries[rows], labels, np.arange(len(rows)))
        print(f"{count} examples: mAP {metrics.mean_ap(truth, ridge.scores(study.space, study.summaries[held]))}")


def missing_tags(study, sources, scored, split, scratch):
    """Train again with three tags in ten left off the training pictures."""
    lesson = study.lesson
    lost = (np.random.default_rng(0).random(lesson.labels.shape) < 0.3) & np.isin(lesson.splits, (TRAIN, VAL))[:, None]
    thinned = replace(lesson, labels=np.where(lost, ABSENT, lesson.labels).astype(np.int8))
    outcome = train(
        thinned, sources, Settings(), scratch / "thinned", partial(FeatureCache, study.cache.root), Listener()
    )
    rows = lesson.splits == split
    scores = calibration.scaled(outcome.probabilities[rows], outcome.model.calibration.thresholds)
    print("30% of tags missing:", metrics.figures(lesson.labels[rows][:, scored], scores[:, scored], lesson.pairs[:0]))


def precision(study, sources, scored, split, scratch):
    """The same model, with its backbone in half precision where the machine has it, and in 32 bits."""
    outcome = train(
        study.lesson, sources, Settings(), scratch / "model", partial(FeatureCache, study.cache.root), Listener()
    )
    lesson, tagger = outcome.lesson.only(outcome.lesson.splits == split), Tagger(scratch / "model")
    for backbone in (study.backbone, Backbone(exact=True)):
        tagger.backbone = backbone
        blocks = tagger.tag([sources[key] for key in lesson.keys], None, print, lambda _: None)
        found = np.vstack([block.probabilities for block in blocks])
        print(f"in {tagger.backbone.dtype}: mAP {metrics.mean_ap(lesson.labels[:, scored], found[:, scored])}")


def main(argv=None):
    parser = argparse.ArgumentParser("python -m benchmarks tagger", description=__doc__)
    parts = ["ablation", "few", "missing", "precision"]
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pictures", type=int, default=2400, help="how many to draw (default: %(default)s)")
    parser.add_argument("--validation", action="store_true", help="score on val, as when choosing settings")
    parser.add_argument("--cache", type=Path, help="keep features here for next time")
    options = parser.parse_args(argv)
    split = VAL if options.validation else TEST
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if not options.data:
            draw_samples(scratch, options.pictures)
        folder, caches = options.data or scratch, partial(FeatureCache, options.cache or scratch / "features")
        with open_members(files_under(folder / "images"), LIMITS) as members:
            lesson, sources, scored = read(folder, members)
            study = Study(lesson, sources, load_backbone(DEFAULT_BACKBONE), caches, Listener())
            if "ablation" in options.only:
                ablate(study, scored, split, scratch)
            if "few" in options.only:
                few_examples(study, scored, split)
            if "missing" in options.only:
                missing_tags(study, sources, scored, split, scratch)
            if "precision" in options.only:
                precision(study, sources, scored, split, scratch)
