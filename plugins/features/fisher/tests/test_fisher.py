import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import norm

from faceplug import FaceplugError, create
from faceplug_fisher.gradients import Cells, direction_maps, histograms, mirrored
from faceplug_fisher.mixture import Mixture


def test_histograms_agree_with_a_count_of_each_pixel(rng):
    image, rows, columns = rng.random((12, 14), np.float32), np.array([2.5, 4.5, 9]), np.array([7.5, 4.5])
    down, across = np.gradient(gaussian_filter(image, 0.6, mode="nearest"))
    expected = np.zeros((3, 2, 8, 2, 2))
    for y, x, row, column, right, below in np.ndindex(12, 14, 3, 2, 2, 2):
        nearness = max(0, 1 - abs(rows[row] + 3 * below - 1.5 - y) / 3)
        nearness *= max(0, 1 - abs(columns[column] + 3 * right - 1.5 - x) / 3)
        direction, beyond = divmod(np.degrees(np.arctan2(down[y, x], across[y, x])) / 45 + 4, 1)
        for turn, share in enumerate((1 - beyond, beyond)):
            vote = share * nearness * np.hypot(down[y, x], across[y, x])
            expected[row, column, int(direction + turn) % 8, right, below] += vote
    expected = expected.reshape(6, -1)
    found = histograms(direction_maps(image), Cells.about(rows, 12, 3, 2), Cells.about(columns, 14, 3, 2))
    assert np.allclose(found**2, expected / expected.sum(axis=1, keepdims=True), atol=1e-3)


def test_mirrored_maps_are_those_of_the_mirror_image(rng):
    image = rng.random((9, 12), np.float32)
    assert np.allclose(mirrored(direction_maps(image)), direction_maps(image[:, ::-1]), atol=1e-5)


def test_the_vector_is_the_slope_of_the_likelihood_for_each_mean(rng):
    patches, weights = rng.normal(size=(700, 4)), np.array([[0.2], [0.3], [0.5]])
    means, deviations = rng.normal(size=(3, 4)), 0.5 + rng.random((3, 4))

    def likelihood(means):
        logs = norm.logpdf(patches[:, None], means, deviations).sum(axis=2)
        return np.log(np.exp(logs / 1.5) @ weights).sum()

    nudges = 1e-5 * np.eye(12).reshape(12, 3, 4)
    slopes = (
        np.reshape([likelihood(means + nudge) - likelihood(means - nudge) for nudge in nudges], (3, 4)) * deviations
    )
    found = Mixture(weights, means, deviations**2).fisher_vector(patches).reshape(3, 4)
    assert np.allclose(found, slopes / np.linalg.norm(slopes, axis=1, keepdims=True), atol=1e-3)


def test_the_mixture_finds_two_clusters(rng):
    centres, sides = np.array([[0, 0, 0.2, 0.2], [3, -2, 0.7, 0.4]]), np.arange(3000) % 3 == 1
    patches = centres[sides.astype(int)] + rng.normal(size=(3000, 4)) * [0.3, 0.2, 0.05, 0.05]
    mixture = Mixture.learn(patches.astype(np.float32), 2, 10)
    assert np.allclose(mixture.weights.ravel(), [2 / 3, 1 / 3], atol=0.01)
    assert np.allclose(mixture.means, centres, atol=0.03)
    assert np.allclose(mixture.variances[:, :2], [0.09, 0.04], atol=0.015)


@pytest.mark.parametrize("size", [(24, 20), (21, 17)])
def test_a_face_and_its_mirror_image_have_one_vector(rng, size):
    feature, images = create("feature", "fisher-vector", size=None, n_components=8), rng.random((3, *size), np.float32)
    state = feature.fit(images, np.arange(3), 0)
    assert np.allclose(feature.transform(state, images), feature.transform(state, images[:, :, ::-1]), atol=1e-3)


@pytest.mark.parametrize(("options", "cause"), [({"cells": 2}, "only 32 values"), ({"size": "2x2"}, "too small")])
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(FaceplugError, match=cause):
        create("feature", "fisher-vector", **options)
