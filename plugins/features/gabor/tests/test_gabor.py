import numpy as np
from scipy.signal import fftconvolve
from skimage.filters import gabor_kernel

from faceplug import create


def test_magnitudes_agree_with_scikit_images_kernels(rng):
    image = rng.random((41, 33), np.float32)
    magnitudes = create("feature", "gabor", step=4).magnitudes(image[None])[0].reshape(5, 8, 11, 9)
    for scale, angle in np.ndindex(5, 8):
        wavelength = 4 * 2 ** (scale / 2)
        kernel = gabor_kernel(1 / wavelength, angle * np.pi / 8, sigma_x=wavelength, sigma_y=wavelength, n_stds=7)
        expected = abs(fftconvolve(image - image.mean(), kernel, "same"))[::4, ::4]
        assert np.allclose(magnitudes[scale, angle], 2 * np.pi * wavelength**2 * expected, atol=1e-3)
