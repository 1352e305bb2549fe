"""Finds faces with YuNet, and turns and scales each so that its eyes, nose and mouth lie on a template."""

import math
from pathlib import Path
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from PIL import Image

import faceplug
from faceplug import Box, Face, Size, face_flaw, option
from faceplug_face_align import yunet
from faceplug_face_align.geometry import Points, Pyramid, Similarity, middle
from faceplug_face_align.search import Search
from faceplug_face_align.yunet import Detection

FACEPLUG_API = 1

YUNET = faceplug.ModelFile(
    name="face_detection_yunet_2023mar.onnx",
    repository="opencv/face_detection_yunet",
    revision="3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)

# ArcFace's template: where the eyes, the nose and the corners of the mouth lie in a square of 112 pixels.
_SIDE = 112
_TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
# Where they lie in a tight crop, from its middle and in units of its mean side. YuNet seldom misses a looser one.
_IN_A_CROP = np.array([-0.255 - 0.28j, 0.255 - 0.28j, 0.03j, -0.2 + 0.29j, 0.2 + 0.29j])

_LARGEST_CROP = 350  # pixels: up to this size, an upright image may be a crop in which YuNet sees nothing
_SMALLEST_IN_CROP = 0.2  # of the crop's shorter side: a smaller face is not the one that it was cut for
_OVERFLOW = 1.2  # the face's area, in areas of the image
_OFF_CENTRE = 0.35  # of the way to a corner: a face there must be twice as large as a central one to be the subject


@attrs.frozen
class FaceAlign(faceplug.Cropper):
    """Finds faces at any angle with YuNet, and aligns each by five landmarks."""

    name = "face-align"
    citations = (
        faceplug.Citation(
            "Wu, W. and Peng, H. and Yu, S.",
            2023,
            "YuNet: A Tiny Millisecond-level Face Detector",
            "Machine Intelligence Research 20(5), 656-665",
        ),
    )
    default = True
    priority = 1
    aligns = True
    detail = 2000  # a 12-megapixel photo stays whole, as the faces of a group need all their pixels

    size: Size = option(Size(_SIDE, _SIDE), "The aligned face's size. The template is scaled to its height.")
    margin: float = option(
        0.0, "More of the head on each side, as a share of the template. Embeddings need 0.", ge(-0.25), le(1)
    )
    fill: Literal["black", "edge"] = option(
        "edge", "What lies past the photo's edge. Embeddings are trained with black, which misleads other features."
    )
    confidence: float = option(0.75, "The least score of a face.", ge(0.5), le(1))
    refine: bool = option(False, "Look closer at every face, not only a doubtful one: slower, and better aligned.")
    megapixels: float = option(1.5, "A larger photo is halved for the search. More finds smaller faces.", gt(0.01))

    def files(self) -> list[Path]:
        return [YUNET.path()]

    def locate(self, image: Image.Image) -> list[Box]:
        return [face.box for face in self.find(image)]

    def find(self, image: Image.Image) -> list[Face]:
        """The aligned faces, the most prominent first: large, and near the centre."""
        search = self._search(image)
        if faces := _by_prominence(search.faces(), image):
            if _overflows(faces[0], image):
                return [self._whole(search)]
            return [self._aligned(search.photo, face) for face in faces]
        crop_shaped = max(image.size) <= _LARGEST_CROP and 0.95 <= image.height / image.width <= 1.8
        return [self._whole(search)] if crop_shaped and not face_flaw(image) else []

    def from_crop(self, image: Image.Image) -> Face:
        """The crop's face, aligned. If YuNet sees none, all of the crop, framed as nearly so as can be told."""
        search = self._search(image)
        large = [face for face in search.faces() if face.side >= _SMALLEST_IN_CROP * min(image.size)]
        faces = _by_prominence(large, image)
        return (
            self._aligned(search.photo, faces[0]) if faces and not _overflows(faces[0], image) else self._whole(search)
        )

    def _search(self, image: Image.Image) -> Search:
        photo = Pyramid(image if image.mode in ("L", "RGB") else image.convert("RGB"))
        return Search(yunet.load(YUNET.path()), photo, self.confidence, 1e6 * self.megapixels, self.refine)

    def _aligned(self, photo: Pyramid, face: Detection) -> Face:
        landmarks = np.column_stack([face.landmarks.real, face.landmarks.imag]).astype(np.float32)
        return Face(self._warp(photo, face.landmarks), _box(face, photo.image), landmarks)

    def _whole(self, search: Search) -> Face:
        """A crop in which no face is sure enough to vouch for its box and landmarks."""
        size, faint = search.photo.image.size, search.faint_face()
        landmarks = faint.landmarks if faint else middle(size) + _IN_A_CROP * sum(size) / 2
        return Face(self._warp(search.photo, landmarks), Box(0, 0, *size), origin="whole")

    def _warp(self, photo: Pyramid, landmarks: Points) -> Image.Image:
        size, scale = (self.size.width, self.size.height), self.size.height / _SIDE / (1 + 2 * self.margin)
        template = middle(size) + scale * (_TEMPLATE - middle((_SIDE, _SIDE)))
        return photo.view(Similarity.fitting(landmarks, template), size, extend=self.fill == "edge")


def _by_prominence(faces: list[Detection], image: Image.Image) -> list[Detection]:
    centre, reach = middle(image.size), _OFF_CENTRE * math.hypot(*image.size) / 2
    return sorted(faces, key=lambda face: -face.side / (1 + (abs(face.centre - centre) / reach) ** 2))


def _overflows(face: Detection, image: Image.Image) -> bool:
    """Whether an upright face is cropped inside its own outline. The crop's edges then place it better than YuNet."""
    overflows = face.width * face.height > _OVERFLOW * image.width * image.height
    return overflows and max(image.size) <= _LARGEST_CROP and abs(face.tilt) < math.radians(15)


def _box(face: Detection, image: Image.Image) -> Box:
    sideways = abs(math.sin(face.tilt)) > abs(math.cos(face.tilt))
    half = (complex(face.height, face.width) if sideways else complex(face.width, face.height)) / 2
    start, end = face.centre - half, face.centre + half
    left, top = max(0, math.floor(start.real)), max(0, math.floor(start.imag))
    return Box(left, top, min(image.width, math.ceil(end.real)), min(image.height, math.ceil(end.imag)))


@faceplug.hookimpl
def faceplug_preprocessors() -> list[type[faceplug.Preprocessor]]:
    return [FaceAlign]
