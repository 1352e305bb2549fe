"""Any learner and coder as a transformer, and any rule as a classifier, for matrices with a vector in each row."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from faceplug import parallel
from faceplug.components.base import Trait
from faceplug.components.classifier import References
from faceplug.components.slots import Spec
from faceplug.registry.builder import Builder, as_spec, component_class, nest
from faceplug.support.arrays import Floats
from faceplug.support.convergence import reporting_once
from faceplug.support.errors import FaceplugError
from faceplug.support.seeds import fit_seed, split_seed


def _built(kind: str, choice: Any, settings: Spec, flags: Mapping[str, Any]) -> tuple[Any, dict[str, FaceplugError]]:
    spec = as_spec(choice, kind)
    builder = Builder({name: as_spec(flag, name) for name, flag in flags.items() if flag is not None})
    return builder.build(component_class(kind, spec, kind), spec, settings, kind), builder.idle_flags()


class SparseCodes(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a dictionary from the rows of `X`, and turns rows into their codes.

    >>> make_pipeline(SparseCodes("ksvd", "omp", n_atoms=120), RidgeClassifier())  # doctest: +SKIP

    Args:
        learner: a learner's name, a component, or a dict with a `name` and options. Some learners need `y`.
        coder: a coder, likewise. The learner uses it too, if it can.
        n_atoms: the size of the dictionary; by default the learner's own.
        seed: the source of all randomness.
        jobs: the number of threads; by default one for each core.

    Attributes:
        dictionary_: the `faceplug.Dictionary`.
        components_: its atoms, one to a row.
    """

    def __init__(
        self,
        learner: Any,
        coder: Any,
        n_atoms: int | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.learner = learner
        self.coder = coder
        self.n_atoms = n_atoms
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the dictionary."""
        signals = validate_data(self, X, dtype=np.float32)
        self.coder_, _ = _built("coder", self.coder, {}, {})
        sizes = {} if self.n_atoms is None else {"n_atoms": self.n_atoms}
        learner, _ = _built("learner", self.learner, sizes, {"coder": self.coder})
        wants_labels = Trait.LABELS in learner.needs or Trait.LABELLED_ATOMS in self.coder_.needs
        labels = np.unique(np.ravel(y), return_inverse=True)[1] if wants_labels and y is not None else None
        with parallel.jobs(self.jobs):
            self.dictionary_ = learner.learn(signals, labels, seed=self.seed)
        self.components_ = self.dictionary_.atoms
        self._n_features_out = len(self.dictionary_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The codes, as a dense float32 array of rows x atoms."""
        check_is_fitted(self)
        with parallel.jobs(self.jobs):
            return self.coder_.encode(validate_data(self, X, dtype=np.float32, reset=False), self.dictionary_).toarray()

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The rows that these codes stand for."""
        check_is_fitted(self)
        return check_array(X) @ self.components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class VectorClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Any of faceplug's decision rules, for vectors.

    >>> VectorClassifier("src", coder="omp").fit(X, y).predict(probes)  # doctest: +SKIP

    Args:
        classifier: a rule's name, a component, or a dict with a `name` and options.
        coder: fills the rule's coder slots.
        learner: fills its learner slots.
        settings: its options by path, such as `{"coder.sparsity": 10}`.
        seed: the source of all randomness.
        jobs: the number of threads; by default one for each core.

    Attributes:
        classes_: the labels, in the order of the scores' columns.
    """

    def __init__(
        self,
        classifier: Any,
        coder: Any = None,
        learner: Any = None,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.classifier = classifier
        self.coder = coder
        self.learner = learner
        self.settings = settings
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from vectors and one label for each."""
        vectors, labels = validate_data(self, X, y, dtype=np.float32, order="C", copy=True)
        check_classification_targets(labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise FaceplugError("A classifier needs at least 2 classes, but the labels hold one class.")
        rule, idle = _built(
            "classifier", self.classifier, nest(self.settings or {}), {"coder": self.coder, "learner": self.learner}
        )
        if idle:
            raise next(iter(idle.values()))
        with parallel.jobs(self.jobs), reporting_once():
            self.state_ = rule.fit(References(vectors, numbers), split_seed(fit_seed(self.seed), "classifier"))
        self.rule_, self.classes_ = rule, classes
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The scores, rows x classes. For two classes scikit-learn expects one number: the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The best label for each row."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        vectors = validate_data(self, X, dtype=np.float32, order="C", reset=False)
        with parallel.jobs(self.jobs), reporting_once():
            return self.rule_.decide(self.state_, vectors).scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Most rules look at directions, of which scikit-learn's two-dimensional toys have few.
        tags.classifier_tags.poor_score = True
        return tags
