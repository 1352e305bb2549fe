import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from faceplug import create

LABELS = np.array([0] * 7 + [1] * 7 + [2] * 5 + [3])


@pytest.fixture
def images(rng):
    return rng.random((20, 9, 12), np.float32)


def blocks(images):
    return [images[:, top : top + 4, left : left + 4].reshape(20, 16) for top in (0, 4) for left in (0, 4, 8)]


def parts(name, images, **options):
    feature = create("feature", name, blocks="2x3", n_components=3, **options)
    return np.hsplit(feature.transform(feature.fit(images, LABELS, 0), images), 6)


def test_block_pca_is_a_pca_for_each_position(images):
    for part, block in zip(parts("block-pca", images), blocks(images), strict=True):
        assert np.allclose(abs(part), abs(PCA(3).fit_transform(block)), atol=1e-4)


def test_modular_pca_is_one_pca_for_all(images):
    shared = PCA(3).fit(np.vstack(blocks(images)))
    for part, block in zip(parts("modular-pca", images), blocks(images), strict=True):
        assert np.allclose(pdist(part), pdist(shared.transform(block)), atol=1e-4)


@pytest.mark.parametrize("centre", ["before", "after"])
def test_weighted_blocks_give_the_axes_and_plain_blocks_are_projected(images, centre):
    means = [images[label == LABELS].mean(axis=0) for label in range(4)]
    apart = np.array([np.linalg.norm(mean - images.mean(axis=0)) for mean in means])
    astray = np.array([np.linalg.norm(image - means[label]) for image, label in zip(images, LABELS, strict=True)])
    within = [
        np.exp(-(d**2) / 2 / astray[label == LABELS].mean() ** 2) if d else 1
        for d, label in zip(astray, LABELS, strict=True)
    ]
    weights = (apart[LABELS] / apart.mean() * within)[:, None]
    for part, block in zip(parts("weighted-block-pca", images, centre=centre), blocks(images), strict=True):
        rows = (
            weights * (block - block.mean(axis=0))
            if centre == "before"
            else weights * block - (weights * block).mean(axis=0)
        )
        assert np.allclose(pdist(part), pdist(block @ np.linalg.svd(rows)[2][:3].T), atol=1e-4)


@pytest.mark.parametrize("centre", ["before", "after"])
def test_with_all_weights_one_it_is_block_pca(images, centre):
    unweighted = parts("weighted-block-pca", images, between=False, within=False, centre=centre)
    assert np.array_equal(unweighted, parts("block-pca", images))
