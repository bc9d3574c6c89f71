import numpy as np
import pytest
from pycpd import DeformableRegistration

from interp.engine.cpd import posterior
from interp.engine.outline import deformable_cpd


def outlines(seed, count=120):
    random = np.random.default_rng(seed)
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    moving = np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + 0.3 * np.cos(3 * angle + seed))[:, None]
    return moving, (moving + 0.15 * np.sin(2 * moving[:, ::-1]) + random.normal(0, 0.02, moving.shape))[10:]


@pytest.mark.parametrize(("seed", "outliers", "beta"), [(0, 0.0, 2.0), (1, 0.1, 2.0), (2, 0.3, 0.7)])
def test_plain_cpd_agrees_with_pycpd(seed, outliers, beta):
    moving, fixed = outlines(seed)
    oracle = DeformableRegistration(X=fixed, Y=moving, alpha=2, beta=beta, w=outliers, max_iterations=25, tolerance=0)
    *_, drift = deformable_cpd(moving, fixed, alpha=2, beta=beta, outliers=outliers, steps=25, tolerance=0)
    np.testing.assert_allclose(drift(moving), oracle.register()[0], atol=1e-3)


def test_the_drift_carries_any_points_in_any_order():
    """Compare pycpd issue 86: it reuses the kernel of the points that it was fitted to."""
    moving, fixed = outlines(0)
    *_, drift = deformable_cpd(moving, fixed)
    np.testing.assert_allclose(drift(moving[::-3]), drift(moving)[::-3], atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_posterior_equals_its_dense_definition(seed):
    random = np.random.default_rng(seed)
    (moving, fixed), traits, looks = ((random.normal(size=(40, k)), random.normal(size=(55, k))) for k in (2, 2, 3))
    logits = -((moving[:, None] - fixed) ** 2).sum(2) / (2 * 0.5**2) - ((traits[0][:, None] - traits[1]) ** 2).sum(2)
    kernel, rows = np.exp(logits - np.abs(looks[0][:, None] - looks[1]).sum(2)), np.ones(40)
    for _ in range(seed):
        rows = 1 / (kernel @ (1 / (rows @ kernel + 0.01)) + 0.01)
    dense = rows[:, None] * kernel / (rows @ kernel + 0.01)
    mass, goal, claimed = posterior(moving, fixed, 0.5, 0.01, traits=traits, looks=looks, balancing=seed)
    np.testing.assert_allclose(mass, dense.sum(1), atol=1e-4)
    np.testing.assert_allclose(claimed, dense.sum(0), atol=1e-4)
    np.testing.assert_allclose(goal * mass[:, None], dense @ fixed, atol=1e-4)


def test_a_point_with_nothing_in_reach_stays_put():
    moving = np.array([[500.0, 0.0]])
    mass, goal, _ = posterior(moving, np.array([[0.0, 0.0], [1.0, 0.0]]), 1.0, 0.1)
    assert mass[0] == 0
    np.testing.assert_array_equal(goal, moving)
