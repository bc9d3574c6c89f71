"""The sample character: an original anime girl drawn from curves on a skeleton, in any pose."""

from .figure import draw_character, landmarks
from .look import Look
from .poses import POSES, SAMPLE_SPANS
from .skeleton import Pose

__all__ = ["POSES", "SAMPLE_SPANS", "Look", "Pose", "draw_character", "landmarks"]
