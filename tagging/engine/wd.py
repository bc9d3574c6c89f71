"""A WD v3 tagger: `model.onnx` and `selected_tags.csv`, from the model hub or a folder."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from animestudio.backbone import model_folder
from tagging.engine.basics import Floats, Ints, TaggingError
from tagging.engine.extracting import read_ahead
from tagging.engine.features import Source
from tagging.engine.files.text import decoded, table
from tagging.engine.names import Category, checked
from tagging.engine.squares import squared

_FILES = ["model.onnx", "selected_tags.csv"]
_RATING = "9"
_CATEGORIES = {"1": Category.ARTIST, "3": Category.COPYRIGHT, "4": Category.CHARACTER}
_CATEGORIES |= {"5": Category.META, _RATING: Category.META}
_THRESHOLD, _CHARACTER_THRESHOLD = 0.35, 0.85


class WdTagger:
    def __init__(self, name: str) -> None:
        """Raises TaggingError or BackboneError."""
        try:
            import onnxruntime
        except ImportError:
            raise TaggingError(
                "A WD tagger needs ONNX Runtime. Run “pip install onnxruntime” for the studio."
            ) from None
        folder = model_folder(name, _FILES)
        text = decoded((folder / _FILES[1]).read_bytes(), _FILES[1])
        rows = table(text, _FILES[1], {"name": ["name"], "category": ["category"]}, ["name", "category"])
        if not rows:
            raise TaggingError(f"{name}’s {_FILES[1]} needs the columns “name” and “category”.")
        # A row's place, not its tag_id, is the output's index.
        self.ratings = np.array([row["category"] == _RATING for _, row in rows])
        self.tags = [checked("rating:" * (row["category"] == _RATING) + row["name"]) for _, row in rows]
        self.categories = [_CATEGORIES.get(row["category"], Category.GENERAL) for _, row in rows]
        characters = [category == Category.CHARACTER for category in self.categories]
        self.thresholds = np.where(characters, _CHARACTER_THRESHOLD, _THRESHOLD).astype(np.float32)

        with (folder / _FILES[0]).open("rb") as stream:
            self.fingerprint = hashlib.file_digest(stream, lambda: hashlib.sha256(text.encode())).hexdigest()[:16]
        usable = [each for each in onnxruntime.get_available_providers() if each.startswith(("CUDA", "CPU"))]
        try:
            self._session = onnxruntime.InferenceSession(folder / _FILES[0], providers=usable)
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise TaggingError(f"{name}’s {_FILES[0]} is damaged or incomplete.") from error
        self._input = self._session.get_inputs()[0]
        shape = self._input.shape
        if len(shape) != 4 or shape[3] != 3 or not isinstance(shape[1], int):
            raise TaggingError(f"{name} is not a WD v3 tagger: it does not take square pictures with channels last.")
        if self._session.get_outputs()[0].shape[-1] != len(self.tags):
            raise TaggingError(f"{name}’s {_FILES[1]} does not list one tag for each of the model’s outputs.")

    def tag(self, sources: Sequence[Source], skip: Callable[[int, str], None]) -> Iterator[tuple[Ints, Floats]]:
        """Places among the sources, and their (pictures, tags) probabilities. Only the likeliest rating is kept."""
        size, side = self._input.shape[:2]
        for batch in read_ahead(sources, lambda each: squared(each.read(), side), skip, 1 if size == 1 else 8):
            bgr = np.stack(list(batch.values()))[..., ::-1].astype(np.float32)
            probabilities = self._session.run(None, {self._input.name: bgr})[0]
            ratings = probabilities[:, self.ratings]
            probabilities[:, self.ratings] = ratings * (ratings == ratings.max(1, keepdims=True, initial=0))
            yield np.array(list(batch)), probabilities
