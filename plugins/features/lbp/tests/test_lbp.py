import numpy as np
import pytest
from skimage.feature import local_binary_pattern

from faceplug import create


@pytest.mark.parametrize("radius", [1, 2, 3])
def test_histograms_agree_with_scikit_image(rng, radius):
    image, inner = rng.integers(0, 2**20, (40 + 2 * radius, 30 + 2 * radius)), (slice(radius, -radius),) * 2
    feature, images = create("feature", "lbp", radius=radius, cells="2x1"), (image[None] / 2**20).astype(np.float32)
    assert np.array_equal(feature.patterns(images)[0], local_binary_pattern(image, 8, radius)[inner])
    halves = np.vsplit(local_binary_pattern(image, 8, radius, "nri_uniform")[inner].astype(int), 2)
    expected = [np.bincount(half.ravel(), minlength=59) / half.size for half in halves]
    assert np.allclose(
        np.sort(feature.transform({}, images).reshape(2, 59)), np.sort(expected)
    )  # bins are in another order


def test_a_flat_image_has_one_pattern():
    assert (create("feature", "lbp").patterns(np.full((1, 9, 9), 0.3, np.float32)) == 255).all()
