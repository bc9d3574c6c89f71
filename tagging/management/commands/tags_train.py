import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from animestudio.archives import ArchiveError, Member
from tagging.engine.basics import DEFAULT_BACKBONE, FILE, Progress, TaggingError
from tagging.engine.features import FeatureCache, Source
from tagging.engine.files import tables
from tagging.engine.files.gathering import Gathered, gather, pictures_among
from tagging.engine.files.text import decoded
from tagging.engine.hierarchy import Hierarchy
from tagging.engine.lesson import MOST_TAGS, USUAL_FEWEST, USUAL_TAGS, Choice, Lesson, lesson_from
from tagging.engine.names import Category
from tagging.management.common import PicturesCommand


class Command(PicturesCommand):
    help = "Train a tagger on tagged pictures. Run the same command again to resume one that was stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--tags", type=Path, metavar="CSV", help="file,tags[,split] (default: the files beside the pictures)")
        add("--hierarchy", type=Path, metavar="FILE", help="child,parent CSV, or Danbooru’s implications")
        add("--out", type=Path, required=True, metavar="DIR", help="the model’s folder")
        add("--overwrite", action="store_true", help="replace a model that is already there")
        add("--backbone", default=DEFAULT_BACKBONE, help="a hub name or folder (default: %(default)s)")
        add("--fine-tune", action="store_true", help="train the backbone too; slow without a GPU")
        add("--epochs", type=int, help="default: 10, and more for a small set")
        add("--most-tags", type=int, default=USUAL_TAGS, help="train this many of the commonest (default: %(default)s)")
        add("--fewest", type=int, default=USUAL_FEWEST, help="pictures that a tag must have (default: %(default)s)")
        add("--categories", nargs="+", type=str.lower, choices=list(map(str, Category)), default=[Category.GENERAL])

    def work(self, members: list[Member], progress: Progress, **options: Any) -> str:
        out, epochs = options["out"], options["epochs"]
        if not 1 <= options["most_tags"] <= MOST_TAGS or options["fewest"] < 1 or (epochs is not None and epochs < 1):
            raise TaggingError(f"--most-tags must be from 1 to {MOST_TAGS}, and --fewest and --epochs at least 1.")
        if (out / FILE).exists() and not options["overwrite"]:
            raise TaggingError(f"{out} already holds a model. Choose another folder, or pass --overwrite.")
        choice = Choice(options["most_tags"], options["fewest"], options["categories"])
        lesson, sources = self.read(members, options["tags"], options["hierarchy"], choice)
        lesson.check()
        out.mkdir(parents=True, exist_ok=True)

        # Torch loads only once the files are known to be good.
        from tagging.engine.training import Listener, Settings, train

        settings = Settings(options["backbone"], options["fine_tune"], epochs)
        told = Listener(progress, skip=lambda _, why: self.skipped(why))
        # Beside the model, because the temporary folder is often memory, and features take 0.25 MB a picture.
        with tempfile.TemporaryDirectory(dir=out, prefix="features-") as scratch:
            caches = partial(FeatureCache, options["cache"] or Path(scratch))
            report = train(lesson, sources, settings, out, caches, told).report
        summary = f"Trained {len(lesson.tags)} tags on {report['taught']:,} pictures, and saved the model in {out}"
        if report["overall"]["mAP"] is None:
            return summary
        figures = ", ".join(f"{name} {report['overall'][name]}" for name in ("mAP", "OF1", "CF1", "HF1"))
        return f"{summary}\nOn {report['pictures']:,} {report['split']} pictures: {figures}"

    def read(
        self, members: list[Member], table: Path | None, parents: Path | None, choice: Choice
    ) -> tuple[Lesson, dict[str, Source]]:
        gathered = Gathered(pictures_among(members)) if table else gather(members)
        if table:
            gathered.add_rows(tables.tag_table(decoded(table.read_bytes(), table.name), table.name))
        relations = gathered.relations
        if parents:
            relations = tables.relations(decoded(parents.read_bytes(), parents.name), parents.name, aliases=False)
        for problem in [*gathered.problems, *(f"There is no picture called {row.file}." for row in gathered.strays)]:
            self.skipped(problem)
        rows, sources = [], {}
        for found in (each for each in gathered.pictures if each.tags):
            try:
                source = found.source()
            except ArchiveError as error:
                self.skipped(str(error))
                continue
            sources[source.key] = source
            tags = {relations.aliases.get(name, name): category for name, category in found.tags.items()}
            rows.append((source.key, tags, found.split))
        if not rows:
            raise TaggingError("None of the pictures has any tags.")
        return lesson_from(rows, Hierarchy(relations.links), choice), sources
