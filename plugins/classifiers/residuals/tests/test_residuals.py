import numpy as np
import pytest
from sklearn.linear_model import Lasso

from faceplug import References, create

EXACT = {"penalty": 5e-3, "precision": 1e-5}


def scores(name, classes, **options):
    rule = create("classifier", name, **options)
    return rule.decide(rule.fit(References(3 * classes[0], classes[1]), 0), 5 * classes[2]).scores


def lasso(signal, atoms):
    peer = Lasso(5e-3 / len(signal), fit_intercept=False, tol=1e-10, max_iter=10**6)
    return peer.fit(atoms.T.astype(float), signal.astype(float)).coef_


def residuals(signal, code, atoms, labels):
    return np.array([np.linalg.norm(signal - (code * (labels == label)) @ atoms) for label in range(5)])


def test_src_is_the_lassos_class_residuals(classes):
    atoms, labels, probes = classes
    expected = [residuals(y, lasso(y, atoms), atoms, labels) for y in probes]
    assert np.allclose(-scores("src", classes, coder=EXACT), expected, atol=1e-3)


def test_robust_src_is_the_lasso_with_an_explicit_identity(classes):
    atoms, labels, probes = classes
    codes = [lasso(y, np.vstack([atoms, np.eye(40) / 2])) for y in probes]
    expected = [residuals(y - x[60:] / 2, x[:60], atoms, labels) for y, x in zip(probes, codes, strict=True)]
    assert np.allclose(-scores("robust-src", classes, coder=EXACT), expected, atol=1e-3)


def test_rsc_is_the_reweighted_lasso(classes):
    atoms, labels, probes = classes

    def weights(error):
        delta = np.quantile(error**2, 0.7)
        return 0.5 - 0.5 * np.tanh(4 / delta * (error**2 - delta))

    def plain(y):
        renewed = weights(y - atoms.mean(axis=0))
        for _ in range(3):
            used, root = renewed, np.sqrt(renewed)
            code = lasso(root * y, root * atoms)
            renewed = weights(y - code @ atoms)
            if np.linalg.norm(renewed - used) <= 0.4 * np.linalg.norm(used):
                break
        return residuals(root * y, code, root * atoms, labels)

    assert np.allclose(-scores("rsc", classes, coder=EXACT, passes=3, settled=0.4), list(map(plain, probes)), atol=5e-3)


def test_crc_divides_by_the_class_codes_norm(classes):
    atoms, labels, probes = classes[0].astype(float), *classes[1:]
    codes = np.linalg.solve(atoms @ atoms.T + 1e-3 * np.eye(60), atoms @ probes.T).T
    norms = np.sqrt(codes**2 @ np.eye(5)[labels])
    expected = [residuals(y, x, atoms, labels) for y, x in zip(probes, codes, strict=True)] / norms
    assert np.allclose(-scores("crc", classes), expected, rtol=1e-3)


def test_subspace_is_least_squares_on_each_class(classes):
    atoms, labels, probes = classes
    expected = [np.sqrt(np.linalg.lstsq(atoms[labels == label].T, probes.T)[1]) for label in range(5)]
    assert np.allclose(-scores("subspace", classes).T, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["robust-src", "rsc"])
def test_the_robust_rules_see_past_spikes(classes, rng, name):
    spoiled = (
        *classes[:2],
        classes[2] + 2 * rng.permuted(np.tile(np.arange(40) < 4, (20, 1)), axis=1).astype(np.float32),
    )
    robust, plain = (np.mean(scores(rule, spoiled).argmax(axis=1) == np.arange(20) % 5) for rule in (name, "src"))
    assert robust >= 0.9 > plain
