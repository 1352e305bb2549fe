"""Preprocessors that lessen the effect of lighting. Colour channels are treated one by one."""

from collections.abc import Callable

import attrs
import numpy as np
from attrs.validators import ge, gt

import faceplug
from faceplug import Citation, Floats, Images, option

FACEPLUG_API = 1

_NO_CONTRAST = 1e-5  # of the brightest pixel: below this, the band-pass holds only rounding


@attrs.frozen
class TanTriggs(faceplug.Preprocessor):
    """Gamma correction, a difference of Gaussians and contrast equalisation."""

    name = "tan-triggs"
    citations = (
        Citation(
            "Tan, X. and Triggs, B.",
            2010,
            "Enhanced local texture feature sets for face recognition under difficult lighting conditions",
            "IEEE Transactions on Image Processing",
        ),
    )

    gamma: float = option(0.2, "The exponent that lifts shadows.", gt(0))
    inner_sigma: float = option(1.0, "The narrow Gaussian's width, in pixels.", ge(0))
    outer_sigma: float = option(2.0, "The wide Gaussian's width, in pixels.", gt(0))
    alpha: float = option(0.1, "The exponent of the mean that measures contrast.", gt(0))
    tau: float = option(10.0, "The bound on the result's magnitude.", gt(0))

    def __attrs_post_init__(self) -> None:
        if self.inner_sigma >= self.outer_sigma:
            raise faceplug.FaceplugError("inner_sigma must be less than outer_sigma.")

    def apply(self, images: Images) -> Images:
        from scipy.ndimage import gaussian_filter

        lifted = images.clip(0) ** np.float32(self.gamma)
        inner, outer = (gaussian_filter(lifted, sigma, axes=(1, 2)) for sigma in (self.inner_sigma, self.outer_sigma))
        band = inner - outer
        band *= _per_image(np.max, abs(band)) > _NO_CONTRAST * _per_image(np.max, lifted)
        band /= self._contrast(abs(band))
        band /= self._contrast(np.minimum(abs(band), self.tau))
        return self.tau * np.tanh(band / self.tau)

    def _contrast(self, magnitudes: Images) -> Floats:
        """The power mean, in float64 because with large flat areas it is too small for float32."""
        mean = _per_image(np.mean, magnitudes ** np.float32(self.alpha)).astype(np.float64) ** (1 / self.alpha)
        return mean.clip(1e-20).astype(np.float32)


@attrs.frozen
class Equalize(faceplug.Preprocessor):
    """Histogram equalisation: each pixel becomes the share of pixels that are no brighter."""

    name = "equalize"

    def apply(self, images: Images) -> Images:
        out = np.empty_like(images)
        for image, target in zip(images, out, strict=True):
            for plane, result in zip(np.atleast_3d(image).T, np.atleast_3d(target).T, strict=True):
                _, levels, counts = np.unique(plane, return_inverse=True, return_counts=True)
                result[:] = (counts.cumsum() / plane.size)[levels].reshape(plane.shape)
        return out


def _per_image(reduce: Callable[..., Floats], images: Images) -> Floats:
    return reduce(images, axis=(1, 2), keepdims=True)


@faceplug.hookimpl
def faceplug_preprocessors() -> list[type[faceplug.Preprocessor]]:
    return [TanTriggs, Equalize]
