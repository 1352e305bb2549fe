"""Resizing, in float so that averages keep their fractions."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from faceplug.arrays import Floats
from faceplug.components.options import Size


def resize(frame: Floats, size: Size) -> Floats:
    """One grey or colour frame at another size."""
    if frame.shape[:2] == size:
        return frame
    return resize_bands([Image.fromarray(band) for band in np.moveaxis(np.atleast_3d(frame), 2, 0)], size)


def resize_bands(bands: Sequence[Image.Image], size: Size) -> Floats:
    """Shrinking averages over boxes. Enlarging interpolates, as boxes would leave steps."""
    enlarges = bands[0].height < size.height and bands[0].width < size.width
    method = Image.Resampling.BILINEAR if enlarges else Image.Resampling.BOX
    planes = [np.asarray(band.resize((size.width, size.height), method)) for band in bands]
    return planes[0] if len(planes) == 1 else np.stack(planes, axis=-1)
