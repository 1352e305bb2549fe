"""A pipeline as a scikit-learn estimator."""

import numbers
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from faceplug import parallel
from faceplug.components.classifier import Decision
from faceplug.data.frames import Frames, Framing
from faceplug.data.images import ImageSource, is_one_image, read_photo
from faceplug.pipeline.compose import compose
from faceplug.pipeline.model import Model
from faceplug.support.arrays import Floats, Ints, check_unmasked
from faceplug.support.convergence import reporting_once
from faceplug.support.errors import FaceplugError, UnreadableImageError, some
from faceplug.support.seeds import fit_seed


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Recognises faces with any pipeline.

    `method`, `preprocess`, `feature`, `coder`, `learner`, `classifier` and `settings` are those of
    `faceplug.compose`. `set_params(feature__size="24x21")` adds to `settings`, so a grid search
    reaches every option. Images are arrays, paths or Pillow images, of any sizes.

    If the pipeline has a cropper, an image in which it finds no face is named in a warning. `fit` leaves it out,
    `predict` gives it no class, and so `score` counts it as a miss, as `faceplug run` does.

    >>> Recognizer("src", coder="omp").fit(paths, people).predict(other_paths)  # doctest: +SKIP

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
        classes, positions = _classes(labels)
        with parallel.jobs(self.jobs), reporting_once():
            frames = _frames(images, pipeline.framing, "They are left out of training.")
            if np.shape(labels) != (len(frames),):
                raise FaceplugError(
                    f"There are {len(frames)} images, but the labels have the shape {np.shape(labels)}."
                )
            if len(classes) < 2:
                raise FaceplugError(f"Recognition needs at least 2 classes, but the labels hold {classes.tolist()}.")
            self.model_ = Model.fit(pipeline, frames, positions, fit_seed(self.seed))
        self.classes_ = classes
        return self

    def decide(self, images: Iterable[ImageSource]) -> Decision:
        """The scores, images x classes, with whatever else the rule measures."""
        check_is_fitted(self)
        with parallel.jobs(self.jobs), reporting_once():
            return self.model_.decide(_frames(images, self.model_.pipeline.framing, "They are given no class."))

    def decision_function(self, images: Iterable[ImageSource]) -> Floats:
        """The scores. For two classes scikit-learn expects one number: the second's lead over the first."""
        scores = self.decide(images).scores
        if len(self.classes_) > 2:
            return scores
        first, second = np.nan_to_num(scores).T  # without a face, neither leads
        return second - first

    def predict(self, images: Iterable[ImageSource]) -> NDArray[Any]:
        """The best label for each image. One without a face gets a label that no class has: "" or -1 as a rule."""
        best = self.decide(images).best
        if (best >= 0).all():
            return self.classes_[best]
        nobody = "" if isinstance(self.classes_[0], str) else min(-1, int(self.classes_[0]) - 1)
        return np.append(self.classes_, nobody)[best]


def _classes(labels: ArrayLike) -> tuple[NDArray[Any], Ints]:
    """The distinct labels, and each label's position among them."""
    check_unmasked(labels, "labels")
    for at, label in enumerate(np.array(labels, object).ravel()):  # as objects, or a NaN among names would become text
        is_whole = isinstance(label, numbers.Real | np.bool_) and float(label).is_integer()
        if not (is_whole or isinstance(label, str | bytes)):
            raise FaceplugError(f"Labels must be names or whole numbers, but label {at} is {label}.")
    return np.unique(labels, return_inverse=True)


def _frames(images: Iterable[ImageSource], framing: Framing, without_face: str) -> Frames:
    if is_one_image(images):
        raise FaceplugError("Pass a list of images, even for one.")
    sources = list(images)
    names = [str(one) if isinstance(one, str | os.PathLike) else f"image {at}" for at, one in enumerate(sources)]

    def frame(at: int) -> Floats | None:
        try:
            return framing.subject(read_photo(sources[at], framing.detail))
        except UnreadableImageError as error:
            raise UnreadableImageError(f"{names[at]}: {error}.") from error

    frames = parallel.map_items(frame, range(len(sources)), 16)
    if missed := [name for name, one in zip(names, frames, strict=True) if one is None]:
        message = f"No face was found in {len(missed)} of {len(frames)} images: {some(missed)}. {without_face}"
        warnings.warn(message, stacklevel=3)
    return frames
