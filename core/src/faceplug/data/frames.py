"""Frames: images at the size and in the colour mode that a feature takes, as float32 from 0 to 1."""

from collections.abc import Sequence

import attrs
import numpy as np
from PIL import Image

from faceplug.arrays import Floats, Images
from faceplug.components.options import Size
from faceplug.components.preprocessor import Cropper
from faceplug.data.images import ImageSource, read_image
from faceplug.data.resizing import resize, resize_bands

MAX_OWN_SIDE = 512  # "their own size" must not mean twelve million dimensions


@attrs.frozen
class Framing:
    """How an image becomes a frame. Nothing here is fitted, so it is done once, as images are read."""

    size: Size | None
    colour: bool
    croppers: tuple[Cropper, ...] = ()

    @property
    def detail(self) -> int:
        """A side length beyond which a frame gains nothing."""
        enough = max(MAX_OWN_SIDE // 2, 4 * max(self.size)) if self.size else MAX_OWN_SIDE
        return 3 * enough if self.croppers else enough

    def read(self, source: ImageSource) -> Image.Image:
        """Decode `source`, in no more detail than a frame can use."""
        return read_image(source, self.detail)

    def crop(self, image: Image.Image) -> Image.Image:
        for cropper in self.croppers:
            image = image.crop(cropper.box(image))
        return image

    def frame(self, image: Image.Image) -> Floats:
        return self.fit(self.crop(image))

    def fit(self, image: Image.Image) -> Floats:
        """A cropped image at the frame's size and mode."""
        shrink = min(1, MAX_OWN_SIDE / max(image.size))
        size = self.size or Size(max(1, round(image.height * shrink)), max(1, round(image.width * shrink)))
        mode = "RGB" if self.colour else "L"
        image = image if image.mode == mode else image.convert(mode)
        if (image.height, image.width) == size:
            return np.asarray(image) / np.float32(255)
        bands = image.split() if self.colour else [image]
        return resize_bands([band.convert("F") for band in bands], size) / np.float32(255)


def stack(frames: Sequence[Floats], size: Size, colour: bool) -> Images:
    """Frames as one batch."""
    images = np.empty((len(frames), *size, *[3] * colour), np.float32)
    for index, frame in enumerate(frames):
        images[index] = resize(frame, size)
    return images


def typical_size(frames: Sequence[Floats]) -> Size:
    """The median height and width."""
    return Size(*map(int, np.median([frame.shape[:2] for frame in frames], axis=0)))


def is_grey(frame: Floats) -> bool:
    return frame.ndim == 2 or bool((frame == frame[..., :1]).all())
