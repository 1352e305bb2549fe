"""Atoms without negative entries, and signals with missing values."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import Lasso

from faceplug import Dictionary, FaceplugError, Trait, create
from faceplug.maths import refit_atoms, unit_rows
from faceplug.registry.entries import installed

POSITIVE_CODER = {"name": "lasso", "positive": True, "penalty": 0.05}


@pytest.mark.parametrize("name", ["ksvd", "mod", "online", "fddl"])
@pytest.mark.parametrize("iterations", [0, 3])
def test_atoms_are_positive_even_for_signed_signals(rng, name, iterations):
    signals = rng.normal(size=(40, 6))
    signals[:20] = -abs(signals[:20])
    learner = create("learner", name, positive=True, n_atoms=30, iterations=iterations)
    atoms = learner.learn(signals, np.arange(40) % 2).atoms
    assert atoms.min() >= 0
    assert np.allclose(np.linalg.norm(atoms, axis=1), 1)


@pytest.mark.parametrize("name", ["ksvd", "mod", "online"])
def test_planted_positive_atoms_are_found(rng, name):
    planted = unit_rows(rng.random((8, 40)) * (rng.random((8, 40)) < 0.3))
    signals = rng.random((600, 8)) * (rng.random((600, 8)) < 0.25) @ planted + 0.01 * rng.normal(size=(600, 40))
    atoms = create("learner", name, positive=True, n_atoms=12, iterations=40, coder=POSITIVE_CODER).learn(signals).atoms
    assert atoms.min() >= 0
    assert (planted @ atoms.T).max(axis=1).min() > 0.97


def test_a_refitted_atom_is_the_best_positive_unit_vector(rng):
    signals, codes, atom = rng.normal(size=(20, 6)), rng.normal(size=(20, 1)), unit_rows(np.ones((1, 6)))
    unit = {"type": "eq", "fun": lambda d: d @ d - 1}
    best = minimize(lambda d: ((signals - codes * d) ** 2).sum(), atom[0], bounds=[(0, 1)] * 6, constraints=unit)
    refit_atoms(atom, codes.T @ codes, codes.T @ signals, positive=True)
    assert np.allclose(atom[0], best.x, atol=1e-3)


@pytest.mark.parametrize("rows", [np.ma.array, list])
def test_a_masked_value_is_left_out_of_the_fit(rng, rows):
    dictionary, signals = Dictionary(rng.normal(size=(10, 30))), rng.normal(size=(4, 30))
    signals[rng.random(signals.shape) < 0.3] = np.nan
    codes = create("coder", "lasso", penalty=0.1).encode(rows(np.ma.masked_invalid(signals)), dictionary).toarray()
    for signal, code in zip(signals, codes, strict=True):
        known = np.isfinite(signal)
        lasso = Lasso(0.1 / known.sum(), fit_intercept=False, tol=1e-10)
        assert np.allclose(code, lasso.fit(dictionary.atoms.T[known].astype(float), signal[known]).coef_, atol=1e-3)


@pytest.mark.parametrize("name", installed().names("coder"))
def test_only_coders_that_give_weights_take_masked_values(name):
    coder, dictionary = create("coder", name), Dictionary(np.eye(3), [0, 1, 2])
    signals = np.ma.masked_equal([[1, 9, 0], [9, 9, 9]], 9)
    if Trait.WEIGHTS in coder.gives:
        assert np.allclose(coder.encode(signals, dictionary).toarray(), [[1, 0, 0], [0, 0, 0]], atol=0.01)
    else:
        with pytest.raises(FaceplugError, match="masked"):
            coder.encode(signals, dictionary)
