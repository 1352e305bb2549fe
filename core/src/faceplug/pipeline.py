"""The one way for the data: images, preprocessors, feature, classifier, scores."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from faceplug.arrays import Floats, Images, Ints, State
from faceplug.components.base import Component
from faceplug.components.classifier import Classifier, Decision, References
from faceplug.components.feature import Feature
from faceplug.components.options import Size
from faceplug.components.preprocessor import Cropper, Preprocessor
from faceplug.components.slots import Spec, describe, slot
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

    @property
    def spec(self) -> Spec:
        """The parts with every option resolved, as `faceplug.compose` takes them."""
        return {part: spec for part, spec in describe(self).items() if part != "name"}

    def fit(self, frames: Sequence[Floats], labels: Ints, seed: int, references: Ints | None = None) -> "Model":
        """Fit on training frames and their class numbers, which run from 0 without a gap.

        `references` are positions in `frames`. If given, only those are matched against, and only
        the others fit the feature.
        """
        extractor, known = self.fit_feature(frames, labels, seed, references)
        return Model(extractor, self.fit_classifier(known, seed))

    def fit_feature(
        self, frames: Sequence[Floats], labels: Ints, seed: int, references: Ints | None = None
    ) -> tuple["Extractor", References]:
        """The first half of `fit`: the fitted feature, and the frames as its vectors."""
        if self.feature.colour and all(map(is_grey, frames)):
            raise FaceplugError(f"The feature {self.feature.name} needs colour, but every training image is grey.")
        size = self.feature.size or typical_size(frames)
        images = self.prepare(frames, size)
        matched = slice(None) if references is None else references
        background = slice(None) if references is None else np.delete(np.arange(len(frames)), references)
        with stage("fit feature"):
            state = self.feature.fit(images[background], labels[background], split_seed(seed, "feature"))
        with stage("extract"):
            vectors = self.feature.transform(state, images)
        known = References(vectors[matched], labels[matched], self.feature.parts(state), vectors[background])
        return Extractor(self, size, state), known

    def fit_classifier(self, known: References, seed: int) -> State:
        """The second half of `fit`."""
        with stage("fit classifier"):
            return self.classifier.fit(known, split_seed(seed, "classifier"))

    def prepare(self, frames: Sequence[Floats], size: Size) -> Images:
        """The frames as one batch of images, preprocessed."""
        with stage("preprocess"):
            images = stack(frames, size, self.feature.colour)
            for step in self.preprocess:
                if not isinstance(step, Cropper):
                    images = map_rows(step.apply, images, 64, step.name)
            return images

    def decide(self, state: State, batches: Iterable[Floats]) -> Decision:
        """The fitted classifier's answers for one or more batches of vectors, joined."""
        decisions = []
        for vectors in batches:
            with stage("classify"):
                decisions.append(self.classifier.decide(state, vectors))
        scores = np.concatenate([decision.scores for decision in decisions])
        if not np.isfinite(scores).all():
            raise FaceplugError(f"The classifier {self.classifier.name} gave NaN or infinite scores.")
        names = decisions[0].measures
        return Decision(scores, {name: np.concatenate([one.measures[name] for one in decisions]) for name in names})


@attrs.frozen(eq=False)
class Extractor:
    """A pipeline's preprocessors and fitted feature: frames to vectors."""

    pipeline: Pipeline
    size: Size
    state: State

    def batches(self, frames: Sequence[Floats]) -> Iterator[Floats]:
        """The frames' vectors, a bounded number at a time. There is always one batch, if only an empty one."""
        starts = range(0, max(len(frames), 1), _PROBES_AT_ONCE)
        for start in track(starts, "Probes", len(starts)):
            images = self.pipeline.prepare(frames[start : start + _PROBES_AT_ONCE], self.size)
            with stage("extract"):
                vectors = self.pipeline.feature.transform(self.state, images)
            yield vectors


@attrs.frozen(eq=False)
class Model:
    """A fitted pipeline."""

    extractor: Extractor
    classifier_state: State

    @property
    def pipeline(self) -> Pipeline:
        return self.extractor.pipeline

    def decide(self, frames: Sequence[Floats]) -> Decision:
        """Score each frame against each class."""
        return self.pipeline.decide(self.classifier_state, self.extractor.batches(frames))
