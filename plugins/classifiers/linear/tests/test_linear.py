import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import Ridge, orthogonal_mp
from sklearn.svm import LinearSVC

from faceplug import Dictionary, References, create


def scores(name, vectors, labels, probes):
    rule = create("classifier", name)
    return rule.decide(rule.fit(References(2 * vectors, labels), 0), 3 * probes).scores


@pytest.mark.parametrize("count", [60, 13])
def test_ridge_agrees_with_scikit_learn(classes, count):
    vectors, labels, probes = classes[0][:count], classes[1][:count], classes[2]
    expected = Ridge(0.1).fit(vectors, np.eye(5)[labels]).predict(probes)
    assert np.allclose(scores("ridge", vectors, labels, probes), expected, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_svm_agrees_with_scikit_learn_in_the_full_space(classes, n_classes):
    vectors, labels, probes = classes[0][:20], classes[1][:20] % n_classes, classes[2]
    mean = vectors.mean(axis=0)
    expected = LinearSVC(C=100, tol=1e-8, max_iter=10**5).fit(vectors - mean, labels).decision_function(probes - mean)
    expected = np.column_stack([-expected, expected]) if n_classes == 2 else expected
    assert np.allclose(scores("svm", vectors, labels, probes), expected, atol=0.03)


def test_linear_applies_the_classifier_to_the_code(classes, rng):
    dictionary = Dictionary(classes[0], classifier=rng.normal(size=(60, 5)))
    rule = create("classifier", "linear", coder={"name": "omp", "sparsity": 4})
    codes = orthogonal_mp(classes[0].T.astype(float), classes[2].T.astype(float), n_nonzero_coefs=4).T
    assert np.allclose(
        rule.decide({"dictionary": dictionary}, 3 * classes[2]).scores, codes @ dictionary.classifier, atol=1e-4
    )


@pytest.mark.parametrize(("count", "dimension"), [(2120, 8000), (8000, 2100)])
def test_ridge_on_many_long_vectors_agrees_without_copying_them(rng, count, dimension):
    labels = np.arange(count) % 7
    vectors = Dictionary(rng.random((7, dimension))[labels] + 3 * rng.random((count, dimension))).atoms
    rule, references = create("classifier", "ridge"), References(3 * vectors[20:], labels[20:])
    tracemalloc.start()
    state = rule.fit(references, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = Ridge(0.1).fit(vectors[20:], np.eye(7)[labels[20:]]).predict(vectors[:20])
    assert np.allclose(rule.decide(state, vectors[:20]).scores, expected, atol=1e-3)
    assert peak < vectors.nbytes
