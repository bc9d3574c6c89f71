"""Going over every picture: suggestions, the map of likeness, the queue's order and the doubtful tags.

Only workers import this, since it loads Torch. It writes no decision.
"""

import uuid
from collections.abc import Iterator
from itertools import islice

import numpy as np
from django.db import connection

from animestudio.backbone import load_backbone
from animestudio.jobs import Run
from animestudio.projects.turns import turn_in
from animestudio.storage import storage
from tagging import decisions, spreading
from tagging.editing import tag_ids
from tagging.engine import gantree
from tagging.engine.basics import DEFAULT_BACKBONE, Floats, Ints, TaggingError, save_arrays, unit
from tagging.engine.extracting import features_of
from tagging.engine.lesson import ABSENT, YES
from tagging.engine.space import Space
from tagging.engine.suggestions import Atlas, Suggestions, priorities
from tagging.engine.tree import Tree
from tagging.models import ATLAS, SUGGESTIONS, Desk, Doubt, Entry, Version
from tagging.suggesting import SharedFeatures, seen_by
from tagging.versions import labels_of, sources_of
from tagging.vocabulary import desk_of, picture_ids, vocabulary_of

MOST_DOUBTS = 2000
_SURE = 0.7  # that a tag is missing, or that one given is wrong
_MOST_DOUBTED = 0.15  # of a tag's pictures


class Survey:
    def __init__(self, run: Run) -> None:
        self._run, self.project, self.progress, self.problems = run, run.job.project, run.progress, list[str]()
        decisions.enlist(self.project)
        if not (found := sources_of(self.project)):
            raise TaggingError("The project has no pictures.")
        self.ids, self.sources = np.array(list(found)), list(found.values())

    def run(self, version: Version | None, backbone: str | None) -> None:
        """Raises TaggingError or BackboneError, having changed nothing that is in use."""
        while not self._with(version or desk_of(self.project).version, backbone, chosen=bool(version)):
            pass

    def _with(self, version: Version | None, backbone: str | None, *, chosen: bool) -> bool:
        """False if it was only the model in use, and another worker has put a different one in use meanwhile."""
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
        survey = f"tagging/{self.project.pk}/surveys/{uuid.uuid4().hex}"
        with storage().working_in(survey) as workplace:
            save_arrays(workplace.folder / ATLAS, atlas._asdict())
            if table:
                save_arrays(workplace.folder / SUGGESTIONS, table._asdict())
        with turn_in(self.project.pk), connection.cursor() as cursor:
            if not chosen and desk_of(self.project).version != version:
                return False
            # A picture that came with tags waits behind all that have none. A second opinion keeps its place.
            cursor.executemany(
                f"UPDATE {Entry._meta.db_table} SET priority = %s - (CASE WHEN tagged IS NULL THEN 0 ELSE 2 END)"  # noqa: S608
                " WHERE picture_id = %s AND reviews = 0",
                list(zip(order.tolist(), atlas.pictures.tolist(), strict=True)),
            )
            self.project.tag_doubts.filter(settled_by=None).delete()
            living = set(picture_ids(self.project).tolist())
            Doubt.objects.bulk_create(doubt for doubt in doubts if doubt.picture_id in living)
            Desk.objects.filter(project=self.project).update(version=version, survey=survey)
        return True

    def _skip(self, _: int, why: str) -> None:
        self.problems.append(why)

    def _trained(self, version: Version) -> tuple[Suggestions, Atlas]:
        spreading.look_together(self._run, self.ids, version=version)
        tagger, seen, known = spreading.tagger_of(version), seen_by(version), vocabulary_of(self.project)
        model, points, total = tagger.model, [], len(self.ids)
        cache = SharedFeatures(model.fingerprint)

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
        self.progress(0, 0, "Loading the WD tagger")
        tagger = spreading.wd_tagger_for(self._run, version.wd)
        table = spreading.said_by_wd(self._run, version, tagger, self.ids, self.problems)
        # Of its ten thousand tags, only those that it says of some picture join the project.
        said = np.unique(table.columns[table.probabilities >= table.thresholds[table.columns]])
        tag_ids(self.project, {tagger.tags[column]: tagger.categories[column] for column in said})
        known = vocabulary_of(self.project)
        table.tags[:] = [known.find(each) or 0 for each in tagger.tags]
        return table

    def _untaught(self, name: str) -> Atlas:
        spreading.look_together(self._run, self.ids, backbone=name)
        self.progress(0, 0, "Loading the backbone")
        backbone, summaries, blocks = load_backbone(name), {}, np.empty(0, int)
        cache = SharedFeatures(backbone.fingerprint)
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
        seen, hierarchy = seen_by(version), vocabulary_of(self.project).hierarchy
        columns = np.flatnonzero(table.tags)
        pictures, tags, chances = seen["pictures"], table.tags[columns].tolist(), seen["probabilities"][:, columns]
        labels, scale = labels_of(self.project, pictures, tags), table.thresholds[columns]
        weights = np.where(labels == ABSENT, chances, np.where(labels == YES, 1 - chances / scale, 0))
        # Where it doubts many of a tag's pictures, it is the model that has not learnt the tag.
        unlearnt = ((weights > _SURE) & (labels == YES)).sum(0) > _MOST_DOUBTED * (labels == YES).sum(0)
        weights[:, unlearnt] = 0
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
