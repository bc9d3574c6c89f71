import cv2
import numpy as np
import pytest

from interp.engine.arap import Tween
from interp.engine.arrays import as_complex, as_points
from interp.engine.drawing import DUST
from interp.engine.meshing import FINE_SPACING, Source, build_mesh
from interp.engine.system import System
from tests.interp.drawings import RED, STAND, ball, character, drawing_of, paper, polygon


@pytest.fixture(scope="module")
def mesh():
    return build_mesh(drawing_of(ball(character(STAND).copy(), (420, 80), 25)))[0]


def tween(mesh, target, heading=0.0):
    return Tween(mesh, target, np.zeros(len(target), bool), np.full(len(target), heading))


def test_no_triangle_bridges_a_gap():
    horseshoe = [(100, 60), (200, 60), (200, 280), (212, 280), (212, 60), (320, 60), (320, 340), (100, 340)]
    mesh, sources = build_mesh(drawing_of(polygon(paper(clear=True), horseshoe, RED)))
    x, y = np.moveaxis(mesh.vertices[mesh.triangles], 2, 0)
    assert not ((x.min(1) < 206) & (x.max(1) > 206) & (y.max(1) < 270)).any()
    assert {Source.CORNER, Source.OUTLINE, Source.INTERIOR} <= set(sources.tolist())
    corners = mesh.vertices[sources == Source.CORNER]
    assert all(np.linalg.norm(corners - corner, axis=1).min() < 6 for corner in horseshoe)


@pytest.mark.parametrize("pitch", [12, 16, 20])
def test_a_screentone_stays_within_the_limit_on_vertices(pitch):
    key, dots = paper((512, 512), clear=True), np.arange(512) % pitch < 0.55 * pitch
    key[np.outer(dots, dots)] = RED
    assert len(build_mesh(drawing_of(key), FINE_SPACING)[0].vertices) < 10_000


@pytest.mark.parametrize("seed", range(12))
def test_any_scribble_is_covered_by_sound_triangles(seed):
    """Compare triangle issue 4: a repeated vertex crashes it."""
    random, key = np.random.default_rng(seed), paper((200, 160), clear=seed % 2 == 0)
    for _ in range(random.integers(1, 12)):
        points = random.integers(-20, 220, (random.integers(1, 6), 2)).astype(np.int32)
        cv2.polylines(key, [points, points[:1] % 150], True, RED, int(random.integers(1, 9)))
    mesh, _ = build_mesh(drawing_of(key))
    assert mesh.areas.min() > 0
    assert len(np.unique(mesh.triangles)) == len(mesh.vertices)
    outside = mesh.locate(np.argwhere((key == RED).all(2))[:, ::-1] + 0.5).weights.min(1) < -1e-6
    assert outside.sum() <= DUST


def test_spots_ride_on_an_affine_map(mesh):
    points = np.random.default_rng(0).uniform(0, 400, (50, 2))
    affine = np.array([[1.2, 0.3], [-0.4, 0.9]])
    np.testing.assert_allclose(mesh.locate(points).on(mesh.vertices @ affine + 7), points @ affine + 7, atol=1e-5)


def test_a_mesh_is_recovered_from_its_strain(mesh):
    target = mesh.vertices + np.random.default_rng(1).normal(0, 2, mesh.vertices.shape)
    springs = np.full(len(target), 1e-3)
    forces = mesh.forces(*mesh.strain(target), mesh.areas) + springs[:, None] * target
    np.testing.assert_allclose(System(mesh).factor(mesh.areas, springs).solve(forces), target, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_a_tween_starts_and_ends_on_its_meshes(mesh, seed):
    target = mesh.vertices + np.random.default_rng(seed).normal(10, 4, mesh.vertices.shape)
    np.testing.assert_allclose(tween(mesh, target).at(0), mesh.vertices, atol=1e-6)
    np.testing.assert_allclose(tween(mesh, target).at(1), target, atol=1e-6)


@pytest.mark.parametrize("degrees", [30, -100, 180, -180])
def test_a_rigid_turn_stays_rigid(mesh, degrees):
    angle = np.radians(degrees)
    vertices = tween(mesh, as_points(as_complex(mesh.vertices) * np.exp(1j * angle)), angle).at(0.5)
    turn, shear = mesh.strain(vertices)
    np.testing.assert_allclose(turn, np.exp(0.5j * angle), atol=1e-6)
    np.testing.assert_allclose(shear, 0, atol=1e-6)


def test_a_strip_that_curls_past_half_a_turn_does_not_fold():
    mesh, _ = build_mesh(drawing_of(polygon(paper(), [(20, 190), (460, 190), (460, 210), (20, 210)], RED)))
    x, y = (mesh.vertices - (240, 200)).T
    curled = as_points(1j * (y - 63) * np.exp(1j * x / 63))  # The two ends turn by 200°.
    turn, shear = mesh.strain(tween(mesh, curled).at(0.5))
    assert (np.abs(shear) < 0.2 * np.abs(turn)).all()
