import io
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from animestudio.archives import Member
from animestudio.files import replacing
from animestudio.words import counted
from tagging.engine.basics import Progress, TaggingError
from tagging.engine.calibration import scaled
from tagging.engine.features import FeatureCache, Source
from tagging.engine.files.gathering import pictures_among
from tagging.engine.files.text import write_rows
from tagging.management.common import PicturesCommand


class Command(PicturesCommand):
    help = "Score pictures with a trained tagger: a row for each picture, a column for each tag, and 0.5 means yes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="a folder from tags_train")
        parser.add_argument("--out", type=Path, required=True, metavar="CSV", help="the file to write")

    def work(self, members: list[Member], progress: Progress, **options: Any) -> str:
        out, pictures = options["out"], pictures_among(members)
        if not pictures:
            raise TaggingError(f"There are no pictures in {options['images']}.")

        from tagging.engine.tagger import Tagger  # Torch loads only once there are pictures.

        tagger = Tagger(options["model"])
        cache = FeatureCache(options["cache"], tagger.model.fingerprint) if options["cache"] else None
        sources = [found.source() if cache else Source("", found.pixels) for found in pictures]
        blocks = tagger.tag(
            sources, cache, lambda _, why: self.skipped(why), lambda done: progress(done, len(sources), "Tagging")
        )
        scored = 0

        def rows() -> Iterator[list[str]]:
            nonlocal scored
            yield ["file", *tagger.model.tags]
            for places, probabilities, _ in blocks:
                scores = scaled(probabilities, tagger.model.calibration.thresholds)
                for place, row in zip(places, scores.tolist(), strict=True):
                    path = pictures[place].member.path
                    yield ["/".join(path.parts[1:]) or path.name, *(f"{score:.7g}" for score in row)]
                    scored += 1
            if not scored:
                raise TaggingError("None of the pictures could be read.")

        with replacing(out) as stream:
            write_rows(text := io.TextIOWrapper(stream, "utf-8", newline=""), rows())
            text.detach()
        return f"Scored {counted(scored, 'picture')} on {len(tagger.model.tags)} tags, in {out}"
