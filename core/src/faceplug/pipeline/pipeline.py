"""A pipeline: the parts that recognise faces, chosen and checked but not yet fitted."""

from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.components.base import Component, Trait
from faceplug.components.classifier import Classifier
from faceplug.components.feature import Feature
from faceplug.components.preprocessor import Cropper, Preprocessor
from faceplug.components.slots import Spec, describe, slot
from faceplug.data.frames import Framing, stack
from faceplug.data.geometry import Size
from faceplug.parallel import map_rows
from faceplug.registry.entries import installed
from faceplug.support.arrays import Floats, Images
from faceplug.support.errors import FaceplugError
from faceplug.support.progress import stage


@attrs.frozen
class Pipeline(Component):
    """Preprocessors, a feature and a decision rule that fit together.

    `faceplug.compose` makes one, and `faceplug.evaluate` measures it.

    Attributes:
        preprocess: the preprocessors. Croppers among them run first, and the others in order after the resize.
        feature: describes each face by a vector.
        classifier: scores each vector against each class.
    """

    kind = name = "pipeline"

    preprocess: tuple[Preprocessor, ...] = slot("preprocessor", None, "Applied in order.", many=True)
    feature: Feature = slot("feature", None, "Describes each image by a vector.")
    classifier: Classifier = slot("classifier", None, "Scores each vector against each class.")

    def __attrs_post_init__(self) -> None:
        needs = self.classifier.feature_needs()
        if lacking := needs - self.feature.gives:
            fitting = [feature.name for feature in installed().working("feature") if needs <= feature.gives]
            raise FaceplugError(
                f"The classifier {self.classifier.name}, as set, needs {' and '.join(sorted(lacking))}, which the "
                f"feature {self.feature.name} does not give. These would fit: {', '.join(fitting) or 'none installed'}."
            )

    @property
    def croppers(self) -> tuple[Cropper, ...]:
        """The preprocessors that find faces."""
        return tuple(step for step in self.preprocess if isinstance(step, Cropper))

    @property
    def framing(self) -> Framing:
        """How a photo becomes a frame, which is what a model takes."""
        return Framing(self.feature.input_size, self.feature.colour, self.croppers, self.feature.prefers_vectors)

    @property
    def pair_threshold(self) -> float | None:
        """The feature's own threshold for two photos, if it has one and the rule's scores are on its scale."""
        return self.feature.pair_threshold if Trait.COSINES in self.classifier.gives else None

    @property
    def spec(self) -> Spec:
        """The parts with every option resolved, as `faceplug.compose` takes them."""
        return {part: spec for part, spec in describe(self).items() if part != "name"}

    def check_takes_vectors(self, advice: str = "") -> None:
        """Raise an error that names the part which needs pictures, if there is one."""
        if not self.feature.takes_vectors:
            problem = f"The feature {self.feature.name} needs pictures"
        elif self.preprocess:
            problem = f"The preprocessor {self.preprocess[0].name} needs pictures"
        else:
            return
        raise FaceplugError(f"{problem}, but these samples are vectors. {advice}".strip())

    def prepare(self, frames: Sequence[Floats], size: Size | int, stage_name: str = "preprocess") -> Images:
        """The frames as one batch of images of this size, preprocessed. If `size` is a length, they are vectors."""
        if isinstance(size, int):
            self.check_takes_vectors()
            if odd := [frame.shape for frame in frames if frame.shape != (size,)]:
                raise FaceplugError(f"The samples are vectors of length {size}, but one has the shape {odd[0]}.")
            return np.array(frames, np.float32).reshape(len(frames), size)
        if any(frame.ndim == 1 for frame in frames):
            raise FaceplugError("The samples are pictures, but one is a vector.")
        with stage(stage_name):
            images = stack(frames, size, self.feature.colour)
            for step in self.preprocess:
                if not isinstance(step, Cropper):
                    images = map_rows(step.apply, images, 64, step.name)
            return images
