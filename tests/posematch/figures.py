"""Poses and pictures for the tests."""

import io

import numpy as np

from animestudio.character import draw_character
from animestudio.character.poses import LIBRARY_POSES
from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from animestudio.refusals import RefusedError
from animestudio.services import CutLayer
from posematch.engine.mannequin import guide_of, random_poses
from posematch.engine.sample_joints import true_pose
from posematch.engine.skeletons import EVERY_POINT, FIGURE, pose_of
from posematch.figures import FigureEdit, save_figure, stored

SIZE = (300, 300)


def stance(name, skeleton=FIGURE):
    """In pixels of a picture of SIZE."""
    return guide_of(skeleton, name) * [200, 200, 1] + [150, 150, 0]


def mannequins(count, skeleton=FIGURE, seed=1):
    return EVERY_POINT.convert(pose_of(200 * random_poses(count, seed) + 300 + 300j), skeleton)


def drawn(name):
    pose = LIBRARY_POSES[name]
    return draw_character(pose, SIZE), true_pose(pose, SIZE)


def plain_png(shade=0, size=SIZE):
    return png_bytes(np.full((size[1], size[0], 4), (shade, 0, 0, 255), np.uint8))


def picture_in(project, name, pixels=None):
    content = plain_png(project.pictures.count()) if pixels is None else png_bytes(pixels)
    return add_picture(project, io.BytesIO(content), name)


def figure_in(project, name, pose, skeleton=FIGURE, pixels=None, **fields):
    edit = FigureEdit(key=name, skeleton=skeleton.key, points=stored(pose), **fields)
    return save_figure(project, picture_in(project, f"{name}.png", pixels), edit)


# Stand-ins for the other apps.


def pictures_tagged(project, query):
    if "(" in query:
        raise RefusedError("A bracket is not closed.")
    return project.pictures.filter(name__startswith=query).values_list("pk", flat=True)


def cut_layers(project):
    return [CutLayer("7/A", "Cut 7, layer A")]


def add_key(project, layer, picture):
    if layer != "7/A":
        raise RefusedError("That layer is gone.")
    return f"/cuts/7/?key={picture.name}"
