"""A pipeline as a scikit-learn estimator."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from faceplug import parallel
from faceplug.arrays import Floats
from faceplug.components.classifier import Decision
from faceplug.data.frames import Framing
from faceplug.data.images import ImageSource
from faceplug.errors import FaceplugError, UnreadableImageError
from faceplug.plugins.compose import compose


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Recognises faces with any pipeline.

    `method`, `preprocess`, `feature`, `coder`, `learner`, `classifier` and `settings` are those of
    `faceplug.compose`. `set_params(feature__size="24x21")` adds to `settings`, so a grid search
    reaches every option. Images are arrays, paths or Pillow images, of any sizes.

    Args:
        seed: the source of all randomness.
        jobs: the number of threads; by default one for each core.

    Attributes:
        classes_: the labels, in the order of the scores' columns.
        model_: the fitted pipeline.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        preprocess: Sequence[Any] | str | None = None,
        feature: Any = None,
        coder: Any = None,
        learner: Any = None,
        classifier: Any = None,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.method = method
        self.preprocess = preprocess
        self.feature = feature
        self.coder = coder
        self.learner = learner
        self.classifier = classifier
        self.settings = settings
        self.seed = seed
        self.jobs = jobs

    def set_params(self, **params: Any) -> Self:
        super().set_params(**{name: value for name, value in params.items() if "__" not in name})
        if nested := {name.replace("__", "."): value for name, value in params.items() if "__" in name}:
            self.settings = {**(self.settings or {}), **nested}
        return self

    def fit(self, images: Iterable[ImageSource], labels: ArrayLike) -> Self:
        """Learn from images and one label for each."""
        pipeline = compose(**{name: value for name, value in self.get_params().items() if name not in ("seed", "jobs")})
        classes, numbers = np.unique(labels, return_inverse=True)
        with parallel.jobs(self.jobs):
            frames = _frames(images, pipeline.framing)
            if np.shape(labels) != (len(frames),):
                raise FaceplugError(
                    f"There are {len(frames)} images, but the labels have the shape {np.shape(labels)}."
                )
            if len(classes) < 2:
                raise FaceplugError(f"Recognition needs at least 2 classes, but the labels hold {classes.tolist()}.")
            self.model_ = pipeline.fit(frames, numbers, self.seed)
        self.classes_ = classes
        return self

    def decide(self, images: Iterable[ImageSource]) -> Decision:
        """The scores, images x classes, with whatever else the rule measures."""
        check_is_fitted(self)
        with parallel.jobs(self.jobs):
            return self.model_.decide(_frames(images, self.model_.pipeline.framing))

    def decision_function(self, images: Iterable[ImageSource]) -> Floats:
        """The scores. For two classes scikit-learn expects one number: the second's lead over the first."""
        scores = self.decide(images).scores
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, images: Iterable[ImageSource]) -> NDArray[Any]:
        """The best label for each image."""
        best = self.decide(images).scores.argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels


def _frames(images: Iterable[ImageSource], framing: Framing) -> list[Floats]:
    if isinstance(images, str | os.PathLike | Image.Image):
        raise FaceplugError("Pass a list of images, even for one.")
    sources = list(images)

    def frame(at: int) -> Floats:
        try:
            return framing.frame(framing.read(sources[at]))
        except UnreadableImageError as error:
            name = sources[at] if isinstance(sources[at], str | os.PathLike) else f"Image {at}"
            raise UnreadableImageError(f"{name!s}: {error}.") from error

    chunks = parallel.map_chunks(lambda chunk: [frame(at) for at in range(chunk.start, chunk.stop)], len(sources), 16)
    return [frame for chunk in chunks for frame in chunk]
