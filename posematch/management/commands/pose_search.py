import json
from argparse import ArgumentParser
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import BaseCommand, CommandError

from animestudio.management.bars import progress_bar
from posematch.engine.formats import Record, read_poses
from posematch.engine.index import PoseIndex
from posematch.engine.skeletons import PoseError


def _read(path: Path) -> list[Record]:
    try:
        records = read_poses(path.read_bytes(), path.name)
    except OSError as error:
        raise CommandError(f"{path} cannot be opened: {error.strerror}.") from error
    except PoseError as error:
        raise CommandError(str(error)) from error
    if not records:
        raise CommandError(f"{path.name} holds no poses.")
    repeated, count = Counter(str(record.id) for record in records).most_common(1)[0]
    if count > 1:
        raise CommandError(f"{path.name} has {count} annotations with the id {repeated}.")
    return records


def _indexes(library: list[Record]) -> dict[str, PoseIndex]:
    """For each family of skeletons. A pose's id there is its place in the file."""
    indexes: dict[str, PoseIndex] = {}
    by_key = sorted(range(len(library)), key=lambda place: library[place].skeleton.key)
    for _, group in groupby(by_key, lambda place: library[place].skeleton.key):
        places = list(group)
        skeleton = library[places[0]].skeleton
        index = indexes.setdefault(skeleton.family, PoseIndex(skeleton))
        index.add(places, skeleton, np.array([library[place].pose for place in places]))
    return indexes


class Command(BaseCommand):
    help = "Find the nearest poses in a library for each query. Files are COCO keypoints, OpenPose JSON or .pts."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("library", type=Path, help="the poses to search")
        parser.add_argument("queries", type=Path, help="the poses to look for")
        parser.add_argument("--top", type=int, default=10, help="how many results for each query (default: 10)")
        parser.add_argument("--out", type=Path, metavar="FILE", help="where to write them (default: standard output)")
        parser.add_argument("--mirror", action="store_true", help="also find mirror images")
        parser.add_argument("--ignore-rotation", action="store_true", help="let a lying figure match a standing one")
        parser.add_argument("--exact", action="store_true", help="score every pose, without a shortlist")

    def handle(self, *, library: Path, queries: Path, top: int, out: Path | None, **options: Any) -> None:
        if top < 1:
            raise CommandError("--top must be at least 1.")
        if out and out.resolve() in (library.resolve(), queries.resolve()):
            raise CommandError(f"{out} is one of the inputs. Choose another file.")
        poses, wanted = _read(library), _read(queries)
        indexes = _indexes(poses)
        how = {"mirror": options["mirror"], "turn": options["ignore_rotation"], "exact": options["exact"]}
        results: dict[str, list[int | str]] = {}
        refusals = []
        with progress_bar(options["verbosity"], " queries") as progress:
            for done, query in enumerate(wanted):
                progress(done, len(wanted))
                results[str(query.id)] = []
                try:
                    if not (index := indexes.get(query.skeleton.family)):
                        raise PoseError(f"{library.name} has no usable pose with this skeleton.")
                    matches = index.search(query.skeleton, query.pose, top, **how)
                    results[str(query.id)] = [poses[match.id].id for match in matches]
                except PoseError as error:
                    refusals.append(f"Query {query.id}: {error}")
        if len(refusals) == len(wanted):
            raise CommandError(refusals[0])
        for refusal in refusals:
            self.stderr.write(refusal)
        if out is None:
            self.stdout.write(json.dumps(results))
            return
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            out.write_text(json.dumps(results))
        except OSError as error:
            raise CommandError(f"{out} cannot be written: {error.strerror}.") from error
