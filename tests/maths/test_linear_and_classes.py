import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from faceplug import maths
from faceplug.maths import linear


@pytest.mark.parametrize("shape", [(300, 20), (20, 300)])
def test_ridge_agrees_with_scikit_learn_from_either_side(rng, shape):
    inputs, targets = rng.normal(size=shape), rng.normal(size=(shape[0], 3))
    expected = Ridge(0.7, fit_intercept=False).fit(inputs, targets).coef_.T
    assert np.allclose(maths.ridge(inputs, targets, 0.7), expected, atol=1e-6)
    assert np.allclose(maths.ridge(inputs, None, 0.7) @ targets, expected, atol=1e-6)


@pytest.mark.parametrize("exact_side", [4096, 10])
@pytest.mark.parametrize("shape", [(300, 50), (50, 300)])
def test_principal_axes_are_the_svds_and_stop_at_the_rank(rng, monkeypatch, shape, exact_side):
    monkeypatch.setattr(linear, "_EXACT_SIDE", exact_side)
    rows = rng.normal(size=(shape[0], 7)) @ rng.normal(size=(7, shape[1]))
    _, values, axes = np.linalg.svd(rows)
    found_values, found_axes = maths.principal_axes(rows, 10)
    assert np.allclose(found_values, values[:7])
    assert np.allclose(abs(found_axes @ axes[:7].T), np.eye(7), atol=1e-5)


def test_sci_runs_from_even_to_one_class():
    codes = csr_array([[1, -2, 0, 0], [1, -1, 2, -2], [3, 0, 1, 0], [0, 0, 0, 0]], dtype=np.float32)
    assert maths.concentration(codes, np.array([0, 0, 1, 2])) == pytest.approx([1, 0, (3 * 0.75 - 1) / 2, 0], abs=1e-6)
