"""A pipeline as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from faceplug import parallel
from faceplug.components.classifier import Decision
from faceplug.components.slots import files_hash
from faceplug.components.state import sealed, unsealed
from faceplug.data.frames import Frames, has_face
from faceplug.data.images import ImageSource, is_one_image, read_photo
from faceplug.pipeline.compose import compose
from faceplug.pipeline.explanation import Explanation, explain
from faceplug.pipeline.model import Extractor, Model
from faceplug.pipeline.pipeline import Pipeline
from faceplug.support.arrays import Floats, as_classes, as_vectors
from faceplug.support.convergence import reporting_once
from faceplug.support.errors import FaceplugError, UnreadableImageError, some
from faceplug.support.files import write_whole
from faceplug.support.seeds import fit_seed

_FORMAT = 1


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Recognises faces with any pipeline.

    `method`, `preprocess`, `feature`, `coder`, `learner`, `classifier` and `settings` are those of
    `faceplug.compose`. `set_params(feature__size="24x21")` adds to `settings`, so a grid search
    reaches every option. Images are arrays, paths or Pillow images, of any sizes. A matrix holds a
    vector in each row, for a feature that takes vectors.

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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also every option of the pipeline, under keys such as `classifier__coder__sparsity`."""
        params = super().get_params(deep=False)
        if not deep:
            return params
        try:
            options = dict(_options(self._compose().spec))
        except FaceplugError:  # scikit-learn asks even of an estimator that is not yet valid; `fit` will say why
            options = {}
        return (
            params
            | options
            | {path.replace(".", "__"): value for path, value in (self.settings or {}).items() if "." in path}
        )

    def set_params(self, **params: Any) -> Self:
        """A nested key that changes an option is added to `settings`."""
        super().set_params(**{name: value for name, value in params.items() if "__" not in name})
        present = self.get_params()
        changed = {
            name: value
            for name, value in params.items()
            if "__" in name and (name not in present or present[name] != value)
        }
        if changed:
            self.settings = {
                **(self.settings or {}),
                **{name.replace("__", "."): value for name, value in changed.items()},
            }
        return self

    def fit(self, X: Iterable[ImageSource], y: ArrayLike) -> Self:
        """Learn from the images `X` and one label for each."""
        pipeline, (classes, positions) = self._compose(), as_classes(y)
        with parallel.jobs(self.jobs), reporting_once():
            frames = _frames(X, pipeline, "They are left out of training.")
            if len(positions) != len(frames):
                raise FaceplugError(f"There are {len(frames)} images, but the labels have the shape {np.shape(y)}.")
            if len(classes) < 2:
                raise FaceplugError(f"Recognition needs at least 2 classes, but the labels hold {classes.tolist()}.")
            self.model_ = Model.fit(pipeline, frames, positions, fit_seed(self.seed))
        self.classes_ = classes
        return self

    def explain(self, X: Iterable[ImageSource]) -> list[Explanation]:
        """For each image, its sparse `code`, each class's `residuals`, its `reconstruction` and the `error`.

        The rule must be one that codes its probes, such as `src`. Classes are in the order of `classes_`.
        """
        check_is_fitted(self)
        with parallel.jobs(self.jobs), reporting_once():
            frames = _frames(X, self.model_.pipeline, "They have no code.")
            if not has_face(frames).all():
                raise FaceplugError(f"No face was found in image {has_face(frames).argmin()}, so it has no code.")
            return [one for vectors in self.model_.extractor.batches(frames) for one in explain(self.model_, vectors)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted recognizer to a file that only you can read. Nothing in it is pickled."""
        check_is_fitted(self)
        model = self.model_
        state = {
            "format": _FORMAT,
            "pipeline": model.pipeline.spec,
            "seed": self.seed,
            "classes": self.classes_.tolist(),
        }
        state |= {**model.extractor.as_dict(), "rule": model.rule_state, "trained": model.trained}
        write_whole(Path(path), sealed(state | {"files": files_hash(model.pipeline.feature)}), private=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The fitted recognizer that `save` wrote. Its plugins must be installed."""
        try:
            state = unsealed(Path(path).read_bytes())
        except OSError as error:
            raise FaceplugError(f"{path} cannot be read: {error.strerror}.") from error
        if state is None or "format" not in state:
            raise FaceplugError(f"{path} is damaged, or is not a saved Recognizer.")
        if state["format"] > _FORMAT:
            raise FaceplugError(f"{path} was written by a newer faceplug.")
        loaded = cls(**state["pipeline"], seed=state["seed"])
        pipeline = loaded._compose()
        if files_hash(pipeline.feature) != state["files"]:
            raise FaceplugError(f"The model file of {pipeline.feature.name} has changed since {path} was saved.")
        loaded.model_ = Model(Extractor.from_dict(pipeline, state), state["rule"], state["trained"])
        loaded.classes_ = np.array(state["classes"])
        return loaded

    def _compose(self) -> Pipeline:
        return compose(
            **{name: value for name, value in self.get_params(deep=False).items() if name not in ("seed", "jobs")}
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array, tags.input_tags.string = False, True, True
        return tags

    def decide(self, X: Iterable[ImageSource]) -> Decision:
        """The scores, images x classes, with whatever else the rule measures."""
        check_is_fitted(self)
        with parallel.jobs(self.jobs), reporting_once():
            return self.model_.decide(_frames(X, self.model_.pipeline, "They are given no class."))

    def decision_function(self, X: Iterable[ImageSource]) -> Floats:
        """The scores. For two classes scikit-learn expects one number: the second's lead over the first."""
        scores = self.decide(X).scores
        if len(self.classes_) > 2:
            return scores
        first, second = np.nan_to_num(scores).T  # without a face, neither leads
        return second - first

    def predict(self, X: Iterable[ImageSource]) -> NDArray[Any]:
        """The best label for each image. One without a face gets a label that no class has: "" or -1 as a rule."""
        best = self.decide(X).best
        if (best >= 0).all():
            return self.classes_[best]
        nobody = "" if isinstance(self.classes_[0], str) else min(-1, int(self.classes_[0]) - 1)
        return np.append(self.classes_, nobody)[best]


def _options(spec: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each option below the pipeline's parts. A slot's value is the name of what fills it."""
    for key, value in spec.items():
        holds_components = isinstance(value, list) and value and isinstance(value[0], dict)
        if isinstance(value, dict):
            if prefix and not key.isdecimal():
                yield prefix + key, value["name"]
            yield from _options(value, f"{prefix}{key}__")
        elif holds_components:
            yield from _options({str(at): member for at, member in enumerate(value)}, f"{prefix}{key}__")
        elif prefix and key != "name":
            yield prefix + key, value


def _frames(images: Iterable[ImageSource], pipeline: Pipeline, without_face: str) -> Frames:
    if is_one_image(images):
        raise FaceplugError("Pass a list of images, even for one.")
    if (vectors := as_vectors(images)) is not None:
        pipeline.check_takes_vectors("Pass a list of images, even for one.")
        return list(vectors)
    sources, framing = list(images), pipeline.framing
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
