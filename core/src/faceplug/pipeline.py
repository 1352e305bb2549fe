"""The one way for the data: images, preprocessors, feature, classifier, scores."""

from collections.abc import Sequence

import attrs
import numpy as np

from faceplug.arrays import Floats, Images, Ints, State
from faceplug.components.base import Component
from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.feature import Feature
from faceplug.components.options import Size
from faceplug.components.preprocessor import Cropper, Preprocessor
from faceplug.components.slots import slot
from faceplug.data.frames import Framing, is_grey, stack, typical_size
from faceplug.errors import FaceplugError
from faceplug.parallel import map_rows
from faceplug.plugins.registry import installed
from faceplug.progress import stage, track
from faceplug.seeds import split_seed

_PROBES_AT_ONCE = 2048  # bounds the memory for vectors and distances


@attrs.frozen
class Pipeline(Component):
    """Preprocessors, a feature and a decision rule that fit together. `faceplug.compose` makes one."""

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
    def framing(self) -> Framing:
        """How an image becomes a frame, which is what `fit` and `Model.decide` take."""
        croppers = tuple(step for step in self.preprocess if isinstance(step, Cropper))
        return Framing(self.feature.size, self.feature.colour, croppers)

    def fit(self, frames: Sequence[Floats], labels: Ints, seed: int, references: Ints | None = None) -> "Model":
        """Fit on training frames and their class numbers, which run from 0 without a gap.

        `references` are positions in `frames`. If given, only those are matched against, and only
        the others fit the feature.
        """
        if self.feature.colour and all(map(is_grey, frames)):
            raise FaceplugError(f"The feature {self.feature.name} needs colour, but every training image is grey.")
        size = self.feature.size or typical_size(frames)
        images = self.prepare(frames, size)
        matched, background = (
            (slice(None),) * 2 if references is None else (references, np.delete(np.arange(len(frames)), references))
        )
        with stage("fit feature"):
            feature_state = self.feature.fit(images[background], labels[background], split_seed(seed, "feature"))
        with stage("extract"):
            vectors = self.feature.transform(feature_state, images)
        with stage("fit classifier"):
            known = References(
                vectors[matched], labels[matched], self.feature.parts(feature_state), vectors[background]
            )
            classifier_state = self.classifier.fit(known, split_seed(seed, "classifier"))
        return Model(self, size, feature_state, classifier_state)

    def prepare(self, frames: Sequence[Floats], size: Size) -> Images:
        """The frames as one batch of images, preprocessed."""
        with stage("preprocess"):
            images = stack(frames, size, self.feature.colour)
            for step in self.preprocess:
                if not isinstance(step, Cropper):
                    images = map_rows(step.apply, images, 64, step.name)
            return images


@attrs.frozen(eq=False)
class Model:
    """A fitted pipeline."""

    pipeline: Pipeline
    size: Size
    feature_state: State
    classifier_state: State

    def decide(self, frames: Sequence[Floats]) -> Decision:
        """Score each frame against each class."""
        starts = range(0, max(len(frames), 1), _PROBES_AT_ONCE)
        batches = [self._decide(frames[at : at + _PROBES_AT_ONCE]) for at in track(starts, "Probes", len(starts))]
        return Decision(
            np.concatenate([batch.scores for batch in batches]),
            {name: np.concatenate([batch.measures[name] for batch in batches]) for name in batches[0].measures},
        )

    def _decide(self, frames: Sequence[Floats]) -> Decision:
        images = self.pipeline.prepare(frames, self.size)
        with stage("extract"):
            vectors = self.pipeline.feature.transform(self.feature_state, images)
        with stage("classify"):
            decision = self.pipeline.classifier.decide(self.classifier_state, vectors)
        if not np.isfinite(decision.scores).all():
            raise FaceplugError(f"The classifier {self.pipeline.classifier.name} gave NaN or infinite scores.")
        return decision
