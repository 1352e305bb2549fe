import attrs
import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

import faceplug
import faceplug.testing
from faceplug import FaceplugError, Size, create
from faceplug.maths import unit_rows

NAMES = ["nystrom", "whiten"]


@attrs.frozen
class AsGiven(faceplug.Feature):
    """Plain vectors."""

    name = "as-given"
    takes_vectors = True

    def transform(self, state, images):
        return images


def mapped(name, training, probes, **options):
    feature = create("feature", name, feature=AsGiven(), **options)
    return feature.transform(feature.fit(training, np.arange(len(training)) % 2, 0), probes)


@pytest.fixture
def vectors(rng):
    return (rng.normal(size=(50, 12)) * np.arange(1, 13)).astype(np.float32)


@pytest.mark.parametrize("kernel", ["gaussian", "polynomial"])
def test_inner_products_match_scikit_learns_nystroem(vectors, kernel):
    unit = unit_rows(vectors)
    gamma = 1 / (2 * euclidean_distances(unit[:30], squared=True).mean())
    options = {"gamma": gamma} if kernel == "gaussian" else {"kernel": "poly", "gamma": 1, "coef0": 0, "degree": 2}
    expected = Nystroem(n_components=30, **options).fit(unit[:30]).transform(unit)
    found = mapped("nystrom", vectors[:30], vectors, kernel=kernel)
    assert np.allclose(found @ found.T, expected @ expected.T, atol=1e-4)


def test_fewer_dimensions_give_the_best_approximation_of_that_rank(vectors):
    kernel = rbf_kernel(vectors, gamma=1 / (2 * euclidean_distances(vectors, squared=True).mean()))
    found = mapped("nystrom", vectors, vectors, n_components=5, unit=False)
    assert np.isclose(np.linalg.norm(kernel - found @ found.T, 2), np.linalg.eigvalsh(kernel)[-6], rtol=1e-3)
    assert mapped("nystrom", vectors, vectors, landmarks=7).shape == (50, 7)


@pytest.mark.parametrize("strength", [0, 1])
def test_whitening_matches_scikit_learns_pca(vectors, strength):
    expected = PCA(5, whiten=bool(strength)).fit(vectors[:30]).transform(vectors)
    found = mapped("whiten", vectors[:30], vectors, n_components=5, strength=strength)
    assert np.allclose(abs(found), abs(expected), atol=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_the_input_is_the_inner_features(name):
    colour = create("feature", name, feature="color")
    assert (colour.colour, colour.needs_colour, colour.takes_vectors) == (True, True, False)
    assert colour.input_size == colour.feature.size
    assert create("feature", name, size="12x10").input_size == Size(12, 10)
    assert create("feature", name, feature=AsGiven()).takes_vectors


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("inner", ["lbp", "color", "join", "whiten"])
def test_the_contracts_hold_round_other_features(name, inner):
    faceplug.testing.check(create("feature", name, feature=inner))


@pytest.mark.parametrize(("name", "options"), [("whiten", {}), ("nystrom", {"kernel": "polynomial"})])
def test_blank_training_vectors_are_refused(name, options):
    with pytest.raises(FaceplugError, match=name):
        mapped(name, np.zeros((4, 3), np.float32), np.zeros((1, 3), np.float32), **options)
