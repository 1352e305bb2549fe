"""Shi, Chang, Zhang and Qin's colour extensions of LC-KSVD."""

import math
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge

import faceplug
from faceplug import Citation, Floats, Images, Size, State, option, use
from faceplug.maths import unit_rows

FACEPLUG_API = 1


@attrs.frozen
class Color(faceplug.Feature):
    """The three colour channels, one after another, each with a share of its mean added."""

    name = "color"
    citations = (
        Citation(
            "Shi, Jinglan and Chang, Kan and Zhang, Zhiyong and Qin, Tuanfa",
            2016,
            "A dictionary learning algorithm for color face recognition",
            "Telecommunication Engineering",
        ),
    )

    size: Size | None = faceplug.size_option(Size(40, 30))
    space: Literal["rgb", "lab"] = option("rgb", "RGB as in the paper, or CIE Lab in its own units.")
    mean_weight: float = option(
        0.001, "The paper's a, which makes the plain inner product its CE2; 0 gives CE1.", ge(0)
    )

    @property
    def colour(self) -> bool:
        return True

    def transform(self, state: State, images: Images) -> Floats:
        if self.space == "lab":
            from skimage.color import rgb2lab

            images = rgb2lab(images)
        channels = np.moveaxis(images + self.mean_weight * images.mean(axis=(1, 2), keepdims=True), 3, 1)
        return unit_rows(channels.reshape(len(images), math.prod(images.shape[1:])))

    def pictures(self, state: State, vectors: Floats, size: Size) -> Images:
        channels = np.moveaxis(vectors.reshape(-1, 3, *size), 1, 3)
        return channels if self.space == "rgb" else channels[..., 0]


@faceplug.hookimpl
def faceplug_features() -> list[type[faceplug.Feature]]:
    return [Color]


@faceplug.hookimpl
def faceplug_methods() -> list[faceplug.Method]:
    return [
        faceplug.Method(
            name="color-lc-ksvd",
            description="Colour pixels at 40x30, a dictionary by LC-KSVD2, and its linear classifier.",
            feature=use("color"),
            classifier=use(
                "linear",
                install="./plugins/classifiers/linear",
                learner=use("lc-ksvd2", install="./plugins/learners/lc-ksvd"),
            ),
            citations=Color.citations,
        )
    ]
