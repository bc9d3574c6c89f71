"""The paper's figures, as percentages. A pair that nobody has decided counts for nothing."""

from typing import Any

import numpy as np

from tagging.engine.basics import Flags, Floats, Ints
from tagging.engine.hierarchy import Hierarchy
from tagging.engine.lesson import UNKNOWN, YES

Figures = dict[str, float | None]
NAMES = ("mAP", "OP", "OR", "OF1", "CP", "CR", "CF1", "HP", "HR", "HF1")


def average_precisions(labels: Ints, scores: Floats) -> Floats:
    """For each tag, from 0 to 1, or NaN if no picture has it. Ties count against the model."""
    found = np.full(labels.shape[1], np.nan)
    for tag, (column, score) in enumerate(zip(labels.T, scores.T, strict=True)):
        truth = column[column != UNKNOWN] == YES
        if truth.any():
            hits = truth[np.lexsort((truth, -score[column != UNKNOWN]))]
            found[tag] = (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean()
    return found


def mean_ap(labels: Ints, scores: Floats) -> float | None:
    each = average_precisions(labels, scores)
    return None if np.isnan(each).all() else _percent(np.nanmean(each))


def figures(labels: Ints, scores: Floats, pairs: Ints) -> Figures:
    """O pools all tags, C averages over the tags that some picture has, and H pools after adding ancestors.

    A score of 0.5 or more says yes.
    """
    known, truth = labels != UNKNOWN, labels == YES
    if not (present := truth.any(0)).any():
        return dict.fromkeys(NAMES)
    said = scores >= 0.5
    rates = (
        *_rates(truth, said & known, None),
        *_rates(truth[:, present], (said & known)[:, present], 0),
        *_rates(_closed(truth, pairs), _closed(said, pairs) & known, None),
    )
    return dict(zip(NAMES, (mean_ap(labels, scores), *rates), strict=True))


def report(tags: list[str], labels: Ints, scores: Floats, pairs: Ints) -> dict[str, Any]:
    """Figures overall, for each level of the hierarchy, for the tags with no children, and for each tag."""
    hierarchy = Hierarchy((child, parent) for child, parent in pairs.tolist())
    levels = np.array([hierarchy.level(tag) for tag in range(len(tags))])
    groups = {f"Level {level}": levels == level for level in np.unique(levels)}
    groups["No children"] = ~np.isin(np.arange(len(tags)), pairs[:, 1])
    precisions = average_precisions(labels, scores)
    each = []
    for tag, name in enumerate(tags):
        truth, said = labels[:, tag] == YES, (scores[:, tag] >= 0.5) & (labels[:, tag] != UNKNOWN)
        rates = (_percent(precisions[tag]), *_rates(truth, said, None)) if truth.any() else (None,) * 4
        counts = {"name": name, "level": int(levels[tag]), "tested": int(truth.sum())}
        each.append(counts | dict(zip(("AP", "P", "R", "F1"), rates, strict=True)))
    return {
        "pictures": int((labels != UNKNOWN).any(1).sum()),
        "overall": figures(labels, scores, pairs),
        "levels": [
            {"name": name, "tags": int(chosen.sum()), **_within(labels, scores, pairs, chosen)}
            for name, chosen in groups.items()
        ],
        "tags": each,
    }


def _within(labels: Ints, scores: Floats, pairs: Ints, chosen: Flags) -> Figures:
    """The H figures of some tags count their ancestors too."""
    found = figures(labels[:, chosen], scores[:, chosen], pairs[:0])
    if found["mAP"] is not None:
        truth, said = (_closed(flags & chosen, pairs) for flags in (labels == YES, scores >= 0.5))
        found.update(zip(NAMES[-3:], _rates(truth, said & (labels != UNKNOWN), None), strict=True))
    return found


def _closed(flags: Flags, pairs: Ints) -> Flags:
    closed = flags.copy()
    for child, ancestor in pairs:
        closed[:, ancestor] |= flags[:, child]
    return closed


def _rates(truth: Flags, said: Flags, axis: int | None) -> tuple[float, float, float]:
    right = (truth & said).sum(axis)
    precision, recall = (np.mean(right / np.maximum(side.sum(axis), 1)) for side in (said, truth))
    return _percent(precision), _percent(recall), _percent(2 * precision * recall / max(precision + recall, 1e-9))


def _percent(share: Any) -> float:
    return round(100 * float(share), 1)
