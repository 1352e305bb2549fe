"""Finds faces in photos, and leaves alone the images that are a face already."""

import attrs
import numpy as np
from attrs.validators import gt
from PIL import Image

import faceplug
from faceplug import Box, face_flaw, option

FACEPLUG_API = 1

# A sure face has this many of the cascade's votes. With no such face, a large one may have fewer,
# and one that also passes the check of quality fewer still.
_SURE, _LIKELY, _WEAK = 10, 3, 2
_LARGE, _HALF = 0.25, 0.5  # of the image's shorter side
_FILLING = 0.41  # a face that covers this share of an image makes it a crop
_LARGEST_CROP = 350  # pixels: up to this size, an upright image may be a crop in which the cascade sees nothing


@attrs.frozen
class FaceCrop(faceplug.Cropper):
    """Crops to the largest frontal face, found by scikit-image's LBP cascade."""

    name = "face-crop"
    default = True

    smallest: float = option(0.08, "The smallest face to look for, as a share of the image's shorter side.", gt(0.01))
    width: float = option(1.1, "The crop's width, in widths of the cascade's square.", gt(0))
    height: float = option(1.4, "The crop's height, likewise.", gt(0))

    def locate(self, image: Image.Image) -> list[Box]:
        from faceplug_face_crop.cascade import find_faces

        grey, whole = image.convert("L"), [Box(0, 0, *image.size)]
        crop_shaped = max(image.size) <= _LARGEST_CROP and 0.95 <= image.height / image.width <= 1.8
        filling = (_FILLING * image.width * image.height) ** 0.5
        if crop_shaped and any(face.votes >= _SURE and face.side > filling for face in find_faces(grey, _HALF)):
            return whole  # the search for small faces, which is most of the work, cannot change that
        candidates = find_faces(grey, max(self.smallest, _LARGE) if crop_shaped else self.smallest)
        faces = sorted((face for face in candidates if face.votes >= _SURE), key=lambda face: -face.side)
        if not faces and crop_shaped:
            # The cascade misses many crops, so a miss must frame an image as a hit does: whole.
            if any(face.votes >= _LIKELY and face.side > filling for face in candidates) or not face_flaw(grey):
                return whole
            # It is no crop. A weak candidate is a face if what it frames looks like one too. Small windows are so many
            # that some would pass by chance.
            weak = [face for face in candidates if face.votes >= _WEAK and face.side > min(image.size) / 3]
            boxes = (self._framed(face.x, face.y, face.side, image) for face in weak)
            return [box for box in boxes if not face_flaw(grey.crop(box))][:1]
        faces = faces or [
            face for face in candidates[:1] if face.votes >= _LIKELY and face.side >= _LARGE * min(image.size)
        ]
        if faces and faces[0].side > filling:
            return whole
        return [self._framed(face.x, face.y, face.side, image) for face in faces]

    def _framed(self, x: float, y: float, side: float, image: Image.Image) -> Box:
        """The head round a face, from the hair to the chin, as face databases crop it."""
        across, down, y = self.width * side / 2, self.height * side / 2, y - 0.05 * self.height * side
        edges = np.clip([x - across, y - down, x + across + 1, y + down + 1], 0, image.size * 2)
        return Box(*map(int, edges))


@faceplug.hookimpl
def faceplug_preprocessors() -> list[type[faceplug.Preprocessor]]:
    return [FaceCrop]
