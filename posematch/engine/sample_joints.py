"""Where the sample character's landmarks really are."""

import numpy as np

from animestudio.character import Pose
from animestudio.character.skeleton import build_skeleton, placement
from posematch.engine.skeletons import FIGURE, VISIBLE, Floats


def true_pose(pose: Pose, size: tuple[int, int]) -> Floats:
    """In the default layout. She faces screen right, so her near side is her right."""
    bones = build_skeleton(pose)
    joints = {name.replace("near", "right").replace("far", "left"): at for name, at in bones.joints().items()}
    joints |= {
        "mid_hip": joints["hips"],
        "neck": bones.chest.child(-2, -140),
        "head_top": bones.head.child(0, -108),
        "nose": bones.head.child(32, 44),
        "right_big_toe": bones.near_leg.end.child(66, 40),
        "left_big_toe": bones.far_leg.end.child(66, 40),
    }
    placed = [placement(pose, size).child(joints[name].x, joints[name].y) for name in FIGURE.names]
    return np.array([(joint.x, joint.y, VISIBLE) for joint in placed])
