"""Going over every picture: suggestions, the map of likeness, the queue's order and the doubtful tags.

Only workers import this, since it loads Torch. It writes no decision.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
from django.db import connection, transaction

from animestudio.backbone import load_backbone
from animestudio.projects.models import Project
from tagging import decisions
from tagging.editing import tag_ids
from tagging.engine import gantree
from tagging.engine.basics import DEFAULT_BACKBONE, Floats, Ints, Progress, TaggingError, load_arrays, save_arrays, unit
from tagging.engine.extracting import features_of
from tagging.engine.features import FeatureCache
from tagging.engine.lesson import ABSENT, YES
from tagging.engine.space import Space
from tagging.engine.suggestions import Atlas, Suggestions, priorities
from tagging.engine.tagger import Tagger
from tagging.engine.tree import Tree
from tagging.engine.wd import WdTagger
from tagging.models import Desk, Doubt, Entry, Version
from tagging.suggesting import atlas_path, feature_root, suggestions_path
from tagging.versions import SEEN, labels_of, sources_of
from tagging.vocabulary import desk_of, vocabulary_of

MOST_DOUBTS = 2000
_WD_STRETCH = 256  # pictures between saves
_SURE = 0.7  # that a tag is missing, or that one given is wrong


class Survey:
    def __init__(self, project: Project, progress: Progress) -> None:
        decisions.enlist(project)
        self.project, self.progress, self.problems = project, progress, list[str]()
        found = sources_of(project)
        self.ids, self.sources = np.array(list(found)), list(found.values())

    def run(self, version: Version | None, backbone: str | None) -> None:
        """Raises TaggingError or BackboneError, having changed nothing that is in use."""
        version = version or desk_of(self.project).version
        table, doubts = None, []
        if version and not version.wd:
            table, atlas = self._trained(version)
            doubts = self._doubts(version, table)
        else:
            table = self._wd(version) if version else None
            atlas = self._untaught(backbone or DEFAULT_BACKBONE)
        uncertainty = np.zeros(int(self.ids[-1]) + 1)
        if table:
            uncertainty[table.pictures] = table.uncertainty()
        order = priorities(uncertainty[atlas.pictures], atlas.leaves)

        self.progress(1, 1, "Saving")
        save_arrays(atlas_path(self.project.pk), atlas._asdict())
        with transaction.atomic(), connection.cursor() as cursor:
            # A picture that came with tags waits behind all that have none. A second opinion keeps its place.
            cursor.executemany(
                f"UPDATE {Entry._meta.db_table} SET priority = %s - (CASE WHEN tagged IS NULL THEN 0 ELSE 2 END)"  # noqa: S608
                " WHERE picture_id = %s AND reviews = 0",
                list(zip(order.tolist(), atlas.pictures.tolist(), strict=True)),
            )
            self.project.tag_doubts.filter(settled_by=None).delete()
            Doubt.objects.bulk_create(doubts)
            Desk.objects.filter(project=self.project).update(version=version)
            if table:
                save_arrays(suggestions_path(self.project.pk), table._asdict())

    def _skip(self, _: int, why: str) -> None:
        self.problems.append(why)

    def _trained(self, version: Version) -> tuple[Suggestions, Atlas]:
        tagger, seen, known = Tagger(version.folder), load_arrays(version.folder / SEEN)[0], vocabulary_of(self.project)
        model, points, total = tagger.model, [], len(self.ids)
        cache = FeatureCache(feature_root(), model.fingerprint)

        def blocks() -> Iterator[tuple[Ints, Floats]]:
            for found in tagger.tag(self.sources, cache, self._skip, lambda at: self.progress(at, total, "Tagging")):
                points.append(found.points)
                # Asked about a picture that it was taught, the model would only repeat the answer, right or wrong.
                _, rows, taught = np.intersect1d(self.ids[found.places], seen["pictures"], return_indices=True)
                found.probabilities[rows] = seen["probabilities"][taught]
                yield self.ids[found.places], found.probabilities

        table = Suggestions.collect(blocks(), model.calibration.thresholds)
        table.tags[:] = [known.find(name) or 0 for name in model.tags]
        return table, _atlas(table.pictures, points, model.tree, model.homes, table.tags)

    def _wd(self, version: Version) -> Suggestions:
        """It is slow, so what it has said is kept: a later survey, or a resumed one, starts where that ends."""
        self.progress(0, 0, "Loading the WD tagger")
        tagger, path = WdTagger(version.wd), version.folder / "said.safetensors"
        table = Suggestions.collect([], tagger.thresholds)
        with suppress(FileNotFoundError, TaggingError):
            arrays, facts = load_arrays(path)
            table = Suggestions(**arrays) if facts["fingerprint"] == tagger.fingerprint else table

        def blocks(start: int) -> Iterator[tuple[Ints, Floats]]:
            for places, probabilities in tagger.tag(self.sources[start : start + _WD_STRETCH], self._skip):
                self.progress(start + int(places[-1]), len(self.ids), "Tagging")
                yield self.ids[start + places], probabilities

        for start in range(self.ids.searchsorted(table.pictures.max(initial=0), "right"), len(self.ids), _WD_STRETCH):
            table = table.followed_by(Suggestions.collect(blocks(start), tagger.thresholds))
            save_arrays(path, table._asdict(), fingerprint=tagger.fingerprint)
        # Of its ten thousand tags, only those that it says of some picture join the project.
        said = np.unique(table.columns[table.probabilities >= table.thresholds[table.columns]])
        tag_ids(self.project, {tagger.tags[column]: tagger.categories[column] for column in said})
        known = vocabulary_of(self.project)
        table.tags[:] = [known.find(each) or 0 for each in tagger.tags]
        return table

    def _untaught(self, name: str) -> Atlas:
        self.progress(0, 0, "Loading the backbone")
        backbone, summaries, blocks = load_backbone(name), {}, np.empty(0, int)
        cache = FeatureCache(feature_root(), backbone.fingerprint)
        for place, found in features_of(backbone, self.sources, cache, self._skip):
            self.progress(place, len(self.ids), "Looking at pictures")
            summaries[place], blocks = found.summary, found.blocks
        if not summaries:
            raise TaggingError("None of the pictures could be read.")
        stacked = np.stack(list(summaries.values()))
        points = Space.fit(stacked, blocks).points(stacked)
        tree = gantree.grow(points, lambda leaves: self.progress(leaves, gantree.MOST_LEAVES, "Clustering"))
        return _atlas(self.ids[list(summaries)], [points], tree, np.empty(0, np.int64), np.empty(0, np.int64))

    def _doubts(self, version: Version, table: Suggestions) -> list[Doubt]:
        seen, hierarchy = load_arrays(version.folder / SEEN)[0], vocabulary_of(self.project).hierarchy
        columns = np.flatnonzero(table.tags)
        pictures, tags, chances = seen["pictures"], table.tags[columns].tolist(), seen["probabilities"][:, columns]
        labels, scale = labels_of(self.project, pictures, tags), table.thresholds[columns]
        weights = np.where(labels == ABSENT, chances, np.where(labels == YES, 1 - chances / scale, 0))
        for child, ancestor in hierarchy.pairs(tags):  # Only the most specific of a chain is worth asking about.
            weights[(weights[:, child] > _SURE) | (labels[:, child] == YES), ancestor] = 0
        rows, places = np.nonzero(weights > _SURE)
        best = np.argsort(-weights[rows, places])
        # What a person has answered once is not asked again.
        asked = set(self.project.tag_doubts.exclude(settled_by=None).values_list("picture", "tag"))
        doubts = (
            Doubt(
                project=self.project,
                picture_id=int(pictures[row]),
                tag_id=tags[place],
                missing=bool(labels[row, place] == ABSENT),
                probability=float(chances[row, place]),
                weight=float(weights[row, place]),
            )
            for row, place in zip(rows[best], places[best], strict=True)
            if (pictures[row], tags[place]) not in asked
        )
        return list(islice(doubts, MOST_DOUBTS))


def _atlas(pictures: Ints, parts: list[Floats], tree: Tree, homes: Ints, tags: Ints) -> Atlas:
    if not parts:
        raise TaggingError("None of the pictures could be read.")
    points = np.vstack(parts)
    return Atlas(
        pictures, unit(points).astype(np.float32), tree.route(points)[0], tree.parents, tree.gains, homes, tags
    )
