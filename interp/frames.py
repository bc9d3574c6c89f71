"""A span's finished drawings. The editor, the exports and a cut all take them from here."""

from interp.engine.arrays import Pixels
from interp.models import Span
from interp.motions import motion_of, pose_of
from interp.spans import edits_of


def digest_of(span: Span) -> str:
    """A short name that changes whenever one of the span's drawings may have."""
    return edits_of(span).frames_digest + "".join(key.sha256[:8] for key in span.keys)


def draw(span: Span, number: int) -> Pixels:
    """Drawing `number`, (H, W, 4): 0 is the first key, then come the in-betweens, then the last key."""
    edits = edits_of(span)
    motion = motion_of(span.keys, edits)
    return motion.draw(pose_of(motion, edits, edits.times[number]))
