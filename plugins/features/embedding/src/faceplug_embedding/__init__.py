"""Describes an aligned face by the vector that a pretrained network gives for it."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import faceplug
from faceplug import FaceplugError, Floats, Images, Size, State, option, use
from faceplug.maths import unit_rows
from faceplug.parallel import map_items
from faceplug_embedding import network

FACEPLUG_API = 1


class KnownModel(NamedTuple):
    file: faceplug.ModelFile
    threshold: float


KNOWN = {
    "sface": KnownModel(
        faceplug.ModelFile(
            name="face_recognition_sface_2021dec.onnx",
            repository="opencv/face_recognition_sface",
            revision="3d7082438a6e4551e840c9b2bb60b71e8da4b524",
            sha256="0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        ),
        threshold=0.363,
    )
}

_LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)


@attrs.frozen
class Embedding(faceplug.Feature):
    """The unit vector that a pretrained ONNX face model gives for an aligned face.

    The model gets (pixel - mean) / scale, where a pixel runs from 0 to 255. The defaults are those of SFace.
    """

    name = "embedding"
    citations = (
        faceplug.Citation(
            "Zhong, Y. and Deng, W. and Hu, J. and Zhao, D. and Li, X. and Wen, D.",
            2021,
            "SFace: Sigmoid-Constrained Hypersphere Loss for Robust Face Recognition",
            "IEEE Transactions on Image Processing 30, 2587-2598",
        ),
    )

    size: Size | None = faceplug.size_option(Size(112, 112))
    model: str = option("sface", "sface, the path of an ONNX file, or the name of one in FACEPLUG_MODELS.")
    threshold: float | None = option(
        None, "The cosine above which two faces are one person; none takes a known model's own.", ge(-1), le(1)
    )
    channels: Literal["rgb", "bgr"] = option("rgb", "The order in which the model takes the colours.")
    mean: float = option(0.0, "Subtracted from each pixel, which runs from 0 to 255.")
    scale: float = option(1.0, "Each pixel is then divided by this.", gt(0))

    def __attrs_post_init__(self) -> None:
        # A gallery stores the option, and may be opened from another folder.
        path = Path(os.path.expanduser(self.model))  # noqa: PTH111 (pathlib's raises for an unknown user)
        if self.model not in KNOWN and (path.name != self.model or path.is_file()):
            object.__setattr__(self, "model", str(path.absolute()))

    @property
    def colour(self) -> bool:
        return True

    @property
    def needs_colour(self) -> bool:
        """Grey photos will do, as three equal channels."""
        return False

    @property
    def pair_threshold(self) -> float | None:
        if self.threshold is None and self.model in KNOWN:
            return KNOWN[self.model].threshold
        return self.threshold

    def files(self) -> list[Path]:
        if self.model in KNOWN:
            return [KNOWN[self.model].file.path()]
        # A path is absolute by now, so only a bare name is looked for in the folder.
        path = Path(os.environ.get("FACEPLUG_MODELS", ""), self.model).expanduser().absolute()
        if not path.is_file():
            raise FaceplugError(
                f"There is no model file {self.model}. Set feature.model to {', '.join(KNOWN)}, to the path of an "
                "ONNX file, or to the name of one in the folder that FACEPLUG_MODELS names."
            )
        return [path]

    def transform(self, state: State, images: Images) -> Floats:
        model, images = network.load(self.files()[0]), self.adapt(images)
        size = Size(*images.shape[1:3])
        model.check_size(size)

        def describe(image: Floats) -> Floats:
            return model.describe(self._input(image, grey=model.channels == 1))

        if not len(images):  # only a run shows the vector's length for certain
            return np.empty((0, len(describe(np.zeros(size, np.float32)))), np.float32)
        return unit_rows(np.array(map_items(describe, list(images), 1)))

    def _input(self, image: Floats, grey: bool) -> Floats:
        """One image as the model takes it, height x width x channels."""
        if image.ndim == 2:
            image = np.repeat(image[..., None], 3, axis=2)
        if grey:
            image = image @ _LUMA
        elif self.channels == "bgr":
            image = image[..., ::-1]
        return (image * 255 - self.mean) / self.scale


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Embedding]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="deep",
            description="Aligned faces, a pretrained embedding, and the cosine to each person's mean.",
            preprocess=[use("face-align", install="./plugins/preprocessors/face-align", fill="black")],
            feature=use("embedding"),
            classifier=use("cosine", install="./plugins/classifiers/nearest"),
            gallery_default=True,
            priority=1,
        )
    ]
