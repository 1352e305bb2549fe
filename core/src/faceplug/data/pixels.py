"""The one border at which numbers become pixels. It decides their range, and refuses what it cannot know."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceplug.support.errors import UnreadableImageError

_CAMERA_DEPTHS = (8, 10, 12, 14, 16)


def to_bytes(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """An array of pixels, of any shape, as 8-bit values.

    Floats run from 0 to 1 or from 0 to 255. 16- and 32-bit integers hold 8 to 16 bits, as cameras give them, and the
    brightest value shows how many.

    Raises:
        UnreadableImageError: if the values cannot be pixels, as when they are signed, masked or not finite.
    """
    if np.ma.is_masked(pixels):
        raise UnreadableImageError("some pixels are masked; give them a value with .filled()")
    pixels = np.asarray(pixels)
    if pixels.dtype.kind not in "biuf" or not np.isfinite(pixels).all():
        raise UnreadableImageError("pixels must be real numbers, without NaN or infinity")
    if pixels.dtype == np.uint8:
        return pixels
    low, high = pixels.min(), pixels.max()
    if pixels.dtype.kind in "iu" and pixels.itemsize in (2, 4) and low >= 0 and high < 2**16:
        return (pixels >> (_depth(pixels) - 8)).astype(np.uint8)
    # Resampling and added noise overshoot a little, so each range has a margin.
    white = 1 if pixels.dtype.kind in "bf" and high <= 2 else 255
    if low < -white / 2 or high > 2 * white or (low < 0 and _is_signed(pixels)):
        raise UnreadableImageError(f"pixels must run from 0 to 1 or from 0 to 255, not from {low:g} to {high:g}")
    return np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _depth(pixels: NDArray[Any]) -> int:
    """8-bit values that were spread over 16 bits are known by their steps, however dark they are."""
    high = int(pixels.max())
    if high > 255 and not ((pixels % 256).any() and (pixels % 257).any()):
        return 16
    return next(depth for depth in _CAMERA_DEPTHS if high < 2**depth)


def _is_signed(pixels: NDArray[Any]) -> bool:
    """Whether the negative values are a real part of the data, and no mere overshoot."""
    return bool(-pixels[pixels < 0].sum(dtype=np.float64) > 0.2 * pixels[pixels > 0].sum(dtype=np.float64))
