"""Puts the parts together, back to front."""

from .clothes import draw_blouse, draw_collar, draw_skirt
from .face import draw_brows, draw_face
from .hair import FRINGE_SHADOW, draw_back_hair, draw_front_hair
from .limbs import draw_arm, draw_leg
from .look import Look
from .painter import Image, paint
from .skeleton import Pose, build_skeleton, placement
from .sketch import Sketch

_DEFAULT_LOOK = Look()


def landmarks(pose: Pose, size: tuple[int, int]) -> dict[str, tuple[float, float]]:
    """Joint positions (x, y) in pixels on a canvas of (width, height). Pixel centres are at +0.5."""
    view = placement(pose, size)
    placed = {name: view.child(joint.x, joint.y) for name, joint in build_skeleton(pose).joints().items()}
    return {name: (joint.x, joint.y) for name, joint in placed.items()}


def _sketch(pose: Pose, look: Look) -> Sketch:
    bones = build_skeleton(pose)
    pen = Sketch()
    head = pen.on(bones.head)
    # Hair partly keeps hanging as the head tips. `turn` is left out so that it stays an exact rigid motion.
    sway = pose.hair - 0.3 * bones.head.angle
    draw_back_hair(head, sway, look)
    draw_arm(pen, bones.far_arm, pose.far_grip, look, near=False)
    draw_leg(pen, bones.far_leg, look)
    draw_leg(pen, bones.near_leg, look)
    draw_skirt(pen, pose, look)
    draw_blouse(pen, bones, look)
    draw_arm(pen, bones.near_arm, pose.near_grip, look, near=True)
    draw_collar(pen.on(bones.chest), pose.skirt - 0.5 * pose.lean, look)
    draw_face(head, pose, look, FRINGE_SHADOW)
    draw_front_hair(head, sway, look)
    draw_brows(head)
    return pen


def draw_character(
    pose: Pose,
    size: tuple[int, int] = (1280, 960),
    *,
    line_art: bool = False,
    two_valued: bool = False,
    transparent: bool = True,
    look: Look = _DEFAULT_LOOK,
) -> Image:
    """The character on a canvas of (width, height), as (height, width, 4) straight RGBA.

    `line_art` keeps only the visible ink. `two_valued` drops antialiasing, leaving only the look's colours inside
    closed lines. Without `transparent` she is on exact white.
    """
    if min(size) < 1 or pose.scale <= 0:
        raise ValueError("The canvas size and the pose's scale must be positive.")
    view = placement(pose, size)
    return paint(
        _sketch(pose, look), view, size, look.ink, line_art=line_art, two_valued=two_valued, transparent=transparent
    )
