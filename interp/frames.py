"""A span's finished drawings, for those who need nothing else of it."""

from interp.engine.arrays import Pixels
from interp.models import Span
from interp.recipe import recipe_of


def digest_of(span: Span) -> str:
    """A short name that changes whenever one of the span's drawings may have."""
    return recipe_of(span).digest


def draw(span: Span, number: int) -> Pixels:
    return recipe_of(span).draw(number)
