import numpy as np
import pytest
from skimage.exposure import equalize_hist
from skimage.filters import difference_of_gaussians

from faceplug import create


def test_tan_triggs_is_the_papers_chain(rng):
    images = rng.random((3, 30, 25), np.float32)
    for image, result in zip(images, create("preprocessor", "tan-triggs").apply(images), strict=True):
        band = difference_of_gaussians(image.astype(float) ** 0.2, 1, 2, mode="reflect")
        band /= np.mean(abs(band) ** 0.1) ** 10
        band /= np.mean(np.minimum(10, abs(band)) ** 0.1) ** 10
        assert np.allclose(result, 10 * np.tanh(band / 10), atol=2e-3)


def test_tan_triggs_finds_nothing_in_a_flat_image():
    assert not create("preprocessor", "tan-triggs").apply(np.full((1, 20, 20), 0.37, np.float32)).any()


def test_equalize_agrees_with_scikit_image(rng):
    image = (255 * rng.random((30, 25)) ** 2).astype(np.uint8)
    assert np.allclose(create("preprocessor", "equalize").apply(image[None] / np.float32(255))[0], equalize_hist(image))


@pytest.mark.parametrize("name", ["tan-triggs", "equalize"])
def test_colour_channels_are_treated_one_by_one(rng, name):
    step, images = create("preprocessor", name), rng.random((2, 20, 16, 3), np.float32)
    assert np.allclose(step.apply(images)[..., 1], step.apply(images[..., 1]), atol=1e-3)
